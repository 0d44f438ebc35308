//! Mail into and out of panes, and the rules that keep programs from answering each other for ever.

use crate::mailbox::mail::delivery::URGENCY;
use crate::mailbox::mail::post::{Audience, Post};
use crate::mailbox::store::sql::Json;
use crate::mailbox::{Lock, Mailbox, System, Tx};
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::limits;
use crate::team::mail::message::{DeliveryState, Draft, Kind, Message};
use crate::team::members::name;
use crate::team::next_step::NextStep;
use crate::team::panes::pane::{PaneMember, PaneMessage, ParsedOutput, RelayedLine, is_forward};
use crate::team::panes::screen::without_token;
use crate::text::{normalize, squeezed};

/// How many of the messages that a sender has received are checked for a forward.
const RECENTLY_RECEIVED: usize = 20;

impl Mailbox {
    /// What to type next. The person goes ahead of the lead's verdicts too, as only the person may interrupt
    /// an exchange. A stopped member hears from nobody else.
    pub fn next_pane_message(
        &self,
        pane: &PaneMember,
        phrase: impl Fn(&NextStep) -> String,
    ) -> Result<Option<PaneMessage>> {
        let query = format!(
            "SELECT id, key FROM deliveries JOIN messages ON id = message
             WHERE member = ?1 AND state = 'queued' AND NOT quiet
               AND (sender = 1 OR kind = 'shutdown' OR (direct AND NOT ?2))
             ORDER BY {URGENCY}, kind = 'answer' AND sender != 1, id LIMIT 1"
        );
        let is_stopped = self.restriction(pane.member.id)?.is_some();
        let next: Option<(MessageId, Option<String>)> =
            self.row(&query, (pane.member.id, is_stopped), |row| Ok((row.get(0)?, row.get(1)?)))?;
        let Some((id, key)) = next else { return Ok(None) };
        let message = self.message(id)?;
        // Two panes would otherwise thank each other until the person is asked.
        let is_panes_reply = message.reply_to.is_some() && self.pane_members()?.contains(&message.from.id);
        let awaits_reply = !is_panes_reply && message.from.id != MemberId::TELEPATHY;
        Ok(Some(PaneMessage::new(pane, &message, key.as_deref(), awaits_reply, self.now(), phrase)))
    }

    /// Shows that someone waits for the reply to `question`, for as long as `wait` runs.
    pub fn while_asking<T>(&self, question: MessageId, wait: impl FnOnce() -> Result<T>) -> Result<T> {
        let file = self.asking_lock(question);
        let _lock = Lock::wait(&file, "asking")?;
        let outcome = wait();
        let _ = std::fs::remove_file(file);
        outcome
    }

    pub fn is_asking(&self, question: MessageId) -> bool {
        Lock::is_held(&self.asking_lock(question))
    }

    fn asking_lock(&self, question: MessageId) -> std::path::PathBuf {
        self.folder.lock_file(&format!("ask-{}", question.0))
    }

    pub fn progress(&self, message: MessageId, member: MemberId) -> Result<Option<DeliveryState>> {
        self.maybe("SELECT state FROM deliveries WHERE message = ? AND member = ?", (message, member))
    }

    pub fn reply_from(&self, member: MemberId, to: MessageId) -> Result<Option<Message>> {
        let id = self.maybe("SELECT id FROM messages WHERE reply_to = ? AND sender = ?", (to, member))?;
        id.map(|id| self.message(id)).transpose()
    }

    /// Whether recording this would change anything.
    pub fn is_new_output(&self, pane: &PaneMember, output: &ParsedOutput) -> Result<bool> {
        let ends_exchange =
            pane.pane_message.as_ref().is_some_and(|pane_message| pane_message.awaits_reply) && output.superseded;
        Ok(output.reply.is_some() || ends_exchange || !self.new_lines(pane, output)?.is_empty())
    }

    fn new_lines<'a>(&self, pane: &PaneMember, output: &'a ParsedOutput) -> Result<Vec<&'a RelayedLine>> {
        // After the echo of a new message, the same words are a new line.
        let since = match &pane.pane_message {
            Some(last) if output.since_message => Some(last.message),
            _ => None,
        };
        let mut new = Vec::new();
        for line in &output.lines {
            let recorded: Option<u32> = self.maybe(
                "SELECT count FROM pane_lines WHERE member = ?1 AND fingerprint = ?2 AND (?3 IS NULL OR turn = ?3)",
                (pane.member.id, line.fingerprint, since),
            )?;
            if recorded.is_none_or(|count| line.nth > count) {
                new.push(line);
            }
        }
        Ok(new)
    }
}

