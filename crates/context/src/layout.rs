//! A project's files and folders, in as many tokens as there are.

use std::collections::{BTreeMap, BinaryHeap};

use foldhash::HashMap;

use crate::Index;
use crate::paths::{Role, folder_of, name_of};

/// Every path if all fit in `room`. Otherwise folders with their sizes, opened as far as there is
/// room, those with the most source code first.
pub(crate) fn layout(index: &Index, room: usize, count: impl Fn(&str) -> usize) -> String {
    if index.files.len() <= room {
        let paths: String = index.paths().flat_map(|path| [path, "\n"]).collect();
        if count(&paths) <= room {
            return paths;
        }
    }

    // For each folder: how many files lie under it, and how many of those are source code.
    let mut sizes: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for files in index.files.chunk_by(|a, b| folder_of(&a.path) == folder_of(&b.path)) {
        let sources = files.iter().filter(|file| file.role == Role::Source).count();
        let above = std::iter::successors(Some(&*files[0].path), |path| Some(folder_of(path)));
        for folder in above.skip(1).take_while(|folder| !folder.is_empty()) {
            let size = sizes.entry(folder).or_default();
            *size = (size.0 + files.len(), size.1 + sources);
        }
    }
    let mut inside: HashMap<&str, Vec<&str>> = HashMap::default();
    for folder in sizes.keys().filter(|folder| !name_of(folder).starts_with('.')) {
        inside.entry(folder_of(folder)).or_default().push(folder);
    }
    let waiting = |parent: &str| {
        let folders = inside.get(parent).into_iter().flatten();
        // The top level comes before all else.
        let is_top = parent.is_empty();
        folders.map(|&it| (is_top, sizes[it].1, std::cmp::Reverse(it))).collect::<Vec<_>>()
    };

    let (mut lines, mut left) = (Vec::new(), room);
    let mut queue = BinaryHeap::from(waiting(""));
    while let Some((_, _, std::cmp::Reverse(folder))) = queue.pop() {
        let line = format!("{folder}/ ({})\n", sizes[folder].0);
        let Some(rest) = left.checked_sub(count(&line)) else { break };
        left = rest;
        lines.push(line);
        queue.extend(waiting(folder));
    }
    lines.sort_unstable();
    let loose = index.paths().filter(|path| !path.contains('/') && !path.starts_with('.'));
    for line in loose.map(|path| format!("{path}\n")) {
        let Some(rest) = left.checked_sub(count(&line)) else { break };
        left = rest;
        lines.push(line);
    }
    lines.concat()
}
