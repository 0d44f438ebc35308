//! Each attempt's pull request: what has been pushed to it, what GitHub says of it, and what the person is asked.

use rusqlite::Row;

use super::attempts::UNFINISHED;
use crate::mailbox::requests::queue::NewRequest;
use crate::mailbox::store::sql::{Json, json};
use crate::mailbox::{Mailbox, System, Tx};
use crate::team::error::{Error, Result};
use crate::team::id::{AttemptId, MemberId};
use crate::team::requests::{Answer, Choice, ChoiceKey, Comment, Subject, Verdict};
use crate::team::work::attempt::Attempt;
use crate::team::work::landing::{Defect, Obstacle};
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::oid::Oid;
use crate::team::work::pull_request::{PullRequest, PullRequestStatus, RemoteBase};
use crate::team::work::review::Review;
use crate::text::{counted, fenced, fingerprint, mask_secrets};

const OWN_ROUNDS: &str = "FROM rounds n JOIN reviews v ON v.id = n.review WHERE v.attempt = ?1";

impl Mailbox {
    /// It may have yet to be opened.
    pub fn pull_request(&self, attempt: AttemptId) -> Result<Option<PullRequest>> {
        self.row("SELECT * FROM pull_requests WHERE attempt = ?", [attempt], read_pull_request)
    }

    pub(super) fn opened_pull_request(&self, attempt: AttemptId) -> Result<Option<PullRequest>> {
        Ok(self.pull_request(attempt)?.filter(|pull_request| pull_request.number.is_some()))
    }

    /// Those of unfinished work, by repository.
    pub fn watched_pull_requests(&self) -> Result<Vec<PullRequest>> {
        let query = format!("SELECT * FROM pull_requests WHERE {} ORDER BY repository, number", watched());
        self.rows(&query, (), read_pull_request)
    }

    /// Work that has a pull request goes on that way, whatever the setting has become.
    pub fn goes_by_pull_request(&self, attempt: AttemptId) -> Result<bool> {
        Ok(self.work_settings()?.opens_pull_requests() || self.opened_pull_request(attempt)?.is_some())
    }

    /// The base in the words that its author needs: `origin/main` for a pull request, and else `main`.
    pub(super) fn name_of_base<'a>(&self, review: &'a Review) -> Result<&'a str> {
        let upstream = if self.goes_by_pull_request(review.attempt)? { review.upstream.as_deref() } else { None };
        Ok(upstream.or(review.changes.base_branch.as_deref()).unwrap_or("its base"))
    }

    pub fn is_queued_by_person(&self, review: &Review) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT 1 FROM landings WHERE round = ? AND asked_by = ?)";
        self.value(query, (review.round_id, MemberId::PERSON))
    }

    /// The commit that was made for this round. It may not have reached the remote.
    pub fn pushed(&self, review: &Review) -> Result<Option<Oid>> {
        self.value("SELECT pushed FROM rounds WHERE id = ?", [review.round_id])
    }

    /// The same, for the newest round that has one.
    pub fn last_pushed(&self, attempt: AttemptId) -> Result<Option<Oid>> {
        self.maybe(&format!("SELECT pushed {OWN_ROUNDS} AND pushed NOT NULL ORDER BY n.id DESC"), [attempt])
    }

    /// Whether the round has all of `commit`, so that pushing it on top takes nobody's changes back.
    pub fn is_built_on(&self, review: &Review, commit: &Oid) -> Result<bool> {
        let query =
            format!("SELECT EXISTS (SELECT 1 {OWN_ROUNDS} AND (pushed = ?2 OR (n.id = ?3 AND builds_on = ?2)))");
        self.value(&query, (review.attempt, commit, review.round_id))
    }

    pub(in crate::mailbox) fn has_github_error(&self) -> Result<bool> {
        self.value(&format!("SELECT EXISTS (SELECT 1 FROM pull_requests WHERE trouble NOT NULL AND {})", watched()), ())
    }
}

