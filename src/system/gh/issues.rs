//! Reading issues. Nothing here changes one.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::pull_requests::{GitHub, User, login, parse};
use crate::team::error::{Code, Result};
use crate::team::work::import::ImportEntry;
use crate::team::work::issue::Issue;

/// As `gh issue list` gives it, or the REST API.
#[derive(Deserialize)]
struct Fields {
    number: u64,
    title: String,
    body: Option<String>,
    #[serde(alias = "user")]
    author: Option<User>,
    url: String,
    /// REST has its own address in `url`.
    html_url: Option<String>,
    state: String,
    pull_request: Option<IgnoredAny>,
}

impl GitHub<'_> {
    /// The newest `limit` of those that have every label, newest first.
    pub fn open_issues(self, labels: &[String], limit: usize) -> Result<Vec<ImportEntry>> {
        let limit = limit.to_string();
        let mut arguments = vec!["issue", "list", "-R", self.repository, "--limit", &limit];
        arguments.extend(["--json", "number,title,body,author,url,state"]);
        arguments.extend(labels.iter().flat_map(|label| ["--label", label]));
        let mut listed: Vec<Fields> = parse(&self.run(&arguments, "")?)?;
        // With a label gh searches, and that has an order of its own.
        listed.sort_by_key(|fields| std::cmp::Reverse(fields.number));
        Ok(listed.into_iter().map(|fields| self.entry(fields)).collect())
    }

    pub fn open_issue(self, number: u64) -> Result<ImportEntry> {
        let json = self.rest(&format!("issues/{number}"), &[]).map_err(|error| {
            if !["HTTP 404", "HTTP 410"].iter().any(|status| error.message.contains(status)) {
                return error;
            }
            let hint = "Check the number, and that `gh auth status` shows an account that may read the repository.";
            Code::NoSuchItem.error(format!("{} has no issue #{number}", self.repository), hint)
        })?;
        let fields: Fields = parse(&json)?;
        if fields.pull_request.is_some() {
            return Err(Code::BadInput.error(format!("#{number} is a pull request"), "Give the number of an issue."));
        }
        if fields.state != "open" {
            let hint = "Reopen it on GitHub, or add a task with a title of your own.";
            return Err(Code::WrongState.error(format!("issue #{number} is closed"), hint));
        }
        // One that has moved to another repository has another number there.
        Ok(self.entry(Fields { number, ..fields }))
    }

    fn entry(self, Fields { number, title, body, author, url, html_url, .. }: Fields) -> ImportEntry {
        let author = login(author.as_ref()).to_owned();
        let issue = Issue { repository: self.repository.to_owned(), number, author, url: html_url.unwrap_or(url) };
        issue.into_entry(&title, &body.unwrap_or_default())
    }
}
