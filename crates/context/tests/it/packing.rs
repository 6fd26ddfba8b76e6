use std::sync::Arc;

use jig_context::{Hit, O200k, Packer, Retrieval, Retriever, Search, Tokenizer};

use crate::{Project, SHOP, files_of, places};

const FAILURE: &str = "Fix it\nFAILED tests/test_cart.py::test_sum\nshop/cart.py:9: ValueError";

#[test]
fn the_text_is_instructions_then_paths_then_source_then_the_failing_test() {
    let project =
        Project::new(&format!("{SHOP}== AGENTS.md\nBe kind.\n== shop/AGENTS.md\nUse pence."));
    let text = project.index().pack(FAILURE, 2000).text;
    let headings: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("## ")).collect();
    let expected =
        ["AGENTS.md", "Project files", "shop/AGENTS.md", "shop/cart.py", "tests/test_cart.py"];
    assert_eq!(headings[..5], expected, "{text}");
    assert!(text.contains("[lines 4-5]\ndef test_sum():\n"), "{text}");
}

#[test]
fn the_start_is_the_same_for_every_task() {
    let files: String =
        (0..200).map(|n| format!("== p{}/m{n}.py\nname{n} = 1\n", n % 20)).collect();
    let project = Project::new(&format!("{files}== AGENTS.md\n{}", "Be kind.\n".repeat(900)));
    let index = project.index();
    let stable = index.pack("", 1000);
    assert!(stable.text.contains("Be kind.") && stable.text.contains("p0/ (10)"));
    assert!(stable.tokens < 400);
    for task in ["name7", "p3/m3.py:1", "kind"] {
        let packed = index.pack(task, 1000);
        assert!(packed.text.starts_with(&stable.text) && packed.tokens > stable.tokens, "{task}");
    }
}

#[test]
fn room_that_nothing_relevant_needs_is_left_unspent() {
    assert_eq!(Project::new(SHOP).index().pack("the weather is nice", 2000).spans, []);
    assert_eq!(Project::new("").index().pack("a.py:0 a.py:99999999999999999999999", 99).text, "");
}

#[test]
fn a_bare_path_asks_for_the_file_in_any_language() {
    let project = Project::new("== a/x.ini\none\n\ntwo\n== b.ini\nthree");
    assert_eq!(places(&project.index().pack("tidy a/x.ini", 500).spans), ["a/x.ini:1-3"]);
}

#[test]
fn a_long_function_is_windowed_around_its_line_under_its_header() {
    let body: String = (2..=900).map(|line| format!("    v{line} = 0\n")).collect();
    let project = Project::new(&format!("== big.py\ndef work():\n{body}"));
    let items = project.index().pack("big.py:500", 100).spans;
    assert_eq!(places(&items)[0], "big.py:1-1");
    assert!(items[1].start_line < 500 && 500 < items[1].end_line, "{items:?}");
}

#[test]
fn a_short_function_is_shown_whole_or_not_at_all() {
    let body: String = (0..20).map(|line| format!("    v{line} = 0\n")).collect();
    let fixture = format!("== a.py\ndef levy():\n    return tax()\ndef tax():\n{body}    return 7");
    let project = Project::new(&fixture);
    let shown = [100, 400].map(|budget| project.index().pack("levy() is wrong", budget).text);
    assert!(shown[0].contains("def levy") && !shown[0].contains("v0"), "{}", shown[0]);
    assert!(shown[1].contains("return 7"), "{}", shown[1]);
}

#[test]
fn a_long_docstring_gives_way_to_code() {
    let docstring = "    Lorem ipsum dolor sit amet.\n".repeat(60);
    let fixture = format!("== a.py\ndef levy():\n    '''\n{docstring}    '''\n    return 2");
    let text = Project::new(&fixture).index().pack("levy() is wrong", 100).text;
    assert!(text.contains("def levy():") && text.contains("return 2"), "{text}");
}

#[test]
fn sources_and_tasks_pack_alike_however_they_are_saved() {
    let fixture = format!("{SHOP}== shop/café.py\ndef café_total():\n    return 'crème brûlée'");
    let task = "Le café\ncafé_total() et Cart.total\nshop/cart.py:9";
    let expected = Project::new(&fixture).index().pack(task, 500);
    assert!(expected.text.contains("crème brûlée"));

    let coloured = task.replace("shop/cart.py", "\u{1b}[1;31mshop/cart.py\u{1b}[0m");
    for task in [coloured, task.replace('\n', "\r"), task.replace('é', "e\u{301}")] {
        assert_eq!(Project::new(&fixture).index().pack(&task, 500), expected);
    }

    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
    };
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver<'_>; 5] = [
        &|text| format!("\u{feff}{text}").into_bytes(),
        &|text| text.replace('\n', "\r\n").into_bytes(),
        &|text| utf16(text, u16::to_le_bytes),
        &|text| utf16(text, u16::to_be_bytes),
        &|text| text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ];
    let windows_task = format!("\u{feff}{}", task.replace('\n', "\r\n"));
    for save in savers {
        let project = Project::new("");
        files_of(&fixture).iter().for_each(|(path, text)| project.write(path, save(text)));
        assert_eq!(project.index().pack(&windows_task, 500), expected);
    }
}

