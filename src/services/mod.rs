//! Work that both sides need, and that joins the mailbox with the world outside it.

pub mod conditions;
pub mod files;
pub mod launch;
pub mod locate;
pub mod panes;
pub mod promotion;
pub mod when;
pub mod workplace;
