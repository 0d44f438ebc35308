//! Memory items, and each branch's mode.

use rusqlite::{Params, Row};

use crate::mailbox::mail::post::Post;
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Agent, Mailbox, Person, Tx};
use crate::team::error::{Code, Error, Result};
use crate::team::id::{ItemId, MemberId, MessageId, RequestId};
use crate::team::limits;
use crate::team::mail::message::Kind;
use crate::team::members::member::{Member, Who};
use crate::team::members::session::SessionState;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, Item, ItemKind, ItemState, Mode, check_words, scope_name};
use crate::team::next_step::NextStep;
use crate::team::time::Time;
use crate::team::work::checkout::Checkout;
use crate::text::fingerprint;

const ITEM: &str = "
    SELECT i.id, kind, state, version, author, name, repository, work_tree, i.branch, key, truth, checked_at,
        unknown_because, unmerged_tip, refs_stamp, confirmed_as, created_at, updated_at, closed_reason, is_replaced,
        content
    FROM memory i JOIN members m ON m.id = author JOIN checkouts c ON c.id = i.checkout";

pub struct Written {
    pub item: Item,
    /// The key had been used for this same content, so nothing new was stored.
    pub replayed: bool,
}

impl Mailbox {
    pub fn memory_mode(&self, branch: Option<&str>) -> Result<Mode> {
        Ok(self.setting::<Option<Mode>>(&mode_setting(branch))?.unwrap_or(Mode::On))
    }

    pub fn is_memory_in_use(&self, branch: Option<&str>) -> Result<bool> {
        Ok(self.memory_mode(branch)? == Mode::On && !self.items_on(branch)?.is_empty())
    }

    pub fn check_memory_mode(&self, branch: Option<&str>, allowed: &[Mode]) -> Result<Mode> {
        let mode = self.memory_mode(branch)?;
        if !allowed.contains(&mode) {
            let hint = "Go on without memory; only the person changes its mode.";
            return Err(Code::Disabled.error(format!("memory is {mode} for {}", scope_name(branch)), hint));
        }
        Ok(mode)
    }

    pub fn item(&self, id: ItemId) -> Result<Item> {
        let missing = || Code::NoSuchItem.with_step(format!("there is no item {id}"), NextStep::ListMemory);
        self.items_where("i.id = ?", [id])?.pop().ok_or_else(missing)
    }

    /// Every branch's items that are not closed.
    pub fn live_items(&self) -> Result<Vec<Item>> {
        let mut items = self.items_where("state != 'closed'", ())?;
        items.sort_by_key(|item| (item.kind, item.id));
        Ok(items)
    }

    pub fn items_on(&self, branch: Option<&str>) -> Result<Vec<Item>> {
        let mut items = self.items_where("state != 'closed' AND i.branch IS ?", [branch])?;
        items.sort_by_key(|item| (item.kind, item.id));
        Ok(items)
    }

    /// The most recently closed first.
    pub fn closed_items(&self, branch: Option<&str>, limit: usize) -> Result<Vec<Item>> {
        self.items_where(
            "i.branch IS ? AND state = 'closed' ORDER BY updated_at DESC, i.id DESC LIMIT ?",
            (branch, limit),
        )
    }

    /// The person's decisions on every branch, including closed ones.
    pub fn all_decision_items(&self) -> Result<Vec<Item>> {
        self.items_where("kind = ?", [ItemKind::Decision])
    }

    pub(in crate::mailbox) fn items_where(&self, condition: &str, params: impl Params) -> Result<Vec<Item>> {
        let now = self.now();
        self.rows(&format!("{ITEM} WHERE {condition}"), params, |row| read_item(row, now))
    }
}

