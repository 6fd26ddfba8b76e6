//! A project at a glance.

use foldhash::HashMap;
use jig_syntax::DefinitionKind;

use crate::index::Field;
use crate::layout::layout;
use crate::paths::{Role, module_of};
use crate::words::{Term, Vocabulary};
use crate::{Index, O200k, Tokenizer};

/// The most definitions that a map lists for one file.
const NAMES_PER_FILE: usize = 8;

impl Index {
    /// The project's layout, and then its main source files with their main definitions, in at most
    /// `budget` tokens of [`O200k`]. It does not depend on any task.
    ///
    /// A definition is main if many files use its name, and a file if it is large and its name is
    /// used.
    pub fn map(&self, budget: usize) -> String {
        let count = |text: &str| O200k.count(text);
        let mut lines = vec![layout(self, budget / 3, count)];
        let mut room = budget.saturating_sub(count(&lines[0]) + 1);

        let mut users: HashMap<Term, u32> = HashMap::default();
        for file in self.files.iter().filter(|file| file.role != Role::Prose) {
            file.record
                .bag(Field::Body)
                .iter()
                .for_each(|(term, _)| *users.entry(term).or_default() += 1);
        }
        let mut vocabulary = Vocabulary::default();
        let mut users_of = |name: &str| {
            let mut terms = Vec::new();
            vocabulary.read(name, &mut terms);
            terms.last().and_then(|whole| users.get(whole)).copied().unwrap_or(0)
        };
        let sources = self.files.iter().enumerate().filter(|(_, file)| file.role == Role::Source);
        let mut sources: Vec<(f64, usize)> = sources
            .map(|(id, file)| {
                let users = users_of(module_of(&file.path).1);
                let definitions = file.record.bag(Field::Names).length;
                (f64::from(users + 1).ln_1p() * f64::from(definitions).ln_1p(), id)
            })
            .collect();
        sources.sort_by(|a, b| b.0.total_cmp(&a.0));

        for (_, id) in sources {
            let Some(document) = self.read(id) else { continue };
            let mut names: Vec<(bool, u32, &str)> = (document.sketch().symbols.iter())
                .filter(|it| it.parent.is_none() && !it.is_test && !it.name.starts_with('_'))
                .filter(|it| it.kind != DefinitionKind::Constant)
                .map(|it| (it.kind == DefinitionKind::Container, users_of(&it.name), &*it.name))
                .collect();
            names.sort_unstable_by(|a, b| b.cmp(a));
            names.dedup();
            let names: Vec<&str> = names.iter().take(NAMES_PER_FILE).map(|it| it.2).collect();
            if names.is_empty() {
                continue;
            }
            let line = format!("{}: {}\n", self.files[id].path, names.join(", "));
            let Some(left) = room.checked_sub(count(&line)) else { break };
            room = left;
            lines.push(line);
        }
        // Lines seldom count more together than apart, but the budget is a promise.
        loop {
            let mut files: Vec<&str> = lines.iter().skip(1).map(String::as_str).collect();
            files.sort_unstable();
            let gap = if files.is_empty() { "" } else { "\n" };
            let map = lines.first().map(|layout| [layout, gap, &files.concat()].concat());
            match map {
                Some(map) if count(&map) > budget => drop(lines.pop()),
                map => return map.unwrap_or_default(),
            }
        }
    }
}
