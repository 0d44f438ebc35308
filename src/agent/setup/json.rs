//! Edits JSON settings in place, keeping comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::{Direction, Entry, unparsable};
use crate::team::error::Result;

pub fn edit(text: &str, entries: &[Entry], direction: Direction) -> Result<String> {
    // Comments and trailing commas are what hosts take. Anything looser is a mistake.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(unparsable)?;
    if root.value().is_none() && direction == Direction::Remove {
        return Ok(text.to_owned());
    }
    let object = root.object_value_or_create().ok_or_else(|| unparsable("it is not an object"))?;
    entries.iter().try_for_each(|entry| apply(&object, entry.at(), entry, direction).map(drop))?;
    Ok(root.to_string())
}

/// Returns whether anything was removed, after which an empty container goes too.
fn apply(object: &CstObject, at: &[&str], entry: &Entry, direction: Direction) -> Result<bool> {
    let Some((key, deeper)) = at.split_first() else { return Ok(false) };
    let wrong_type = || unparsable(format!("\"{key}\" is not of the type that the host expects"));
    if direction == Direction::Remove && object.get(key).is_none() {
        return Ok(false);
    }
    let (removed, emptied) = match entry {
        _ if !deeper.is_empty() => {
            let inner = object.object_value_or_create(key).ok_or_else(wrong_type)?;
            (apply(&inner, deeper, entry, direction)?, inner.properties().is_empty())
        }
        Entry::Value { .. } if direction == Direction::Remove => (true, true),
        Entry::Value { value, .. } => {
            let inner = object.object_value_or_create(key).ok_or_else(wrong_type)?;
            for (name, field) in value.as_object().into_iter().flatten() {
                match inner.get(name) {
                    Some(old) if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(field) => {}
                    Some(old) => old.set_value(input(field)),
                    None => drop(inner.append(name, input(field))),
                }
            }
            (false, false)
        }
        Entry::Items { items, ours, .. } => {
            let list = object.array_value_or_create(key).ok_or_else(wrong_type)?;
            let present = list.elements().into_iter().map(|node| (node.to_serde_value().unwrap_or_default(), node));
            let (stale, kept): (Vec<_>, Vec<_>) = present.partition(|(item, _)| ours.drops(item, items, direction));
            let removed = !stale.is_empty();
            stale.into_iter().for_each(|(_, node)| node.remove());
            let missing =
                items.iter().filter(|item| direction == Direction::Add && kept.iter().all(|(kept, _)| kept != *item));
            missing.for_each(|item| drop(list.append(input(item))));
            (removed, list.elements().is_empty())
        }
    };
    if removed
        && emptied
        && let Some(property) = object.get(key)
    {
        property.remove();
    }
    Ok(removed)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, field)| (name.clone(), input(field))).collect())
        }
    }
}