impl Agent<'_> {
    pub fn change_memory(&self, checkout: &Checkout, change: &Change) -> Result<Written> {
        self.write(|tx| tx.change_memory(self.id, checkout, change))
    }

    /// The member's newest `now` on a branch, even if it has ended.
    pub fn last_now(&self, branch: Option<&str>) -> Result<Option<Item>> {
        let condition = "i.branch IS ? AND author = ? AND kind = 'now' ORDER BY state = 'open' DESC, i.id DESC LIMIT 1";
        Ok(self.items_where(condition, (branch, self.id))?.pop())
    }

    pub fn item_awaiting(&self, message: MessageId) -> Result<Option<Item>> {
        let condition = Condition::Reply(message).to_string();
        Ok(self.items_where("author = ? AND content ->> 'closeWhen' = ?", (self.id, condition))?.pop())
    }

    /// Whether it has a `now` or a `next` from a session that ended without a handoff or an update.
    pub fn memory_may_be_old(&self, branch: Option<&str>) -> Result<bool> {
        let condition = "i.branch IS ? AND author = ? AND state = 'open' AND kind IN ('now', 'next')
                         AND cut_short AND updated_at <= joined_at";
        Ok(!self.items_where(condition, (branch, self.id))?.is_empty())
    }
}

impl Person<'_> {
    pub fn change_memory(&self, checkout: &Checkout, change: &Change) -> Result<Written> {
        self.write(|tx| tx.change_memory(MemberId::PERSON, checkout, change))
    }

    pub fn set_memory_mode(&self, branch: Option<&str>, mode: Mode) -> Result<()> {
        self.write(|tx| {
            tx.set(&mode_setting(branch), mode)?;
            // Its conditions may have been met while it was not on.
            tx.run("UPDATE memory SET refs_stamp = NULL WHERE state != 'closed' AND branch IS ?", [branch])?;
            tx.close_met_items(&tx.awaiting_on(branch)?)?;
            tx.post(Post::status(MemberId::PERSON, &format!("set memory to {mode} for {}", scope_name(branch))))
                .map(drop)
        })
    }

    /// Gives a member all that the author of `item` has on its branch. Returns how many items that was.
    pub fn reassign_items(&self, item: ItemId, successor: &str) -> Result<usize> {
        self.write(|tx| {
            let Item { author, checkout, .. } = tx.item(item)?;
            let successor = tx.find_agent(successor)?;
            let (mut left, kept): (Vec<_>, Vec<_>) =
                tx.items_on(checkout.branch.as_deref())?.into_iter().partition(|item| item.author.id == author.id);
            left.retain(|item| item.author.id != successor);
            let has_a_now = kept.iter().any(|item| item.author.id == successor && item.kind == ItemKind::Now);
            for item in &left {
                tx.run("UPDATE memory SET author = ?, version = version + 1 WHERE id = ?", (successor, item.id))?;
                if item.kind == ItemKind::Now && has_a_now {
                    tx.close_as_replaced(item.id)?;
                }
            }
            let text = format!("{author}'s memory items on {} are now yours.", scope_name(checkout.branch.as_deref()));
            tx.post(
                Post::direct(Kind::Notice, MemberId::PERSON, successor, &text)
                    .then(NextStep::ReadBrief)
                    .done_as(format!("gave {author}'s memory items to {}", tx.who(successor)?), None),
            )?;
            Ok(left.len())
        })
    }

    /// Erases an item, and its words from every request that showed them.
    pub fn purge(&self, id: ItemId) -> Result<()> {
        self.sql.pragma_update(None, "secure_delete", true)?;
        self.write(|tx| {
            tx.withdraw_requests_about(tx.item(id)?.id)?;
            let mut requests = tx.erase_proposals_about(id)?;
            requests.extend(tx.values::<RequestId>(
                "SELECT id FROM requests WHERE kind IN ('decision', 'reflection') AND subject = ?",
                [id],
            )?);
            for request in requests {
                tx.run(
                    "UPDATE requests SET title = '(purged)', text = '(purged)' WHERE id = ? AND state != 'open'",
                    [request],
                )?;
            }
            tx.run("DELETE FROM memory WHERE id = ?", [id])?;
            tx.post(Post::status(MemberId::PERSON, &format!("purged {id}"))).map(drop)
        })
    }
}

