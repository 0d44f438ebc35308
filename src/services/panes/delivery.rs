//! Types mail into panes and records their replies. With no daemon, whoever is running does it.

use std::time::{Duration, Instant};

use super::state::{AttachedPane, POLL, PaneState};
use crate::mailbox::Mailbox;
use crate::services::phrasing::Phrasing;
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::mail::message::{DeliveryState, Kind, Message, Query};
use crate::team::members::member::Who;
use crate::team::members::name;
use crate::team::panes::pane::{BlockReason, PaneMember, PaneMessage, ParsedOutput};

/// A program has finished its output when its screen has stayed the same for this long.
const SETTLE: Duration = Duration::from_millis(250);
/// Models forget the token now and then. After this long, any marked reply to the echo will do.
const TOKEN_GRACE: Duration = Duration::from_secs(8);
/// How long a sender waits for a pane that is busy.
const BUSY_TIMEOUT: Duration = Duration::from_millis(2500);
/// Other senders give the lock up after their own message, so this covers a long queue of them.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a full-screen program may take to fill a larger window.
const REDRAW_TIME: Duration = Duration::from_secs(3);

/// Mail that stays queued for a pane, and why.
pub struct Undelivered {
    pub member: Who,
    pub block_reason: Option<BlockReason>,
    pub reason: String,
}

/// The outcome of polling a pane once.
pub struct Polled {
    pub state: PaneState,
    pub typed: bool,
}

/// Whether a pane's program may be given its next message.
#[derive(Clone, Copy, PartialEq)]
enum Readiness {
    Ready,
    /// The program is printing, or may be about to.
    Busy,
    /// Someone waits for its reply, and only the person may interrupt.
    AwaitingReply,
}

/// Types a message that has just been sent, and whatever is queued before it.
pub fn deliver(mailbox: &Mailbox, message: &Message) -> Vec<Undelivered> {
    // The message is stored, so a failure here is only a reason why it waits.
    let panes = mailbox.panes().unwrap_or_default();
    let mut undelivered = Vec::new();
    for PaneMember { member, .. } in panes {
        let (block_reason, reason) = match message.delivery_to(member.id).map(|delivery| delivery.state) {
            Some(DeliveryState::Queued) => match deliver_to(mailbox, member.id, message.id) {
                Ok(None) => continue,
                Ok(Some(_)) if mailbox.member(member.id).is_ok_and(|member| member.is_shut_down()) => {
                    (None, "it is shut down".into())
                }
                Ok(Some(block_reason)) => (Some(block_reason), block_reason.reason().to_owned()),
                Err(error) => (None, error.message),
            },
            Some(DeliveryState::Held) => (None, "your mail to it is held until the person lets it continue".into()),
            _ => {
                // Any send retries what is queued, but does not wait for it.
                if mailbox.member(member.id).is_ok_and(|member| member.unread > 0) {
                    let _ = poll_if_unlocked(mailbox, member.id);
                }
                continue;
            }
        };
        undelivered.push(Undelivered { member, block_reason, reason });
    }
    undelivered
}

/// Types the newest shutdown announcement.
pub fn deliver_announcement(mailbox: &Mailbox) -> Result<Vec<Undelivered>> {
    let newest = Query { kind: Some(Kind::Shutdown), limit: 1, ..Query::default() };
    Ok(mailbox.history(&newest, None)?.iter().flat_map(|message| deliver(mailbox, message)).collect())
}

/// Polls each pane that no other process has locked, and says whether any is left to poll again.
pub fn serve_all(mailbox: &Mailbox) -> Result<bool> {
    let mut any = false;
    for pane in mailbox.panes()?.iter().filter(|pane| pane.block_reason != Some(BlockReason::Gone)) {
        // A pane that cannot be reached must not keep the others from their mail.
        let _ = poll_if_unlocked(mailbox, pane.member.id);
        any = true;
    }
    Ok(any)
}

/// Stands in for a console that is not open, for an agent that waits for mail.
pub fn serve_while_waiting(mailbox: &Mailbox) -> Result<()> {
    if !mailbox.pane_members()?.is_empty() && !mailbox.is_console_open() {
        serve_all(mailbox)?;
    }
    Ok(())
}

fn deliver_to(mailbox: &Mailbox, member: MemberId, message: MessageId) -> Result<Option<BlockReason>> {
    let is_queued = || mailbox.progress(message, member).map(|progress| progress == Some(DeliveryState::Queued));
    let lock = mailbox.lock_pane(member, LOCK_TIMEOUT)?;
    let mut progressed = Instant::now();
    while is_queued()? {
        if lock.is_none() {
            return Ok(Some(BlockReason::Busy));
        }
        let Polled { state, typed } = poll(mailbox, member)?;
        let block_reason = state.block_reason.unwrap_or(BlockReason::Busy);
        if typed {
            progressed = Instant::now();
        } else if block_reason.is_passing() && progressed.elapsed() < BUSY_TIMEOUT {
            std::thread::sleep(POLL);
        } else {
            return Ok(Some(block_reason));
        }
    }
    Ok(None)
}

