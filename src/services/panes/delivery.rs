//! Carries mail into panes and replies out of them. With no daemon, whoever is running does it.

use std::time::{Duration, Instant};

use super::state::{POLL, PaneState, Window};
use crate::mailbox::Mailbox;
use crate::team::error::Result;
use crate::team::id::{MemberId, MessageId};
use crate::team::member::Who;
use crate::team::message::{Kind, Message, Progress, Query};
use crate::team::name;
use crate::team::pane::{BlockReason, PaneMember, PaneMessage, ParsedOutput};

/// A program has finished speaking when its screen has said the same for this long.
const SETTLE: Duration = Duration::from_millis(250);
/// Models forget the token now and then. After this long, any marked reply to the echo will do.
const TOKEN_GRACE: Duration = Duration::from_secs(8);
/// How long a sender stays for a pane that is busy.
const BUSY_TIMEOUT: Duration = Duration::from_millis(2500);
/// Other senders give the lock up after their own message, so this covers a long line of them.
const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a full-screen program may take to fill a larger window.
const REDRAW_TIME: Duration = Duration::from_secs(3);

/// Mail that stays queued for a pane, and why.
pub struct Undelivered {
    pub member: Who,
    pub block_reason: Option<BlockReason>,
    pub reason: String,
}

/// What one visit to a pane came to.
pub struct Visit {
    pub state: PaneState,
    pub typed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Floor {
    Free,
    /// The program is speaking, or may be about to.
    Taken,
    /// Someone waits for its reply, and only the person may cut in.
    Asked,
    Users,
}

/// Types a message that has just been sent, and whatever is queued before it.
pub fn deliver(mailbox: &Mailbox, message: &Message) -> Vec<Undelivered> {
    // The message is stored, so a failure here is only a reason why it waits.
    let panes = mailbox.panes().unwrap_or_default();
    let undelivered = panes.into_iter().filter_map(|PaneMember { member, .. }| {
        let (block_reason, reason) = match message.delivery_to(member.id).map(|delivery| delivery.state) {
            Some(Progress::Queued) => match deliver_to(mailbox, member.id, message.id) {
                Ok(None) => return None,
                Ok(Some(_)) if mailbox.member(member.id).is_ok_and(|member| member.stopped) => {
                    (None, "it is shut down".into())
                }
                Ok(Some(block_reason)) => (Some(block_reason), block_reason.reason().to_owned()),
                Err(error) => (None, error.message),
            },
            Some(Progress::Held) => (None, "your mail to it is held until the person lets it continue".into()),
            _ => {
                // Any send retries what is queued, but stays for none of it.
                let _ = mailbox
                    .member(member.id)
                    .is_ok_and(|member| member.unread > 0)
                    .then(|| visit_if_free(mailbox, member.id));
                return None;
            }
        };
        Some(Undelivered { member, block_reason, reason })
    });
    undelivered.collect()
}

/// Types the newest shutdown announcement.
pub fn deliver_announcement(mailbox: &Mailbox) -> Result<Vec<Undelivered>> {
    let newest = Query { kind: Some(Kind::Shutdown), limit: 1, ..Query::default() };
    Ok(mailbox.history(&newest, None)?.iter().flat_map(|message| deliver(mailbox, message)).collect())
}

/// Visits each pane that nobody else is at, and says whether any is worth another visit.
pub fn serve_all(mailbox: &Mailbox) -> Result<bool> {
    let mut any = false;
    for pane in mailbox.panes()?.iter().filter(|pane| pane.block_reason != Some(BlockReason::Gone)) {
        // A pane that cannot be reached must not keep the others from their mail.
        let _ = visit_if_free(mailbox, pane.member.id);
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
    let is_queued = || mailbox.progress(message, member).map(|progress| progress == Some(Progress::Queued));
    let lock = mailbox.lock_pane(member, LOCK_TIMEOUT)?;
    let mut progressed = Instant::now();
    while is_queued()? {
        let Some(Visit { state, typed }) = lock.as_ref().map(|_| visit(mailbox, member)).transpose()? else {
            return Ok(Some(BlockReason::Busy));
        };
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

pub fn visit_if_free(mailbox: &Mailbox, member: MemberId) -> Result<Option<Visit>> {
    mailbox.lock_pane(member, Duration::ZERO)?.map(|_lock| visit(mailbox, member)).transpose()
}

/// Records what the pane has said, then types its next message. The caller holds its lock.
fn visit(mailbox: &Mailbox, member: MemberId) -> Result<Visit> {
    let Some(pane) = mailbox.pane(member)? else {
        return Ok(Visit {
            state: PaneState { block_reason: Some(BlockReason::Gone), ..PaneState::default() },
            typed: false,
        });
    };
    let window = Window::new(&pane.attachment)?;
    let (mut state, mut typed) = (window.look()?, false);
    let floor = if state.at_rest { listen(mailbox, &pane, &window, &state)? } else { Floor::Taken };
    let may_speak = |pane_message: &PaneMessage| {
        floor == Floor::Free
            || (floor == Floor::Asked && name::reserved(&pane_message.from) == Some(name::Reserved::Person))
    };
    if floor == Floor::Users {
        state.block_reason = state.block_reason.or(Some(BlockReason::HalfWritten));
    } else if let Some(pane_message) = mailbox.next_pane_message(&pane)?.filter(may_speak) {
        state.block_reason = window.submit(&pane_message.line)?;
        typed = state.block_reason.is_none();
        if typed {
            mailbox.upkeep().mark_typed(member, &PaneMessage { at: mailbox.now(), ..pane_message })?;
        }
    }
    mailbox.upkeep().record_block_reason(&pane, state.block_reason)?;
    Ok(Visit { state, typed })
}

/// Records what a pane at rest has said, and says who may speak to it next.
fn listen(mailbox: &Mailbox, pane: &PaneMember, window: &Window<'_>, state: &PaneState) -> Result<Floor> {
    let open_pane_message = pane.pane_message.as_ref().filter(|pane_message| pane_message.awaits_reply);
    // The clock may have been set back since.
    let age = pane
        .pane_message
        .as_ref()
        .filter(|pane_message| pane_message.at <= mailbox.now())
        .map_or(Duration::MAX, |pane_message| mailbox.now().since(pane_message.at));
    let is_asked = open_pane_message
        .is_some_and(|pane_message| pane_message.token.is_some() && mailbox.is_asking(pane_message.message));
    let hear = |state: &PaneState| {
        let input = state.input.as_ref().filter(|_| state.at_rest)?;
        // A program with no sign of being busy may yet say more, so its asker holds out for the token.
        let any_reply = age > TOKEN_GRACE && (input.framed || !is_asked || pane.attachment.profile.marker.is_none());
        Some(window.reader.hear(&state.screen, input, &pane.member.name, pane.pane_message.as_ref(), any_reply))
    };
    let Some(mut output) = hear(state) else { return Ok(Floor::Taken) };
    let has_keys_ahead =
        pane.pane_message.as_ref().is_some_and(|pane_message| pane_message.typed_ahead) && !output.prompted_again;
    let afterwards = if has_keys_ahead { Floor::Users } else { Floor::Free };
    let may_have_scrolled =
        open_pane_message.is_some() && state.screen.full_screen && !output.since_message && age > PaneMessage::GRACE;
    if !mailbox.is_news(pane, &output)? && !may_have_scrolled {
        return Ok(match () {
            () if age <= PaneMessage::GRACE && (open_pane_message.is_some() || !output.since_message) => Floor::Taken,
            () if is_asked => Floor::Asked,
            () => afterwards,
        });
    }
    std::thread::sleep(SETTLE);
    if hear(&window.look()?).as_ref() != Some(&output) {
        return Ok(Floor::Taken);
    }
    if open_pane_message.is_some() && state.screen.full_screen && !output.since_message {
        let whole = |state: &PaneState| hear(state).filter(|output| output.since_message);
        let mut enlarged = None;
        window.multiplexer.enlarged(window.id(), &mut || {
            let found = window.look_until(REDRAW_TIME, |state| whole(state).is_some());
            enlarged = found.ok().as_ref().and_then(whole);
        })?;
        // The turn ends either way, or the window would jump at every visit.
        output = ParsedOutput { overtaken: true, ..enlarged.unwrap_or(output) };
        window.look_until(REDRAW_TIME, |state| state.at_rest)?;
    }
    mailbox.upkeep().record_output(pane, &output).map(|()| afterwards)
}
