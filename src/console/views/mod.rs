//! Draws the state. A view changes nothing; it reports what it showed in a [`Drawn`].

mod board;
mod canvas;
pub mod checks;
mod chrome;
mod composer;
mod digest;
mod entry;
mod footer;
mod health;
mod help;
mod home;
mod launch;
mod member_card;
mod memory;
mod needs;
mod other_teams;
mod overlays;
mod picker;
mod report;
mod roster;
mod search;
mod shutdown;
mod sidebar;
mod steps;
mod tasks;
mod team;
mod timeline;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};

use super::state::{Drawn, Overlay, State, View};
use super::theme::Role;
use super::widgets::{LayoutCache, to_ascii};
pub use canvas::{Canvas, Item, height_of, near_selection};
pub use footer::Hint;

pub fn view(state: &State, buffer: &mut Buffer, layout_cache: &mut LayoutCache) -> Drawn {
    layout_cache.next_frame();
    let area = buffer.area;
    buffer.set_style(area, state.preferences.theme.style(Role::Text));
    let mut canvas = Canvas { state, theme: &state.preferences.theme, buffer, layout_cache, drawn: Drawn::default() };
    let banner = chrome::banner(&canvas, area.width);
    let footer = footer::rows(&canvas, area.width);
    let rows = [Constraint::Length(2), canvas::height_of(&banner), Constraint::Fill(1), canvas::height_of(&footer)];
    let [header_area, banner_area, mut body, footer_area] = area.layout(&Layout::vertical(rows));
    chrome::header(&mut canvas, header_area);
    canvas.rows(banner_area, banner);
    canvas.rows(footer_area, footer);
    // A prompt takes room of its own, so that what it is about stays readable.
    if let Some(Overlay::Prompt(prompt)) = &state.overlay {
        body = overlays::prompt(&mut canvas, body, prompt);
    }
    match state.view {
        View::Home => home::draw(&mut canvas, body),
        View::Needs => needs::draw(&mut canvas, body),
        View::Board => board::draw(&mut canvas, body),
        View::Memory => memory::draw(&mut canvas, body),
        View::Health => health::draw(&mut canvas, body),
        View::Team => team::draw(&mut canvas, body),
    }
    overlays::draw(&mut canvas, body);
    if state.preferences.ascii {
        to_ascii(canvas.buffer);
    }
    canvas.drawn
}
