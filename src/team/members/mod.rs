//! Who is on the team, and what each is doing.

pub mod command;
pub mod enforcement;
pub mod failure;
pub mod health;
pub mod launch;
pub mod member;
pub mod name;
pub mod presence;
pub mod restriction;
pub mod session;
pub mod shutdown;
pub mod state;
pub mod tool_call;
pub mod transcript;
pub mod usage;
