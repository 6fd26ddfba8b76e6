//! Python's rules for how lines fit together, which its grammar does not enforce.

mod lines;

use self::lines::{Line, Lines};
use super::{Findings, SyntaxErrorKind};
use crate::text::{first_word, last_word};

const TABS_AND_SPACES: &str = "tabs and spaces are mixed in the indentation";

/// An open block.
#[derive(Clone, Copy, Default)]
struct Block<'text> {
    /// Its indentation with tabs as eight columns, and as one. Both must tell the same story.
    width: (usize, usize),
    in_function: bool,
    in_loop: bool,
    /// The keyword of its latest statement, and where that starts.
    latest: (&'text str, usize),
}

struct Layout<'text, 'a> {
    block: Block<'text>,
    outer: Vec<Block<'text>>,
    findings: &'a mut Findings,
}

pub(crate) fn check(text: &str, findings: &mut Findings) {
    let mut lines = Lines::new(text);
    let mut layout = Layout { block: Block::default(), outer: Vec::new(), findings };
    let mut above: Option<Line<'_>> = None;
    while let Some(line) = lines.next(layout.findings) {
        layout.indent(&line, above.as_ref());
        layout.statement(&line);
        above = Some(line);
    }
    if let Some(header) = above.filter(|line| line.code.ends_with(':') && !line.is_broken) {
        layout.fault(header.start, "expected an indented block after this line");
    }
    while layout.close_block() {}
    layout.follow("", text.len());
}

/// Whether a line inside brackets follows an operator and is less indented than its statement. The
/// grammar takes that for the end of the block.
pub(crate) fn dedents_in_brackets(text: &str) -> bool {
    let (mut lines, mut findings) = (Lines::new(text), Findings::default());
    std::iter::from_fn(|| lines.next(&mut findings)).any(|line| {
        let is_shallow = |row: &str| {
            !row.trim().is_empty() && row.len() - row.trim_start().len() < line.indentation.len()
        };
        let mut pairs = line.code.lines().map(str::trim_end).zip(line.code.lines().skip(1));
        !line.is_broken
            && !line.code.contains("\"\"\"")
            && !line.code.contains("'''")
            && pairs.any(|(above, row)| {
                is_shallow(row) && (is_unfinished(above) || above.ends_with(':'))
            })
    })
}

