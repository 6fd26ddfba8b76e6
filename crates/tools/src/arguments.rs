//! Mends the slips in a model's arguments that have one reading, and checks the schema's bounds.

use serde_json::{Map, Number, Value};

use crate::{Error, names};

/// Fits `arguments` to `schema` as far as that is safe, or says what is wrong with them.
pub(crate) fn mend(arguments: Value, schema: &Value) -> Result<Value, String> {
    let mut arguments = match arguments {
        // Some models write nothing for a tool that takes nothing, and some encode twice.
        Value::Null => Value::Object(Map::new()),
        Value::String(text) if text.trim().is_empty() => Value::Object(Map::new()),
        Value::String(text) => serde_json::from_str(&text)
            .map_err(|error| format!("they are not a valid JSON object: {error}"))?,
        other => other,
    };
    if !arguments.is_object() {
        return Err("they are not a valid JSON object".into());
    }
    fit(&mut arguments, schema, "")?;
    Ok(arguments)
}

/// Turns `"3"` into `3` in a field that was rejected but that the schema does not describe, as it
/// does not an alias. Returns whether there was such a field.
pub(crate) fn unquote(arguments: &mut Value, name: &str, schema: &Value) -> bool {
    let is_described = properties(schema).is_some_and(|known| known.contains_key(name));
    let Some(value) = arguments.get_mut(name).filter(|_| !is_described) else { return false };
    let bare = converted(value, "number").or_else(|| converted(value, "boolean"));
    bare.map(|bare| *value = bare).is_some()
}

/// The error for arguments that do not fit, which also says what would.
pub(crate) fn rejected(tool: &str, problem: &str, schema: &Value) -> Error {
    Error::malformed(format!("bad arguments for {tool}: {problem}. It takes {}", usage(schema)))
        .because("arguments")
}

/// The arguments that `schema` takes, as `path (string), line (integer, optional)`.
fn usage(schema: &Value) -> String {
    let described = |(name, field): (&String, &Value)| {
        let optional = (!is_required(schema, name)).then_some("optional");
        let notes: Vec<&str> = types(field).into_iter().chain(optional).collect();
        if notes.is_empty() { name.clone() } else { format!("{name} ({})", notes.join(", ")) }
    };
    let fields: Vec<String> = properties(schema).into_iter().flatten().map(described).collect();
    if fields.is_empty() { "no arguments".into() } else { fields.join(", ") }
}

pub(crate) fn properties(schema: &Value) -> Option<&Map<String, Value>> {
    schema.get("properties")?.as_object()
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema.get("required").and_then(Value::as_array).into_iter().flatten().any(|it| it == name)
}

fn types(schema: &Value) -> Vec<&str> {
    match schema.get("type") {
        Some(Value::String(only)) => vec![only],
        Some(Value::Array(several)) => several.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    }
}

/// The one schema that a value other than null must fit, looking through "this or null".
fn sole(schema: &Value) -> &Value {
    let choices = ["anyOf", "oneOf", "allOf"].iter().find_map(|key| schema.get(key)?.as_array());
    let mut choices = choices.into_iter().flatten().filter(|it| types(it) != ["null"]);
    match (choices.next(), choices.next()) {
        (Some(only), None) if schema.get("type").is_none() => sole(only),
        _ => schema,
    }
}

fn fit(value: &mut Value, schema: &Value, path: &str) -> Result<(), String> {
    let schema = sole(schema);
    let mut wanted = types(schema);
    wanted.retain(|it| *it != "null");
    if let [wanted] = wanted.as_slice()
        && let Some(converted) = converted(value, wanted)
    {
        *value = converted;
    }
    match value {
        Value::Object(fields) => fit_fields(fields, schema, path)?,
        Value::Array(items) => {
            if let Some(schema) = schema.get("items") {
                for (at, item) in items.iter_mut().enumerate() {
                    fit(item, schema, &format!("{path}[{at}]"))?;
                }
            }
        }
        Value::String(text) => {
            let choices = choices(schema);
            if !choices.contains(&text.as_str())
                && let Some(meant) = names::respelled(text, choices.into_iter())
            {
                *text = meant.to_owned();
            }
        }
        _ => {}
    }
    within_bounds(value, schema).map_err(|problem| format!("{path}: {problem}"))
}

