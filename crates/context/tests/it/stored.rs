//! Traces store an assembly's accounting, so the form that a release wrote stays readable.

use jig_context::{Accounting, Layer, Tokens};

#[test]
fn an_accounting_of_version_1_loads_whole() {
    let stored = include_str!("../stored/accounting-1.json");
    let Accounting { budget, tokens, total, items, .. } = serde_json::from_str(stored).unwrap();
    let fates = |it: Tokens| [it.included, it.windowed, it.dropped, it.deduplicated];
    assert_eq!((budget, tokens, fates(total)), (60, 57, [41, 120, 150, 4]));
    let items = items.iter().map(|it| (&*it.label, it.path.as_deref(), it.layer, fates(it.tokens)));
    let expected = [
        ("Rules", None, Layer::Stable, [3, 0, 0, 0]),
        ("fees.py:1-2", Some("fees.py"), Layer::Task, [8, 0, 0, 0]),
        ("fees.py:2-2", Some("fees.py"), Layer::Task, [0, 0, 0, 4]),
        ("Manual", None, Layer::Task, [0, 0, 150, 0]),
        ("Log", None, Layer::Volatile, [30, 120, 0, 0]),
    ];
    assert_eq!(items.collect::<Vec<_>>(), expected);
}
