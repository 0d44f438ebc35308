//! A form's questions and options as rows of the page.

use crate::console::requests::page::Content;
use crate::console::theme::Role;
use crate::console::views::Canvas;
use crate::console::widgets::{Row, wrap_indented, wrap_row};
use crate::team::requests::{Form, FormQuestion, FormReply};

pub fn rows(canvas: &Canvas<'_>, form: &Form, replies: &[FormReply], width: usize) -> Vec<(Row, Content)> {
    let mut rows = Vec::new();
    let mut add = |content: Content, more: Vec<Row>| rows.extend(more.into_iter().map(|row| (row, content.clone())));
    for (index, question) in form.0.iter().enumerate() {
        let reply = replies.get(index).cloned().unwrap_or_default();
        add(Content::Other, vec![Vec::new()]);
        add(Content::Question(index), heading(canvas, form, index, question, width));
        for (option, offered) in question.options.iter().enumerate() {
            let content = Content::Option { question: index, option };
            add(content.clone(), marked(canvas, question, reply.picked.contains(&option), &offered.label, width));
            add(content, indented(canvas, Role::Dim, &offered.description, width));
        }
        add(Content::OwnWords(index), marked(canvas, question, !reply.words.is_empty(), "In your own words", width));
        add(Content::OwnWords(index), indented(canvas, Role::Text, &reply.words, width));
    }
    rows
}

fn heading(canvas: &Canvas<'_>, form: &Form, index: usize, question: &FormQuestion, width: usize) -> Vec<Row> {
    let mut notes = Vec::new();
    if form.0.len() > 1 {
        notes.push(canvas.span(Role::Dim, format!("{} of {}", index + 1, form.0.len())));
    }
    if !question.header.is_empty() {
        notes.push(canvas.span(Role::Heading, &question.header));
    }
    notes.push(canvas.span(Role::Dim, if question.multiple { "pick any" } else { "pick one" }));
    let mut rows = wrap_row(&canvas.join(notes, " · "), width);
    rows.extend(canvas.wrapped_lines(Role::Strong, &question.text, width));
    rows
}

fn marked(canvas: &Canvas<'_>, question: &FormQuestion, is_picked: bool, label: &str, width: usize) -> Vec<Row> {
    let mark = match (question.multiple, is_picked) {
        (true, true) => "[x] ",
        (true, false) => "[ ] ",
        (false, true) => "(●) ",
        (false, false) => "( ) ",
    };
    let role = if is_picked { Role::Key } else { Role::Text };
    wrap_indented(&[canvas.span(role, mark)], &[canvas.span(role, "    ")], &[canvas.span(role, label)], width)
}

fn indented(canvas: &Canvas<'_>, role: Role, text: &str, width: usize) -> Vec<Row> {
    let indent = [canvas.span(role, "    ")];
    text.lines().flat_map(|line| wrap_indented(&indent, &indent, &[canvas.span(role, line)], width)).collect()
}
