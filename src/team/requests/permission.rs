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
        let reason = self.reason.map(|reason| format!("\nReason  {}", one_line(&self.without_subject(reason))));
        let reason = reason.unwrap_or_default();
        let folder = on_one_line(&self.folder.to_string_lossy());
        text + &fenced("", &format!("Tool    {}\nFolder  {folder}{reason}", on_one_line(self.tool)))
    }

    /// A host's rule or reason, which refers to the command or path where it would quote it whole. The page has that once.
    pub fn without_subject(&self, words: &str) -> String {
        let subject = subject_of(self.arguments).filter(|subject| !subject.is_empty());
        let named = subject.zip(self.arguments.as_object()).and_then(|(subject, fields)| {
            Some((fields.iter().find(|(_, value)| value.as_str() == Some(subject))?.0, subject))
        });
        let Some((name, subject)) = named else { return words.to_owned() };
        let reference = format!("<the {} above>", on_one_line(name));
        // It would be unclear which one is meant literally.
        if words.contains(&reference) {
            return words.to_owned();
        }
        let mut text = String::new();
        let mut done = 0;
        for (start, _) in words.match_indices(subject) {
            let end = start + subject.len();
            let opens = ["(", "`", ": ", ", "].iter().any(|opening| words[..start].ends_with(opening));
            if opens && words[end..].chars().next().is_none_or(|next| ")`:, ".contains(next)) {
                text += &words[done..start];
                text += &reference;
                done = end;
            }
        }
        text + &words[done..]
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

#[cfg(test)]
mod tests {
    use super::{Path, Permission};

    #[test]
    fn a_rule_refers_to_the_command_only_where_it_quotes_all_of_it() {
        for (command, rule, expected) in [
            ("git push", "Bash(git push)", "Bash(<the command above>)"),
            ("git push", "Bash(git push:*)", "Bash(<the command above>:*)"),
            ("git push -f", "Bash(git push:*)", "Bash(git push:*)"),
            ("bash", "bash: bash *", "bash: <the command above> *"),
            ("ls", "Bash(lsof), Bash(tools)", "Bash(lsof), Bash(tools)"),
            ("ls", "Bash(ls), Bash(<the command above>)", "Bash(ls), Bash(<the command above>)"),
            ("", "Bash()", "Bash()"),
        ] {
            let arguments = serde_json::json!({"command": command});
            let call = Permission { tool: "Bash", arguments: &arguments, folder: Path::new("/"), reason: None };
            assert_eq!(call.without_subject(rule), expected);
        }
    }
}