pub fn poll_if_unlocked(mailbox: &Mailbox, member: MemberId) -> Result<Option<Polled>> {
    let Some(_lock) = mailbox.lock_pane(member, Duration::ZERO)? else { return Ok(None) };
    poll(mailbox, member).map(Some)
}

/// Records what the pane has said, then types its next message. The caller holds its lock.
fn poll(mailbox: &Mailbox, member: MemberId) -> Result<Polled> {
    let Some(pane) = mailbox.pane(member)? else {
        return Ok(Polled {
            state: PaneState { block_reason: Some(BlockReason::Gone), ..PaneState::default() },
            typed: false,
        });
    };
    let attached = AttachedPane::new(&pane.attachment)?;
    let mut state = attached.capture()?;
    let mut typed = false;
    let readiness = if state.at_rest { collect_output(mailbox, &pane, &attached, &state)? } else { Readiness::Busy };
    let may_type = |pane_message: &PaneMessage| {
        readiness == Readiness::Ready
            || (readiness == Readiness::AwaitingReply
                && name::reserved(&pane_message.from) == Some(name::Reserved::Person))
    };
    if let Some(pane_message) = mailbox.next_pane_message(&pane, |step| Phrasing::Commands.step(step))?.filter(may_type)
    {
        crate::services::work::record_starts(mailbox)?;
        state.block_reason = attached.submit(&pane_message.line)?;
        typed = state.block_reason.is_none();
        if typed {
            mailbox.as_system().mark_typed(member, &PaneMessage { at: mailbox.now(), ..pane_message })?;
        }
    }
    mailbox.as_system().record_block_reason(&pane, state.block_reason)?;
    Ok(Polled { state, typed })
}

/// Records what a pane at rest has said, and says whether it may be given more.
fn collect_output(
    mailbox: &Mailbox,
    pane: &PaneMember,
    attached: &AttachedPane<'_>,
    state: &PaneState,
) -> Result<Readiness> {
    let last = pane.pane_message.as_ref();
    let unanswered = last.filter(|last| last.awaits_reply);
    let now = mailbox.now();
    let age = match last {
        Some(last) if last.at <= now => now.since(last.at),
        // Nothing has been typed, or the clock has been set back since.
        _ => Duration::MAX,
    };
    let is_asked = unanswered.is_some_and(|question| question.token.is_some() && mailbox.is_asking(question.message));
    let parse = |state: &PaneState| {
        if !state.at_rest {
            return None;
        }
        let input = state.input.as_ref()?;
        // A program with no sign of being busy may yet say more, so its asker waits for the token.
        let any_reply = age > TOKEN_GRACE && (input.framed || !is_asked || pane.attachment.profile.marker.is_none());
        Some(attached.reader.parse_output(&state.screen, input, &pane.member.name, last, any_reply))
    };
    let Some(mut output) = parse(state) else { return Ok(Readiness::Busy) };
    let may_have_scrolled =
        unanswered.is_some() && state.screen.full_screen && !output.since_message && age > PaneMessage::GRACE;
    if !mailbox.is_new_output(pane, &output)? && !may_have_scrolled {
        if age <= PaneMessage::GRACE && (unanswered.is_some() || !output.since_message) {
            return Ok(Readiness::Busy);
        }
        return Ok(if is_asked { Readiness::AwaitingReply } else { Readiness::Ready });
    }
    std::thread::sleep(SETTLE);
    if parse(&attached.capture()?).as_ref() != Some(&output) {
        return Ok(Readiness::Busy);
    }
    if unanswered.is_some() && state.screen.full_screen && !output.since_message {
        let whole = |state: &PaneState| parse(state).filter(|output| output.since_message);
        let mut enlarged = None;
        attached.multiplexer.enlarged(attached.id(), &mut || {
            let found = attached.capture_until(REDRAW_TIME, |state| whole(state).is_some());
            enlarged = found.ok().as_ref().and_then(whole);
        })?;
        // The exchange ends either way, or the window would jump at every poll.
        output = ParsedOutput { superseded: true, ..enlarged.unwrap_or(output) };
        attached.capture_until(REDRAW_TIME, |state| state.at_rest)?;
    }
    mailbox.as_system().record_output(pane, &output)?;
    Ok(Readiness::Ready)
}
