//! Items, their conditions, decisions and handoffs.

mod conditions;
mod decisions;
mod handoffs;
mod items;
mod real_gh;
