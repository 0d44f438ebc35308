//! A tool call that a host asks about, written out for the person. No argument is left out.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};
use similar::TextDiff;

use crate::team::members::tool_call::{SUBJECT_BYTES, subject_of};
use crate::text::{Masked, fenced, headline, one_line};

/// Past this, a coarser diff will do.
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);
/// The arguments that hold an edit's text before and after.
const EDIT_ARGUMENTS: [(&str, &str); 2] = [("old_string", "new_string"), ("oldString", "newString")];
const PATH_ARGUMENTS: [&str; 3] = ["file_path", "filePath", "path"];

#[derive(Clone, Copy, Debug)]
pub struct Permission<'a> {
    pub tool: &'a str,
    pub arguments: &'a Value,
    pub folder: &'a Path,
    /// Why the host asks, where it lets us know.
    pub reason: Option<&'a str>,
}

impl Permission<'_> {
    /// Masked, since it goes on the timeline and into alerts.
    pub fn title(&self) -> String {
        let subject = Masked::head(subject_of(self.arguments).unwrap_or_default(), SUBJECT_BYTES);
        headline(&format!("{} {subject}", self.tool))
    }

    /// Markdown, in which whatever the agent or the host wrote is fenced.
    pub fn text(&self) -> String {
        let mut page =
            Page { extension: extension_in(self.arguments).unwrap_or_default().to_owned(), ..Page::default() };
        page.add("", self.arguments);
        let mut text = String::new();
        if !page.short.is_empty() {
            text += &fenced("", &page.short);
        }
        text += &page.long;
        let reason = one_line(self.reason.unwrap_or("The host gave none."));
        let folder = on_one_line(&self.folder.to_string_lossy());
        text + &fenced("", &format!("Tool    {}\nFolder  {folder}\nReason  {reason}", on_one_line(self.tool)))
    }
}

/// The arguments that take a line each, and the blocks of those that take more.
#[derive(Default)]
struct Page {
    short: String,
    long: String,
    /// Of the file that is edited, which says how to colour the code.
    extension: String,
}

impl Page {
    /// `path` names the value, as in `edits[0].replace_all`.
    fn add(&mut self, path: &str, value: &Value) {
        let name = if path.is_empty() { "input" } else { path };
        match value {
            Value::Null if path.is_empty() => {}
            Value::Object(fields) if path.is_empty() || !fields.is_empty() => self.add_fields(path, fields),
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    self.add(&format!("{name}[{index}]"), item);
                }
            }
            Value::String(text) if text.trim().contains('\n') => {
                self.add_block(name, text.starts_with("*** Begin Patch"), text);
            }
            Value::String(text) => self.short += &format!("{name}: {}\n", on_one_line(text)),
            other => self.short += &format!("{name}: {other}\n"),
        }
    }

    fn add_fields(&mut self, path: &str, fields: &Map<String, Value>) {
        let path_to = |name: &str| {
            if path.is_empty() { on_one_line(name) } else { format!("{path}.{}", on_one_line(name)) }
        };
        let mut in_a_diff = Vec::new();
        for (old_name, new_name) in EDIT_ARGUMENTS {
            if let (Some(Value::String(old)), Some(Value::String(new))) = (fields.get(old_name), fields.get(new_name)) {
                self.add_block(&format!("{} → {new_name}", path_to(old_name)), true, &patch(old, new));
                in_a_diff.extend([old_name, new_name]);
            }
        }
        for (name, value) in fields {
            if !in_a_diff.contains(&name.as_str()) {
                self.add(&path_to(name), value);
            }
        }
    }

    fn add_block(&mut self, name: &str, is_diff: bool, body: &str) {
        let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_.[] →".contains(c));
        self.long += &if is_plain { format!("{name}:\n") } else { fenced("", &format!("{name}:")) };
        let language = format!("{} {}", if is_diff { "diff" } else { "" }, self.extension);
        self.long += &fenced(language.trim(), body);
    }
}

/// Of the first file that a call names, by an argument or in a patch.
fn extension_in(arguments: &Value) -> Option<&str> {
    let in_patch = |text: &'_ str| text.starts_with("*** ") && text.contains(" File: ");
    let path = arguments.as_object()?.iter().find_map(|(name, value)| match value.as_str()? {
        path if PATH_ARGUMENTS.contains(&name.as_str()) => Some(path),
        text => text.lines().find(|line| in_patch(line)),
    })?;
    Path::new(path).extension()?.to_str().filter(|extension| extension.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// As it is, or as a JSON string where it would hide its edges, break the line or pass for another kind of value.
fn on_one_line(text: &str) -> String {
    let is_unclear = text.is_empty() || text.trim() != text || text.contains('\n') || text.parse::<Value>().is_ok();
    if is_unclear { Value::from(text).to_string() } else { text.to_owned() }
}

/// Every line of both texts, each after `-`, `+` or a space.
fn patch(old: &str, new: &str) -> String {
    // A line break that only one of them ends in is a change, and shows as an empty line.
    let ending = if old.ends_with('\n') && new.ends_with('\n') { "" } else { "\n" };
    let [old, new] = [old, new].map(|text| if text.is_empty() { String::new() } else { format!("{text}{ending}") });
    let [old, new] = [&old, &new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old, &new);
    diff.iter_all_changes().map(|change| format!("{}{}", change.tag(), change.value())).collect()
}
