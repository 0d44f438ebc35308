//! Messages: sending, delivery, waking and looking back.

pub mod conversations;
pub mod delivery;
pub mod last_words;
pub mod lead_news;
pub mod messages;
pub mod post;
pub mod record_search;
pub mod search;
pub mod timeline;
pub mod waits;
pub mod waking;
