//! An edit with gates, from cold and on an open document, beside one parse of the file.

use std::hint::black_box;

use jig_edit::Reply;
use jig_edit::editor::{Document, Proposal};
use jig_edit::gate::{Gates, ParseGate};
use jig_syntax::{Language, Parse};

use crate::{apply, header, new_text, race, sample};

const COLUMNS: [&str; 6] = [
    "File",
    "Gates",
    "One parse, ms",
    "Edit, parses",
    "On an open document",
    "A bare reparse of the line",
];

pub fn run() {
    header(&COLUMNS);
    for lines in [1_000, 10_000] {
        let n = lines / sample::UNIT_LINES * 7 / 10;
        let python = format!("            total += item.price * rate_{n}\n");
        let rust = format!("        total += item.price * rate_{n};\n");
        for (path, text, old) in [
            ("one_class.py", sample::in_a_class(&sample::python(lines)), format!("    {python}")),
            ("functions.py", sample::python(lines), python),
            ("functions.rs", sample::rust(lines), rust.clone()),
            ("real.rs", sample::real_rust(lines, n), rust),
        ] {
            print_rows(path, &text, &old);
        }
    }
}

/// The same for Python files of your own, each edited at a `return` seven tenths of the way down.
pub fn run_on(paths: &str) {
    header(&COLUMNS);
    for path in paths.split(',') {
        let text = std::fs::read_to_string(path).expect(path);
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        let is_simple = |at: &usize| {
            lines[*at]
                .trim()
                .strip_prefix("return ")
                .is_some_and(|it| it.chars().all(char::is_alphanumeric))
        };
        let at = (lines.len() * 7 / 10..lines.len()).find(is_simple).expect("a `return NAME`");
        let old = lines[at].replace("return ", "return item.price * ");
        lines[at] = &old;
        print_rows(path.rsplit('/').next().unwrap(), &lines.concat(), &old);
    }
}

fn print_rows(path: &str, text: &str, old: &str) {
    for (name, gates) in [("parse", Gates::none().refuse(ParseGate)), ("default", Gates::default())]
    {
        let [parse, cold, open, bare] = measure(path, text, old, &gates);
        let [cold, open, bare] = [cold, open, bare].map(|time| time / parse);
        let lines = text.lines().count();
        println!(
            "| {path}, {lines} lines | {name} | {parse:.2} | {cold:.2} | {open:.3} | {bare:.3} |"
        );
    }
}

fn measure(path: &str, text: &str, old: &str, gates: &Gates) -> [f64; 4] {
    let language = Language::for_path(path).unwrap();
    let new = old.replace("item.price", "(item.price - item.discount)");
    let (reply, expected) = (sample::search_replace(path, old, &new), text.replace(old, &new));
    let broken = old.replace("item.price", "(item.price");

    let mut document = Document::new(path, text).gates(gates.clone());
    assert!(
        document.plan(&Reply::parse(&sample::search_replace(path, old, &broken)).unwrap()).is_err()
    );
    assert!(apply(&sample::search_replace(path, old, &broken), path, text, gates).is_err());
    // Back and forth, so that each round is a real edit to the document that the last one left.
    let mut turns = [(reply.clone(), &*expected), (sample::search_replace(path, &new, old), text)];
    let (parse, at) = (Parse::new(language, text).unwrap(), text.find(old).unwrap());
    race([
        &mut || drop(black_box(Parse::new(language, text).unwrap())),
        &mut || {
            let plan = apply(&reply, path, text, gates).unwrap();
            assert!(plan.files()[0].parsed && new_text(&plan) == expected);
        },
        &mut || {
            let checked = document.plan(&Reply::parse(&turns[0].0).unwrap()).unwrap();
            Proposal::new(&checked.edit).accept_all(&mut document).unwrap();
            assert!(checked.parsed && document.tree().is_some() && document.text() == turns[0].1);
            turns.swap(0, 1);
        },
        &mut || {
            let change = (at..at + old.len(), new.len());
            drop(black_box(parse.reparse(text, &expected, [change]).unwrap()));
        },
    ])
}
