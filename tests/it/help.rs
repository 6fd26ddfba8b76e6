//! What `--help` says.

use crate::fixture::Fixture;

/// Flags are added to a command only when it is named, and a doc comment on their struct would then
/// replace the command's own.
#[test]
fn each_command_opens_with_its_line_in_the_list() {
    let fixture = Fixture::new();
    let help = |words: &[&str]| String::from_utf8(fixture.jig(words).output().unwrap().stdout);
    let list = help(&["--help"]).unwrap();
    let rows = list.lines().skip_while(|it| *it != "Commands:").skip(1);
    let rows = rows.map_while(|row| row.trim().split_once(' ')).filter(|(name, _)| *name != "help");
    let rows: Vec<_> = rows.collect();
    assert!(rows.len() > 10, "{list}");
    for (name, about) in rows {
        assert_eq!(help(&[name, "--help"]).unwrap().lines().next(), Some(about.trim()));
    }
}

#[test]
fn a_flag_that_a_command_refuses_is_not_offered() {
    let offers_record = |words: &[&str]| {
        let help = Fixture::new().jig(words).arg("--help").output().unwrap().stdout;
        String::from_utf8(help).unwrap().contains("--record")
    };
    assert_eq!([&["run"][..], &["ui"], &["eval", "run"]].map(offers_record), [true, false, false]);
}
