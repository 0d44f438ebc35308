//! Sending, delivery, questions and waking.

mod advice;
mod delivery;
mod last_words;
mod next_steps;
mod questions;
mod sending;
mod unread;
mod waking;
