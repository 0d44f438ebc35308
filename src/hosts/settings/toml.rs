//! Edits TOML settings in place, keeping comments, order and layout.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::entry::our_server_program;
use super::{Direction, Entry, unparsable};
use crate::team::error::Result;

/// Removing leaves whatever `original` has.
pub fn edit(text: &str, original: &str, entries: &[Entry], direction: Direction) -> Result<String> {
    let mut document: DocumentMut =
        text.parse().map_err(|cause: toml_edit::TomlError| unparsable(cause.to_string().trim_end()))?;
    let before = document.to_string();
    let original: DocumentMut = original.parse().unwrap_or_default();
    entries.iter().try_for_each(|entry| {
        apply(document.as_table_mut(), Some(original.as_item()), entry.at(), entry, direction).map(drop)
    })?;
    Ok(match document.to_string() {
        after if after == before => text.to_owned(),
        // toml_edit writes every line ending as LF.
        after if text.contains("\r\n") => after.replace("\r\n", "\n").replace('\n', "\r\n"),
        after => after,
    })
}

/// Returns whether anything was removed, after which an empty container goes too.
fn apply(
    table: &mut dyn TableLike,
    original: Option<&Item>,
    at: &[&str],
    entry: &Entry,
    direction: Direction,
) -> Result<bool> {
    let Some((key, deeper)) = at.split_first() else { return Ok(false) };
    let wrong_type = || unparsable(format!("\"{key}\" is not of the type that the host expects"));
    if !entry.adds(direction) && !table.contains_key(key) {
        return Ok(false);
    }
    let original = original.and_then(|original| original.get(key));
    let (removed, emptied) = match entry {
        _ if !deeper.is_empty() => {
            let inner = table.entry(key).or_insert_with(new_table).as_table_like_mut().ok_or_else(wrong_type)?;
            (apply(inner, original, deeper, entry, direction)?, inner.is_empty())
        }
        Entry::Value { value, is_unrecorded: true, .. } => {
            let fields = table.get(key).and_then(Item::as_table_like).into_iter().flat_map(TableLike::iter);
            let found: Value = fields.map(|(name, field)| (name, field.as_value().map(to_json))).collect();
            (our_server_program(&found, value).is_some(), true)
        }
        Entry::Value { .. } if direction == Direction::Remove => {
            if let Some(original) = original {
                table.insert(key, original.clone());
            }
            (true, true)
        }
        Entry::Value { value, .. } => {
            let inner = table.entry(key).or_insert_with(new_table).as_table_like_mut().ok_or_else(wrong_type)?;
            for (name, field) in value.as_object().into_iter().flatten() {
                if inner.get(name).and_then(Item::as_value).map(to_json).as_ref() != Some(field) {
                    inner.insert(name, Item::Value(from_json(field)));
                }
            }
            (false, false)
        }
        Entry::Items { items, ours, .. } => {
            let list =
                table.entry(key).or_insert(Item::Value(Array::new().into())).as_array_mut().ok_or_else(wrong_type)?;
            let length = list.len();
            let earlier: Vec<Value> = original.and_then(Item::as_array).into_iter().flatten().map(to_json).collect();
            list.retain(|item| !ours.drops(&to_json(item), items, direction) || earlier.contains(&to_json(item)));
            let removed = list.len() < length;
            for item in items {
                if direction == Direction::Add && list.iter().all(|kept| to_json(kept) != *item) {
                    list.push(from_json(item));
                }
            }
            (removed, list.is_empty())
        }
    };
    if removed && emptied && original.is_none() {
        table.remove(key);
    }
    Ok(removed)
}

fn new_table() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}

/// Our entries are only ever strings and lists of them.
fn to_json(value: &toml_edit::Value) -> Value {
    value.as_array().map_or_else(|| value.as_str().into(), |items| items.iter().map(to_json).collect())
}

fn from_json(value: &Value) -> toml_edit::Value {
    value
        .as_array()
        .map_or_else(|| value.as_str().unwrap_or_default().into(), |items| items.iter().map(from_json).collect())
}
