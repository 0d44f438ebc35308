//! The person's settings for work, each round's check, and the one request for a check that is broken.

use super::attempts::UNFINISHED;
use crate::mailbox::mail::post::Post;
use crate::mailbox::requests::queue::{NewRequest, choice_needed};
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Mailbox, Person, System, Tx};
use crate::team::error::Result;
use crate::team::id::{MemberId, ReviewId};
use crate::team::job::Job;
use crate::team::requests::{Answer, Choice, ChoiceKey, RequestState, Subject, Verdict};
use crate::team::work::check::{CheckState, MergeCheck, last_lines};
use crate::team::work::landing::QueueWait;
use crate::team::work::lifecycle::{Event, Stage};
use crate::team::work::oid::Oid;
use crate::team::work::review::Review;
use crate::team::work::settings::{SettingChange, WorkSettings};
use crate::text::{MASK, fenced, fingerprint, mask_secrets};

const SETTINGS: &str = "work";
/// The review whose check was last reported as broken, with its base then, so that the person hears of it once.
const REPORTED: &str = "broken_check";
const RESULTS_KEPT: usize = 200;

type Reported = Option<(ReviewId, Option<Oid>)>;

impl Mailbox {
    pub fn work_settings(&self) -> Result<WorkSettings> {
        self.setting(SETTINGS)
    }

    /// What agents ran with `verify` that could be the check, most recent first. A masked command is not the one that
    /// ran, and the person has to be able to read it at a glance.
    pub fn verified_commands(&self) -> Result<Vec<String>> {
        const MOST: usize = 5;
        const LONGEST: usize = 200;
        self.values(
            "SELECT command FROM verifications
             WHERE instr(command, ?) = 0 AND instr(command, char(10)) = 0 AND length(command) < ?
             GROUP BY command ORDER BY max(id) DESC LIMIT ?",
            (MASK, LONGEST, MOST),
        )
    }

    pub fn earlier_pass(&self, tree: &Oid, settings: &WorkSettings) -> Result<Option<MergeCheck>> {
        let query = "SELECT result FROM check_results WHERE tree = ? AND commands = ?";
        Ok(self.maybe(query, (tree, commands_fingerprint(settings)))?.map(|Json(result)| result))
    }

    /// The tips on which the check is broken, each with a review that is for that branch.
    pub fn broken_bases(&self) -> Result<Vec<(ReviewId, Oid)>> {
        let query = format!(
            "SELECT a.review, wait ->> 'broken_check' AS tip
             FROM attempts a JOIN rounds n ON n.review = a.review JOIN landings ON round = n.id
             WHERE {UNFINISHED} AND stage = 'queued' AND tip NOT NULL"
        );
        let mut bases = self.rows(&query, (), |row| Ok((row.get("review")?, row.get("tip")?)))?;
        bases.extend(self.setting::<Reported>(REPORTED)?.and_then(|(review, tip)| Some((review, tip?))));
        Ok(bases)
    }

    pub(super) fn merge_check(&self, review: &Review) -> Result<Option<MergeCheck>> {
        let stored = self.maybe("SELECT result FROM merge_checks WHERE round = ?", [review.round_id])?;
        Ok(stored.map(|Json(check)| check))
    }
}

impl Person<'_> {
    pub fn change_setting(&self, change: &SettingChange) -> Result<()> {
        self.write(|tx| tx.change_setting(change))
    }
}

impl System<'_> {
    /// Also raises the request about a broken check.
    pub fn record_check(&self, review: &Review, check: &MergeCheck) -> Result<()> {
        self.write(|tx| {
            tx.run("REPLACE INTO merge_checks VALUES (?, ?)", (review.round_id, Json(check)))?;
            if check.is_broken() { tx.ask_about_check(review, check) } else { Ok(()) }
        })
    }

    /// For a check that will not be run to its end.
    pub fn forget_check(&self, review: &Review) -> Result<()> {
        self.write(|tx| tx.forget_unfinished_check(review))
    }

    pub fn report_moved_base(&self) -> Result<()> {
        self.write(|tx| tx.check_on_moved_base())
    }

    /// Only a pass is kept, since a failure may be the machine's.
    pub fn keep_result(&self, tree: &Oid, settings: &WorkSettings, result: &MergeCheck) -> Result<()> {
        self.write(|tx| {
            if result.state != CheckState::Passed {
                let delete = "DELETE FROM check_results WHERE tree = ? AND commands = ?";
                return tx.run(delete, (tree, commands_fingerprint(settings))).map(drop);
            }
            let insert = "REPLACE INTO check_results (tree, commands, result) VALUES (?, ?, ?)";
            let id = tx.insert(insert, (tree, commands_fingerprint(settings), Json(result)))?;
            tx.run("DELETE FROM check_results WHERE id + ? <= ?", (RESULTS_KEPT, id)).map(drop)
        })
    }

    /// The round's check has nothing against its author, so it goes on to whoever reviews it.
    pub fn pass_to_reviewers(&self, review: &Review) -> Result<()> {
        self.write(|tx| {
            if !tx.is_still_current(review)? {
                return Ok(());
            }
            let event = if tx.rules()?.reviews { Event::HandedIn } else { Event::HandedInUnreviewed };
            tx.apply_to_review(review.id, review.author.id, event, None)
        })
    }
}

