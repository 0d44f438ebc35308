//! Reads the pane that the person is looking at, for as long as they look.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use tokio::sync::mpsc::UnboundedSender;

use crate::console::event::Event;
use crate::mailbox::Mailbox;
use crate::services::panes;
use crate::team::error::Result;
use crate::team::id::MemberId;

const INTERVAL: Duration = Duration::from_millis(400);

#[derive(Clone, Debug, PartialEq)]
pub struct PaneScreen {
    pub member: MemberId,
    pub lines: Result<Vec<String>>,
}

/// Send it the member to watch, or `None` to let it rest.
pub fn start(mut mailbox: Mailbox, events: UnboundedSender<Event>) -> Result<Sender<Option<MemberId>>> {
    let (watch, inbox) = mpsc::channel();
    super::spawn("pane", move || {
        let mut watched = None;
        let mut last = None;
        loop {
            match inbox.recv_timeout(if watched.is_some() { INTERVAL } else { Duration::MAX }) {
                Ok(member) => watched = inbox.try_iter().last().unwrap_or(member),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let screen = watched.map(|member| {
                let lines = mailbox.follow_replacement().and_then(|_| panes::screen_of(&mailbox, member));
                PaneScreen { member, lines }
            });
            if screen != last {
                last.clone_from(&screen);
                let _ = events.send(Event::PaneRead(screen));
            }
        }
    })?;
    Ok(watch)
}
