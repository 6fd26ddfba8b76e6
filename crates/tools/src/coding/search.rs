//! `search_text`.

use regex::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use super::access::Scope;
use super::{View, Workbench, lock};
use crate::{Call, Error};

const MOST_HITS: usize = 50;
const MOST_LINE_BYTES: usize = 200;
const MOST_PATTERN_BYTES: usize = 2_000;
const MOST_OTHER_FILES: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(alias = "query", alias = "text", alias = "regex")]
    pattern: String,
    #[serde(alias = "file_path", alias = "file", alias = "directory")]
    path: Option<String>,
    #[serde(alias = "include")]
    #[schemars(skip)]
    glob: Option<String>,
}

/// Matching lines, as many as fit one result.
#[derive(Default)]
pub(super) struct Hits {
    rows: String,
    count: usize,
    /// How many more each file has.
    left_out: Vec<(String, usize)>,
}

impl Hits {
    /// Adds lines of one file, each as its number, its text and the byte of the match. Returns the
    /// numbers of those that are shown uncut.
    pub(super) fn add<'a>(
        &mut self,
        path: &str,
        view: View,
        mut lines: impl Iterator<Item = (usize, &'a str, usize)>,
    ) -> Vec<usize> {
        let mut whole = Vec::new();
        for (number, line, at) in lines.by_ref().take(MOST_HITS - self.count) {
            self.rows += &format!("{path}:{}", view.cut_row(number, line, at, MOST_LINE_BYTES));
            self.count += 1;
            whole.extend((line.len() <= MOST_LINE_BYTES).then_some(number));
        }
        self.left_out.extend(Some((path.to_owned(), lines.count())).filter(|(_, more)| *more > 0));
        whole
    }

    /// The rows, then where the rest are. Nothing if there are no hits.
    pub(super) fn report(mut self, advice: &str) -> Option<String> {
        if !self.left_out.is_empty() {
            let more: usize = self.left_out.iter().map(|(_, count)| count).sum();
            let listed = self.left_out.iter().take(MOST_OTHER_FILES);
            let mut files: Vec<_> =
                listed.map(|(path, count)| format!("{path} ({count})")).collect();
            files.extend((self.left_out.len() > MOST_OTHER_FILES).then(|| "other files".into()));
            self.rows += &format!("[{more} more in {}; {advice}]\n", files.join(", "));
        }
        self.rows.pop().map(|_newline| self.rows)
    }
}

pub(super) fn search(
    bench: &Workbench,
    arguments: Arguments,
    call: &Call,
) -> Result<String, Error> {
    let Arguments { pattern, path, glob } = arguments;
    let is_one_line = !pattern.trim_end_matches('\n').contains('\n');
    let pattern = pattern.trim_end_matches('\n');
    if pattern.is_empty() || pattern.len() > MOST_PATTERN_BYTES || !is_one_line {
        let message = format!("the pattern must be one line of 1 to {MOST_PATTERN_BYTES} bytes");
        return Err(Error::malformed(message).because("arguments"));
    }
    let output = path.as_deref().and_then(|path| Some((path, bench.kept_output(path)?)));
    let output = output.map(|(path, text)| text.map(|text| (path, text))).transpose()?;
    let files = match output {
        Some(_) => Vec::new(),
        None => files(bench, path.as_deref(), glob.as_deref())?,
    };

    let find = |ignores_case: bool| {
        let (regex, mut hits) = (matcher(pattern, ignores_case)?, Hits::default());
        if let Some((path, text)) = &output {
            hits.add(path, View::Plain, matching(&regex, text));
        }
        for file in files.iter().take_while(|_| !call.is_cancelled()) {
            let Ok(text) = bench.root.read_text(file) else { continue };
            if regex.is_match(text.as_str()) {
                let shown = hits.add(file, bench.view, matching(&regex, text.as_str()));
                if !shown.is_empty() {
                    lock(&bench.seen).show(file, text.as_str(), shown);
                }
            }
        }
        Ok::<_, Error>(hits.report("narrow the pattern or give a path"))
    };
    if let Some(hits) = find(false)? {
        return Ok(hits);
    }
    Ok(match find(true)? {
        Some(hits) => format!("No line matches exactly. Ignoring case:\n{hits}"),
        None => "No line matches. Try a shorter pattern".into(),
    })
}

fn files(bench: &Workbench, path: Option<&str>, glob: Option<&str>) -> Result<Vec<String>, Error> {
    let mut files = match bench.scope(path)? {
        // A file that is asked for by name is searched even if the project ignores it.
        Scope::Under(file) if !bench.root.path().join(&file).is_dir() => {
            bench.open(&file)?;
            vec![file]
        }
        scope => bench.files_in(&scope),
    };
    if let Some(glob) = glob.filter(|glob| !glob.is_empty()).map(Scope::matching).transpose()? {
        files.retain(|file| glob.holds(file));
    }
    if files.is_empty() && (path.is_some() || glob.is_some()) {
        let message = "there are no project files there. Ignored ones are searched only by name";
        return Err(Error::new(message).because("missing"));
    }
    Ok(files)
}

/// Models paste code such as `total(items` without escaping it, so either reading counts.
fn matcher(pattern: &str, ignores_case: bool) -> Result<Regex, Error> {
    let build = |source: &str| {
        RegexBuilder::new(source).case_insensitive(ignores_case).multi_line(true).crlf(true).build()
    };
    let literal = regex::escape(pattern);
    // As a regex, `a || b` has an empty alternative and matches every line.
    let has_empty_choice = |regex: Regex| pattern.contains('|') && regex.is_match("\0");
    let is_regex = build(pattern).is_ok_and(|regex| !has_empty_choice(regex));
    let either = is_regex.then(|| build(&format!("{literal}|(?:{pattern})")).ok()).flatten();
    either.map_or_else(|| Ok(build(&literal)?), Ok)
}

fn matching<'a>(regex: &Regex, text: &'a str) -> impl Iterator<Item = (usize, &'a str, usize)> {
    (1..)
        .zip(text.lines())
        .filter_map(|(number, line)| Some((number, line, regex.find(line)?.start())))
}