impl Tx<'_> {
    pub(super) fn change_setting(&self, change: &SettingChange) -> Result<()> {
        self.set(SETTINGS, self.work_settings()?.changed(change)?)?;
        let did = match change {
            SettingChange::Check(command, _) => format!("set the check to {}", mask_secrets(command)),
            SettingChange::CheckOff => "turned the check off".to_owned(),
            SettingChange::Prepare(Some(command)) => format!("had worktrees prepared with {}", mask_secrets(command)),
            SettingChange::Prepare(None) => "stopped preparing worktrees".to_owned(),
            SettingChange::TimeLimit(limit) => format!("gave checks {} s", limit.as_secs()),
            SettingChange::Landing(mode, all) => {
                format!("set landing to {mode}{}", if *all { ", for all work" } else { "" })
            }
        };
        self.post(Post::status(MemberId::PERSON, &did))?;
        if matches!(change, SettingChange::Landing(..)) { Ok(()) } else { self.check_again(|_, _| true) }
    }

    pub(super) fn queue_check(&self, review: &Review) -> Result<()> {
        let settings = self.work_settings()?;
        let Some(command) = settings.check_before_review() else { return Ok(()) };
        let queued = MergeCheck::new(command, CheckState::Queued);
        self.run("REPLACE INTO merge_checks VALUES (?, ?)", (review.round_id, Json(queued)))?;
        self.queue_job(&Job::Check(review.id))
    }

    pub(super) fn forget_unfinished_check(&self, review: &Review) -> Result<()> {
        let delete = "DELETE FROM merge_checks WHERE round = ? AND result ->> 'state' IN ('queued', 'running')";
        self.run(delete, [review.round_id]).map(drop)
    }

    /// The move may have mended a broken check. Work in the base's own checkout is never merged, so its result stays.
    pub(super) fn check_on_moved_base(&self) -> Result<()> {
        self.check_again(|review, check| review.changes.needs_landing && check.is_broken())
    }

    /// Withdraws the request about a broken check, and replaces the results that are stale.
    fn check_again(&self, is_stale: impl Fn(&Review, &MergeCheck) -> bool) -> Result<()> {
        self.run("DELETE FROM settings WHERE name = ?", [REPORTED])?;
        self.close_requests(RequestState::Withdrawn, |request| request.subject == Subject::Check)?;
        let query = format!(
            "SELECT DISTINCT a.review FROM attempts a JOIN rounds n ON n.review = a.review
             LEFT JOIN merge_checks c ON c.round = n.id LEFT JOIN landings l ON l.round = n.id
             WHERE {UNFINISHED} AND stage IN ('checking', 'in_review', 'accepted', 'queued')
             AND (result NOT NULL OR wait ->> 'broken_check' NOT NULL)"
        );
        for id in self.values::<ReviewId>(&query, ())? {
            let review = self.review(id)?;
            if review.landing.as_ref().is_some_and(|landing| matches!(landing.wait, Some(QueueWait::BrokenCheck(_)))) {
                self.set_wait(&review, None)?;
            }
            if review.skips_check || !review.merge_check.as_ref().is_some_and(|check| is_stale(&review, check)) {
                continue;
            }
            self.run("DELETE FROM merge_checks WHERE round = ?", [review.round_id])?;
            if review.stage != Stage::Queued {
                self.queue_check(&review)?;
                // With the check turned off, it is this job that passes the round on.
                self.queue_job(&Job::Check(id))?;
            }
        }
        self.wake_queue()
    }

    fn ask_about_check(&self, review: &Review, check: &MergeCheck) -> Result<()> {
        let is_open = self.open_requests()?.iter().any(|request| request.subject == Subject::Check);
        if is_open || self.setting::<Reported>(REPORTED)?.is_some_and(|(_, base)| base == check.base) {
            return Ok(());
        }
        self.set(REPORTED, (review.id, &check.base))?;
        let base = review.changes.base_branch.as_deref().unwrap_or("the base");
        let (title, outcome) = if check.base_fails {
            (format!("The check fails on {base} itself"), "fails without any agent's change too".to_owned())
        } else {
            ("The check could not run".to_owned(), check.outcome())
        };
        let (command, output) = match &check.base_output {
            Some(output) if check.base_fails => (check.command.as_str(), output),
            output => (check.last_command(), output.as_ref().unwrap_or(&check.output)),
        };
        let time_limit = if check.timed_out() {
            format!(" It was ended after {} s, at its time limit. `:checktime LIMIT` gives it longer.", check.seconds)
        } else {
            String::new()
        };
        let text = format!(
            "No author is blamed for this. Reviews reach you marked, and accepted work waits in the queue until {base} \
             moves, you change the check, or you answer.{time_limit}\n\nThe check {outcome}:\n\n{}",
            fenced("", &format!("$ {command}\n{}", last_lines(output))),
        );
        let choices = [
            Choice::new(ChoiceKey::CheckAgain, "Check again"),
            Choice::new(ChoiceKey::LandUnchecked, "Land the work that waits for it now, unchecked"),
        ];
        let request = NewRequest::for_person(Subject::Check, MemberId::TELEPATHY, &title, &text);
        self.ask_with_notice(&NewRequest { choices: &choices, ..request })
    }

    pub fn apply_check_answer(&self, answer: &Answer) -> Result<()> {
        match (answer.verdict, answer.key()) {
            (Verdict::Rejected, _) => Ok(()),
            (_, Some(ChoiceKey::LandUnchecked)) => {
                let waiting = "UPDATE rounds SET skips_check = 1
                               WHERE id IN (SELECT round FROM landings WHERE wait ->> 'broken_check' NOT NULL)";
                self.run(waiting, ())?;
                self.run("DELETE FROM settings WHERE name = ?", [REPORTED])?;
                self.wake_queue()
            }
            (_, Some(_)) => self.check_again(|_, check| check.state != CheckState::Passed),
            (_, None) => Err(choice_needed()),
        }
    }
}

/// Stored in place of the commands, which may have a secret in them.
fn commands_fingerprint(settings: &WorkSettings) -> String {
    format!("{:016x}", fingerprint(&format!("{:?}", (&settings.prepare, &settings.check))))
}