impl System<'_> {
    pub fn mark_typed(&self, member: MemberId, pane_message: &PaneMessage) -> Result<()> {
        self.write(|tx| {
            tx.mark_read(member, pane_message.message)?;
            tx.set_pane_message(member, pane_message)
        })
    }

    /// Posts a pane's reply and its own lines, each once.
    pub fn record_output(&self, pane: &PaneMember, output: &ParsedOutput) -> Result<()> {
        self.write(|tx| {
            let member = pane.member.id;
            let pane_message = pane.pane_message.as_ref();
            let mut reply = output.reply.as_deref();
            let lines = tx.new_lines(pane, output)?;
            let asked = pane_message.filter(|pane_message| pane_message.awaits_reply);
            let is_to_asker = |line: &RelayedLine| {
                asked.is_some_and(|pane_message| normalize(&line.to) == normalize(&pane_message.from))
            };
            for line in lines {
                tx.count_line(member, line, pane_message.map(|pane_message| pane_message.message))?;
                match reply {
                    Some(_) if is_to_asker(line) => {}
                    None if is_to_asker(line) && output.since_message => reply = Some(&line.text),
                    _ => tx.send_as_pane(
                        pane,
                        &Draft { to: vec![line.to.clone()], ..draft_from(&line.text, pane_message) },
                    )?,
                }
            }
            let Some(asked) = asked else { return Ok(()) };
            if reply.is_none() && !output.superseded {
                return Ok(());
            }
            // It may have replied by itself, with the CLI.
            if let (Some(text), None) = (reply, tx.reply_from(member, asked.message)?) {
                let to = vec![tx.message(asked.message).map_or_else(|_| asked.from.clone(), |asked| asked.from.name)];
                tx.send_as_pane(pane, &Draft { to, reply_to: Some(asked.message), ..draft_from(text, pane_message) })?;
            }
            let latest = tx.pane(member)?.and_then(|pane| pane.pane_message).unwrap_or_else(|| asked.clone());
            tx.set_pane_message(member, &PaneMessage { awaits_reply: false, ..latest })
        })
    }
}

fn draft_from(text: &str, pane_message: Option<&PaneMessage>) -> Draft {
    let token = pane_message.and_then(|pane_message| pane_message.token.as_deref());
    let text = token.map_or_else(|| text.to_owned(), |token| without_token(text, token));
    Draft { text: crate::text::clip_bytes(&text, limits::BODY_BYTES).to_owned(), ..Draft::default() }
}

impl Tx<'_> {
    fn set_pane_message(&self, member: MemberId, pane_message: &PaneMessage) -> Result<()> {
        self.run("UPDATE panes SET turn = ? WHERE member = ?", (Json(pane_message), member)).map(drop)
    }

    pub fn count_line(&self, member: MemberId, line: &RelayedLine, after: Option<MessageId>) -> Result<()> {
        self.run("REPLACE INTO pane_lines VALUES (?, ?, ?, ?)", (member, line.fingerprint, after, line.nth)).map(drop)
    }

    /// A pane cannot be handed an error, so a refusal is typed to it as a notice.
    fn send_as_pane(&self, pane: &PaneMember, draft: &Draft) -> Result<()> {
        let refusal = match self.send(pane.member.id, draft) {
            Err(refusal) if !refusal.code.is_system_failure() => refusal,
            sent => return sent.map(drop),
        };
        let text = format!("Not sent: {}. {}", refusal.message, refusal.hint);
        // If the pane was answering such a notice, sending another could loop for ever.
        let was_told = pane
            .pane_message
            .as_ref()
            .is_some_and(|pane_message| name::reserved(&pane_message.from) == Some(name::Reserved::Telepathy));
        let notice = Post::direct(Kind::Notice, MemberId::TELEPATHY, pane.member.id, &text);
        self.post(if was_told { Post::status(pane.member.id, &text) } else { notice }).map(drop)
    }

    /// Refuses a second reply from a pane, and a verbatim forward to or from one.
    pub fn check_no_echo(&self, post: &Post<'_>) -> Result<()> {
        let panes = self.pane_members()?;
        let is_from_pane = panes.contains(&post.from);
        let is_for = |member: &MemberId| matches!(&post.to, Audience::Only(recipients) if recipients.contains(member));
        if post.from == MemberId::PERSON || !(is_from_pane || panes.iter().any(is_for)) {
            return Ok(());
        }
        if is_from_pane
            && let Some(parent) = post.reply_to
            && self.reply_from(post.from, parent)?.is_some()
        {
            return Err(Code::WrongState.error(format!("{parent} has had your reply"), "Wait for the next message."));
        }
        // An answer to whoever asked is no forward, whatever it says.
        if let Some(parent) = post.reply_to
            && post.to == Audience::Only([self.message(parent)?.from.id].into())
        {
            return Ok(());
        }
        let received: Vec<(MessageId, MemberId, String)> = self.rows(
            "SELECT id, sender, text FROM deliveries JOIN messages ON id = message
             WHERE member = ? AND addressed AND state IN ('read', 'acknowledged') ORDER BY message DESC LIMIT ?",
            (post.from, RECENTLY_RECEIVED),
            |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
        )?;
        // Quoting a sender back to itself passes nothing on.
        let is_quoted_back = |text: &str| {
            received.iter().any(|(_, sender, theirs)| is_for(sender) && squeezed(theirs) == squeezed(text))
        };
        match received.iter().find(|(_, _, text)| is_forward(post.text, text) && !is_quoted_back(text)) {
            Some((id, ..)) => Err(Code::VerbatimForward
                .error(format!("that forwards message {id} word for word"), "Summarise it in your own words.")),
            None => Ok(()),
        }
    }
}
