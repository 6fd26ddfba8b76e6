//! Keeps secrets that were written into settings out of what is printed or stored.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use toml::{Table, Value};

use super::tree;

/// Stands for a secret.
pub(super) const HIDDEN: &str = "[hidden]";
const SECRET_WORDS: &[&str] =
    &["auth", "cookie", "credential", "key", "passw", "secret", "session", "signature", "token"];
/// These are too short to look for inside other words.
const SHORT_SECRET_WORDS: &[&str] = &["pass", "pat", "pw", "pwd"];
/// The tables and lists in which users choose the names, and so may put a secret.
const FREE_FORM: &[&str] = &["args", "body", "command", "env", "headers"];
/// The keys whose values are names of variables that hold secrets.
const SECRET_VARIABLES: &[&str] = &["allow_env", "bearer_env", "header_env", "key_env"];
const SHORTEST_TOKEN: usize = 20;

/// A name and its value within a longer text: a header, JSON, or a connection string.
static PAIR: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let label = r#"([A-Za-z0-9_.-]+)["']? *[:=] *["']?(?:[Bb]earer |[Bb]asic |[Tt]oken )?"#;
    Regex::new(&format!(r#"({label})([^ "'&,;{{}}]+)"#)).ok()
});

pub(super) fn hide(table: &mut Table) {
    for (name, value) in table.iter_mut() {
        hide_value(name, value, false);
    }
}

/// Where `layer` has the hidden form of a value that `below` has, gives it the value.
pub(super) fn restore(layer: &mut Table, below: &Table) {
    fn walk(layer: &mut Table, below: &Table, hidden: &Table) {
        for (name, value) in layer.iter_mut() {
            match (value, below.get(name), hidden.get(name)) {
                (Value::Table(layer), Some(Value::Table(below)), Some(Value::Table(hidden))) => {
                    walk(layer, below, hidden);
                }
                (value, Some(real), Some(hidden)) if value == hidden => *value = real.clone(),
                _ => {}
            }
        }
    }
    let mut hidden = below.clone();
    hide(&mut hidden);
    walk(layer, below, &hidden);
}

/// The first key in `table` whose secret was hidden and never restored.
pub(super) fn first_hidden(table: &Table) -> Option<String> {
    let is_hidden =
        |key: &String| tree::get(table, key).is_some_and(|it| it.to_string().contains(HIDDEN));
    tree::keys(table).into_iter().find(is_hidden)
}

/// The secrets that are written out in a table of headers, which a server may echo.
pub(super) fn in_headers(table: &Table) -> Vec<String> {
    let inner = table.values().filter_map(Value::as_table).flat_map(in_headers);
    let headers = table.get("headers").and_then(Value::as_table).into_iter().flatten();
    let own = headers.filter_map(|(name, value)| {
        let text = value.as_str().filter(|text| hidden_text(name, text) == HIDDEN)?;
        text.rsplit(' ').next().map(str::to_owned)
    });
    own.chain(inner).collect()
}

/// Whether a variable only says where things are. Hiding that would spoil every path in a trace.
pub(super) fn is_place(name: &str, value: &str) -> bool {
    let path = std::path::Path::new(value);
    ["LOGNAME", "USER"].contains(&name) || path.is_absolute() && path.exists()
}

/// The variables that `table` names as holding secrets.
pub(super) fn variables(table: &Table) -> Vec<String> {
    fn walk(value: &Value, is_name: bool, found: &mut Vec<String>) {
        match value {
            Value::Table(table) => table.iter().for_each(|(key, value)| {
                walk(value, is_name || SECRET_VARIABLES.contains(&key.as_str()), found);
            }),
            Value::Array(items) => items.iter().for_each(|item| walk(item, is_name, found)),
            Value::String(name) if is_name => found.push(name.clone()),
            Value::String(text) => found.extend(
                text.split("${").skip(1).filter_map(|it| Some(it.split_once('}')?.0.to_owned())),
            ),
            _ => {}
        }
    }
    let mut found = Vec::new();
    table.values().for_each(|value| walk(value, false, &mut found));
    found
}

