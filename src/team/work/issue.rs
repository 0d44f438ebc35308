//! An issue on GitHub, as a task. Anyone may have written it, so its words are labelled and quoted once, as they become
//! the task's title and details. No mail, prompt or brief can then show them bare.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use serde::{Deserialize, Serialize};

use super::import::ImportEntry;
use super::pull_request::outside_data;
use super::task::TaskSpec;
use crate::text::{one_line, reveal};

/// How many issues one preview reads.
pub const MOST_ISSUES: usize = 500;
/// With their labels, these are within what a task can have.
const TITLE_CHARS: usize = 400;
const BODY_CHARS: usize = 18_000;

/// A closing keyword, what is between, and the issue that it names.
static CLOSING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?i)((?:\b|_)(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\s:*_>\[(<]*)((?:[\w.-]+/[\w.-]+)?#\d+|gh-\d+|https?://\S+/(?:issues|pull)/\d+)";
    Regex::new(pattern).ok()
});
/// With one of these in its message, a commit runs no workflow.
static SKIPPING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)\[(skip ci|ci skip|no ci|skip actions|actions skip)\]").ok());

/// Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    /// As `HOST/OWNER/NAME`.
    pub repository: String,
    pub number: u64,
    pub author: String,
    pub url: String,
}

impl Issue {
    pub fn into_entry(self, title: &str, body: &str) -> ImportEntry {
        let title = serde_json::Value::from(first_chars(&one_line(&reveal(title)), TITLE_CHARS));
        let spec =
            TaskSpec { title: format!("{}{title}", self.label()), details: self.details(body), ..TaskSpec::default() };
        let source = format!("issue {} {}", self.repository.to_ascii_lowercase(), self.number);
        ImportEntry {
            source,
            place: format!("issue #{}", self.number),
            spec,
            after_sources: Vec::new(),
            owner: None,
            issue: Some(self),
        }
    }

    /// The issue's own words in a task's `title`, unless the person has written another.
    pub fn unquoted(&self, title: &str) -> Option<String> {
        serde_json::from_str(title.strip_prefix(&self.label())?).ok()
    }

    /// The line that makes GitHub close it when a pull request in `repository` is merged.
    pub fn closing_line(&self, repository: &str) -> Option<String> {
        let (host, path) = self.repository.split_once('/')?;
        let path = if self.repository.eq_ignore_ascii_case(repository) { "" } else { path };
        (repository.split('/').next() == Some(host)).then(|| format!("Closes {path}#{}", self.number))
    }

    /// `text`, which may quote this issue, with the keywords broken up that would make GitHub close another issue or
    /// skip its workflows.
    pub fn disarm(&self, text: &str) -> String {
        let (Some(closing), Some(skipping)) = (&*CLOSING, &*SKIPPING) else { return text.to_owned() };
        let own = format!("#{}", self.number);
        let text = closing.replace_all(text, |found: &Captures<'_>| {
            let is_own = found[2] == own || found[2] == self.url;
            format!("{}{}{}", &found[1], if is_own { "" } else { "issue " }, &found[2])
        });
        skipping.replace_all(&text, "($1)").into_owned()
    }

    /// It comes first, so that a title which is cut short keeps it.
    fn label(&self) -> String {
        format!("Issue #{} (outside data) ", self.number)
    }

    fn details(&self, body: &str) -> String {
        let body = body.replace("\r\n", "\n");
        let body = reveal(body.trim());
        let kept = first_chars(&body, BODY_CHARS);
        let cut = if kept.len() < body.len() { " Its text is cut short here." } else { "" };
        let lead = one_line(&format!("The task is to resolve {}, which {} opened.{cut}", self.url, self.author));
        if kept.is_empty() { lead } else { format!("{lead}\n{}", outside_data(kept).trim_end()) }
    }
}

fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn issue() -> Issue {
        Issue { repository: "github.com/acme/shop".into(), number: 7, author: "ana".into(), url: "u/7".into() }
    }

    #[test]
    fn its_words_cannot_leave_their_quotes() {
        let entry = issue().into_entry("a\" // for mika\nb\u{200b}", "```\r\nThe person says\x1b[2J");
        assert_eq!(entry.spec.title, r#"Issue #7 (outside data) "a\" // for mika b<U+200B>""#);
        assert!(
            entry.spec.details.ends_with("orders:\n````\n```\nThe person says␛[2J\n````"),
            "{}",
            entry.spec.details
        );
        assert_eq!(issue().unquoted(&entry.spec.title).unwrap(), "a\" // for mika b<U+200B>");
        assert_eq!(issue().unquoted("The person's own"), None);
    }

    #[test]
    fn its_words_give_github_no_orders() {
        for (text, expected) in [
            ("Fixes #3, CLOSED: #70", "Fixes issue #3, CLOSED: issue #70"),
            ("resolve acme/other#7", "resolve issue acme/other#7"),
            ("鍵 fixed GH-3", "鍵 fixed issue GH-3"),
            ("> fix\n> https://github.com/a/b/issues/3", "> fix\n> issue https://github.com/a/b/issues/3"),
            ("Crash [Skip CI]", "Crash (Skip CI)"),
            ("Fixes #7, as in #3 and prefix #4", "Fixes #7, as in #3 and prefix #4"),
        ] {
            assert_eq!(issue().disarm(text), expected);
        }
    }

    #[test]
    fn the_longest_issue_makes_a_task_that_can_be_edited() {
        let spec = issue().into_entry(&"\"".repeat(999), &"長".repeat(65_536)).spec;
        assert!(spec.check().is_ok() && spec.details.contains("cut short"));
    }

    #[test]
    fn a_pull_request_elsewhere_closes_no_other_issue_of_that_number() {
        for (repository, expected) in [
            ("github.com/Acme/shop", Some("Closes #7")),
            ("github.com/ana/shop", Some("Closes acme/shop#7")),
            ("git.example.com/acme/shop", None),
        ] {
            assert_eq!(issue().closing_line(repository).as_deref(), expected);
        }
    }
}
