//! Waits for a pane's reply to one message.

use std::time::{Duration, Instant};

use super::delivery::{Polled, poll_if_unlocked};
use super::state::PaneState;
use crate::mailbox::Agent;
use crate::system::process;
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::{DeliveryState, Message};
use crate::team::panes::pane::{BlockReason, PaneMember, PaneMessage};
use crate::team::panes::screen::ScreenReader;

const POLL: Duration = Duration::from_millis(100);

pub enum Asked {
    Replied(Box<Message>),
    /// The question is still queued.
    NotTyped(BlockReason),
    /// The question or its reply waits for the person to let the two continue.
    Held,
    /// Someone typed in the pane, or it was given something else to do.
    Interrupted,
    Lost(BlockReason),
    Stopped,
    TimedOut {
        typed: bool,
    },
}

pub fn ask(agent: Agent<'_>, member: MemberId, question: MessageId, timeout: Duration) -> Result<Asked> {
    match agent.while_asking(question, || watch(agent, member, question, timeout))? {
        // Now that nobody waits for the token, a reply without it may be accepted.
        Asked::TimedOut { typed: true } => watch(agent, member, question, Duration::ZERO),
        asked => Ok(asked),
    }
}

fn watch(agent: Agent<'_>, member: MemberId, question: MessageId, timeout: Duration) -> Result<Asked> {
    let began = Instant::now();
    let mut detector = TypingDetector::default();
    loop {
        let polled = poll_if_unlocked(&agent, member)?;
        let (pane, progress, reply) = agent.read_transaction(|| {
            Ok((agent.pane(member)?, agent.progress(question, member)?, agent.reply_from(member, question)?))
        })?;
        if let Some(reply) = reply {
            let is_held = !reply.is_visible_to(Some(agent.id()));
            return Ok(if is_held { Asked::Held } else { Asked::Replied(reply.into()) });
        }
        let Some(pane) = pane else { return Ok(Asked::Lost(BlockReason::Gone)) };
        let typed = progress != Some(DeliveryState::Queued);
        let is_open = |pane_message: &PaneMessage| pane_message.message == question && pane_message.awaits_reply;
        let state = polled.map(|Polled { state, .. }| state).unwrap_or_default();
        if progress == Some(DeliveryState::Held) {
            return Ok(Asked::Held);
        }
        if agent.restriction(agent.id())?.is_some() {
            return Ok(Asked::Stopped);
        }
        match state.block_reason {
            Some(reason) if !typed && !reason.is_passing() => return Ok(Asked::NotTyped(reason)),
            Some(reason) if reason.is_absence() => return Ok(Asked::Lost(reason)),
            _ => {}
        }
        if typed && !pane.pane_message.as_ref().is_some_and(is_open) {
            return Ok(Asked::Interrupted);
        }
        if typed && detector.shows_typing(&pane, &state)? {
            return Ok(Asked::Interrupted);
        }
        if began.elapsed() >= timeout {
            return Ok(Asked::TimedOut { typed });
        }
        std::thread::sleep(POLL);
    }
}

/// Notices the user's keys. At a prompt they are input. While a line-mode program is busy, the
/// terminal itself echoes them, so the screen changes although the program has written nothing.
#[derive(Default)]
struct TypingDetector {
    written: Option<u64>,
    quiet_polls: u32,
    /// The screen at the last poll, without its white space.
    text: String,
    half_written_polls: u32,
}

impl TypingDetector {
    fn shows_typing(&mut self, pane: &PaneMember, state: &PaneState) -> Result<bool> {
        if state.screen.lines.is_empty() {
            return Ok(false);
        }
        // Without a cursor to go by, our own line looks like input until the program prints more.
        let half_written = match (state.input.as_ref().filter(|input| !input.typed.is_empty()), &pane.pane_message) {
            (Some(input), Some(pane_message)) => {
                !ScreenReader::new(&pane.attachment.profile)?.shows(input, &pane_message.line)
            }
            (input, _) => input.is_some(),
        };
        // A reply that was whole before the typing began is recorded by the next poll.
        self.half_written_polls = if half_written { self.half_written_polls + 1 } else { 0 };

        let written = pane.attachment.occupant.process.and_then(|program| process::bytes_written(program.pid));
        self.quiet_polls = if written.is_some() && written == self.written { self.quiet_polls + 1 } else { 0 };
        let text = crate::text::squeezed(&state.screen.lines.concat());
        let echoed = self.quiet_polls >= 2 && text.len() > self.text.len() && text.starts_with(&self.text);
        self.written = written;
        self.text = text;
        Ok(self.half_written_polls >= 2 || (echoed && !state.screen.full_screen))
    }
}
