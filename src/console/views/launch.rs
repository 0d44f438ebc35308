//! The launch form.

use ratatui::layout::{Constraint, Layout, Rect};

use super::canvas::Canvas;
use crate::console::state::{LaunchForm, LaunchLine};
use crate::console::theme::Role;
use crate::console::widgets::{FieldRows, Row, row_width};
use crate::team::members::session::HostName;
use crate::team::work::task::TaskState;

const WIDTH: u16 = 80;
const LABEL_WIDTH: u16 = 11;

pub fn form(canvas: &mut Canvas<'_>, area: Rect, form: &LaunchForm) {
    let inside = canvas.popup(area, "Launch an agent in a new tmux window", WIDTH, LaunchLine::ALL.len());
    let hidden = (form.focus as usize + 1).saturating_sub(inside.height.into());
    for (&line, row) in LaunchLine::ALL[hidden..].iter().zip(inside.rows()) {
        let focused = line == form.focus;
        let [label, value] = row.layout(&Layout::horizontal([Constraint::Length(LABEL_WIDTH), Constraint::Fill(1)]));
        canvas.row(label, vec![canvas.span(if focused { Role::Key } else { Role::Dim }, line.word())]);
        if focused {
            canvas.row(Rect { x: row.x.saturating_sub(1), width: 1, ..row }, vec![canvas.span(Role::Key, "▸")]);
        }
        match form.field(line) {
            Some(field) => {
                if field.is_empty() {
                    canvas.row(value, vec![canvas.span(Role::Dim, placeholder(canvas, line))]);
                }
                canvas.field(value, &FieldRows::new(field, value.width.into(), 1), focused);
            }
            None if line == LaunchLine::Host => {
                let hosts: Vec<&str> = HostName::ALL.iter().map(|host| host.word()).collect();
                canvas.row(value, choice(canvas, &hosts, form.host.word(), value.width.into()));
            }
            None => {
                let options = ["this folder", "one of its own"];
                canvas.row(
                    value,
                    choice(canvas, &options, options[usize::from(form.wants_worktree())], value.width.into()),
                );
            }
        }
    }
}

/// All the options if they fit, and else the picked one.
fn choice(canvas: &Canvas<'_>, options: &[&str], picked: &str, width: usize) -> Row {
    let option = |option: &&str| match *option == picked {
        true => canvas.span(Role::Selected, format!("[{option}]")),
        false => canvas.span(Role::Dim, option),
    };
    let all = canvas.join(options.iter().map(option), "  ");
    if row_width(&all) <= width { all } else { vec![option(&picked)] }
}

fn placeholder(canvas: &Canvas<'_>, line: LaunchLine) -> String {
    let ready = canvas.state.snapshot.tasks.groups.iter().find(|group| group.state == TaskState::Ready);
    match line {
        LaunchLine::Role => "member; or leader, or any word".to_owned(),
        LaunchLine::Branch => "its worktree's; by default named after it".to_owned(),
        LaunchLine::Task => match ready.and_then(|group| group.tasks.iter().find(|task| task.owner.is_none())) {
            Some(task) => format!("none; ready is {}", task.label()),
            None => "none".to_owned(),
        },
        LaunchLine::Arguments => "the host's own, such as --model NAME".to_owned(),
        LaunchLine::Host | LaunchLine::Name | LaunchLine::Worktree => String::new(),
    }
}
