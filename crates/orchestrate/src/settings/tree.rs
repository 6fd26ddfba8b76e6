//! Tables addressed by dotted keys.

use toml::{Table, Value};

pub(super) fn get<'a>(table: &'a Table, key: &str) -> Option<&'a Value> {
    match key.split_once('.') {
        Some((first, rest)) => get(table.get(first)?.as_table()?, rest),
        None => table.get(key),
    }
}

pub(super) fn get_mut<'a>(table: &'a mut Table, key: &str) -> Option<&'a mut Value> {
    match key.split_once('.') {
        Some((first, rest)) => get_mut(table.get_mut(first)?.as_table_mut()?, rest),
        None => table.get_mut(key),
    }
}

pub(super) fn remove(table: &mut Table, key: &str) -> Option<Value> {
    let Some((first, rest)) = key.split_once('.') else { return table.remove(key) };
    let inner = table.get_mut(first)?.as_table_mut()?;
    let removed = remove(inner, rest);
    if inner.is_empty() {
        table.remove(first);
    }
    removed
}

pub(super) fn insert(table: &mut Table, key: &str, value: Value) {
    let nest = |value, name: &str| Value::Table(Table::from_iter([(name.to_owned(), value)]));
    if let Value::Table(layer) = key.rsplit('.').fold(value, nest) {
        merge(table, layer);
    }
}

/// Lays `layer` over `table`: tables are merged, and anything else is replaced.
pub(super) fn merge(table: &mut Table, layer: Table) {
    for (name, value) in layer {
        match (table.get_mut(&name), value) {
            (Some(Value::Table(below)), Value::Table(above)) => merge(below, above),
            (_, value) => {
                table.insert(name, value);
            }
        }
    }
}

/// Every key two levels down, such as `limits.steps`, and any value at the top.
pub(super) fn keys(table: &Table) -> Vec<String> {
    let under = |(name, value): (&String, &Value)| match value.as_table() {
        Some(inner) => inner.keys().map(|key| format!("{name}.{key}")).collect(),
        None => vec![name.clone()],
    };
    table.iter().flat_map(under).collect()
}
