//! Named groups of members to send to.

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::who;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::limits;
use crate::team::members::member::Who;
use crate::team::members::name;
use crate::team::next_step::NextStep;
use crate::team::rules::Group;
use crate::text::normalize;

impl Mailbox {
    pub fn groups(&self) -> Result<Vec<Group>> {
        let rows: Vec<(String, Who)> = self.rows(
            "SELECT g.name, member, m.name FROM group_members g JOIN members m ON m.id = member ORDER BY g.folded, member",
            (),
            |row| Ok((row.get(0)?, who(row, 1)?)),
        )?;
        let groups = rows.chunk_by(|one, next| one.0 == next.0).filter_map(|rows| {
            Some(Group { name: rows.first()?.0.clone(), members: rows.iter().map(|(_, who)| who.clone()).collect() })
        });
        Ok(groups.collect())
    }

    /// Members and groups are addressed alike, so they share one set of names.
    pub(in crate::mailbox) fn check_name_free(&self, name: &str) -> Result<()> {
        if self.agent_id(name)?.is_some() || !self.group_members(name)?.is_empty() {
            return Err(Code::NameTaken.error(format!("a member or a group is called {name}"), "Choose another name."));
        }
        Ok(())
    }

    pub(in crate::mailbox) fn group_members(&self, name: &str) -> Result<Vec<MemberId>> {
        self.values("SELECT member FROM group_members WHERE folded = ?", [normalize(name)])
    }
}

impl Agent<'_> {
    pub fn set_group(&self, name: &str, members: &[String]) -> Result<()> {
        self.check_own_powers()?;
        self.write(|tx| tx.set_group(self.id, name, members))
    }
}

impl Person<'_> {
    pub fn set_group(&self, name: &str, members: &[String]) -> Result<()> {
        self.write(|tx| tx.set_group(MemberId::PERSON, name, members))
    }
}

impl Tx<'_> {
    /// No members removes the group.
    fn set_group(&self, by: MemberId, name: &str, members: &[String]) -> Result<()> {
        self.check_leads(by, "define groups", NextStep::Send)?;
        name::check(name)?;
        limits::lines("a member", members)?;
        let existed = self.run("DELETE FROM group_members WHERE folded = ?", [normalize(name)])? > 0;
        if members.is_empty() && !existed {
            return Err(Code::NoSuchItem.with_step(format!("there is no group {name}"), NextStep::ListGroups));
        }
        self.check_name_free(name)?;
        for member in members {
            self.run(
                "INSERT OR IGNORE INTO group_members VALUES (?, ?, ?)",
                (normalize(name), self.find_agent(member)?, name),
            )?;
        }
        let news = if members.is_empty() { "removed".to_owned() } else { members.join(", ") };
        self.post(Post::status(by, &format!("group {name}: {news}"))).map(drop)
    }
}
