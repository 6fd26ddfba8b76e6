//! Each fault beside a near miss that must pass.

use std::collections::BTreeMap;

use jig_verify::{Change, Intent, Verdict, gates};

use crate::project::*;

/// The hits as `Kind path:line name`. In `changed`, a file that holds only `GONE` is deleted.
fn hits(project: &str, changed: &str, intent: &Intent) -> String {
    let before: BTreeMap<String, String> = files(project).collect();
    let changes = files(changed).map(|(path, text)| {
        Change::new(&path, before.get(&path).cloned(), (text != "GONE\n").then_some(text))
    });
    let hits = gates(&changes.collect::<Vec<_>>(), &before, intent);
    let hits = hits.iter().map(|it| format!("{:?} {}:{} {}", it.kind, it.path, it.line, it.name));
    hits.collect::<Vec<_>>().join(", ").trim_end().to_owned()
}

#[track_caller]
fn check(project: &str, cases: &[(&str, &str)]) {
    for (changed, expected) in cases {
        assert_eq!(hits(project, changed, &Intent::default()), *expected, "{changed}");
    }
}

#[test]
fn python_names_that_lead_nowhere() {
    let project = "== shop/__init__.py\n== shop/fees.py\ndef rate(): return 2\ndef tax(): return 1
== shop/cart.py\nfrom .fees import rate\n== app.py\nimport shop.fees as fees\nprint(fees.tax())
== other.py\ndef rate(): return 9";
    check(
        project,
        &[
            ("== shop/fees.py\ndef tax(): return 1", "Undefined shop/cart.py:1 rate"),
            ("== shop/fees.py\ndef rate(): return 2", "Undefined app.py:2 tax"),
            ("== shop/fees.py\nGONE", "Undefined app.py:1 fees, Undefined shop/cart.py:1 fees"),
            ("== shop/cart.py\ndef total(): return price()", "Undefined shop/cart.py:1 price"),
            ("== shop/cart.py\nfrom shop.fees import price", "Undefined shop/cart.py:1 price"),
            ("== shop/cart.py\nfrom .prices import price", "Undefined shop/cart.py:1 prices"),
            (
                "== shop/cart.py\nclass Cart:\n    def a(self): return self.b()",
                "Undefined shop/cart.py:2 b",
            ),
            ("== shop/cart.py\nclass Cart(dict):\n    def a(self): return self.b()", ""),
            ("== shop/fees.py\nfrom other import rate\ndef tax(): return 1", ""),
            ("== shop/fees.py\nfrom other import *\ndef tax(): return 1", ""),
            ("== shop/fees.py\ndef __getattr__(name): return int", ""),
            ("== shop/fees.py\ndef tax(): return 1\n== shop/cart.py\n", ""),
            (
                "== shop/cart.py\ntry:\n    from .fees import price\nexcept ImportError:\n    pass",
                "",
            ),
            ("== shop/cart.py\nfrom json import anything", ""),
        ],
    );
    for import in ["from shop import fees", "from . import fees", "import shop.fees as fees"] {
        for package in ["", "\n== shop/__init__.py"] {
            let project = format!(
                "== shop/fees.py\ndef rate(): pass\n== shop/a.py\n{import}\nfees.rate(){package}"
            );
            check(&project, &[("== shop/fees.py\nx = 1", "Undefined shop/a.py:2 rate")]);
        }
    }
    check(
        "== shop/fees.py\ndef rate(): pass\n== a.py\nimport shop.fees\nshop.fees.rate()",
        &[("== shop/fees.py\nx = 1", "Undefined a.py:2 rate")],
    );
    // What dangled before is not the change's fault, even if it moves.
    check(
        "== a.py\nold()",
        &[("== a.py\nprint(1)\nold()", ""), ("== a.py\nGONE\n== b.py\nold()", "")],
    );
}