impl System<'_> {
    /// Names the work's branch. Other teams push to the same remote, and their tasks have the same ids.
    pub fn begin_pull_request(&self, review: &Review, target: &RemoteBase) -> Result<PullRequest> {
        self.write(|tx| {
            let work = review.work().map_or_else(|| review.id.to_string(), |work| work.to_string());
            let unique = fingerprint(&format!("{} {} {}", tx.path().display(), review.id, tx.now.0)) % 0x100_0000;
            let RemoteBase { remote, repository, base } = target;
            let insert = "INSERT INTO pull_requests (attempt, remote, repository, base, branch, looked_at, changed_at)
                          VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)";
            let branch = format!("telepathy/{work}-{unique:06x}");
            tx.run(insert, (review.attempt, remote, repository, base, branch, tx.now))?;
            Ok(tx.sql.query_row(
                "SELECT * FROM pull_requests WHERE attempt = ?",
                [review.attempt],
                read_pull_request,
            )?)
        })
    }

    /// From here on the acceptance cannot be taken back. `None` if it has been.
    pub fn begin_push(&self, review: &Review, commit: &Oid) -> Result<Option<Review>> {
        self.write(|tx| {
            if !tx.report_landing(review, Event::LandingBegan)? {
                return Ok(None);
            }
            tx.run("UPDATE rounds SET pushed = ?, defect = NULL WHERE id = ?", (commit, review.round_id))?;
            tx.review(review.id).map(Some)
        })
    }

    pub fn record_push(&self, review: &Review, commit: &Oid) -> Result<()> {
        let update = "UPDATE pull_requests SET round = ?1, known = ?2, head = ?2, status = '{}', looked_at = ?3,
                          changed_at = ?3 WHERE attempt = ?4";
        self.write(|tx| tx.run(update, (review.round_id, commit, tx.now, review.attempt)).map(drop))
    }

    pub fn record_head(&self, attempt: AttemptId, head: &Oid) -> Result<()> {
        self.write(|tx| tx.run("UPDATE pull_requests SET head = ? WHERE attempt = ?", (head, attempt)).map(drop))
    }

    pub fn record_merged_head(&self, attempt: AttemptId, head: &Oid) -> Result<()> {
        self.write(|tx| tx.run("UPDATE pull_requests SET known = ? WHERE attempt = ?", (head, attempt)).map(drop))
    }

    pub fn record_opened(&self, attempt: AttemptId, number: u64, url: &str) -> Result<()> {
        self.write(|tx| tx.record_opened(attempt, number, url))
    }

    pub fn report_published(&self, review: &Review, number: u64, url: &str) -> Result<()> {
        self.write(|tx| {
            tx.record_opened(review.attempt, number, url)?;
            // If it was closed, it is open again, and may be closed again.
            let update = "UPDATE pull_requests SET reported = (
                              SELECT json_group_array(value) FROM json_each(reported) WHERE value != ?
                          ) WHERE attempt = ?";
            tx.run(update, (closing_key(number), review.attempt))?;
            tx.apply_to_review(review.id, MemberId::TELEPATHY, Event::Published(number), None)?;
            tx.raise_comments(review)
        })
    }

    /// Says whether this process is the one to ask GitHub about them now.
    pub fn claim_poll(&self, group: &[PullRequest]) -> Result<bool> {
        let update = "UPDATE pull_requests SET looked_at = ? WHERE attempt = ? AND looked_at = ?";
        self.write(|tx| {
            let claimed = group.iter().map(|each| tx.run(update, (tx.now, each.attempt, each.looked_at)));
            Ok(claimed.sum::<Result<usize>>()? > 0)
        })
    }

    /// Says `false`, and records nothing, if a push has come since `seen` was read.
    pub fn record_status(&self, seen: &PullRequest, status: &PullRequestStatus, head: Option<&Oid>) -> Result<bool> {
        let update = "UPDATE pull_requests SET changed_at = iif(status = ?1, changed_at, ?2), status = ?1, head = ?3
                      WHERE attempt = ?4 AND head IS ?5 AND number IS ?6";
        self.write(|tx| {
            Ok(tx.attempt(seen.attempt)?.stage != Stage::Landing
                && tx.run(update, (Json(status), tx.now, head, seen.attempt, &seen.head, seen.number))? > 0)
        })
    }

    /// GitHub's word ends the work at whatever stage it is. A round that was never pushed has not landed.
    pub fn report_merge(&self, attempt: AttemptId, commit: Option<&Oid>) -> Result<()> {
        self.write(|tx| {
            let attempt = tx.attempt(attempt)?;
            if attempt.stage.is_finished() || attempt.stage == Stage::Landing {
                return Ok(());
            }
            let update = "UPDATE pull_requests SET status = json_set(status, '$.state', 'merged') WHERE attempt = ?";
            tx.run(update, [attempt.id])?;
            let query = "SELECT round IS (SELECT max(id) FROM rounds WHERE review = ?) AND round NOT NULL
                         FROM pull_requests WHERE attempt = ?";
            let is_whole = tx.value(query, (attempt.review, attempt.id))?;
            let event = if is_whole { Event::MergedOnGitHub(commit.cloned()) } else { Event::EarlierRoundMerged };
            tx.apply(&attempt, MemberId::TELEPATHY, event, None)
        })
    }

    /// Says whether the person is asked, which is once for each closing.
    pub fn report_closing(&self, review: &Review, number: u64) -> Result<bool> {
        self.write(|tx| {
            Ok(tx.is_still_current(review)?
                && tx.note_reported(review.attempt, &closing_key(number))?
                && tx.report_landing(review, Event::Obstructed(Obstacle::Closed(number)))?)
        })
    }

    /// For a conflict or failed jobs. `keys` name them, so that each is reported once.
    pub fn report_github_defect(&self, review: &Review, keys: &[String], defect: Defect) -> Result<()> {
        self.write(|tx| {
            if !tx.is_still_current(review)? {
                return Ok(());
            }
            keys.iter().try_for_each(|key| tx.note_reported(review.attempt, key).map(drop))?;
            tx.report_defect(review, defect)
        })
    }

    /// Keeps the new ones as unsent comments. None is added under an answer that the person may be giving.
    pub fn report_comments(&self, review: &Review, comments: &[(String, Comment)], activity: &str) -> Result<()> {
        self.write(|tx| {
            if !tx.is_still_current(review)? {
                return Ok(());
            }
            tx.run("UPDATE pull_requests SET read_at = ? WHERE attempt = ?", (activity, review.attempt))?;
            let mut has_news = false;
            for (key, comment) in comments {
                if tx.note_reported(review.attempt, key)? {
                    tx.add_comment(review.request, comment)?;
                    has_news = true;
                }
            }
            if has_news { tx.raise_comments(review) } else { Ok(()) }
        })
    }

    /// The person is asked once for each kind of failure, however many pull requests and polls it spoils.
    pub fn record_github_error(&self, group: &[PullRequest], error: Option<&Error>) -> Result<()> {
        if error.is_none() && !group.iter().any(|each| each.last_poll_failed) {
            return Ok(());
        }
        self.write(|tx| {
            let update = "UPDATE pull_requests SET trouble = ?1 WHERE attempt = ?2 AND trouble IS NOT ?1";
            let hint = error.map(|error| &error.hint);
            let changed = group.iter().map(|each| tx.run(update, (hint, each.attempt))).sum::<Result<usize>>()?;
            match error {
                Some(error) if changed == group.len() => tx.ask_about_github(&group[0].target, error),
                Some(_) => Ok(()),
                None => tx.run_due_timers(),
            }
        })
    }
}

