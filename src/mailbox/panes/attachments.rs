//! Which members live in panes, and which terminals the others joined from.

use std::time::Duration;

use rusqlite::Row;

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::{Json, json, maybe_json, who};
use crate::mailbox::{Lock, Mailbox, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::MemberId;
use crate::team::members::member::{JoinParams, Who};
use crate::team::members::name;
use crate::team::next_step::NextStep;
use crate::team::panes::pane::{Attachment, BlockReason, PaneAddress, PaneMember, RelayedLine};

const PANE: &str = "SELECT member, name, attachment, turn, hindrance FROM panes JOIN members ON id = member";

impl Mailbox {
    pub fn panes(&self) -> Result<Vec<PaneMember>> {
        // Every command asks, and most teams have no panes, so the cheaper query goes first.
        if self.pane_members()?.is_empty() { Ok(Vec::new()) } else { self.rows(PANE, (), read_pane) }
    }

    pub fn pane(&self, member: MemberId) -> Result<Option<PaneMember>> {
        self.row(&format!("{PANE} WHERE member = ?"), [member], read_pane)
    }

    pub fn pane_named(&self, name: &str) -> Result<PaneMember> {
        self.pane(self.find_agent(name)?)?.ok_or_else(|| {
            Code::NoSuchItem
                .error(format!("{name} is not attached to a pane"), "It gets ordinary mail.")
                .then(NextStep::AttachPane)
        })
    }

    pub fn pane_members(&self) -> Result<Vec<MemberId>> {
        self.values("SELECT member FROM panes", ())
    }

    /// Where each member that is on the team last had its terminal.
    pub fn terminals(&self) -> Result<Vec<(Who, PaneAddress)>> {
        let query =
            "SELECT id, name, terminal FROM members WHERE terminal NOT NULL AND folded NOT NULL ORDER BY joined_at";
        self.rows(query, (), |row| Ok((who(row, 0)?, json(row, 2)?)))
    }

    /// Refuses what [`Self::attach`] would, before a program is started for it.
    pub fn check_name_attachable(&self, name: &str) -> Result<()> {
        name::check(name)?;
        match self.agent_id(name)?.map(|id| self.member(id)).transpose()? {
            Some(member) if member.presence.live => {
                Err(Code::NameTaken
                    .error(format!("{name} is in use"), "Choose another name, or detach that one first."))
            }
            _ => Ok(()),
        }
    }

    /// Whoever types into a pane or reads a reply from it holds this. `None` when another does.
    pub fn lock_pane(&self, member: MemberId, timeout: Duration) -> Result<Option<Lock>> {
        Lock::wait_up_to(&self.folder.lock_file(&format!("pane-{}", member.0)), timeout)
    }
}

impl System<'_> {
    /// `on_screen` is what the program said before, which is not to be sent now.
    pub fn attach(&self, params: &JoinParams, attachment: &Attachment, on_screen: &[RelayedLine]) -> Result<MemberId> {
        params.check()?;
        self.write(|tx| {
            let is_same = |pane: &PaneMember| {
                pane.attachment.address == attachment.address && pane.attachment.occupant == attachment.occupant
            };
            let again = tx.panes()?.into_iter().find(is_same);
            if let Some(PaneMember { member, .. }) = &again
                && tx.agent_id(&params.name)? != Some(member.id)
            {
                let message = format!("pane {} is already {member}", attachment.address.id);
                return Err(Code::NameTaken.error(message, "Detach that member first."));
            }
            let terminal = Some(attachment.address.clone());
            let takeover = params.takeover || again.is_some();
            let (member, _) = tx.join(&JoinParams { terminal, takeover, ..params.clone() }, None)?;
            tx.run("INSERT INTO panes (member, attachment) VALUES (?, ?)", (member, Json(attachment)))?;
            on_screen.iter().try_for_each(|line| tx.count_line(member, line, None))?;
            Ok(member)
        })
    }

    /// Its mail is kept, as for any member that leaves.
    pub fn detach(&self, member: MemberId) -> Result<()> {
        self.write(|tx| {
            tx.post(Post::status(member, "left its pane"))?;
            tx.mark_left(member)
        })
    }

    pub fn record_block_reason(&self, pane: &PaneMember, block_reason: Option<BlockReason>) -> Result<()> {
        if block_reason == pane.block_reason {
            return Ok(());
        }
        self.write(|tx| {
            tx.run("UPDATE panes SET hindrance = ? WHERE member = ?", (block_reason, pane.member.id)).map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn forget_pane(&self, member: MemberId) -> Result<()> {
        self.run("DELETE FROM panes WHERE member = ?", [member]).map(drop)
    }
}

fn read_pane(row: &Row<'_>) -> rusqlite::Result<PaneMember> {
    Ok(PaneMember {
        member: who(row, 0)?,
        attachment: json(row, 2)?,
        pane_message: maybe_json(row, 3)?,
        block_reason: row.get(4)?,
    })
}
