//! Maps the paths that commands print back to the project's.

use std::path::{MAIN_SEPARATOR, Path};

use super::Scratch;

impl Scratch {
    /// The two paths at which a command may see the copy: its own, and the project's.
    pub(crate) fn roots(&self) -> [&Path; 2] {
        [self.root.path(), self.origin()]
    }

    /// A path from a command's output, relative to the project. `None` if it lies outside.
    ///
    /// A command sees the copy at its [own path](Self::root) or at the [project's](Self::origin).
    pub fn relative<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let inner = if path.is_absolute() {
            self.roots().into_iter().find_map(|root| path.strip_prefix(root).ok())?
        } else {
            path.strip_prefix(".").unwrap_or(path)
        };
        inner.iter().all(|name| name != "..").then_some(inner)
    }

    /// Rewrites the copy's paths in a command's output as relative ones. They differ between runs
    /// and between sandboxes, and would make equal runs give different prompts.
    pub fn relativize(&self, text: &str) -> String {
        let text = replace_folder(text, self.temp_dir(), "$TMPDIR/", "$TMPDIR");
        self.roots().into_iter().fold(text, |text, root| replace_folder(&text, root, "", "."))
    }
}

/// Replaces `folder` where it starts a path, and not where it is part of another name.
pub(super) fn replace_folder(text: &str, folder: &Path, as_prefix: &str, alone: &str) -> String {
    let folder = folder.to_string_lossy();
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let (mut replaced, mut rest) = (String::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once(&*folder) {
        replaced.push_str(before);
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_flag = word.len() == 2 && word.starts_with('-');
        let starts_earlier = !is_flag && word.ends_with(|c| is_in_name(c) || c == '.');
        let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_in_name);
        let inner = after.strip_prefix(MAIN_SEPARATOR);
        let (with, unread) = match inner {
            _ if starts_earlier || goes_on => (&*folder, after),
            Some(inner) if inner.starts_with(|c: char| !c.is_whitespace()) => (as_prefix, inner),
            _ => (alone, after),
        };
        replaced.push_str(with);
        rest = unread;
    }
    replaced + rest
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_replaced() {
        for (text, expected) in [
            ("File \"/app/a.py\", in /app.", "File \"a.py\", in .."),
            ("(/app) /app/ -I/app/include", "(.) ./ -Iinclude"),
            ("/app/app/a.py", "app/a.py"),
            (
                "src/app/a ../app/a /apple /app-2/a /app.old",
                "src/app/a ../app/a /apple /app-2/a /app.old",
            ),
        ] {
            assert_eq!(replace_folder(text, Path::new("/app"), "", "."), expected);
        }
    }
}
