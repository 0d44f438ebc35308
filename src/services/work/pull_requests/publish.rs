//! Pushes an accepted round as one commit, and opens its pull request. Each step first looks whether it has been done,
//! so a run that was cut off can simply be repeated.

use super::{fetch, fetch_base, github};
use crate::mailbox::Mailbox;
use crate::services::work::land::{Lander, Outcome};
use crate::services::work::{base, review_markdown};
use crate::system::gh::{self, PullRequestEntry, State};
use crate::system::git::Tip;
use crate::team::error::Result;
use crate::team::work::landing::{Defect, Obstacle};
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{PullRequest, RemoteBase};
use crate::team::work::review::{Changes, Review};
use crate::text::{Masked, mask_secrets, one_line};

/// GitHub takes 65,536 characters and 256.
const BODY_BYTES: usize = 60_000;
const TITLE_BYTES: usize = 250;

impl Lander<'_> {
    /// What git or gh fail with comes back as the offer, with its next step.
    pub(in crate::services::work) fn publish(self) -> Result<Outcome> {
        self.push_and_open().or_else(|error| {
            let words = format!("{}.\n{}", error.message.trim_end_matches('.'), error.hint);
            let now = self.mailbox.review(self.review.id)?;
            let review = if now.stage == Stage::Landing { &now } else { self.review };
            Lander { review, ..self }.report(Event::Obstructed(Obstacle::Failed(mask_secrets(&words).to_string())))
        })
    }

    fn push_and_open(self) -> Result<Outcome> {
        let Self { mailbox, locked, review, base } = self;
        if !mailbox.is_queued_by_person(review)? {
            return self.report(Event::Obstructed(Obstacle::NotYours));
        }
        let pull_request = match mailbox.pull_request(review.attempt)? {
            Some(pull_request) => pull_request,
            None => mailbox.as_system().begin_pull_request(review, &base::target(locked.repo, base)?)?,
        };
        let PullRequest { target, branch, .. } = &pull_request;
        let listed = github(locked.repo, target).pull_requests_from(branch)?;
        let with_state = |state| listed.iter().filter(|each| each.state == state).max_by_key(|each| each.number);
        if let Some(PullRequestEntry { number, url, .. }) = with_state(State::Merged) {
            fetch_base(locked.repo, target)?;
            mailbox.as_system().record_opened(review.attempt, *number, url)?;
            mailbox.as_system().report_merge(review.attempt, None)?;
            return Ok(Outcome::News(format!("#{number} has been merged already")));
        }
        let open = with_state(State::Open);
        if let (None, Some(closed)) = (open, with_state(State::Closed))
            && mailbox.as_system().report_closing(review, closed.number)?
        {
            return Ok(Outcome::News(format!("{} was not pushed: {}", review.id, Obstacle::Closed(closed.number))));
        }

        let commit = match self.commit_to_push(&pull_request)? {
            Ok(commit) => commit,
            Err(outcome) => return Ok(outcome),
        };
        let Some(review) = &mailbox.as_system().begin_push(review, &commit)? else { return Ok(Outcome::Quiet) };
        let hint = "Deal with what the remote or the hook says, and land it again. Nothing is ever forced.";
        let pushed = locked.checkout_for(base)?.push(&target.remote, &commit, branch);
        pushed.map_err(|error| gh::remote_failure(error, hint))?;
        mailbox.as_system().record_push(review, &commit)?;
        let (number, url) = match open {
            Some(open) => (open.number, open.url.clone()),
            None => github(locked.repo, target).open(
                &target.base,
                branch,
                &title(review),
                &body(mailbox, review, target)?,
            )?,
        };
        mailbox.as_system().report_published(review, number, &url)?;
        Ok(Outcome::News(format!("{} is in pull request #{number}: {url}", review.id)))
    }

    /// What the branch is to be at, which may be where it is. Otherwise, what has come of the try instead.
    fn commit_to_push(self, pull_request: &PullRequest) -> Result<Result<Oid, Outcome>> {
        let Self { mailbox, locked, review, base } = self;
        let Changes { start, tree, message, .. } = &review.changes;
        // Unlike a local commit, this one can never be amended.
        let message = &mask_secrets(message).to_string();
        let tip = base::with_tree(locked.repo, fetch_base(locked.repo, &pull_request.target)?)?;
        let head = fetch(locked.repo, &pull_request.target, &pull_request.branch)?;
        if let Some(head) = &head {
            if mailbox.pushed(review)?.as_ref() == Some(head) {
                return Ok(Ok(head.clone()));
            }
            if !mailbox.is_built_on(review, head)? {
                mailbox.as_system().record_head(review.attempt, head)?;
                return self.refuse(Defect::OthersPushed).map(Err);
            }
        }
        let merged = locked.merge(base, &tip, start, tree)?;
        if !merged.is_clean || merged.tree == tip.tree {
            return self.without_commit(&tip, merged).map(Err);
        }
        if let Some(outcome) = self.check(&tip, &merged.tree)? {
            return Ok(Err(outcome));
        }
        let made = match &head {
            None => locked.commit(base, &tip.commit, None, &merged.tree, message)?,
            Some(head) => match self.on_same_base(pull_request, head, &tip, &merged.tree)? {
                Some(tree) if tree == locked.repo.tree_of(Some(head))? => Ok(head.clone()),
                Some(tree) => locked.commit(base, head, None, &tree, message)?,
                None => locked.commit(base, head, Some(&tip.commit), &merged.tree, message)?,
            },
        };
        made.map_or_else(|defect| self.refuse(defect).map(Err), |commit| Ok(Ok(commit)))
    }

    /// The round on as much of the base as the branch has, if merging that gives `merged`. If not, its commit has to
    /// merge the base, or GitHub would go on seeing a conflict.
    fn on_same_base(self, pull_request: &PullRequest, head: &Oid, tip: &Tip, merged: &Oid) -> Result<Option<Oid>> {
        let (repo, changes) = (self.locked.repo, &self.review.changes);
        let Some(fork) = repo.merge_base(head, &[&tip.commit])? else { return Ok(None) };
        if fork == tip.commit {
            return Ok(Some(merged.clone()));
        }
        let tree = repo.apply(&changes.start, &changes.tree, &fork)?.filter(|_| !pull_request.status.has_conflict);
        let Some(tree) = tree else { return Ok(None) };
        Ok((repo.apply(&fork, &tree, &tip.commit)?.as_ref() == Some(merged)).then_some(tree))
    }
}

fn title(review: &Review) -> String {
    Masked::head(&one_line(review.changes.message.lines().next().unwrap_or(&review.title)), TITLE_BYTES).to_string()
}

fn body(mailbox: &Mailbox, review: &Review, target: &RemoteBase) -> Result<String> {
    let issue = review.task.map(|task| mailbox.task(task)).transpose()?.and_then(|task| task.issue);
    let mut text = review_markdown(mailbox, review)?;
    let mut closing = String::new();
    if let Some(issue) = issue {
        text = issue.disarm(&text);
        closing.extend(issue.closing_line(&target.repository).map(|line| line + "\n\n"));
    }
    // First, where no open code block of the summary can hide it.
    Ok(closing + &Masked::head(&text, BODY_BYTES).to_string())
}
