//! Project, status, blockers, decisions and the milestone. An agent's changes wake nobody.

use rusqlite::Params;

use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::{StatusChange, Who};
use crate::team::next_step::NextStep;
use crate::team::rules::Phase;
use crate::team::work::board::{Blocker, Board, BoardUpdate, Decision, NewDecision, Project, ProjectStatus};
use crate::text::normalize;

const PROJECT: &str = "project";
const MILESTONE: &str = "milestone";

impl Mailbox {
    pub fn board(&self) -> Result<Board> {
        self.board_with_newest_decisions(i32::MAX as usize)
    }

    pub fn board_with_newest_decisions(&self, limit: usize) -> Result<Board> {
        self.read_transaction(|| {
            Ok(Board {
                project: self.setting(PROJECT)?,
                milestone: self.setting(MILESTONE)?,
                blockers: self.blockers()?,
                decisions: self.newest_decisions(limit)?,
            })
        })
    }

    pub fn blockers(&self) -> Result<Vec<Blocker>> {
        self.rows(
            "SELECT b.id, member, name, text, since FROM blockers b JOIN members m ON m.id = member ORDER BY b.id",
            (),
            |row| {
                Ok(Blocker {
                    id: row.get("id")?,
                    member: Who { id: row.get("member")?, name: row.get("name")? },
                    text: row.get("text")?,
                    since: row.get("since")?,
                })
            },
        )
    }

    pub fn newest_decisions(&self, limit: usize) -> Result<Vec<Decision>> {
        // The index on topics would mean sorting them all.
        self.decisions_where("+in_force ORDER BY d.id DESC LIMIT ?", [limit])
    }

    pub fn decision_on(&self, what: &str) -> Result<Option<Decision>> {
        Ok(self.decisions_where("in_force AND topic = ?", [normalize(what.trim())])?.pop())
    }

    pub fn decision_count(&self) -> Result<usize> {
        self.value("SELECT count(*) FROM decisions WHERE in_force", ())
    }

    fn decisions_where(&self, condition: &str, params: impl Params) -> Result<Vec<Decision>> {
        self.rows(
            &format!(
                "SELECT what, value, why, by, name, at, replaced FROM decisions d CROSS JOIN members m ON m.id = by
                 WHERE {condition}"
            ),
            params,
            |row| {
                Ok(Decision {
                    what: row.get("what")?,
                    value: row.get("value")?,
                    why: row.get("why")?,
                    by: Who { id: row.get("by")?, name: row.get("name")? },
                    at: row.get("at")?,
                    replaced: row.get("replaced")?,
                })
            },
        )
    }
}

impl Agent<'_> {
    pub fn report(&self, report: &BoardUpdate) -> Result<()> {
        self.write(|tx| tx.report(self.id, report))
    }

    pub fn init_project(&self, project: Project) -> Result<()> {
        limits::line("the branch", project.branch.as_deref().unwrap_or_default())?;
        let blank = Project { status: Some(ProjectStatus::Planning), ..Project::default() };
        self.write(|tx| tx.change_project(self.id, project, blank))
    }

    pub fn update_project(&self, change: Project) -> Result<()> {
        if change == Project::default() {
            return Err(
                Code::BadInput.error("nothing to update was given", "Give a status, PR, branch, name or repository.")
            );
        }
        self.write(|tx| {
            let missing = || Code::NoSuchItem.with_step("there is no project", NextStep::StartProject);
            tx.change_project(self.id, change, tx.setting::<Option<_>>(PROJECT)?.ok_or_else(missing)?)
        })
    }
}

