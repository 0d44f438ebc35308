//! Opening pull requests and reading how they stand. Nothing here merges, approves or closes one.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{State, failure, gh};
use crate::system::program;
use crate::team::error::{Code, Error, Result};
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{CiJob, CiOutcome, PullRequestState, PullRequestStatus};

const TIMEOUT: Duration = Duration::from_mins(1);

/// One page of the checks of a pull request's newest commit.
const CHECKS: &str = "commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes {
        ... on CheckRun { databaseId name conclusion detailsUrl }
        ... on StatusContext { context state targetUrl }
    }
} } } } }";
const STATUS_FIELDS: &str = "state headRefOid mergeable reviewDecision mergeCommit { oid } updatedAt
    comments { totalCount } reviews { totalCount }";
const CONTEXTS: &str = "/commits/nodes/0/commit/statusCheckRollup/contexts";

/// A repository on GitHub.
#[derive(Clone, Copy)]
pub struct GitHub<'a> {
    /// Where gh runs.
    pub folder: &'a Path,
    /// As `HOST/OWNER/NAME`.
    pub repository: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullRequestEntry {
    pub number: u64,
    pub url: String,
    pub state: State,
    #[serde(default)]
    is_cross_repository: bool,
}

/// A comment on a line, in the conversation or with a review.
#[derive(Deserialize)]
pub struct GitHubComment {
    /// Ids are unique only among their own kind.
    #[serde(skip)]
    pub kind: &'static str,
    pub id: u64,
    user: Option<User>,
    pub body: Option<String>,
    state: Option<String>,
    pub path: Option<String>,
    pub original_line: Option<usize>,
    /// It ends with the line that the comment is on.
    pub diff_hunk: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct User {
    login: String,
}

impl GitHubComment {
    pub fn author(&self) -> &str {
        login(self.user.as_ref())
    }
}

pub(super) fn login(user: Option<&User>) -> &str {
    // GitHub's own name for a deleted account, which gh may give as an app with no name.
    user.map(|user| user.login.as_str()).filter(|login| !matches!(*login, "" | "app/")).unwrap_or("ghost")
}

impl GitHub<'_> {
    /// Every pull request that has been opened from `branch`.
    pub fn pull_requests_from(self, branch: &str) -> Result<Vec<PullRequestEntry>> {
        let list = ["pr", "list", "-R", self.repository, "--head", branch, "--state", "all"];
        let json = self.run(&[&list[..], &["--json", "number,url,state,isCrossRepository"]].concat(), "")?;
        let mut listed: Vec<PullRequestEntry> = parse(&json)?;
        listed.retain(|each| !each.is_cross_repository);
        Ok(listed)
    }

    /// Returns its number and its address.
    pub fn open(self, base: &str, branch: &str, title: &str, body: &str) -> Result<(u64, String)> {
        let create = ["pr", "create", "-R", self.repository, "--base", base, "--head", branch];
        let printed = self.run(&[&create[..], &["--title", title, "--body-file", "-"]].concat(), body)?;
        let url = printed.trim().lines().last().unwrap_or_default();
        let number = url.rsplit('/').next().and_then(|number| number.parse().ok());
        Ok((number.ok_or_else(|| unclear("no pull request's address"))?, url.to_owned()))
    }

    /// In one query, and one more for each further hundred checks that a pull request has.
    pub fn statuses(self, numbers: &[u64]) -> Result<Vec<PullRequestStatus>> {
        let fields =
            |number: &u64| format!("pr{number}: pullRequest(number: {number}) {{ {STATUS_FIELDS} {CHECKS} }}\n");
        let reply = self.query(&numbers.iter().map(fields).collect::<String>(), None)?;
        let status = |number: &u64| {
            let alias = format!("pr{number}");
            let mut status = read_status(&reply[&alias])?;
            let mut page = reply[&alias].pointer(CONTEXTS).cloned().unwrap_or_default();
            loop {
                status.jobs.extend(page["nodes"].as_array().into_iter().flatten().map(read_job));
                let cursor = page["pageInfo"]["endCursor"].as_str().filter(|_| page["pageInfo"]["hasNextPage"] == true);
                let Some(cursor) = cursor else { return Ok(status) };
                page =
                    self.query(&fields(number), Some(cursor))?[&alias].pointer(CONTEXTS).cloned().unwrap_or_default();
            }
        };
        numbers.iter().map(status).collect()
    }

