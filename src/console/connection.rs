//! What ties the console to the team on screen. Switching teams replaces all of it, so neither a command nor a
//! result can cross from one mailbox to another.

use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::draft::DraftFile;
use super::event::Event;
use super::state::State;
use super::workers::Workers;
use crate::mailbox::Mailbox;
use crate::team::error::Result;

pub struct TeamConnection {
    pub workers: Workers,
    pub inbox: UnboundedReceiver<Event>,
    pub draft: DraftFile,
}

impl TeamConnection {
    /// Also returns a new state. `earlier` is the one that the team had, if it was on screen before.
    pub fn open(mailbox: Mailbox, name: &str, earlier: Option<&State>) -> Result<(Self, State)> {
        let (events, inbox) = mpsc::unbounded_channel();
        let draft = DraftFile::open(&mailbox);
        let mut state = State::new(name.to_owned(), jiff::tz::TimeZone::system(), draft.text());
        state.mailbox = mailbox.path().to_owned();
        let workers = Workers::start(mailbox, earlier.unwrap_or(&state).query(), events)?;
        Ok((Self { workers, inbox, draft }, state))
    }
}
