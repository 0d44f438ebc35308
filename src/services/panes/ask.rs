//! Waits for a pane's reply to one message.

use std::time::{Duration, Instant};

use super::delivery::{Visit, visit_if_free};
use super::state::Sight;
use crate::mailbox::Agent;
use crate::system::process;
use crate::team::*;

const POLL: Duration = Duration::from_millis(100);

pub enum Asked {
    Replied(Box<Message>),

    /// The question is still queued.
    NotTyped(Hindrance),
    /// The question or its reply waits for the person to let the two continue.
    Held,
    /// Someone typed in the pane, or it was given something else to do.
    Interrupted,
    Lost(Hindrance),
    Stopped,
    TimedOut {
        typed: bool,
    },
}

pub fn ask(agent: Agent<'_>, member: MemberId, question: MessageId, timeout: Duration) -> Result<Asked> {
    match agent.while_asking(question, || watch(agent, member, question, timeout))? {
        // With nobody holding out for the token, a reply that lacks it may now do.
        Asked::TimedOut { typed: true } => watch(agent, member, question, Duration::ZERO),
        asked => Ok(asked),
    }
}

fn watch(agent: Agent<'_>, member: MemberId, question: MessageId, timeout: Duration) -> Result<Asked> {
    let (began, mut echoes) = (Instant::now(), Echoes::default());
    loop {
        let visit = visit_if_free(&agent, member)?;
        let (pane, progress, reply) = agent.at_one_moment(|| {
            Ok((agent.pane(member)?, agent.progress(question, member)?, agent.reply_from(member, question)?))
        })?;
        if let Some(reply) = reply {
            let is_held = !reply.is_visible_to(Some(agent.id()));
            return Ok(if is_held { Asked::Held } else { Asked::Replied(reply.into()) });
        }
        let Some(pane) = pane else { return Ok(Asked::Lost(Hindrance::Gone)) };
        let typed = progress != Some(Progress::Queued);
        let is_open = |turn: &Turn| turn.message == question && turn.awaits_reply;
        let sight = visit.map(|Visit { sight, .. }| sight).unwrap_or_default();
        match sight.hindrance {
            _ if progress == Some(Progress::Held) => return Ok(Asked::Held),
            _ if agent.stop_order(agent.id())?.is_some() => return Ok(Asked::Stopped),
            Some(hindrance) if !typed && !hindrance.is_passing() => return Ok(Asked::NotTyped(hindrance)),
            Some(hindrance) if hindrance.is_absence() => return Ok(Asked::Lost(hindrance)),
            _ if typed && !pane.turn.as_ref().is_some_and(is_open) => return Ok(Asked::Interrupted),
            _ if typed && echoes.shows_typing(&pane, &sight)? => {
                if sight.input.is_none() {
                    agent.note_typed_ahead(member)?;
                }
                return Ok(Asked::Interrupted);
            }
            _ if began.elapsed() >= timeout => return Ok(Asked::TimedOut { typed }),
            _ => std::thread::sleep(POLL),
        }
    }
}

/// Notices the user's keys. At a prompt they are input. While a line-mode program is busy, the
/// terminal itself echoes them, so the screen changes although the program has written nothing.
#[derive(Default)]
struct Echoes {
    written: Option<u64>,
    quiet_looks: u32,
    /// The screen at the last look, without its white space.
    text: String,
    half_written_looks: u32,
}

impl Echoes {
    fn shows_typing(&mut self, pane: &PaneMember, sight: &Sight) -> Result<bool> {
        if sight.screen.lines.is_empty() {
            return Ok(false);
        }
        // Without a cursor to go by, our own line looks like input until the program prints more.
        let half_written = match (sight.input.as_ref().filter(|input| !input.typed.is_empty()), &pane.turn) {
            (Some(input), Some(turn)) => !ScreenReader::new(&pane.attachment.profile)?.shows(input, &turn.line),
            (input, _) => input.is_some(),
        };
        // A reply that was whole before the typing began is recorded by the next visit.
        self.half_written_looks = if half_written { self.half_written_looks + 1 } else { 0 };

        let written = pane.attachment.occupant.process.and_then(|program| process::bytes_written(program.pid));
        self.quiet_looks = if written.is_some() && written == self.written { self.quiet_looks + 1 } else { 0 };
        let text = crate::text::squeezed(&sight.screen.lines.concat());
        let echoed = self.quiet_looks >= 2 && text.len() > self.text.len() && text.starts_with(&self.text);
        (self.written, self.text) = (written, text);
        Ok(self.half_written_looks >= 2 || (echoed && !sight.screen.full_screen))
    }
}