    /// Every comment that has been published and is not empty.
    pub fn comments(self, number: u64) -> Result<Vec<GitHubComment>> {
        let mut comments = Vec::new();
        for (kind, path) in [
            ("review", format!("pulls/{number}/reviews")),
            ("line", format!("pulls/{number}/comments")),
            ("comment", format!("issues/{number}/comments")),
        ] {
            // Without --jq, how the pages are joined depends on gh's version.
            let json = self.rest(&format!("{path}?per_page=100"), &["--paginate", "--jq", ".[]"])?;
            for comment in serde_json::Deserializer::from_str(&json).into_iter() {
                comments.push(GitHubComment { kind, ..comment.map_err(unclear)? });
            }
        }
        comments.retain(|comment| {
            comment.state.as_deref() != Some("PENDING")
                && comment.body.as_ref().is_some_and(|body| !body.trim().is_empty())
        });
        Ok(comments)
    }

    pub fn job_log(self, job: u64) -> Result<String> {
        self.rest(&format!("actions/jobs/{job}/logs"), &[])
    }

    fn host_and_path(&self) -> (&str, &str) {
        self.repository.split_once('/').unwrap_or_default()
    }

    pub(super) fn rest(self, path: &str, options: &[&str]) -> Result<String> {
        let (host, repository) = self.host_and_path();
        self.run(&[&["api", "--hostname", host, &format!("repos/{repository}/{path}")], options].concat(), "")
    }

    /// Asks for `fields` of the repository.
    fn query(self, fields: &str, after: Option<&str>) -> Result<Value> {
        let (host, path) = self.host_and_path();
        let (owner, name) = path.split_once('/').unwrap_or_default();
        let query = format!(
            "query PullRequests($owner: String!, $name: String!, $after: String) {{
                 repository(owner: $owner, name: $name) {{ {fields} }}
             }}"
        );
        let given = [("query", query.as_str()), ("owner", owner), ("name", name)]
            .into_iter()
            .chain(after.map(|after| ("after", after)));
        let given = Vec::from_iter(given.map(|(name, value)| format!("--raw-field={name}={value}")));
        let arguments = ["api", "--hostname", host, "graphql"].into_iter().chain(given.iter().map(String::as_str));
        let reply: Value = parse(&self.run(&Vec::from_iter(arguments), "")?)?;
        Ok(reply["data"]["repository"].clone())
    }

    pub(super) fn run(self, arguments: &[&str], input: &str) -> Result<String> {
        if program::on_path("gh").is_none() {
            let hint = "Install gh 2.23 or later, and run `gh auth login`.";
            return Err(Code::System.error("gh is not installed, or not on PATH", hint));
        }
        program::outcome(gh(self.folder).args(arguments), input, TIMEOUT)?.map_err(|stderr| failure(&stderr))
    }
}

/// Without its jobs.
fn read_status(fields: &Value) -> Result<PullRequestStatus> {
    let word = |name: &str| fields[name].as_str().unwrap_or_default().to_ascii_lowercase();
    let oid = |value: &Value| value.as_str().and_then(|oid| oid.parse::<Oid>().ok());
    let counts = [&fields["comments"]["totalCount"], &fields["reviews"]["totalCount"]];
    Ok(PullRequestStatus {
        state: Some(word("state").parse::<PullRequestState>().map_err(|_| unclear("no state"))?),
        head: oid(&fields["headRefOid"]),
        jobs: Vec::new(),
        decision: word("reviewDecision").parse().ok(),
        has_conflict: word("mergeable") == "conflicting",
        merge_commit: oid(&fields["mergeCommit"]["oid"]),
        activity: format!("{} {} {}", word("updatedAt"), counts[0], counts[1]),
    })
}

fn read_job(fields: &Value) -> CiJob {
    let either = |of_run: &str, of_status: &str| fields[of_run].as_str().or(fields[of_status].as_str());
    let url = either("detailsUrl", "targetUrl");
    let outcome = match either("conclusion", "state").unwrap_or_default() {
        "SUCCESS" | "NEUTRAL" | "SKIPPED" => CiOutcome::Passed,
        "FAILURE" | "ERROR" | "TIMED_OUT" | "STARTUP_FAILURE" => CiOutcome::Failed,
        "CANCELLED" | "STALE" => CiOutcome::Cancelled,
        // That includes a run that waits for someone's permission.
        _ => CiOutcome::Pending,
    };
    CiJob {
        name: either("name", "context").unwrap_or_default().to_owned(),
        outcome,
        url: url.map(str::to_owned),
        log: fields["databaseId"].as_u64().filter(|_| url.is_some_and(|url| url.contains("/actions/runs/"))),
    }
}

pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(unclear)
}

fn unclear(cause: impl std::fmt::Display) -> Error {
    Code::System.error(format!("gh's answer could not be read: {cause}"), "Check that gh is 2.23 or later.")
}
