use std::sync::{Arc, Mutex};

use jig_tools::{Approval, Effect, ErrorKind, Permission, Policy, Registry, Role, Tool, tool};
use serde_json::json;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Count {
    count: Option<u8>,
}

fn tools() -> Registry {
    let effects = [
        ("read", Effect::Read),
        ("fetch", Effect::Network),
        ("check", Effect::Check),
        ("write", Effect::Write),
        ("run", Effect::Run),
        ("tracker_close", Effect::External),
    ];
    effects.into_iter().fold(Registry::new(), |tools, (name, effect)| {
        let run = |it: Count| async move { Ok(format!("{:?}", it.count)) };
        tools.with(tool(name, "", run).with_effect(effect))
    })
}

/// The offered tools, having checked that exactly those can be called.
async fn usable(registry: Registry) -> String {
    let offered: Vec<&str> = registry.iter().map(Tool::name).collect();
    for name in tools().iter().map(Tool::name) {
        // A near-miss name must meet the same policy.
        for spelling in [name.to_owned(), name.to_uppercase()] {
            let kind = registry.call(&spelling, json!({})).await.err().map(|error| error.kind());
            assert_eq!(kind, (!offered.contains(&name)).then_some(ErrorKind::Refused), "{name}");
        }
    }
    offered.join(" ")
}

#[tokio::test]
async fn roles_and_rules_decide_what_is_offered_and_what_runs() {
    use Role::{Explorer, Implementer, Planner, Reviewer};
    let cases = [
        (Planner, "", "read"),
        (Explorer, "", "read"),
        (Reviewer, "", "read check"),
        (Implementer, "", "read check write run"),
        (Implementer, "closed = true", ""),
        (Implementer, "closed = true\nallow = ['read']", "read"),
        (Implementer, "allow = ['*']\nrefuse = ['r*n', '*ack*lose']", "read fetch check write"),
        (Implementer, "allow = ['tracker']\nask = ['run']", "read check write"),
        (Planner, "allow = ['*']", "read fetch"),
        (Planner, "roles.planner.allow = ['tracker_*']", "read tracker_close"),
        (Explorer, "roles.planner.allow = ['tracker_*']", "read"),
        (Planner, "refuse = ['write']\nroles.planner.allow = ['write']", "read"),
        (Reviewer, "allow = ['check']\nroles.reviewer.refuse = ['check']", "read"),
    ];
    for (role, rules, expected) in cases {
        let policy: Policy = toml::from_str(rules).unwrap();
        assert_eq!(toml::from_str::<Policy>(&toml::to_string(&policy).unwrap()).unwrap(), policy);
        assert_eq!(usable(tools().role(role).policy(policy)).await, expected, "{role}: {rules}");
    }
    assert_eq!(usable(tools()).await, "read fetch check write run tracker_close");
    assert_eq!(usable(tools().policy(Policy::new())).await, "read check write run");
}

#[test]
fn a_misspelt_rule_is_an_error_and_not_a_grant() {
    for rules in ["refuze = ['run']", "roles.planer.allow = []", "roles.planner.deny = []"] {
        assert!(toml::from_str::<Policy>(rules).is_err(), "{rules}");
    }
}

#[tokio::test]
async fn the_approver_sees_the_call_as_it_would_run_and_decides() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let policy = Policy::new().grant(Permission::Ask, "run");
    let registry = tools().policy(policy).approver(move |request: &Approval| {
        log.lock()
            .unwrap()
            .push(format!("{} {} {}", request.role, request.tool, request.arguments));
        assert_ne!(request.arguments["count"], 3, "an approver that panics says no");
        request.arguments["count"] == 1
    });
    assert_eq!(registry.call("Run", json!({"count": "1"})).await.unwrap().text(), "Some(1)");
    for count in [2, 3] {
        let error = registry.call("run", json!({"count": count})).await.unwrap_err();
        assert_eq!((error.kind(), error.cause()), (ErrorKind::Refused, Some("declined")));
    }
    registry.call("write", json!({})).await.unwrap();
    let expected = [1, 2, 3].map(|count| format!(r#"implementer run {{"count":{count}}}"#));
    assert_eq!(*asked.lock().unwrap(), expected);
}

#[tokio::test]
async fn merging_never_widens_a_permission() {
    assert_eq!(usable(Registry::new().merge(tools().role(Role::Planner))).await, "read");
    assert_eq!(usable(Registry::new().role(Role::Reviewer).merge(tools())).await, "read check");
    let asking = tools().policy(Policy::new().grant_to(Role::Implementer, Permission::Ask, "run"));
    let merged = Registry::new().merge(asking.approver(|_: &Approval| false)).without("write");
    assert_eq!(merged.call("run", json!({})).await.unwrap_err().cause(), Some("declined"));
    assert!(merged.get("write").is_none() && merged.get("read").is_some());
}
