use std::collections::BTreeSet;

use jig_context::{Assembler, Error, Fit, Index, Item, Layer, O200k, Span, Tokenizer};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::Project;

pub(crate) fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(5);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Scraps of several languages and of stack traces, in no sensible order.
fn scraps(most: usize) -> impl Strategy<Value = String> {
    const SCRAPS: &[&str] = &[
        "\n", "\n", "\n", "\n    ", "\n\t", "\r\n", " ", "def ", "class ", "fn ", "func (", "impl",
        "const ", "struct ", "#define ", "#[test]", "operator", "cart", "Cart", "add_item",
        "total", "(", ")", "{", "}", "<", ">", ":", "::", ".", ";", " = ", "=>", "/*", "*/", "//",
        "#", "'''", "\"", "\\", "/", "```", "<!--", "é", "日本", "\u{301}", "😀", "a.py:2", "b.rs",
        "d.java:", "3",
    ];
    prop::collection::vec(select(SCRAPS), 0..most).prop_map(|scraps| scraps.concat())
}

const PATHS: [&str; 7] = ["a.py", "x/b.rs", "x/c.js", "d.java", "e_test.go", "f.md", "AGENTS.md"];

#[track_caller]
fn assert_disjoint(spans: &[Span]) {
    let mut seen = BTreeSet::new();
    for span in spans {
        assert!((span.start_line..=span.end_line).all(|line| seen.insert((&span.path, line))));
    }
}

/// Lines of one of a few files, each line of which is unique.
fn item() -> impl Strategy<Value = Item> {
    let layer = select(&[Layer::Stable, Layer::Task, Layer::Volatile][..]);
    let fit = select(&[Fit::Exact, Fit::Windowable, Fit::Windowable, Fit::Droppable][..]);
    (0..3, 0..40_usize, 0..20_usize, 0..40_usize, layer, fit, -2..2).prop_map(
        |(file, start, length, focus, layer, fit, priority)| {
            let line = |n: usize| {
                format!("{} f{file}_{n}\n", if n.is_multiple_of(7) { "def" } else { " " })
            };
            let item = Item::file(format!("{file}.py"), &(0..40).map(line).collect::<String>());
            item.lines(start..=start + length).focus(focus).layer(layer).fit(fit).priority(priority)
        },
    )
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn the_same_tree_and_task_give_the_same_bytes_within_budget(
        texts in prop::collection::vec(scraps(150), PATHS.len()),
        task in scraps(30),
        budget in 0..600_usize,
    ) {
        let (forwards, backwards) = (Project::new(""), Project::new(""));
        PATHS.iter().zip(&texts).for_each(|(path, text)| forwards.write(path, text));
        PATHS.iter().zip(&texts).rev().for_each(|(path, text)| backwards.write(path, text));
        let cache = tempfile::tempdir().unwrap();
        let pack = |threads, open: &(dyn Fn() -> Index + Sync)| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| open().pack(&task, budget))
        };

        let packed = pack(1, &|| forwards.index());
        for threads in [4, 2] {
            prop_assert_eq!(&pack(threads, &|| Index::cached(&backwards.root(), &cache)), &packed);
        }
        prop_assert!(packed.tokens <= budget && packed.tokens == O200k.count(&packed.text));
        assert_disjoint(&packed.spans);

        let index = forwards.index();
        for definition in PATHS.iter().flat_map(|path| index.outline(path)).flatten().take(3) {
            prop_assert!(!definition.lines.is_empty());
            prop_assert!(index.references(&definition.name).all(|reference| reference.line > 0));
        }
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_tokenizer_is_exceeded_and_no_line_repeats(
        items in prop::collection::vec(item(), 0..8),
        budget in 0..500_usize,
        kind in 0..3,
        is_numbered: bool,
    ) {
        // The last counts a whole for more than its parts, which no estimate can foresee.
        let count = move |text: &str| match kind {
            0 => O200k.count(text),
            1 => text.len() / 4,
            _ => text.len().pow(2) / 900,
        };
        let assembler = |budget| Assembler::new(budget).tokenizer(count).numbered(is_numbered);
        let assembly = match assembler(budget).assemble(items.clone()) {
            Ok(assembly) => assembly,
            Err(error) => {
                let Error::OverBudget { needed, .. } = error else { panic!("{error}") };
                prop_assert!(needed > budget);
                prop_assert!(assembler(needed).assemble(items).is_ok());
                return Ok(());
            }
        };
        prop_assert!(assembly.tokens <= budget && assembly.tokens == count(&assembly.text));
        assert_disjoint(&assembly.spans);
        let shown = assembly.text.split_whitespace().filter(|it| it.contains('_'));
        let claimed = assembly.spans.iter().flat_map(|span| {
            (span.start_line - 1..span.end_line).map(|n| format!("f{}_{n}", &span.path[..1]))
        });
        prop_assert_eq!(shown.collect::<Vec<_>>(), claimed.collect::<Vec<_>>());
    }
}