impl<'text> Layout<'text, '_> {
    fn fault(&mut self, at: usize, message: impl Into<String>) {
        self.findings.add(SyntaxErrorKind::Layout, at..at + 1, message);
    }

    fn indent(&mut self, line: &Line<'text>, above: Option<&Line<'text>>) {
        let width = line.indentation.iter().fold((0, 0), |(wide, narrow), byte| match byte {
            b'\t' => (wide / 8 * 8 + 8, narrow + 1),
            b' ' => (wide + 1, narrow + 1),
            _ => (0, 0),
        });
        let is_sure = above.is_none_or(|above| !above.is_broken);
        let header = above.filter(|above| above.code.ends_with(':'));
        if width.0 > self.block.width.0 {
            if header.is_none() && is_sure {
                self.fault(line.start, "unexpected indent");
            } else if width.1 <= self.block.width.1 {
                self.fault(line.start, TABS_AND_SPACES);
            }
            return self.open_block(width);
        }
        if let Some(header) = header.filter(|_| is_sure) {
            self.fault(header.start, "expected an indented block after this line");
        }
        while self.outer.last().is_some_and(|outer| outer.width.0 >= width.0) {
            self.close_block();
        }
        if width.0 != self.block.width.0 {
            self.fault(line.start, "the indentation matches no enclosing block");
            self.block.width = width;
        } else if width.1 != self.block.width.1 {
            self.fault(line.start, TABS_AND_SPACES);
        }
    }

    fn open_block(&mut self, width: (usize, usize)) {
        let Block { in_function, in_loop, latest: (keyword, _), .. } = self.block;
        let (in_function, in_loop) = match keyword {
            "def" => (true, false),
            "class" => (false, false),
            "for" | "while" => (in_function, true),
            _ => (in_function, in_loop),
        };
        let inner = Block { width, in_function, in_loop, latest: ("", 0) };
        self.outer.push(std::mem::replace(&mut self.block, inner));
    }

    fn close_block(&mut self) -> bool {
        let Some(outer) = self.outer.pop() else { return false };
        self.follow("", 0);
        self.block = outer;
        true
    }

    fn statement(&mut self, line: &Line<'text>) {
        let code = line.code;
        let keyword = match first_word(code) {
            "async" => {
                first_word(code["async".len()..].trim_start_matches([' ', '\t', '\\', '\r', '\n']))
            }
            "" if code.starts_with('@') => "@",
            word => word,
        };
        self.follow(keyword, line.start);
        match keyword {
            _ if line.is_broken => {}
            "if" | "elif" | "else" | "for" | "while" | "try" | "except" | "finally" | "with"
            | "def" | "class"
                if !line.has_colon =>
            {
                self.fault(line.start, format!("expected `:` at the end of this `{keyword}`"));
            }
            "return" if !self.block.in_function => {
                self.fault(line.start, "`return` is outside any function")
            }
            "break" | "continue" if !self.block.in_loop => {
                self.fault(line.start, format!("`{keyword}` is outside any loop"));
            }
            "print" | "exec" | "raise" if is_python_2(keyword, code) => {
                let message = format!("this is Python 2's `{keyword}`: put the values in brackets");
                self.findings.add(SyntaxErrorKind::Obsolete, line.start..line.start + 1, message);
            }
            _ if is_unfinished(code) => {
                self.fault(
                    line.start + code.len() - 1,
                    "the statement is unfinished: continue it inside brackets",
                );
            }
            _ => {}
        }
    }

    /// Checks that a statement with `keyword` may come next in this block.
    fn follow(&mut self, keyword: &'text str, at: usize) {
        let (before, before_at) = self.block.latest;
        let fits = match keyword {
            "elif" => matches!(before, "if" | "elif"),
            "else" => matches!(before, "if" | "elif" | "for" | "while" | "except"),
            "except" => matches!(before, "try" | "except"),
            "finally" => matches!(before, "try" | "except" | "else"),
            _ => true,
        };
        if !fits {
            self.fault(
                at,
                format!("`{keyword}` does not line up with a statement that it can belong to"),
            );
        } else if before == "try" && !matches!(keyword, "except" | "finally") {
            self.fault(before_at, "`try` has no `except` or `finally` at its depth");
        } else if before == "@" && !matches!(keyword, "@" | "def" | "class") {
            self.fault(before_at, "the decorator has no `def` or `class` after it at its depth");
        }
        self.block.latest = (keyword, at);
    }
}

/// `print x`, `exec x` or `raise Error, x`.
fn is_python_2(keyword: &str, code: &str) -> bool {
    let rest = code.strip_prefix(keyword).unwrap_or("").trim_start_matches([' ', '\t']);
    if keyword == "raise" {
        let after_name = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
        return after_name.starts_with(',');
    }
    rest.starts_with(['"', '\''])
        || !matches!(first_word(rest), "" | "if" | "in" | "is" | "not" | "and" | "or")
}

/// Whether a line ends in an operator. The grammar would take the next line for its operand.
fn is_unfinished(code: &str) -> bool {
    if let Some(before) = code.strip_suffix('*') {
        return !before.contains("import");
    }
    if code.ends_with(',') && matches!(first_word(code), "import" | "from") {
        return true;
    }
    if let Some(before) = code.strip_suffix('.') {
        return !before.ends_with('.')
            && !last_word(before).starts_with(|c: char| c.is_ascii_digit());
    }
    code.ends_with(['=', '+', '-', '/', '%', '&', '|', '^', '<', '>', '~', '@'])
        || matches!(
            last_word(code),
            "and" | "or" | "not" | "in" | "is" | "if" | "else" | "as" | "import" | "lambda"
        )
}
