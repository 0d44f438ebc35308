//! Status, blockers, decisions and the milestone. They show in the timeline and wake nobody.

use super::post::Post;
use super::sql::{Json, who};
use super::{Agent, Mailbox, Tx};
use crate::team::*;
use crate::text::fold;

const MILESTONE: &str = "milestone";

impl Mailbox {
    pub fn board(&self) -> Result<Board> {
        self.at_one_moment(|| {
            Ok(Board { milestone: self.setting(MILESTONE)?, blockers: self.blockers()?, decisions: self.decisions()? })
        })
    }

    fn blockers(&self) -> Result<Vec<Blocker>> {
        self.rows(
            "SELECT b.id, member, name, text, since FROM blockers b JOIN members m ON m.id = member ORDER BY b.id",
            (),
            |row| Ok(Blocker { id: row.get(0)?, member: who(row, 1)?, text: row.get(3)?, since: row.get(4)? }),
        )
    }

    fn decisions(&self) -> Result<Vec<Decision>> {
        self.rows(
            "SELECT what, value, why, by, name, at, replaced FROM decisions d JOIN members m ON m.id = by
             WHERE in_force ORDER BY d.id DESC",
            (),
            |row| {
                let (what, value, why) = (row.get(0)?, row.get(1)?, row.get(2)?);
                Ok(Decision { what, value, why, by: who(row, 3)?, at: row.get(5)?, replaced: row.get(6)? })
            },
        )
    }
}

impl Agent<'_> {
    pub fn report(&self, report: &Report) -> Result<()> {
        self.write(|tx| tx.report(self.id, report))
    }
}

impl Tx<'_> {
    pub(super) fn report(&self, member: MemberId, report: &Report) -> Result<()> {
        if let Some(change) = &report.status {
            self.change_status(member, change)?;
        }
        if let Some(blockers) = &report.blockers {
            self.replace_blockers(member, blockers)?;
        }
        report.decisions.iter().try_for_each(|deciding| self.decide(member, deciding))?;
        if let Some(milestone) = &report.milestone {
            limits::line("the milestone", milestone)?;
            self.set(MILESTONE, milestone)?;
            self.post(Post::status(member, &format!("milestone: {milestone}")))?;
        }
        Ok(())
    }

    fn change_status(&self, member: MemberId, change: &StatusChange) -> Result<()> {
        let before = self.member(member)?.status;
        let status = before.changed(change)?;
        if status != before {
            self.run("UPDATE members SET status = ? WHERE id = ?", (Json(&status), member))?;
            let summary = status.summary();
            self.post(Post::status(member, if summary.is_empty() { "cleared its status" } else { &summary }))?;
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

    fn decide(&self, by: MemberId, deciding: &Deciding) -> Result<()> {
        let Deciding { what, value, why } = deciding;
        limits::line("the subject of the decision", what)?;
        limits::line("the decided value", value)?;
        limits::optional_line("the reason", why.as_deref())?;
        let topic = fold(what.trim());
        let replaced: Option<String> =
            self.maybe("UPDATE decisions SET in_force = 0 WHERE topic = ? AND in_force RETURNING value", [&topic])?;
        self.run(
            "INSERT INTO decisions (topic, by, at, what, value, why, replaced) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (topic, by, self.now, what, value, why, replaced.filter(|replaced| replaced != value)),
        )?;
        let why = why.as_ref().map(|why| format!(" ({why})")).unwrap_or_default();
        self.post(Post::status(by, &format!("decided {what} = {value}{why}"))).map(drop)
    }
}
