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