impl Person<'_> {
    /// Records or overrules a decision. It binds everyone, so everyone is told.
    pub fn decide(&self, new_decision: &NewDecision) -> Result<()> {
        self.write(|tx| tx.decide(MemberId::PERSON, new_decision))
    }

    pub fn clear_blocker(&self, id: i64, reply: &str) -> Result<()> {
        self.write(|tx| {
            let blocker = tx.blockers()?.into_iter().find(|blocker| blocker.id == id);
            let blocker =
                blocker.ok_or_else(|| Code::NoSuchItem.error("that blocker is already gone", "Nothing was sent."))?;
            tx.run("DELETE FROM blockers WHERE id = ?", [id])?;
            let text = format!("Cleared your blocker ({})\n{reply}", blocker.text);
            limits::body("the reply", &text)?;
            tx.post(
                Post::direct(Kind::Answer, MemberId::PERSON, blocker.member.id, text.trim_end())
                    .done_as(format!("cleared {}'s blocker: {}", blocker.member, blocker.text), Some(reply)),
            )
            .map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn report(&self, member: MemberId, report: &BoardUpdate) -> Result<()> {
        if let Some(change) = &report.status {
            self.change_status(member, change)?;
        }
        if let Some(blockers) = &report.blockers {
            self.replace_blockers(member, blockers)?;
        }
        report.decisions.iter().try_for_each(|new_decision| self.decide(member, new_decision))?;
        if let Some(milestone) = &report.milestone {
            limits::line("the milestone", milestone)?;
            self.set(MILESTONE, milestone)?;
            self.post(Post::status(member, &format!("milestone: {milestone}")))?;
        }
        Ok(())
    }

    fn change_project(&self, by: MemberId, change: Project, earlier: Project) -> Result<()> {
        change.facts().iter().try_for_each(|(label, text)| limits::line(label, text))?;
        self.post(Post::status(by, &format!("project: {}", change.summary())))?;
        self.set(PROJECT, change.laid_over(earlier))
    }

    fn change_status(&self, member: MemberId, change: &StatusChange) -> Result<()> {
        let before = self.member(member)?.status;
        let status = before.changed(change)?;
        if status == before {
            return Ok(());
        }
        let phase_before = self.phase()?;
        self.run("UPDATE members SET status = ? WHERE id = ?", (Json(&status), member))?;
        if status.assignment != before.assignment {
            self.run("UPDATE members SET assigned_task = NULL WHERE id = ?", [member])?;
        }
        let mut summary = status.summary();
        if summary.is_empty() {
            summary = "cleared its status".to_owned();
        }
        if status.done != before.done {
            self.run("UPDATE members SET done_at = ? WHERE id = ?", (status.done.then_some(self.now), member))?;
        }
        if status.current.is_some() && status.current != before.current && !status.done {
            self.worked(member, &summary)?;
        } else {
            self.post(Post::status(member, &summary))?;
        }
        if status.done {
            self.account_for_work(member)?;
        } else if status.assignment.is_some() {
            self.set_work_begun(true)?;
        }
        if phase_before != Phase::After && self.phase()? == Phase::After {
            let text = "Every member has reported that its work is done.";
            self.post(Post::new(Kind::Notice, MemberId::TELEPATHY, self.leadership()?, text))?;
        }
        Ok(())
    }

    /// A blocker that stays on the list keeps its age.
    fn replace_blockers(&self, member: MemberId, texts: &[String]) -> Result<()> {
        limits::lines("a blocker", texts)?;
        let mut changes = self.run(
            "DELETE FROM blockers WHERE member = ? AND text NOT IN (SELECT value FROM json_each(?))",
            (member, Json(texts)),
        )?;
        for text in texts {
            changes += self.run(
                "INSERT INTO blockers (member, since, text) SELECT ?1, ?2, ?3
                 WHERE NOT EXISTS (SELECT 1 FROM blockers WHERE member = ?1 AND text = ?3)",
                (member, self.now, text),
            )?;
        }
        if changes > 0 {
            let news =
                if texts.is_empty() { "no longer blocked".into() } else { format!("blocked: {}", texts.join("; ")) };
            self.post(Post::status(member, &news))?;
        }
        Ok(())
    }

    fn decide(&self, by: MemberId, new_decision: &NewDecision) -> Result<()> {
        let NewDecision { what, value, why } = new_decision;
        limits::line("the subject of the decision", what)?;
        limits::line("the decided value", value)?;
        limits::optional_line("the reason", why.as_deref())?;
        let topic = normalize(what.trim());
        let by_person = "SELECT value FROM decisions WHERE topic = ? AND in_force AND by = 1";
        if by.is_agent()
            && let Some(binding) = self.maybe::<String>(by_person, [&topic])?
        {
            if binding == *value {
                return Ok(());
            }
            let message = format!("the person decided {what} = {binding}");
            return Err(Code::NotAllowed.error(message, "Only they can change it.").then(NextStep::AskPerson));
        }
        self.made_progress(by)?;
        let replaced: Option<String> =
            self.maybe("UPDATE decisions SET in_force = 0 WHERE topic = ? AND in_force RETURNING value", [&topic])?;
        let replaced = replaced.filter(|old| old != value);
        self.run(
            "INSERT INTO decisions (topic, by, at, what, value, why, replaced) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (topic, by, self.now, what, value, why, &replaced),
        )?;
        let why = why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        let was = replaced.map(|old| format!(", in place of {old}")).unwrap_or_default();
        let text = format!("decided {what} = {value}{why}{was}");
        let post = if by.is_agent() {
            Post::status(by, &text)
        } else {
            Post::new(Kind::Notice, by, Audience::Everyone, &text).done_as(&text, None)
        };
        self.post(post).map(drop)
    }
}