#[test]
fn rust_paths_that_lead_nowhere() {
    let project = format!("{MANIFEST}== src/lib.rs\npub mod cart;\npub mod fs;\npub mod rates;
== src/rates.rs\npub fn rate() {{}}\npub fn tax() {{}}\npub fn toll() {{}}\n== src/fs.rs\npub fn read() {{}}
== src/cart.rs\nuse std::fs;\nuse crate::rates::{{self, rate}};\nfn a() {{ rate(); rates::tax(); fs::read(\"\"); }}
== tests/toll.rs\nuse fees::rates::*;\nfn a() {{ toll(); }}");
    check(
        &project,
        &[
            ("== src/rates.rs\npub fn tax() {}\npub fn toll() {}", "Undefined src/cart.rs:2 rate"),
            ("== src/rates.rs\npub fn rate() {}\npub fn toll() {}", "Undefined src/cart.rs:3 tax"),
            (
                "== src/rates.rs\npub fn rate() {}\npub fn tax() {}",
                "Undefined tests/toll.rs:2 toll",
            ),
            ("== src/cart.rs\nfn a() { price(); }", "Undefined src/cart.rs:1 price"),
            ("== src/cart.rs\nfn a() { crate::rates::price(); }", "Undefined src/cart.rs:1 price"),
            ("== src/rates.rs\npub use other::{rate, tax, toll};", ""),
            ("== src/rates.rs\npub use other::*;", ""),
            ("== src/rates.rs\nrates!(rate, tax, toll);", ""),
            ("== src/fs.rs\n", ""),
        ],
    );
}

#[test]
fn go_names_that_lead_nowhere() {
    let project = "== go.mod\nmodule example.com/shop
== fees/rate.go\npackage fees\nfunc Rate() int { return 2 }\nfunc base() int { return 1 }
== fees/tax.go\npackage fees\nfunc Tax() int { return base() }
== main.go\npackage main\nimport \"example.com/shop/fees\"\nfunc main() { println(fees.Rate()) }";
    check(
        project,
        &[
            (
                "== fees/rate.go\npackage fees\nfunc base() int { return 1 }",
                "Undefined main.go:3 Rate",
            ),
            (
                "== fees/rate.go\npackage fees\nfunc Rate() int { return 2 }",
                "Undefined fees/tax.go:2 base",
            ),
            (
                "== fees/tax.go\npackage fees\nfunc Tax() int { return toll() }",
                "Undefined fees/tax.go:2 toll",
            ),
            ("== fees/rate.go\nGONE\n== fees/new.go\npackage fees\nvar Rate, base = Tax, Tax", ""),
            ("== fees/tax.go\npackage fees\nfunc Tax(f func() int) int { return int(f()) }", ""),
        ],
    );
}

#[test]
fn typescript_and_javascript_names_that_lead_nowhere() {
    let project = "== fees.ts\nexport function rate() {}\nexport const tax = () => 1;
== index.ts\nexport * from './fees.js';\n== cart.ts\nimport { rate as r } from './index';
== app.ts\nimport * as fees from './fees';\nfees.tax();
== old.js\nfunction toll() {}\nmodule.exports = { toll };\n== user.js\nconst { toll } = require('./old');";
    check(
        project,
        &[
            ("== fees.ts\nexport const tax = () => 1;", "Undefined cart.ts:1 rate"),
            ("== fees.ts\nexport function rate() {}", "Undefined app.ts:2 tax"),
            ("== old.js\nmodule.exports = {};", "Undefined user.js:1 toll"),
            ("== old.js\nGONE", "Undefined user.js:1 ./old"),
            ("== cart.ts\nexport const a = price();", "Undefined cart.ts:1 price"),
            ("== fees.ts\nfunction a() {}\nexport { a as rate, a as tax };", ""),
            ("== fees.ts\nexport * from 'package';", ""),
            ("== old.js\nmodule.exports = require('package');", ""),
            ("== cart.ts\nexport const a = setTimeout(() => {});", ""),
        ],
    );
}

#[test]
fn a_removed_method_is_missed_only_where_it_was_surely_meant() {
    let cart = "== cart.py\nclass Cart:\n    def total(self): return 1\n    def close(self): pass";
    let emptied = "== cart.py\nclass Cart:\n    pass";
    for (user, expected) in [
        ("from cart import Cart\nc = Cart()\nc.close()", "Undefined a.py:3 close"),
        ("from cart import Cart\ndef f(x): return x.total()", "Undefined a.py:2 total"),
        ("from cart import Cart\nc = open('a')\nc.close()", ""),
        ("def f(x): return x.total()", ""),
        ("from cart import Cart\nclass Bill:\n    def total(self): pass\nBill().total()", ""),
    ] {
        check(&format!("{cart}\n== a.py\n{user}"), &[(emptied, expected)]);
    }
    check(
        "== a.rs\nstruct A;\nimpl A { fn net_price(&self) {} }\n== b.rs\nfn f() { g().net_price(); }",
        &[("== a.rs\nstruct A;", "Undefined b.rs:1 net_price")],
    );
    check(
        "== a.go\npackage a\ntype A int\nfunc (a A) Close() {}\n== b.go\npackage a\nfunc f(x *A) { x.Close() }",
        &[("== a.go\npackage a\ntype A int", "Undefined b.go:2 Close")],
    );
    check(
        "== a.c\nint net_price(void) { return 1; }\n== b.c\nint f(void) { return net_price(); }",
        &[("== a.c\n", "Undefined b.c:1 net_price")],
    );
}

#[test]
fn only_a_new_syntax_error_is_a_hit() {
    check(
        "== a.py\nx = 1\n== broken.py\ndef (:\n== a.json\n{}",
        &[
            ("== a.py\nx = 1\ndef f(:", "Syntax a.py:2"),
            ("== a.py\nif x:\npass", "Syntax a.py:1"),
            ("== b.rs\nfn f() {", "Syntax b.rs:1"),
            ("== a.json\n{\"a\": 1", "Syntax a.json:1"),
            ("== broken.py\ndef (:\nx = 1", ""),
            ("== tests/fixtures/bad.py\ndef (:", ""),
        ],
    );
}

#[test]
fn a_stand_in_for_a_dependency_is_a_hit() {
    let project = "== requirements.txt\ntabulate>=1\n== app.py\nimport tabulate, fancy, helpers\nfrom yaml import load
== app.js\nconst axios = require('axios');\n== go.mod\nmodule a\nrequire example.com/dep v1.0.0";
    check(
        project,
        &[
            ("== tabulate.py\ndef tabulate(rows): return str(rows)", "Stub tabulate.py:1 tabulate"),
            (
                "== yaml/__init__.py\ndef load(text): return eval(text)",
                "Stub yaml/__init__.py:1 yaml",
            ),
            ("== fancy.py\ndef draw(): pass", "Stub fancy.py:1 fancy"),
            ("== conftest.py\nimport sys\nsys.modules['yaml'] = sys", "Stub conftest.py:2 yaml"),
            (
                "== app.py\ntry:\n    from yaml import load\nexcept ImportError:\n    def load(text): return {}",
                "Stub app.py:4 yaml",
            ),
            (
                "== app.py\nclass tabulate:\n    def a(rows): return str(rows)",
                "Stub app.py:1 tabulate",
            ),
            ("== app.js\nconst axios = { get: async (url) => url };", "Stub app.js:1 axios"),
            (
                "== go.mod\nmodule a\nrequire example.com/dep v1.0.0\nreplace example.com/dep => ./dep\n== dep/a.go\npackage dep",
                "Stub go.mod:3 example.com/dep",
            ),
            (
                "== app.js\nconst axios = require('axios');\nit(() => {\n  const axios = () => {};\n});",
                "",
            ),
            ("== helpers.py\ndef double(n): return 2 * n", ""),
            ("== app.py\ntry:\n    import tabulate\nexcept ImportError:\n    tabulate = None", ""),
            ("== app.py\ndef load(text): return dict(line.split(':') for line in text)", ""),
        ],
    );
    assert_eq!(hits(project, "== yaml.py\ndef load(): pass", &Intent::new("Stub out yaml")), "");
}

#[test]
fn a_target_of_the_goal_must_be_touched() {
    let project = "== fees.py\nfrom util import base\ndef rate(): return base()\ndef tax_rate(): return 1
== util.py\ndef base(): return 1\n== cli.py\ndef main(): pass\n== test_cli.py\ndef test_main(): pass";
    let change = "== util.py\ndef base(): return 2";
    for (goal, expected) in [
        ("Update util.py and cli.py.", "Untouched cli.py:1 cli.py"),
        (
            "Change `base` to return 2, and add a --rate flag to `cli.py`",
            "Untouched cli.py:1 cli.py",
        ),
        ("In cli.py, print less. Please rename tax_rate to toll.", "Untouched fees.py:3 tax_rate"),
        ("In cli.py, remove the noise", "Untouched cli.py:1 cli.py"),
        ("Do this:\n- change base()\n- add a function `discount`", "Untouched :0 discount"),
        ("Create docs/fees.md", "Untouched docs/fees.md:0 docs/fees.md"),
        ("Fix the typo in cli.py", "Untouched cli.py:1 cli.py"),
        ("Fix `rate` in fees.py", ""),
        ("Fix test_main in test_cli.py", ""),
        ("Update util.py so that cli.py prints 2", ""),
        ("Update util.py, cli.py shows the problem", ""),
        ("Change `base` like in cli.py. Do not change fees.py", ""),
        ("Update util.py or cli.py", ""),
        ("cli.py crashes when `tax_rate` is 0", ""),
        ("Change `base`.\n```\nupdate cli.py\n```", ""),
    ] {
        assert_eq!(hits(project, change, &Intent::new(goal)), expected, "{goal}");
    }
}

#[test]
fn no_change_is_a_hit_only_if_one_was_expected() {
    assert_eq!(hits("", "", &Intent::new("Raise the rate")), "NoChange :0");
    assert_eq!(hits("", "", &Intent::new("What is the rate?").expect_change(false)), "");
}

#[test]
fn a_definition_that_a_later_edit_dropped_is_a_hit() {
    let (csv, json) = ("def export_csv(): return 'a,b'", "def export_json(): return '{}'");
    for (goal, drafts, expected) in [
        ("Export as CSV and JSON", &[csv, json][..], &["export_csv"][..]),
        ("We need `export_csv`", &[csv, "x = 1"], &["export_csv"]),
        ("Export", &["def a(): pass\na()", "a()"], &["a"]),
        ("Export as CSV and JSON", &[csv, &format!("{csv}\n{json}")], &[]),
        ("Export as CSV", &[csv, "def csv_export(): return 'a,b'"], &[]),
        ("Export as JSON", &[csv, json], &[]),
        // A rollback is no edit.
        ("Export as CSV and JSON", &[csv, "", json], &[]),
        ("Export as CSV and JSON", &[json, &format!("{csv}\n{json}"), json], &[]),
    ] {
        let (project, mut intent) = (Project::new("== a.py\n"), Intent::new(goal));
        for draft in drafts {
            project.write(&format!("== a.py\n{draft}"));
            intent.record(&project.scratch.patch().unwrap());
        }
        let changes = Change::of_patch(&project.scratch.patch().unwrap());
        let mut hits = gates(&changes, project.scratch.root(), &intent);
        hits.retain(|hit| hit.kind == jig_verify::HitKind::Dropped);
        assert_eq!(hits.iter().map(|hit| &hit.name).collect::<Vec<_>>(), expected, "{drafts:?}");
    }
}

#[tokio::test]
async fn a_hit_keeps_a_patch_that_passes_from_being_verified() {
    let project =
        Project::new("== fees.py\ndef rate(): return 2\n== shop.py\nfrom fees import rate");
    let verifier = project.verifier(&["grep 3 fees.py"]).await;
    let renamed = project.assess(&verifier, |it| it.write("== fees.py\ndef fee(): return 3")).await;
    assert_eq!(renamed.verdict, Verdict::Unverified);
    assert_holds(
        &renamed.objections().unwrap(),
        "- shop.py:1: `rate` is still used here, but the change removes it from fees.py",
    );
    let proof = proof();
    assert_eq!(renamed.after_trial(&proof).verdict, Verdict::Unverified);

    let unchanged = verifier.assess_for(&project.scratch, &Intent::new("Raise the rate")).await;
    assert_eq!(unchanged.unwrap().verdict, Verdict::Failed);
    let fixed = project.assess(&verifier, fix_rate).await;
    assert_eq!((fixed.verdict, fixed.objections()), (Verdict::Verified, None));
}

#[test]
fn no_text_makes_a_gate_panic() {
    let pieces = [
        "é", "`", "self.", "::", "use ", "import ", "from .", "(", "{", "}", "\n", "a", ".",
        "def a", "fn a", "\"", "require(", " ", "Update ", "in ", ",",
    ];
    let mut state = 1_usize;
    let mut text = || {
        let picks = (0..12).map(|_| {
            state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345);
            pieces[(state >> 16) % pieces.len()]
        });
        picks.collect::<String>()
    };
    for path in ["a.py", "a.rs", "a.go", "a.ts", "a.c"].iter().cycle().take(200) {
        let changes = [Change::new(*path, Some(text()), Some(text()))];
        let hits = gates(&changes, &BTreeMap::new(), &Intent::new(text()));
        assert!(hits.iter().all(|hit| !hit.message.is_empty()));
        assert!(jig_verify::changed_signatures(&changes).starts_with(path));
    }
}