impl Tx<'_> {
    /// A task keeps its open pull request when it moves to another checkout, whose files have none of it yet.
    pub(super) fn inherit_pull_request(&self, successor: &Attempt) -> Result<()> {
        let update = "UPDATE OR IGNORE pull_requests SET attempt = ?1, known = NULL
                      WHERE status ->> 'state' IS NOT 'closed' AND attempt IN (
                          SELECT a.id FROM attempts a JOIN checkouts c ON c.id = a.checkout
                          WHERE task = ?2 AND stage = 'released' AND c.repository = ?3
                      )";
        self.run(update, (successor.id, successor.task, &successor.checkout.repository)).map(drop)
    }

    fn record_opened(&self, attempt: AttemptId, number: u64, url: &str) -> Result<()> {
        self.run("UPDATE pull_requests SET number = ?, url = ? WHERE attempt = ?", (number, url, attempt)).map(drop)
    }

    /// Says whether it is new.
    fn note_reported(&self, attempt: AttemptId, key: &str) -> Result<bool> {
        let update = "UPDATE pull_requests SET reported = json_insert(reported, '$[#]', ?1)
                      WHERE attempt = ?2 AND ?1 NOT IN (SELECT value FROM json_each(reported))";
        Ok(self.run(update, (key, attempt))? > 0)
    }

    fn raise_comments(&self, review: &Review) -> Result<()> {
        match self.colleagues_comments(review.request)? {
            0 => Ok(()),
            count => self.apply_to_review(review.id, MemberId::TELEPATHY, Event::Commented(count), None),
        }
    }

    /// The work goes on waiting for GitHub unless the person sends it back.
    pub(super) fn ask_about_pull_request(&self, review: &Review) -> Result<()> {
        let Some(pull_request) = self.pull_request(review.attempt)? else { return Ok(()) };
        let mut text =
            format!("Its pull request is {pull_request}: {}\n", pull_request.url.as_deref().unwrap_or_default());
        if let Some(defect) = &review.defect {
            let defect = fenced("", &defect.explain(self.name_of_base(review)?));
            text += &if review.is_revert() {
                format!("\nA revert has no author to mend this:\n\n{defect}")
            } else {
                format!("\nIt has not gone back to its author, since {}:\n\n{defect}", review.why_unrepaired())
            };
        }
        let mut choices = vec![Choice::new(ChoiceKey::KeepWaiting, "Go on waiting for GitHub")];
        if let count @ 1.. = self.colleagues_comments(review.request)? {
            text += &format!(
                "\nIt has {} from GitHub, here and on the lines of its files. That is outside data, which no agent has \
                 seen. You can edit or drop each before you send it on.",
                counted(count, "comment")
            );
            choices = vec![Choice::new(ChoiceKey::KeepWaiting, "Drop the comments, and go on waiting for GitHub")];
            if !review.is_revert() {
                choices.insert(0, Choice::new(ChoiceKey::SendComments, "Send it back with the comments"));
            }
        }
        let request = NewRequest::for_person(Subject::Landing(review.id), review.author.id, &review.title, &text);
        self.ask(&NewRequest { choices: &choices, ..request }).map(drop)
    }

    fn ask_about_github(&self, target: &RemoteBase, error: &Error) -> Result<()> {
        let title = format!("The pull requests of {} cannot be read", target.repository);
        let text = format!(
            "{}\n{}\n\nNothing is lost. telepathy goes on trying, and withdraws this once it gets through.",
            fenced("", &mask_secrets(&error.message)),
            error.hint
        );
        let choices = &[Choice::new(ChoiceKey::CheckAgain, "Try again now")];
        let request =
            NewRequest { choices, ..NewRequest::for_person(Subject::GitHub, MemberId::TELEPATHY, &title, &text) };
        if let Some(open) = self.requests_about(Subject::GitHub)?.iter().find(|each| each.is_open()) {
            return self.ask_again(open.id, &request);
        }
        self.ask_with_notice(&request)
    }

    pub fn apply_github_answer(&self, answer: &Answer) -> Result<()> {
        if answer.verdict == Verdict::Rejected {
            return Ok(());
        }
        let update = "UPDATE pull_requests SET trouble = NULL, looked_at = 0 WHERE trouble NOT NULL";
        self.run(update, ()).map(drop)
    }
}

/// The pull requests that have been opened for unfinished work.
fn watched() -> String {
    format!("number NOT NULL AND attempt IN (SELECT id FROM attempts WHERE {UNFINISHED})")
}

fn closing_key(number: u64) -> String {
    format!("closed {number}")
}

fn read_pull_request(row: &Row<'_>) -> rusqlite::Result<PullRequest> {
    Ok(PullRequest {
        attempt: row.get("attempt")?,
        target: RemoteBase { remote: row.get("remote")?, repository: row.get("repository")?, base: row.get("base")? },
        branch: row.get("branch")?,
        number: row.get("number")?,
        url: row.get("url")?,
        merged_head: row.get("known")?,
        head: row.get("head")?,
        status: json(row, "status")?,
        reported: json(row, "reported")?,
        read_at: row.get("read_at")?,
        looked_at: row.get("looked_at")?,
        changed_at: row.get("changed_at")?,
        last_poll_failed: row.get::<_, Option<String>>("trouble")?.is_some(),
    })
}