fn hide_value(name: &str, value: &mut Value, is_free_form: bool) {
    let holds_free_form = is_free_form || FREE_FORM.contains(&name);
    match value {
        Value::Table(table) => {
            table.iter_mut().for_each(|(name, value)| hide_value(name, value, holds_free_form));
        }
        Value::Array(items) => {
            // In a command line, the word before a value names it.
            let mut flag = String::new();
            for item in items {
                let next = item.as_str().filter(|it| it.starts_with('-') && !it.contains('='));
                let next = next.unwrap_or_default().to_owned();
                hide_value(&flag, item, holds_free_form);
                flag = next;
            }
        }
        Value::String(text) if text.contains("://") && !is_secret_name(name) => {
            if is_free_form && text.contains([' ', '"']) {
                *text = hidden_pairs(text);
            }
            *text = hidden_url(text);
        }
        Value::String(text) if is_free_form => *text = hidden_text(name, text),
        _ => {}
    }
}

pub(super) fn hidden_text(name: &str, text: &str) -> String {
    if refers_to_variable(text) {
        return text.to_owned();
    }
    match text.split_once('=').filter(|(name, value)| !name.contains(' ') && !value.is_empty()) {
        _ if is_secret_name(name) || looks_like_token(text) => HIDDEN.into(),
        Some((name, value)) if is_secret(name, value) => format!("{name}={HIDDEN}"),
        _ => hidden_pairs(text),
    }
}

fn hidden_pairs(text: &str) -> String {
    let Some(pair) = &*PAIR else { return HIDDEN.into() };
    let hide = |found: &Captures<'_>| {
        let (whole, [label, name, value]) = found.extract();
        let is_hidden = value != "$" && is_secret(name, value);
        if is_hidden { format!("{label}{HIDDEN}") } else { whole.to_owned() }
    };
    pair.replace_all(text, hide).into_owned()
}

/// Hides a login, and any part of the path or the query that may be a key.
fn hidden_url(url: &str) -> String {
    let (url, query) = url.split_once('?').map_or((url, None), |(url, it)| (url, Some(it)));
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    // A password may hold a slash, and is then told from a path by being no port.
    let is_login = |text: &str| {
        text.split_once('/').is_none_or(|(host, _)| {
            host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err())
        })
    };
    let (login, rest) = match rest.rsplit_once('@').filter(|(login, _)| is_login(login)) {
        Some((_, rest)) => (format!("{HIDDEN}@"), rest),
        None => (String::new(), rest),
    };
    let segments = rest.split('/').enumerate();
    let path = segments.map(|(at, it)| if at > 0 && looks_like_token(it) { HIDDEN } else { it });
    let mut url = format!("{scheme}://{login}{}", path.collect::<Vec<_>>().join("/"));
    if let Some(query) = query {
        let pairs: Vec<String> = query.split('&').map(|pair| hidden_text("", pair)).collect();
        url = format!("{url}?{}", pairs.join("&"));
    }
    url
}

fn is_secret(name: &str, value: &str) -> bool {
    let may_be_number = name.to_lowercase().contains("pass");
    (is_secret_name(name) || looks_like_token(value))
        && (may_be_number || value.parse::<f64>().is_err())
}

fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
        || name.split(['_', '-', '.']).any(|word| SHORT_SECRET_WORDS.contains(&word))
}

/// A long unbroken run of letters and digits, as no name or number has.
fn looks_like_token(text: &str) -> bool {
    let is_random = |run: &str| {
        run.len() >= SHORTEST_TOKEN
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    !text.trim_end_matches('=').contains('=')
        && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
        || text.starts_with("Bearer ")
        || text.starts_with("sk-")
}

/// `${NAME}` or `Bearer ${NAME}`, which names a secret and is none.
fn refers_to_variable(text: &str) -> bool {
    let last = text.split_once(' ').map_or(text, |(_, last)| last);
    last.starts_with("${") && last.ends_with('}') && !last.contains(' ')
}
