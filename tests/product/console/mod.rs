//! What only the real console shows.

mod alerts;
mod answering;
mod board;
mod config;
mod demo;
mod digest;
mod end_to_end;
mod headless;
mod jobs;
mod rendering;
mod review;
mod search;
mod several_teams;
mod team_view;
mod terminal;
mod timeline;
mod typing;
