//! Pane chat: members whose mail is typed into a terminal, and whose replies are read from it.

mod ask;
mod delivery;
mod discovery;
mod membership;
mod profiles;
mod state;

pub use ask::{Asked, ask};
pub use delivery::{Undelivered, deliver, deliver_announcement, serve_all, serve_while_waiting};
pub use discovery::{jump, list, own_address, own_scope, read, scopes_for_console, screen_of};
pub use membership::{attach, close, start};
pub use profiles::ProfileChoice;
