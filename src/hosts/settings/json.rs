//! Edits JSON settings in place, keeping comments, order and layout.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::entry::{Entry, Ours, drops_hook, our_server_program};
use super::{Direction, unparsable};
use crate::team::error::Result;

/// Removing leaves whatever `original` has.
pub fn edit(text: &str, original: &str, entries: &[Entry], direction: Direction) -> Result<String> {
    // Comments and trailing commas are what hosts take. Anything looser is a mistake.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let root = CstRootNode::parse(text, &options).map_err(unparsable)?;
    if root.value().is_none() && !entries.iter().any(|entry| entry.adds(direction)) {
        return Ok(text.to_owned());
    }
    let object = root.object_value_or_create().ok_or_else(|| unparsable("it is not an object"))?;
    let original = read(original);
    entries.iter().try_for_each(|entry| apply(&object, &original, entry.at(), entry, direction).map(drop))?;
    Ok(root.to_string())
}

/// Null if it is not JSON.
pub fn read(text: &str) -> Value {
    let root = CstRootNode::parse(without_byte_order_mark(text), &ParseOptions::default());
    root.ok().and_then(|root| root.value()?.to_serde_value()).unwrap_or_default()
}

pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// Returns whether anything was removed, after which an empty container goes too.
fn apply(object: &CstObject, original: &Value, at: &[&str], entry: &Entry, direction: Direction) -> Result<bool> {
    let Some((key, deeper)) = at.split_first() else { return Ok(false) };
    let wrong_type = || unparsable(format!("\"{key}\" is not of the type that the host expects"));
    if !entry.adds(direction) && object.get(key).is_none() {
        return Ok(false);
    }
    let original = &original[key];
    let (removed, emptied) = match entry {
        _ if !deeper.is_empty() => {
            let inner = object.object_value_or_create(key).ok_or_else(wrong_type)?;
            (apply(&inner, original, deeper, entry, direction)?, inner.properties().is_empty())
        }
        Entry::Value { value, is_unrecorded: true, .. } => {
            let found = object.get(key).and_then(|property| property.value()?.to_serde_value());
            (found.is_some_and(|found| our_server_program(&found, value).is_some()), true)
        }
        Entry::Value { .. } if direction == Direction::Remove => {
            if !original.is_null()
                && let Some(property) = object.get(key)
                && property.value().and_then(|value| value.to_serde_value()).as_ref() != Some(original)
            {
                property.set_value(input(original));
            }
            (true, true)
        }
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
            let was_there = |item: &Value| original.as_array().is_some_and(|earlier| earlier.contains(item));
            let present = list.elements().into_iter().map(|node| (node.to_serde_value().unwrap_or_default(), node));
            let (stale, kept): (Vec<_>, Vec<_>) =
                present.partition(|(item, _)| ours.drops(item, items, direction) && !was_there(item));
            let removed = !stale.is_empty();
            stale.into_iter().for_each(|(_, node)| node.remove());
            if matches!(ours, Ours::Hooks) {
                let others = kept.iter().filter(|(group, _)| !items.contains(group) && !was_there(group));
                others.for_each(|(_, group)| remove_our_hooks(group, direction));
            }
            let wanted: Vec<&Value> = match direction {
                Direction::Add => items.iter().collect(),
                // The user's own that `setup` replaced, since they looked like ours.
                Direction::Remove => {
                    let earlier = original.as_array().into_iter().flatten();
                    earlier.filter(|item| ours.drops(item, items, Direction::Add)).collect()
                }
            };
            for item in wanted.into_iter().filter(|item| kept.iter().all(|(kept, _)| kept != *item)) {
                list.append(input(item));
            }
            (removed, list.elements().is_empty())
        }
    };
    if removed
        && emptied
        && original.is_null()
        && let Some(property) = object.get(key)
    {
        property.remove();
    }
    Ok(removed)
}

/// For a group that the user has added a hook to.
fn remove_our_hooks(group: &CstNode, direction: Direction) {
    let Some(hooks) = group.as_object().and_then(|group| group.array_value("hooks")) else { return };
    for hook in hooks.elements() {
        if drops_hook(&hook.to_serde_value().unwrap_or_default(), direction) {
            hook.remove();
        }
    }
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