impl Tx<'_> {
    pub fn change_memory(&self, by: MemberId, checkout: &Checkout, change: &Change) -> Result<Written> {
        if by.is_agent() {
            self.check_memory_mode(checkout.branch.as_deref(), &[Mode::On])?;
        }
        if let Some(item) = self.added_under_key(by, checkout, change)? {
            return Ok(Written { item, replayed: true });
        }
        let content = self.check_change(by, checkout, change)?;
        let id = match change {
            Change::Add { kind, key, .. } => {
                let id = self.add_item(by, checkout, *kind, &content)?;
                self.run(
                    "UPDATE memory SET key = ?, fingerprint = ? WHERE id = ?",
                    (key, change_fingerprint(change), id),
                )?;
                id
            }
            Change::Update { id, .. } => {
                self.update_item(*id, &content)?;
                *id
            }
            Change::Close { id, reason, .. } => {
                self.close_item(*id, reason.as_deref().unwrap_or("closed"))?;
                *id
            }
        };
        self.ask_to_confirm(&self.item(id)?)?;
        self.close_met_items(&self.awaiting_among(vec![self.item(id)?])?)?;
        Ok(Written { item: self.item(id)?, replayed: false })
    }

    /// Checks a change without making it. Returns the content that it leads to.
    pub fn check_change(&self, by: MemberId, checkout: &Checkout, change: &Change) -> Result<Content> {
        let changeable = |id, version| {
            let item = self.item(id)?;
            item.check_changeable(by, version)?;
            if by.is_agent() {
                self.check_memory_mode(item.checkout.branch.as_deref(), &[Mode::On])?;
            }
            Ok::<_, Error>(item)
        };
        let (kind, content) = match change {
            Change::Add { kind, content, .. } => {
                self.check_room(by, checkout, *kind)?;
                (*kind, content.clone().laid_over(Content::blank(*kind)))
            }
            Change::Update { content, .. } if *content == Content::default() => {
                return Err(
                    Code::BadInput.error("nothing to update was given", "Give a text, a condition or evidence.")
                );
            }
            Change::Update { id, version, content } => {
                let item = changeable(*id, *version)?;
                (item.kind, content.clone().laid_over(item.content))
            }
            Change::Close { id, version, reason } => {
                if let Some(reason) = reason {
                    check_words("the reason", reason, 300)?;
                }
                return Ok(changeable(*id, *version)?.content);
            }
        };
        content.check(kind, self.now)?;
        Ok(content)
    }

    fn check_room(&self, author: MemberId, checkout: &Checkout, kind: ItemKind) -> Result<()> {
        let query = "SELECT count(*) FROM memory WHERE state != 'closed' AND kind = ? AND author = ? AND branch IS ?";
        let open: usize = self.value(query, (kind, author, &checkout.branch))?;
        if open >= kind.rules().max_open {
            let hint = "Nothing was stored. Close some of your old ones, or tell the person.";
            return Err(Code::TooManyItems.error(format!("there are already {open} open {kind} items of yours"), hint));
        }
        Ok(())
    }

    fn added_under_key(&self, author: MemberId, checkout: &Checkout, change: &Change) -> Result<Option<Item>> {
        let Change::Add { key: Some(key), .. } = change else { return Ok(None) };
        check_words("the key", key, limits::KEY_CHARS)?;
        let query =
            "SELECT id, fingerprint = ? FROM memory WHERE author = ? AND key = ? AND branch IS ? ORDER BY 2 DESC";
        match self.row(query, (change_fingerprint(change), author, key, &checkout.branch), |row| {
            Ok((row.get(0)?, row.get(1)?))
        })? {
            None => Ok(None),
            Some((id, true)) => self.item(id).map(Some),
            Some((id, false)) => Err(Code::KeyTaken.error(
                format!("the key \"{key}\" was used for {id}, with other content"),
                "Update that item, or use a new key.",
            )),
        }
    }

    fn add_item(&self, author: MemberId, checkout: &Checkout, kind: ItemKind, content: &Content) -> Result<ItemId> {
        if kind == ItemKind::Now {
            let earlier = self.items_where(
                "state != 'closed' AND kind = 'now' AND author = ? AND i.branch IS ?",
                (author, &checkout.branch),
            )?;
            earlier.iter().try_for_each(|item| self.close_as_replaced(item.id))?;
        }
        // The person's own decision needs nobody's confirmation.
        let state =
            if kind == ItemKind::Decision && !author.is_agent() { ItemState::Promoted } else { ItemState::Open };
        self.insert(
            "INSERT INTO memory (kind, state, author, branch, checkout, created_at, updated_at, content)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7)",
            (kind, state, author, &checkout.branch, self.checkout_id(checkout)?, self.now, Json(content)),
        )
        .map(ItemId)
    }

    fn update_item(&self, id: ItemId, content: &Content) -> Result<()> {
        let item = self.item(id)?;
        if content.close_when != item.content.close_when {
            let update =
                "UPDATE memory SET truth = NULL, unknown_because = NULL, checked_at = NULL, unmerged_tip = NULL
                          WHERE id = ?";
            self.run(update, [item.id])?;
        }
        self.run("UPDATE memory SET content = ? WHERE id = ?", (Json(content), item.id))?;
        self.move_item(item.id, item.state)
    }

    fn close_as_replaced(&self, id: ItemId) -> Result<()> {
        self.run("UPDATE memory SET is_replaced = 1 WHERE id = ?", [id])?;
        self.close_item(id, "replaced")
    }

    pub fn close_item(&self, id: ItemId, reason: &str) -> Result<()> {
        self.run("UPDATE memory SET closed_reason = ? WHERE id = ?", (reason, id))?;
        self.withdraw_requests_about(id)?;
        self.move_item(id, ItemState::Closed)
    }

    pub fn move_item(&self, id: ItemId, state: ItemState) -> Result<()> {
        let update = "UPDATE memory SET state = ?, confirmed_as = NULL, refs_stamp = NULL, version = version + 1,
                          updated_at = ? WHERE id = ?";
        self.run(update, (state, self.now, id)).map(drop)
    }

    /// Notes, as a new session takes a member over, whether the last one left its memory in order.
    pub fn record_if_cut_short(&self, member: &Member) -> Result<()> {
        const JUST_BEFORE: std::time::Duration = std::time::Duration::from_mins(10);
        let ended = self.signals_of(member.id).activity.is_some_and(|activity| activity.state == SessionState::Ended);
        self.run(
            "UPDATE members SET cut_short = NOT (
                 EXISTS (SELECT 1 FROM handoffs WHERE member = ?1 AND session = joined_at AND done)
                 OR ?2 AND EXISTS (SELECT 1 FROM memory WHERE author = ?1 AND updated_at >= max(joined_at, ?3))
             ) WHERE id = ?1",
            (member.id, ended || member.left || member.is_shut_down(), member.presence.last_seen - JUST_BEFORE),
        )
        .map(drop)
    }
}

