//! What outlives a session: items, their conditions, decisions and handoffs.

pub mod conditions;
pub mod decisions;
pub mod full_context;
pub mod handoffs;
pub mod items;
