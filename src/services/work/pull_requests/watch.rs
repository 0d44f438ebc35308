//! Asks GitHub how the pull requests stand, one repository at a time, and passes on what is new.

use std::time::Duration;

use super::{fetch, fetch_base, github};
use crate::mailbox::Mailbox;
use crate::services::work::repo;
use crate::system::gh::{GitHub, GitHubComment};
use crate::system::git::Repo;
use crate::team::error::Result;
use crate::team::requests::Comment;
use crate::team::work::check::last_lines;
use crate::team::work::landing::Defect;
use crate::team::work::lifecycle::Stage;
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{CiJob, CiOutcome, PullRequest, PullRequestState, PullRequestStatus};
use crate::team::work::review::Review;
use crate::text::{Masked, defuse, first_few, headline, mask_secrets, one_line};

const COMMENT_BYTES: usize = 8000;
/// The jobs of a matrix mostly fail alike.
const MOST_LOGS: usize = 3;
const NAMED: usize = 20;

/// Returns how soon the next poll is due.
pub fn watch_pull_requests(mailbox: &Mailbox) -> Result<Option<Duration>> {
    let watched = mailbox.watched_pull_requests()?;
    for group in watched.chunk_by(|one, other| one.target.repository == other.target.repository) {
        if group.iter().any(|each| each.next_poll() <= mailbox.now()) && mailbox.as_system().claim_poll(group)? {
            let outcome = poll(mailbox, group);
            mailbox.as_system().record_github_error(group, outcome.err().as_ref())?;
        }
    }
    Ok(mailbox.watched_pull_requests()?.iter().map(|each| each.next_poll().since(mailbox.now())).min())
}

/// All of `group` are in one repository.
fn poll(mailbox: &Mailbox, group: &[PullRequest]) -> Result<()> {
    let repo_of = |each: &PullRequest| mailbox.attempt(each.attempt).map(|attempt| repo(mailbox, &attempt.checkout));
    let numbers = Vec::from_iter(group.iter().filter_map(|each| each.number));
    let statuses = github(&repo_of(&group[0])?, &group[0].target).statuses(&numbers)?;
    // One that fails does not hold up the others.
    let outcomes = group.iter().zip(statuses).map(|(seen, status)| follow(mailbox, &repo_of(seen)?, seen, &status));
    outcomes.collect::<Vec<_>>().into_iter().collect()
}

fn follow(mailbox: &Mailbox, repo: &Repo, seen: &PullRequest, status: &PullRequestStatus) -> Result<()> {
    let system = mailbox.as_system();
    if status.state == Some(PullRequestState::Merged) {
        // First, since the tasks that come after it start from there.
        fetch_base(repo, &seen.target)?;
        return system.report_merge(seen.attempt, status.merge_commit.as_ref());
    }
    let mut head = seen.head.clone();
    if status.head != head {
        // With the base, which others may have merged into the branch.
        fetch_base(repo, &seen.target)?;
        head = fetch(repo, &seen.target, &seen.branch)?.or(head);
    }
    // Just after a push, GitHub still speaks of the commit before.
    let is_current = status.head == head || status.state == Some(PullRequestState::Closed);
    if !is_current || !system.record_status(seen, status, head.as_ref())? {
        return Ok(());
    }
    let attempt = mailbox.attempt(seen.attempt)?;
    // At any other stage somebody is at the work already, and the rest keeps until it is pushed again.
    let (Stage::PullRequest, Some(review), Some(number), Some(head)) =
        (attempt.stage, attempt.review, seen.number, head)
    else {
        return Ok(());
    };
    let review = mailbox.review(review)?;
    let github = github(repo, &seen.target);
    if seen.read_at.as_ref() != Some(&status.activity) {
        let comments = Vec::from_iter(github.comments(number)?.iter().map(|found| comment(found, review.round)));
        system.report_comments(&review, &comments, &status.activity)?;
    }
    if status.state == Some(PullRequestState::Closed) {
        return system.report_closing(&review, number).map(drop);
    }
    report_defects(mailbox, repo, &review, seen, status, &head)
}

/// A conflict comes first, since its repair has the jobs run again.
fn report_defects(
    mailbox: &Mailbox,
    repo: &Repo,
    review: &Review,
    seen: &PullRequest,
    status: &PullRequestStatus,
    head: &Oid,
) -> Result<()> {
    let conflict = format!("conflict {head}");
    if status.has_conflict && !seen.reported.contains(&conflict) {
        let tip = fetch_base(repo, &seen.target)?;
        let merged = repo.merge_base(head, &[&tip])?.map(|fork| repo.merge_trees(&fork, &tip, head)).transpose()?;
        let defect = Defect::Conflicts(merged.map(|merged| merged.conflicts).unwrap_or_default());
        return mailbox.as_system().report_github_defect(review, &[conflict], defect);
    }
    let key = |job: &CiJob| format!("job {head} {}", job.name);
    let is_new = |job: &&CiJob| job.outcome == CiOutcome::Failed && !seen.reported.contains(&key(job));
    let failed = Vec::from_iter(status.jobs.iter().filter(is_new));
    if failed.is_empty() {
        return Ok(());
    }
    let defect = Defect::CiFailed(describe(github(repo, &seen.target), &failed));
    mailbox.as_system().report_github_defect(review, &Vec::from_iter(failed.into_iter().map(key)), defect)
}

fn describe(github: GitHub<'_>, failed: &[&CiJob]) -> String {
    let mut parts = vec![format!("Failed: {}", first_few(failed.iter().map(|job| one_line(&job.name)), NAMED))];
    for job in failed.iter().take(MOST_LOGS) {
        let log = match job.log.map(|id| github.job_log(id)) {
            Some(Ok(log)) => end_of_log(&log),
            Some(Err(error)) => format!("(Its log could not be read: {})", headline(&error.message)),
            None => "(GitHub has no log of it.)".to_owned(),
        };
        parts.push(format!("{} {}\n{log}", one_line(&job.name), job.url.as_deref().unwrap_or_default()));
    }
    mask_secrets(&parts.join("\n\n")).to_string()
}

/// Up to its last error, since what follows that is the runner tidying up.
fn end_of_log(log: &str) -> String {
    let end = log.rfind("##[error]").map_or(log.len(), |at| log[at..].find('\n').map_or(log.len(), |line| at + line));
    let lines = Masked::tail(&log[..end], 4 * COMMENT_BYTES);
    let untimed = lines.lines().map(|line| match line.split_once(' ') {
        Some((time, rest)) if time.parse::<jiff::Timestamp>().is_ok() => rest,
        _ => line,
    });
    last_lines(&Vec::from_iter(untimed).join("\n"))
}

/// With the key by which it is passed on only once.
fn comment(found: &GitHubComment, round: u32) -> (String, Comment) {
    let text = found.body.as_deref().unwrap_or_default().replace("\r\n", "\n");
    let mut comment = Comment {
        colleague: Some(one_line(found.author())),
        path: found.path.clone(),
        text: Masked::head(&defuse(text.trim()), COMMENT_BYTES).to_string(),
        ..Comment::among(&[], round, 0..0)
    };
    let last_line = found.diff_hunk.as_deref().and_then(|hunk| hunk.lines().rfind(|line| !line.starts_with('\\')));
    if let (Some(line @ 1..), Some(quoted)) = (found.original_line, last_line) {
        comment.lines = line - 1..line;
        comment.removed = quoted.starts_with('-');
        quoted.get(1..).unwrap_or_default().clone_into(&mut comment.quote);
    }
    (format!("{} {}", found.kind, found.id), comment)
}
