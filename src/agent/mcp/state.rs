//! What the server keeps between calls: connections, the member's presence, and mail that has
//! been handed to the transport but not yet written.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rmcp::model::{JsonObject, RequestId as CallId};
use serde_json::Value;
use tokio::sync::watch;

use crate::agent::commands::members;
use crate::agent::commands::operation::{Context, Tool};
use crate::agent::reply::{Receipt, Reply, before_answering, unread_after};
use crate::agent::session::{Call, Caller};
use crate::agent::waiting::Output;
use crate::agent::wording;
use crate::mailbox::{Bell, Mailbox, PresenceGuard, PresenceKind};
use crate::services::locate::Location;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, MessageId};
use crate::team::members::member::JoinParams;
use crate::team::members::session::SessionId;

/// A reply that is not written in this time never will be, and must not keep the member's lock.
const WRITE_DEADLINE: Duration = Duration::from_secs(4);

pub struct ServerState {
    caller: Caller,
    location: Location,
    state: Mutex<State>,
    rung: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    /// Each running call takes one, so a wait holds up no other call.
    idle: Vec<Mailbox>,
    bell: Option<Bell>,
    joined: Option<SessionId>,
    presence: Option<(MemberId, PresenceGuard)>,
    unwritten: HashMap<CallId, (Receipt, Instant)>,
}

impl ServerState {
    pub fn new(caller: Caller, location: Location) -> Self {
        Self { caller, location, state: Mutex::default(), rung: watch::Sender::new(()) }
    }

    /// Runs work that may block on a thread of its own.
    pub async fn run<T: Send + 'static>(self: &Arc<Self>, work: impl FnOnce(&Self) -> T + Send + 'static) -> Result<T> {
        let server = Arc::clone(self);
        let outcome = tokio::task::spawn_blocking(move || work(&server)).await;
        outcome.map_err(|cause| Code::System.error(format!("the call failed: {cause}"), "Try again."))
    }

    pub fn caller(&self, meta: &JsonObject) -> Caller {
        self.caller.for_server(meta, self.state().joined)
    }

    pub fn call(&self, tool: &Tool, caller: Caller, arguments: Value) -> Result<Output> {
        let mut context = Context::new(caller, self.location.clone());
        if let Some(mailbox) = self.take_idle() {
            context.mailbox = mailbox.into();
        }
        let joined = if tool.name == members::START_TOOL { Ok(()) } else { join_if_named(&context) };
        let outcome = joined.and_then(|()| (tool.run)(arguments, &context));
        let mut state = self.state();
        state.joined = context.joined.get().or(state.joined);
        state.idle.extend(context.mailbox.into_inner());
        match outcome {
            Err(error) if error.code == Code::NoMailbox && tool.name == members::LIST_TOOL => {
                Ok(Reply::new("Nobody has joined yet. telepathy_start joins, and starts the team.").into())
            }
            outcome => outcome,
        }
    }

    /// Takes up the member's presence, and returns the line about mail beyond what was `delivered`.
    pub fn after_call(&self, caller: &Caller, delivered: &[MessageId]) -> Option<String> {
        let unread = self.with_mailbox(|mailbox| {
            before_answering(mailbox);
            let call = Call::new(mailbox, caller);
            self.keep_presence(call);
            if let Some(session) = call.session()? {
                mailbox.check_hook_saw_call(&session)?;
            }
            Ok(unread_after(mailbox, Some(call.identify()?.id()), delivered))
        });
        wording::unread_line(&unread.ok()??)
    }

    pub fn refresh(&self) {
        self.state().unwritten.retain(|_, (_, since)| since.elapsed() < WRITE_DEADLINE);
        let caller = self.caller(&JsonObject::new());
        let _ = self.with_mailbox(|mailbox| {
            self.keep_presence(Call::new(mailbox, &caller));
            Ok(())
        });
    }

    fn keep_presence(&self, call: Call<'_>) {
        let member = call.present_member().ok().flatten();
        let mut state = self.state();
        match &state.presence {
            Some((present, guard)) if Some(*present) == member => guard.refresh(),
            _ => {
                state.presence = member.and_then(|id| {
                    Some((id, call.mailbox.agent(id).ok()?.lock_presence(PresenceKind::Attending).ok()?))
                })
            }
        }
    }

    /// What a wait needs: the bell, how long to trust it, and the sign that the member waits.
    pub fn begin_wait(&self, member: MemberId) -> Result<(watch::Receiver<()>, Duration, PresenceGuard)> {
        self.with_mailbox(|mailbox| {
            let rung = self.rung.clone();
            let timeout =
                self.state().bell.get_or_insert_with(|| mailbox.listen(move || rung.send_replace(()))).poll_interval();
            Ok((self.rung.subscribe(), timeout, mailbox.agent(member)?.lock_presence(PresenceKind::Waiting)?))
        })
    }

    pub fn keep_receipt(&self, call: CallId, receipt: Receipt) {
        self.state().unwritten.insert(call, (receipt, Instant::now()));
    }

    pub fn take_receipt(&self, call: &CallId) -> Option<Receipt> {
        self.state().unwritten.remove(call).map(|(receipt, _)| receipt)
    }

    /// The session is over, so its member shows as offline at once.
    pub fn close(&self) {
        let presence = self.state().presence.take();
        presence.into_iter().for_each(|(_, guard)| guard.abandon());
    }

    pub fn with_mailbox<T>(&self, work: impl FnOnce(&Mailbox) -> Result<T>) -> Result<T> {
        let mailbox = match self.take_idle() {
            Some(mailbox) => mailbox,
            None => self.open()?,
        };
        let outcome = work(&mailbox);
        self.state().idle.push(mailbox);
        outcome
    }

    pub fn open(&self) -> Result<Mailbox> {
        Mailbox::open(&self.caller(&JsonObject::new()).mailbox_folder(&self.location)?)
    }

    fn take_idle(&self) -> Option<Mailbox> {
        let mailbox = self.state().idle.pop()?;
        if mailbox.check_in_place().is_ok() {
            return Some(mailbox);
        }
        let moved = self.open().ok().filter(|reopened| reopened.is_same_file_as(&mailbox));
        // Ids mean nothing in another mailbox that has taken this one's place.
        let joined = if moved.is_some() { self.state().joined } else { None };
        *self.state() = State { joined, ..State::default() };
        moved
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A host with no hooks has nothing else to act on `TELEPATHY_NAME`.
fn join_if_named(context: &Context) -> Result<()> {
    let call = context.call()?;
    if let Some(name) = call.newcomer()? {
        let (_, session) = members::join(call, JoinParams { name, ..JoinParams::default() })?;
        context.joined.set(session);
    }
    Ok(())
}
