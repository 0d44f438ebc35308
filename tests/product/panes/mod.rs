//! Members that live in tmux or herdr.

mod attaching;
mod herdr;
mod replies;
