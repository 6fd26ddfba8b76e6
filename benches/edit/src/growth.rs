//! Time and peak memory as the input grows. Each cell is a process of its own. Linux only.

use std::process::Command;
use std::{env, fs};

use jig_edit::editor::lsp::PositionEncoding;
use jig_edit::editor::{ChangeSet, Proposal};
use jig_edit::gate::Gates;
use jig_edit::{Edit, Reason};

use crate::sample::{self, UNIT_LINES, search_replace};
use crate::{apply, header, new_text, race};

/// Prepares the input of a given size, and returns the work to measure, which checks its result.
type Case = fn(usize) -> Box<dyn Fn()>;

const CASES: &[(&str, Case)] = &[
    ("One inexact hunk", |lines| one_hunk(lines, Gates::none())),
    ("One inexact hunk, default gates", |lines| one_hunk(lines, Gates::default())),
    ("A hunk every 100 lines", |lines| many_hunks(lines, Gates::none())),
    ("A hunk every 100 lines, default gates", |lines| many_hunks(lines, Gates::default())),
    ("A JSON replacement every 20 lines", |lines| {
        let (mut calls, mut expected) = (Vec::new(), String::new());
        for n in 0..lines / UNIT_LINES {
            let (old, new) = (format!("price * rate_{n}"), format!("cost * rate_{n}"));
            let call = format!(r#"{{"path": "big.py", "old": "{old}", "new": "{new}"}}"#);
            calls.extend((n % 2 == 0).then_some(call));
            expected += &sample::python_unit(n).replacen(&old, &new, 1 - n % 2);
        }
        success(format!("[{}]", calls.join(",")), sample::python(lines), expected, Gates::none())
    }),
    ("Nothing but comments, default gates", |lines| {
        let comments = "# A line of a long licence.\n".repeat(lines);
        let [text, expected] = [1, 2].map(|value| format!("a = 0\n{comments}b = {value}\n"));
        success(search_replace("big.py", "b = 1\n", "b = 2\n"), text, expected, Gates::default())
    }),
    ("A miss", |lines| {
        let rows = sample::discount_rows(70).replace("item.price *", "item.cost *");
        refusal(sample::unified("big.py", 703, &rows), sample::python(lines), is_miss)
    }),
    ("Identical lines, a hunk a tenth as long", |lines| {
        let (text, quoted) = ("    x = 1\n".repeat(lines), "x = 1\n".repeat(lines / 10));
        let reply =
            search_replace("big.py", &format!("{quoted}y = 1\n"), &format!("{quoted}y = 2\n"));
        success(reply, format!("{text}    y = 1\n"), format!("{text}    y = 2\n"), Gates::none())
    }),
    ("Identical lines, a miss a tenth as long", |lines| {
        let quoted = "x = 1\n".repeat(lines / 20);
        let reply = search_replace("big.py", &format!("{quoted}y = 1\n{quoted}"), "y = 2\n");
        refusal(reply, "x = 1\n".repeat(lines), is_miss)
    }),
    ("Identical lines, ambiguous", |lines| {
        let reply = search_replace("big.py", "x = 1\nx = 1\n", "x = 2\n");
        refusal(reply, "x = 1\n".repeat(lines), |error| matches!(error, Reason::Ambiguous { .. }))
    }),
    ("One long line", |lines| {
        let reply = r#"{"path": "big.py", "old": "(700, 'entry')", "new": "(700, 'exit')"}"#;
        let text = long_line(lines);
        let expected = text.replace("(700, 'entry')", "(700, 'exit')");
        success(reply.to_owned(), text, expected, Gates::none())
    }),
    ("One long line, every match", |lines| {
        let reply = r#"{"path": "big.py", "old": "'entry'", "new": "'exit'", "replace_all": true}"#;
        let text = long_line(lines);
        let expected = text.replace("'entry'", "'exit'");
        success(reply.to_owned(), text, expected, Gates::none())
    }),
    ("One long line, a miss", |lines| {
        let text = long_line(lines);
        refusal(
            search_replace("big.py", &text.replace("(700,", "(-700,"), "rows = []\n"),
            text,
            is_miss,
        )
    }),
    ("A rewrite of every tenth line, to LSP edits", |lines| {
        let old = sample::python(lines);
        rewrite(old.replace("total = 0", "total = 0.0"), old)
    }),
    ("Two random texts of four distinct lines, to LSP edits", |lines| {
        rewrite(random_lines(lines, 1), random_lines(lines, 2))
    }),
];

pub fn run() {
    header(&["Case: ms, MB", "1,000 lines", "10,000", "100,000"]);
    for (name, _) in CASES {
        let cells = ["1000", "10000", "100000"].map(|lines| {
            let child =
                Command::new(env::current_exe().unwrap()).args(["case", *name, lines]).output();
            let output = child.unwrap();
            assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
            String::from_utf8(output.stdout).unwrap().trim().to_owned()
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// Prints the best time, and by how much the first run raised the resident memory at its peak.
pub fn run_case(name: &str, lines: &str) {
    let (_, case) = CASES.iter().find(|(known, _)| *known == name).expect("a row of `growth`");
    let mut work = case(lines.parse().expect("a number of lines"));
    fs::write("/proc/self/clear_refs", "5").unwrap();
    let before = peak_megabytes();
    work();
    let peak = peak_megabytes() - before;
    let [time] = race([&mut work]);
    println!("{time:.2}, {peak:.1}");
}

fn peak_megabytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() * 1024.0 / 1e6
}

fn success(reply: String, text: String, expected: String, gates: Gates) -> Box<dyn Fn()> {
    Box::new(move || {
        let plan = apply(&reply, "big.py", &text, &gates).unwrap();
        assert!(new_text(&plan) == expected && !plan.diff().is_empty());
    })
}

fn refusal(reply: String, text: String, is_right: fn(&Reason) -> bool) -> Box<dyn Fn()> {
    Box::new(move || {
        let error = apply(&reply, "big.py", &text, &Gates::none()).map(drop).unwrap_err();
        assert!(is_right(error.reason()), "{error}");
    })
}

fn is_miss(error: &Reason) -> bool {
    matches!(error, Reason::NotFound { .. })
}

fn one_hunk(lines: usize, gates: Gates) -> Box<dyn Fn()> {
    let (text, unit) = (sample::python(lines), lines / UNIT_LINES * 7 / 10);
    let rows = sample::discount_rows(unit).replace("total = 0", "total=0");
    let expected = sample::discounted(&text, unit);
    success(sample::unified("big.py", 1, &rows), text, expected, gates)
}

fn many_hunks(lines: usize, gates: Gates) -> Box<dyn Fn()> {
    let (mut reply, mut expected) = (String::new(), String::new());
    for n in 0..lines / UNIT_LINES {
        let mut unit = sample::python_unit(n);
        if n % 10 == 0 {
            let old = format!("total += item.price * rate_{n}\n");
            reply += &search_replace("big.py", &old, &sample::discounted(&old, n));
            unit = sample::discounted(&unit, n);
        }
        expected += &unit;
    }
    success(reply, sample::python(lines), expected, gates)
}

fn rewrite(new: String, old: String) -> Box<dyn Fn()> {
    Box::new(move || {
        let changes = Proposal::new(&Edit::between(&old, &new)).changes(&old).unwrap();
        let edits = changes.to_lsp(&old, PositionEncoding::Utf16).unwrap();
        let mut text = old.clone();
        ChangeSet::from_lsp(&old, &edits, PositionEncoding::Utf16)
            .unwrap()
            .apply(&mut text)
            .unwrap();
        assert!(text == new);
    })
}

/// As many entries as the other cases have lines.
fn long_line(entries: usize) -> String {
    let entries: String = (0..entries).map(|n| format!("({n}, 'entry'), ")).collect();
    format!("rows = [{entries}]\n")
}

fn random_lines(lines: usize, mut state: u64) -> String {
    let line = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ["{\n", "}\n", "\n", "x = 1\n"][(state >> 62) as usize]
    };
    (0..lines).map(line).collect()
}