fn choices(schema: &Value) -> Vec<&str> {
    let list = |key| schema.get(key).and_then(Value::as_array).into_iter().flatten();
    let plain = list("enum").chain(schema.get("const")).filter_map(Value::as_str);
    plain.chain(list("oneOf").flat_map(choices)).collect()
}

fn fit_fields(fields: &mut Map<String, Value>, schema: &Value, path: &str) -> Result<(), String> {
    let Some(known) = properties(schema) else { return Ok(()) };
    let strangers: Vec<String> =
        fields.keys().filter(|name| !known.contains_key(*name)).cloned().collect();
    for name in strangers {
        if let Some(meant) = names::respelled(&name, known.keys().map(String::as_str))
            && !fields.contains_key(meant)
            && let Some(value) = fields.shift_remove(&name)
        {
            fields.insert(meant.to_owned(), value);
        }
    }
    for (name, field) in known {
        let Some(value) = fields.get_mut(name) else { continue };
        let refuses_null = !types(field).is_empty() && !types(field).contains(&"null");
        if value.is_null() && refuses_null && !is_required(schema, name) {
            fields.shift_remove(name);
        } else {
            let dot = if path.is_empty() { "" } else { "." };
            fit(value, field, &format!("{path}{dot}{name}"))?;
        }
    }
    Ok(())
}

/// `value` as the `wanted` type, if it has another and nothing is lost on the way.
fn converted(value: &Value, wanted: &str) -> Option<Value> {
    let parsed = || serde_json::from_str::<Value>(value.as_str()?).ok();
    match (wanted, value) {
        ("integer", Value::Number(number)) => whole(number),
        ("integer", Value::String(_)) => whole(parsed()?.as_number()?),
        ("number", Value::String(_)) => parsed().filter(Value::is_number),
        ("boolean", Value::String(text)) => {
            text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool)
        }
        // Not a fraction: 1.10 has already become 1.1.
        ("string", Value::Number(number)) if !number.is_f64() => Some(number.to_string().into()),
        ("string", Value::Bool(flag)) => Some(flag.to_string().into()),
        ("object", Value::String(_)) => parsed().filter(Value::is_object),
        ("array", Value::Null | Value::Array(_)) => None,
        ("array", Value::String(text)) if text.is_empty() => Some(Value::Array(Vec::new())),
        // A list that does not parse is a broken list, not one item.
        ("array", Value::String(text)) if text.trim_start().starts_with('[') => parsed(),
        ("array", one) => Some(Value::Array(vec![one.clone()])),
        _ => None,
    }
}

fn whole(number: &Number) -> Option<Value> {
    const EXACT_BELOW: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if !number.is_f64() {
        return Some(number.clone().into());
    }
    let real = number.as_f64().filter(|real| real.fract() == 0.0 && real.abs() < EXACT_BELOW)?;
    Some((real as i64).into())
}

fn within_bounds(value: &Value, schema: &Value) -> Result<(), String> {
    let (size, least, most, unit) = match value {
        Value::Number(number) => (number.as_f64().unwrap_or_default(), "minimum", "maximum", ""),
        Value::String(text) => {
            (text.chars().count() as f64, "minLength", "maxLength", " character(s) long")
        }
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " item(s) long"),
        _ => return Ok(()),
    };
    let bound = |key| schema.get(key).and_then(Value::as_f64);
    match (bound(least), bound(most)) {
        (Some(least), _) if size < least => Err(format!("must be at least {least}{unit}")),
        (_, Some(most)) if size > most => Err(format!("must be at most {most}{unit}")),
        _ => Ok(()),
    }
}
