//! Carries mail into panes and replies out of them. With no daemon, whoever is running does it.

use std::time::{Duration, Instant};

use super::state::{POLL, Sight, Window};
use crate::mailbox::Mailbox;
use crate::team::*;

/// A program has finished speaking when its screen has said the same for this long.
const SETTLE: Duration = Duration::from_millis(250);
/// Models forget the token now and then. After this long, any marked reply to the echo will do.
const TOKEN_GRACE: Duration = Duration::from_secs(8);
/// How long a sender stays for a pane that is busy.
const BUSY_PATIENCE: Duration = Duration::from_millis(2500);
/// Other senders give the lock up after their own message, so this covers a long line of them.
const LOCK_PATIENCE: Duration = Duration::from_secs(30);
/// How long a full-screen program may take to fill a larger window.
const REDRAW_TIME: Duration = Duration::from_secs(3);

/// Mail that stays queued for a pane, and why.
pub struct Undelivered {
    pub member: Who,
    pub hindrance: Option<Hindrance>,
    pub reason: String,
}

/// What one visit to a pane came to.
pub struct Visit {
    pub sight: Sight,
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
        let (hindrance, reason) = match message.delivery_to(member.id).map(|delivery| delivery.state) {
            Some(Progress::Queued) => match deliver_to(mailbox, member.id, message.id) {
                Ok(None) => return None,
                Ok(Some(_)) if mailbox.member(member.id).is_ok_and(|member| member.stopped) => {
                    (None, "it is shut down".into())
                }
                Ok(Some(hindrance)) => (Some(hindrance), hindrance.reason().to_owned()),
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
        Some(Undelivered { member, hindrance, reason })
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
    for pane in mailbox.panes()?.iter().filter(|pane| pane.hindrance != Some(Hindrance::Gone)) {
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

fn deliver_to(mailbox: &Mailbox, member: MemberId, message: MessageId) -> Result<Option<Hindrance>> {
    let is_queued = || mailbox.progress(message, member).map(|progress| progress == Some(Progress::Queued));
    let lock = mailbox.lock_pane(member, LOCK_PATIENCE)?;
    let mut progressed = Instant::now();
    while is_queued()? {
        let Some(Visit { sight, typed }) = lock.as_ref().map(|_| visit(mailbox, member)).transpose()? else {
            return Ok(Some(Hindrance::Busy));
        };
        let hindrance = sight.hindrance.unwrap_or(Hindrance::Busy);
        if typed {
            progressed = Instant::now();
        } else if hindrance.is_passing() && progressed.elapsed() < BUSY_PATIENCE {
            std::thread::sleep(POLL);
        } else {
            return Ok(Some(hindrance));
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
        return Ok(Visit { sight: Sight { hindrance: Some(Hindrance::Gone), ..Sight::default() }, typed: false });
    };
    let window = Window::new(&pane.attachment)?;
    let (mut sight, mut typed) = (window.look()?, false);
    let floor = if sight.at_rest { listen(mailbox, &pane, &window, &sight)? } else { Floor::Taken };
    let may_speak = |turn: &Turn| {
        floor == Floor::Free || (floor == Floor::Asked && name::reserved(&turn.from) == Some(name::Reserved::Person))
    };
    if floor == Floor::Users {
        sight.hindrance = sight.hindrance.or(Some(Hindrance::HalfWritten));
    } else if let Some(turn) = mailbox.next_turn(&pane)?.filter(may_speak) {
        sight.hindrance = window.submit(&turn.line)?;
        typed = sight.hindrance.is_none();
        if typed {
            mailbox.mark_typed(member, &Turn { at: mailbox.now(), ..turn })?;
        }
    }
    mailbox.note_hindrance(&pane, sight.hindrance)?;
    Ok(Visit { sight, typed })
}

/// Records what a pane at rest has said, and says who may speak to it next.
fn listen(mailbox: &Mailbox, pane: &PaneMember, window: &Window<'_>, sight: &Sight) -> Result<Floor> {
    let open_turn = pane.turn.as_ref().filter(|turn| turn.awaits_reply);
    // The clock may have been set back since.
    let age = pane
        .turn
        .as_ref()
        .filter(|turn| turn.at <= mailbox.now())
        .map_or(Duration::MAX, |turn| mailbox.now().since(turn.at));
    let is_asked = open_turn.is_some_and(|turn| turn.token.is_some() && mailbox.is_asking(turn.message));
    let hear = |sight: &Sight| {
        let input = sight.input.as_ref().filter(|_| sight.at_rest)?;
        // A program with no sign of being busy may yet say more, so its asker holds out for the token.
        let any_reply = age > TOKEN_GRACE && (input.framed || !is_asked || pane.attachment.profile.marker.is_none());
        Some(window.reader.hear(&sight.screen, input, &pane.member.name, pane.turn.as_ref(), any_reply))
    };
    let Some(mut heard) = hear(sight) else { return Ok(Floor::Taken) };
    let has_keys_ahead = pane.turn.as_ref().is_some_and(|turn| turn.typed_ahead) && !heard.prompted_again;
    let afterwards = if has_keys_ahead { Floor::Users } else { Floor::Free };
    let may_have_scrolled = open_turn.is_some() && sight.screen.full_screen && !heard.since_turn && age > Turn::GRACE;
    if !mailbox.is_news(pane, &heard)? && !may_have_scrolled {
        return Ok(match () {
            () if age <= Turn::GRACE && (open_turn.is_some() || !heard.since_turn) => Floor::Taken,
            () if is_asked => Floor::Asked,
            () => afterwards,
        });
    }
    std::thread::sleep(SETTLE);
    if hear(&window.look()?).as_ref() != Some(&heard) {
        return Ok(Floor::Taken);
    }
    if open_turn.is_some() && sight.screen.full_screen && !heard.since_turn {
        let whole = |sight: &Sight| hear(sight).filter(|heard| heard.since_turn);
        let mut enlarged = None;
        window.multiplexer.enlarged(window.id(), &mut || {
            let found = window.look_until(REDRAW_TIME, |sight| whole(sight).is_some());
            enlarged = found.ok().as_ref().and_then(whole);
        })?;
        // The turn ends either way, or the window would jump at every visit.
        heard = Heard { overtaken: true, ..enlarged.unwrap_or(heard) };
        window.look_until(REDRAW_TIME, |sight| sight.at_rest)?;
    }
    mailbox.record_heard(pane, &heard).map(|()| afterwards)
}
