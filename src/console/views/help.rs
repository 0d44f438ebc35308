//! Every key and command, starting with those of the view that the person is in.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::Canvas;
use crate::console::key::Key;
use crate::console::keymap::Context;
use crate::console::palette::COMMANDS;
use crate::console::state::{Field, State};
use crate::console::theme::Role;
use crate::console::widgets::{Row, justify, wrap_indented};
use crate::text::normalize;

/// A title, and each term under it with its meaning and its name in the config.
type Section = (&'static str, Vec<[String; 3]>);

pub fn draw(canvas: &mut Canvas<'_>, area: Rect, search: Option<&Field>, scroll: usize) {
    let inside = canvas.popup(area, "Help", 90, area.height.into());
    let [line, page] =
        inside.layout(&Layout::vertical([Constraint::Length(search.is_some().into()), Constraint::Fill(1)]));
    let typed = normalize(&search.map(Field::text).unwrap_or_default());
    if let Some(field) = search {
        canvas.command_line(line, "/", field);
    }
    let column = (usize::from(page.width) / 3).min(28);
    let mut rows: Vec<Row> = Vec::new();
    for (title, mut entries) in sections(canvas.state) {
        entries.retain(|entry| {
            let text = normalize(&format!("{title} {}", entry.join(" ")));
            typed.split_whitespace().all(|word| text.contains(word))
        });
        if !entries.is_empty() {
            rows.extend([Vec::new(), vec![canvas.span(Role::Heading, title)]]);
        }
        for [term, meaning, _] in entries {
            let first = justify(vec![canvas.span(Role::Key, format!(" {term}"))], Vec::new(), column + 1);
            let rest = justify(Vec::new(), Vec::new(), column + 1);
            rows.extend(wrap_indented(&first, &rest, &[canvas.span(Role::Text, meaning)], page.width.into()));
        }
    }
    let nothing = [vec![canvas.span(Role::Dim, "No key or command matches")]];
    canvas.page(page, rows.get(1..).unwrap_or(&nothing), scroll);
}

fn sections(state: &State) -> Vec<Section> {
    let bindings = state.preferences.keymap.bindings();
    let mut contexts: Vec<Context> = state.view_contexts();
    for binding in bindings {
        if !contexts.contains(&binding.context) {
            contexts.push(binding.context);
        }
    }
    let section = |context: Context| {
        let entries = bindings.iter().filter(|binding| binding.context == context).map(|binding| {
            let keys: Vec<String> = binding.keys.iter().take(2).map(Key::to_string).collect();
            // The config has given its keys to other actions, so only its command is left.
            let term = if keys.is_empty() { format!(":{}", binding.action) } else { keys.join("  ") };
            [term, binding.label.clone(), binding.action.to_string()]
        });
        (context.title(), entries.collect())
    };
    let commands =
        COMMANDS.iter().map(|command| [format!(":{}", command.usage()), command.help.to_owned(), String::new()]);
    contexts.into_iter().map(section).chain([("Commands", commands.collect())]).collect()
}
