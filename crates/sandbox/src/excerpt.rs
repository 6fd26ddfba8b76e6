/// Lines that say what went wrong, or where, in the output of compilers and test runners.
const TELLING: &[&str] =
    &["error", "Error", "assert", "panicked", "FAILED", "FAIL:", "-->", "E   "];
const MOST_LINE_BYTES: usize = 400;

/// Cuts a command's output to about `max_bytes`, keeping its start, its end, and between them the
/// lines that hold errors, assertions and their locations. Each gap is marked.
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
    let is_telling = |&index: &usize| TELLING.iter().any(|word| lines[index].contains(word));
    keep(&mut (0..lines.len()), max_bytes / 4 + 1);
    keep(&mut (0..lines.len()).filter(is_telling), max_bytes * 3 / 8);
    keep(&mut (0..lines.len()).rev(), max_bytes * 3 / 8);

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
