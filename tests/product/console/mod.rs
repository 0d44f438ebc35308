//! What only the real console shows.

mod answering;
mod away;
mod board;
mod checks;
mod contents;
mod diffs;
mod headless;
mod jobs;
mod landing;
mod main_job;
mod preferences;
mod reading;
mod rendering;
mod rounds;
mod search;
mod several_teams;
mod team_view;
mod terminal;
mod typing;