fn mode_setting(branch: Option<&str>) -> String {
    format!("memory:{}", branch.unwrap_or_default())
}

fn change_fingerprint(change: &Change) -> String {
    format!("{:016x}", fingerprint(&serde_json::json!(change).to_string()))
}

fn read_item(row: &Row<'_>, now: Time) -> rusqlite::Result<Item> {
    let Json(content) = row.get("content")?;
    let item = Item {
        id: row.get("id")?,
        kind: row.get("kind")?,
        state: row.get("state")?,
        version: row.get("version")?,
        author: Who { id: row.get("author")?, name: row.get("name")? },
        checkout: Checkout {
            repository: row.get("repository")?,
            work_tree: row.get("work_tree")?,
            branch: row.get("branch")?,
        },
        key: row.get("key")?,
        condition: row.get("truth")?,
        unknown_because: row.get("unknown_because")?,
        checked_at: row.get("checked_at")?,
        unmerged_tip: row.get("unmerged_tip")?,
        refs_stamp: row.get("refs_stamp")?,
        confirmed_as: row.get("confirmed_as")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        closed_reason: row.get("closed_reason")?,
        is_replaced: row.get("is_replaced")?,
        content,
        stale: false,
    };
    Ok(Item { stale: item.is_stale(now), ..item })
}
