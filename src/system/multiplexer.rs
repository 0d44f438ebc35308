//! What pane chat needs of tmux or herdr.

use std::path::Path;

use super::herdr::Herdr;
use super::tmux::Tmux;
use crate::team::error::Result;
use crate::team::panes::pane::{BlockReason, PaneScope};
use crate::team::panes::screen::Screen;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaneFacts {
    pub id: String,
    /// Its other names: tmux's `work:1.0`, or herdr's label.
    pub aliases: Vec<String>,
    /// Changes when the pane is respawned.
    pub terminal: String,
    pub pid: Option<i32>,
    pub program: String,
    pub cwd: String,
    /// Why the multiplexer itself would not pass keys on.
    pub block_reason: Option<BlockReason>,
    /// What it says of the agent in the pane, if it knows agents.
    pub agent_block_reason: Option<BlockReason>,
}

/// The panes of one scope. No call reaches a pane outside it.
pub trait Multiplexer {
    /// Empty when the scope is gone.
    fn panes(&self) -> Result<Vec<PaneFacts>>;

    /// `None` when the scope has no such pane.
    fn capture(&self, pane: &str) -> Result<Option<(PaneFacts, Screen)>>;

    /// While `read` runs, a capture shows more of a full-screen program than its window holds.
    fn enlarged(&self, _pane: &str, _read: &mut dyn FnMut()) -> Result<()> {
        Ok(())
    }

    /// Enters one line as text, without submitting it.
    fn insert(&self, pane: &str, line: &str) -> Result<()>;

    fn press(&self, pane: &str, key: &str) -> Result<()>;

    /// Runs `argv` in a new split, and returns its id.
    fn split(&self, beside: Option<&str>, cwd: &Path, argv: &[String]) -> Result<String>;

    fn focus(&self, pane: &str) -> Result<()>;

    fn kill(&self, pane: &str) -> Result<()>;
}

pub fn of(scope: &PaneScope) -> Box<dyn Multiplexer + '_> {
    match scope {
        PaneScope::Tmux { socket, server, session } => Box::new(Tmux { socket, server: *server, session }),
        PaneScope::Herdr { socket, workspace } => Box::new(Herdr::new(socket.as_deref(), workspace)),
    }
}