#[test]
fn another_retriever_chooses_the_lines_but_cannot_reach_past_the_index() {
    struct Fixed;
    impl Retriever for Fixed {
        fn retrieve(&self, _: &Search<'_>) -> Retrieval {
            let mut found = Retrieval::default();
            let paths = [".env", "../outside", "shop/mail.py"];
            found.hits.extend(paths.map(|path| Hit::new(path, 4..=99, 1.0)));
            found
        }
    }
    let project = Project::new(&format!("{SHOP}== .env\n1\n2\n3\n4"));
    let packed = Packer::new(500).retriever(Fixed).pack(&project.index(), "");
    assert_eq!(places(&packed.spans), ["shop/mail.py:4-5"]);
}

#[test]
fn instructions_that_are_ignored_are_still_given() {
    let project = Project::new("== .gitignore\nAGENTS.md\n== AGENTS.md\nBe kind.");
    assert!(project.index().pack("", 500).text.starts_with("## AGENTS.md\nBe kind.\n"));
}

#[cfg(unix)]
#[test]
fn instructions_may_be_a_link_but_only_to_a_file_that_is_searched() {
    let pack = |target: &str| {
        let project = Project::new(
            "== RULES.md\nBe kind.\n== .env\nBe kind.\n== .gitignore\nmine\n== mine\nBe kind.",
        );
        std::os::unix::fs::symlink(target, project.path("AGENTS.md")).unwrap();
        project.index().pack("", 500).text
    };
    assert!(pack("RULES.md").starts_with("## RULES.md\nBe kind.\n"));
    for target in [".env", "mine", "AGENTS.md", ".."] {
        assert!(pack(target).starts_with("## Project files\n"), "{target}");
    }
}

#[test]
fn what_is_cut_from_instructions_is_accounted_for() {
    let project = Project::new(&format!("== AGENTS.md\n{}", "Be kind.\n".repeat(100)));
    let tokens = project.index().pack("", 400).accounting.items[0].tokens;
    assert_eq!((tokens.included, tokens.windowed), (99, 201));
}

#[test]
fn a_line_that_could_never_fit_is_left_out_of_its_passage() {
    let (table, steps) = ("ab cd ".repeat(600), "    days += 1\n".repeat(20));
    let project = Project::new(&format!("== a.py\ndef levy(days):\n    t = '{table}'\n{steps}"));
    assert_eq!(places(&project.index().pack("levy()", 500).spans), ["a.py:1-1", "a.py:3-22"]);
}

#[test]
fn letters_match_whether_or_not_they_are_composed() {
    for spellings in [
        ["règle", "re\u{300}gle"],
        ["한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"],
        ["バグ", "ハ\u{3099}ク\u{3099}"],
    ] {
        for source in spellings {
            let project = Project::new(&format!("== a.py\none = 1\n== b.py\n# {source}"));
            for task in spellings {
                let packed = project.index().pack(task, 500);
                assert_eq!(places(&packed.spans), ["b.py:1-1"], "{task:?} in {source:?}");
                assert!(packed.text.contains(source));
            }
        }
    }
}

#[test]
fn a_retriever_reads_only_what_is_searched_and_may_be_chosen_at_run_time() {
    struct Grep;
    impl Retriever for Grep {
        fn retrieve(&self, search: &Search<'_>) -> Retrieval {
            let hits = [".env", "../a.py", "ignored.py", "a.py"].into_iter().filter_map(|path| {
                let at = search.index.text(path)?.lines().position(|it| it == search.task)?;
                Some(Hit::new(path, at + 1..=at + 1, 1.0))
            });
            Retrieval::new([], hits)
        }
    }
    let fixture = "== .env\nx\n== .gitignore\nignored.py\n== ignored.py\nx\n== a.py\nw\r\nx";
    let project = Project::new(fixture);
    let index = project.index();
    assert_eq!(index.text("./a.py").as_deref(), Some("w\nx\n"));
    assert_eq!(Grep.retrieve(&Search::new(&index, "x")).hits, [Hit::new("a.py", 2..=2, 1.0)]);

    let (retriever, tokenizer): (Box<dyn Retriever>, Arc<dyn Tokenizer>) =
        (Box::new(Grep), Arc::new(O200k));
    let packed = Packer::new(500).retriever(retriever).tokenizer(tokenizer).pack(&index, "x");
    assert_eq!(places(&packed.spans), ["a.py:2-2"]);
}
