use jig_tools::View;
use serde_json::json;

use super::{FEES, Project, answer, transcript};

fn rows() -> String {
    (1..=400).map(|n| format!("row {n}\n")).collect()
}

#[tokio::test]
async fn reading() {
    let class =
        |name| format!("class {name}:\n    def run(self):\n{}", "        pass\n".repeat(200));
    let large = format!("import os\n{}{}", class("First"), class("Second"));
    let files =
        [("rows.txt", &*rows()), ("large.py", &large), ("empty.py", ""), ("a.bin", "\0\u{1}\0")];
    let script = r#"
        read_file {"path": "./pkg/fees.py"}
        read_file {"file_path": "pkg\\fees.py", "offset": "5", "limit": 1}
        read_file {"path": "rows.txt"}
        read_file {"path": "rows.txt", "start_line": 399, "end_line": -1}
        read_file {"path": "rows.txt", "start_line": -1}
        read_file {"path": "rows.txt", "start_line": 9223372036854775807, "limit": 18446744073709551615}
        read_file {"path": "large.py"}
        read_file {"path": "large.py", "start_line": 204, "end_line": 205}
        read_file {"path": "empty.py"}
        read_file {"path": "a.bin"}
        read_file {"path": "pkg"}
        read_file {"path": "src/fee.py"}
        read_file {"path": "pkg/prices.py"}
        read_file {"path": "pkg/rows.md"}
        read_file {"path": "nothing.rs"}
        read_file {"path": "../beside.py"}
        read_file {"path": "pkg/fees.py", "lines": "1-2"}
        read {"path": "pkg/fees.py"}
    "#;
    insta::assert_snapshot!(transcript(&Project::new(&files).bench().tools(), script).await);
}

#[tokio::test]
async fn searching_and_looking_up() {
    let minified = format!("{0}needle{0}", "var a=1;".repeat(100));
    let files = [("rows.txt", &*rows()), ("app.js", &minified), ("or.c", "int a = b || c;\r\n")];
    let project = Project::new(&files);
    project.write("out.gen", "generated\n");
    let script = r#"
        search_text {"pattern": "rate("}
        search_text {"pattern": "def\\s+(rate|floor)", "path": "*.py"}
        search_text {"pattern": "b || c"}
        search_text {"pattern": "c;$", "glob": "*.c"}
        search_text {"pattern": "CART"}
        search_text {"pattern": "row"}
        search_text {"pattern": "needle"}
        search_text {"pattern": "generated"}
        search_text {"pattern": "generated", "path": "out.gen"}
        search_text {"pattern": "a", "path": "nowhere"}
        search_text {"pattern": "a\nb"}
        find_symbol {"name": "rate"}
        find_symbol {"name": "def Cart.total(self):"}
        find_symbol {"name": "applies"}
        find_symbol {"name": " "}
        create_file {"path": "new.py", "content": "def fresh():\n    return 1\n"}
        find_symbol {"name": "fresh"}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().tools(), script).await);
}

#[tokio::test]
async fn listing() {
    let paths: Vec<String> = (0..210).map(|n| format!("src/data/many/{n:03}.txt")).collect();
    let files: Vec<(&str, &str)> = paths.iter().map(|path| (&**path, "")).collect();
    let project = Project::new(&files);
    project.write("vendor.gen/left/pad.js", "");
    let script = r#"
        list_files {}
        list_files {"path": "src/data/many"}
        list_files {"path": "src/**/20[89].txt"}
        list_files {"path": "*.py"}
        list_files {"path": "*.rs"}
        list_files {"path": "[a"}
        list_files {"path": "vendor.gen"}
        list_files {"path": "nowhere"}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().tools(), script).await);
}

#[tokio::test]
async fn the_view_with_indent_counts() {
    let project = Project::new(&[("tabs.go", "package a\n\nfunc f() int {\n\treturn 4\n}\n")]);
    let script = r#"
        read_file {"path": "tabs.go"}
        search_text {"pattern": "return 4"}
        edit_file {"path": "tabs.go", "old": ["4:1|return 5"], "new": ["1|return 0"]}
        edit_file {"path": "tabs.go", "old": "4:1|return 4", "new": ["1|return 0"]}
        edit_file {"path": "pkg/fees.py", "old_string": "def rate", "new_string": "def fee"}
        edit_file {"path": "tabs.go"}
    "#;
    insta::assert_snapshot!(transcript(&project.bench().view(View::Indents).tools(), script).await);
    assert!(project.read("tabs.go").unwrap().contains("\n\treturn 0\n"));
}

#[tokio::test]
async fn paging_reaches_every_line_in_bounded_results() {
    let text: String = (0..700).map(|n| "é".repeat(n % 90) + "\n").collect();
    let project = Project::new(&[("wide.txt", &text)]);
    let (tools, mut start, mut read) =
        (project.bench().tools(), Some("1".to_owned()), String::new());
    while let Some(line) = start {
        let page =
            answer(&tools, "read_file", json!({"path": "wide.txt", "start_line": line})).await;
        assert!(page.len() < 16_100);
        read.extend(page.split_inclusive('\n').filter_map(|row| Some(row.split_once('|')?.1)));
        start = page.rsplit_once("start_line ").map(|(_, next)| next.replace("]\n", ""));
    }
    assert_eq!(read, text);
}

#[tokio::test]
async fn only_lines_that_were_shown_whole_and_still_stand_count_as_shown() {
    let long = format!("short\n{}\nshort\n", "x".repeat(3000));
    let project = Project::new(&[("rows.txt", &rows()), ("long.txt", &long)]);
    let bench = project.bench();
    let script = r#"
        read_file {"path": "rows.txt"}
        read_file {"path": "long.txt"}
        read_file {"path": "pkg/fees.py", "start_line": 2, "end_line": 5}
        search_text {"pattern": "row 350"}
        list_files {}
    "#;
    transcript(&bench.tools(), script).await;
    let expected =
        r#"{"long.txt": [1..=1, 3..=3], "pkg/fees.py": [2..=5], "rows.txt": [1..=300, 350..=350]}"#;
    assert_eq!(format!("{:?}", bench.shown()), expected);

    project.write("pkg/fees.py", &format!("import os\n{}", FEES.replace("floor", "least")));
    assert_eq!(bench.shown()["pkg/fees.py"], vec![3..=5]);
    assert!(bench.fresh().shown().is_empty());
}
