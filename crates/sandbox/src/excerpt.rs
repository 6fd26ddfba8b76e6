/// Lines that say what went wrong, or where, in the output of compilers and test runners.
const TELLING: &[&str] =
    &["error", "Error", "assert", "panicked", "FAILED", "FAIL:", "-->", "E   "];
const MOST_LINE_BYTES: usize = 400;

/// Cuts a command's output to about `max_bytes`, keeping its start, its end, and between them the
/// lines that hold errors, assertions and their locations. If something failed, rustc's warnings
/// and the tests that passed are left out. Each gap is marked.
///
/// ```
/// let log = format!("start\n{0}error: no such field\n{0}end\n", "noise\n".repeat(1000));
/// let short = jig_sandbox::excerpt(&log, 200);
/// assert!(short.starts_with("start") && short.contains("no such field") && short.ends_with("end"));
/// assert!(short.len() < 300);
/// ```
pub fn excerpt(output: &str, max_bytes: usize) -> String {
    let output = output.trim_end();
    if output.len() <= max_bytes {
        return output.to_owned();
    }
    let longest = MOST_LINE_BYTES.min(max_bytes / 4);
    let lines: Vec<&str> = output.lines().collect();
    let is_telling = |&index: &usize| TELLING.iter().any(|word| lines[index].contains(word));
    let has_failed = lines.iter().any(|it| it.starts_with("error") || it.ends_with(" ... FAILED"));
    let wanted = if has_failed { without_chatter(&lines) } else { (0..lines.len()).collect() };

    let mut kept = vec![false; lines.len()];
    let mut room = 0;
    let mut keep = |indices: &mut dyn Iterator<Item = usize>, share: usize| {
        room += share;
        for index in indices {
            let size = if kept[index] { 0 } else { lines[index].len().min(longest) + 1 };
            let Some(left) = room.checked_sub(size) else { break };
            (kept[index], room) = (true, left);
        }
    };
    keep(&mut wanted.iter().copied(), max_bytes / 4 + 1);
    keep(&mut wanted.iter().copied().filter(is_telling), max_bytes * 3 / 8);
    keep(&mut wanted.iter().copied().rev(), max_bytes * 3 / 8);

    let mut shown = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if kept[index] {
            let (start, rest) = line.split_at(line.floor_char_boundary(longest));
            shown.push(if rest.is_empty() { start.to_owned() } else { format!("{start}[...]") });
        } else if index == 0 || kept[index - 1] {
            shown.push("[...]".to_owned());
        }
    }
    shown.join("\n")
}

/// The indices of the lines that are not rustc's warnings, passing tests, or frames in Rust's own
/// library. A warning's location would pass for an error's once its heading was cut.
fn without_chatter(lines: &[&str]) -> Vec<usize> {
    let mut is_in_warning = false;
    let is_wanted = |&index: &usize| {
        let (line, next) = (lines[index], lines.get(index + 1).map_or("", |it| it.trim_start()));
        is_in_warning &= !line.starts_with("error");
        is_in_warning |= line.starts_with("warning") && next.starts_with("--> ");
        let is_chatter = is_in_warning
            || line.starts_with("test ") && line.ends_with(" ... ok")
            || [line.trim_start(), next].iter().any(|it| it.starts_with("at /rustc/"));
        is_in_warning &= !line.is_empty();
        !is_chatter
    };
    (0..lines.len()).filter(is_wanted).collect()
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    const WARNING: &str =
        "warning: unexpected `cfg`\n --> src/error.rs:1:7\n  |\n1 | #[cfg(old)]\n  |\n\n";

    #[test]
    fn an_error_is_kept_whole_among_warnings_and_passing_tests() {
        let error = "error[E0308]: mismatched types\n --> src/a.rs:8:9\n  |\n8 | f(1)\n  |   ^\n";
        let (warnings, passed) = (WARNING.repeat(40), "test parse_errors ... ok\n".repeat(40));
        let frame = "   0: core::panicking::panic_fmt\n      at /rustc/598/library/core.rs:80:14\n";
        let log = format!("{warnings}{error}\n{warnings}{passed}{frame}the end");
        assert_eq!(excerpt(&log, 400), format!("[...]\n{error}\n[...]\nthe end"));
    }

    #[test]
    fn warnings_are_shown_if_nothing_is_worse() {
        let log = format!("{}   Compiling thiserror v2\n", WARNING.repeat(40));
        assert!(excerpt(&log, 400).starts_with(WARNING));
    }
}
