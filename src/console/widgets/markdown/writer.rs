//! Formats one block, and marks in the source what it has shown.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;

use super::emphasis::{self, JOINER};
use super::source::Source;
use super::table;
use crate::console::theme::{Role, Theme};
use crate::console::widgets::diff::{Patch, code_rows};
use crate::console::widgets::line::{Line, expand_tabs};
use crate::console::widgets::{Row, row_width, wrap_indented};

/// A block that is nested deeper, or leaves less room for text, is shown as source.
const MAX_INDENTS: usize = 8;
const MIN_ROOM: usize = 8;

/// A quote or a list item: what goes before its first row, and before the others.
struct Indent {
    first: Option<Span<'static>>,
    rest: Span<'static>,
}

/// An open heading, emphasis or link.
struct Inline {
    style: Style,
    closing: Closing,
}

/// What becomes of the source between an inline's content and its end.
enum Closing {
    /// The style stands for it.
    Hidden,
    Literal,
    /// A link's `](target)`.
    Target,
    Heading,
}

#[derive(Default)]
struct Code {
    is_diff: bool,
    language: String,
    first_line: Option<usize>,
    text: String,
}

pub struct Writer<'a, 'text> {
    source: &'a mut Source<'text>,
    theme: &'a Theme,
    cells: usize,
    lines: Vec<Line>,
    /// The line being written, and its number in the source.
    row: Row,
    number: usize,
    /// Where the last piece of inline content ended.
    offset: usize,
    /// The source column at which the paragraph starts.
    column: Option<usize>,
    inlines: Vec<Inline>,
    indents: Vec<Indent>,
    code: Option<Code>,
    table: Vec<table::TableRow>,
    gap_due: bool,
    too_deep: bool,
}

impl<'a, 'text> Writer<'a, 'text> {
    pub fn new(source: &'a mut Source<'text>, cells: usize, theme: &'a Theme) -> Self {
        Self {
            source,
            theme,
            cells,
            lines: Vec::new(),
            row: Vec::new(),
            number: 0,
            offset: 0,
            column: None,
            inlines: Vec::new(),
            indents: Vec::new(),
            code: None,
            table: Vec::new(),
            gap_due: false,
            too_deep: false,
        }
    }

    /// `None` if the block does not fit, or would not show at all.
    pub fn write(mut self, events: Vec<(Event<'_>, Range<usize>)>) -> Option<Vec<Line>> {
        for (event, range) in events {
            self.event(event, range);
            if self.too_deep {
                return None;
            }
        }
        (!self.lines.is_empty()).then_some(self.lines)
    }

    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Text(text) if self.code.is_some() => self.code_text(&text, range),
            Event::Code(code) => self.code_span(&code, range),
            Event::Html(_) => {
                let length = self.source.get(range.clone()).trim_ascii_end().len();
                self.literal(Role::Text, range.start..range.start + length);
                self.end_line();
            }
            // In a chat, a line break is meant.
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.end_line();
                self.number = self.source.line_at(range.start);
                self.source.mark_shown(range);
                self.push(Role::Dim, &"─".repeat(self.room().min(40)));
                self.end_block();
            }
            Event::TaskListMarker(done) => self.task_marker(done, range),
            _ => self.literal(Role::Text, range),
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        match tag {
            Tag::Heading { level, .. } => {
                self.end_paragraph();
                if self.source.lines_of(&range).len() == 1 {
                    self.source.mark_run_shown(range.start, "#");
                }
                let role = if level <= HeadingLevel::H2 { Role::Heading } else { Role::Strong };
                self.open(self.theme.style(role), Closing::Heading);
            }
            Tag::Emphasis => self.emphasis(Modifier::ITALIC, 1, range),
            Tag::Strong => self.emphasis(Modifier::BOLD, 2, range),
            Tag::Strikethrough => {
                let length = if self.source.get(range.clone()).starts_with("~~") { 2 } else { 1 };
                self.emphasis(Modifier::CROSSED_OUT, length, range);
            }
            Tag::Link { link_type: LinkType::Autolink, .. } => self.link(Closing::Hidden, range),
            Tag::Link { link_type: LinkType::Inline, .. } if emphasis::is_link(self.source.text, &range) => {
                self.link(Closing::Target, range);
            }
            Tag::Link { .. } => self.open_literally(range.start..range.start + 1),
            Tag::Image { .. } => self.open_literally(range.start..range.start + 2),
            Tag::BlockQuote(_) => self.quote(&range),
            Tag::Item => self.item(&range),
            Tag::CodeBlock(kind) => self.start_code(&kind, &range),
            Tag::Table(_) => {
                self.end_paragraph();
                let rule = self.source.line_at(range.start) + 1;
                if let Some(start) = self.source.first_unshown(rule) {
                    self.source.mark_run_shown(start, "|:- \t");
                }
            }
            Tag::TableHead | Tag::TableRow => {
                self.table.push(table::TableRow { number: self.source.line_at(range.start), cells: Vec::new() });
            }
            Tag::TableCell => {
                self.column = None;
                for edge in [range.start.saturating_sub(1), range.end] {
                    if self.source.get(edge..edge + 1) == "|" {
                        self.source.mark_shown(edge..edge + 1);
                    }
                }
            }
            _ => self.end_paragraph(),
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => {
                self.close(range)
            }
            TagEnd::Heading(_) => {
                self.close(range);
                self.end_block();
            }
            TagEnd::Item => {
                if self.row.is_empty() && self.indents.last().is_some_and(|item| item.first.is_some()) {
                    self.push(Role::Text, "");
                }
                self.end_paragraph();
                self.indents.pop();
            }
            TagEnd::BlockQuote(_) => {
                self.end_block();
                self.indents.pop();
            }
            TagEnd::CodeBlock => self.end_code(&range),
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.row);
                if let Some(row) = self.table.last_mut() {
                    row.cells.push(cell);
                }
            }
            TagEnd::List(_) | TagEnd::TableHead | TagEnd::TableRow => {}
            TagEnd::Table => {
                for (number, row) in table::lay_out(&std::mem::take(&mut self.table), self.room(), self.theme) {
                    self.add_line(number, row);
                }
                self.end_block();
            }
            _ => self.end_block(),
        }
    }

    fn emphasis(&mut self, modifier: Modifier, mark_length: usize, range: Range<usize>) {
        let mark = range.start..range.start + mark_length;
        if emphasis::is_meant(self.source.text, &range, self.source.get(mark.clone())) {
            self.hide(mark);
            self.open(Style::new().add_modifier(modifier), Closing::Hidden);
        } else {
            self.open_literally(mark);
        }
    }

    fn link(&mut self, closing: Closing, range: Range<usize>) {
        self.hide(range.start..range.start + 1);
        self.open(self.theme.style(Role::Link), closing);
    }

    fn open(&mut self, style: Style, closing: Closing) {
        self.inlines.push(Inline { style: self.style().patch(style), closing });
    }

    fn open_literally(&mut self, mark: Range<usize>) {
        self.literal(Role::Text, mark);
        self.open(Style::new(), Closing::Literal);
    }

    fn close(&mut self, range: Range<usize>) {
        let Some(inline) = self.inlines.pop() else { return };
        let rest = self.offset..range.end;
        let text = self.source.get(rest.clone());
        match inline.closing {
            Closing::Hidden if matches!(text, "*" | "**" | "~~" | ">") => self.hide(rest),
            Closing::Target if text.starts_with(']') => {
                self.hide(rest.start..rest.start + 1);
                self.push(Role::Text, " ");
                self.literal(Role::Dim, rest.start + 1..rest.end);
            }
            Closing::Heading => {
                let numbers = self.source.lines_of(&range);
                if numbers.len() > 1
                    && let Some(underline) = self.source.first_unshown(numbers.end - 1)
                {
                    self.source.mark_run_shown(underline, "=-");
                }
            }
            _ => self.literal(Role::Text, rest),
        }
    }

    fn code_span(&mut self, code: &str, range: Range<usize>) {
        let typed = self.source.get(range.clone());
        let has_own_style = self.theme.style(Role::Code) != self.theme.style(Role::Text);
        if has_own_style
            && !code.trim().is_empty()
            && typed.trim_matches('`').trim() == code.trim()
            && !typed.contains('\n')
        {
            self.hide(range);
            self.push(Role::Code, code);
        } else {
            self.literal(Role::Code, range);
        }
    }

    fn quote(&mut self, range: &Range<usize>) {
        self.end_paragraph();
        self.add_gap();
        for number in self.source.lines_of(range) {
            let Some(at) = self.source.first_unshown(number) else { continue };
            // Not `>= 5` or `>out.txt`.
            let rest = self.source.get(at..self.source.text.len()).strip_prefix('>');
            if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n', '>'])) {
                self.source.mark_shown(at..at + 1);
            }
        }
        self.indent(None, self.theme.span(Role::Dim, "▎ "));
    }

    /// An item keeps the number that it was given, and `+` stays apart from `-`.
    fn item(&mut self, range: &Range<usize>) {
        self.end_paragraph();
        self.add_gap();
        self.number = self.source.lines_of(range).start;
        let Some(start) = self.source.first_unshown(self.number) else { return };
        let end = self.source.mark_run_shown(start, "0123456789.)-+*");
        let mark = match self.source.get(start..end) {
            "-" | "*" => "• ".to_owned(),
            typed => format!("{typed} "),
        };
        self.hanging_indent(self.theme.span(Role::Dim, mark));
        if self.source.first_unshown(self.number).is_none() {
            self.add_line(self.number, Vec::new());
        }
    }

    fn task_marker(&mut self, done: bool, range: Range<usize>) {
        let Some(Indent { first: Some(bullet), .. }) = self.indents.last() else {
            return self.literal(Role::Text, range);
        };
        let number = bullet.content.trim_start_matches("• ");
        let (role, mark) = if done { (Role::Success, "[✓]") } else { (Role::Dim, "[ ]") };
        let first = self.theme.span(role, format!("{number}{mark} "));
        self.source.mark_shown(range);
        self.indents.pop();
        self.hanging_indent(first);
    }

    fn start_code(&mut self, kind: &CodeBlockKind<'_>, range: &Range<usize>) {
        self.end_paragraph();
        self.add_gap();
        let mut code = Code::default();
        if kind.is_fenced() {
            let opening = self.source.get(range.clone()).lines().next().unwrap_or_default();
            let info = opening.trim_ascii_start().trim_start_matches(['`', '~']).trim_ascii();
            // As in `rust,ignore`, or `diff rs` for changes to Rust.
            let mut words = info.split([' ', ',']).peekable();
            code.is_diff = words.next_if(|word| matches!(*word, "diff" | "patch")).is_some();
            code.language = words.next().unwrap_or_default().to_owned();
            self.source.mark_shown(range.start..range.start + opening.len());
            if !info.is_empty() {
                let label = vec![self.theme.span(Role::Border, "╭ "), self.span(Role::Dim, info)];
                self.add_line(self.source.line_at(range.start), label);
            } else if self.indents.iter().any(|indent| indent.first.is_some()) {
                self.add_line(self.source.line_at(range.start), vec![self.theme.span(Role::Border, "╭")]);
            }
            self.offset = range.start + opening.len();
        }
        self.code = Some(code);
    }

    fn code_text(&mut self, text: &str, range: Range<usize>) {
        let Some(code) = &mut self.code else { return };
        code.first_line.get_or_insert(self.source.line_at(range.start));
        code.text.push_str(text);
        if self.source.get(range.clone()) == text {
            self.source.mark_shown(range.clone());
        }
        self.offset = range.end;
    }

    fn end_code(&mut self, range: &Range<usize>) {
        let Code { is_diff, language, first_line, text } = self.code.take().unwrap_or_default();
        let last_line = self.source.lines_of(range).end.saturating_sub(1);
        if let Some(fence) = self.source.first_unshown(last_line)
            && fence >= self.offset
        {
            self.source.mark_run_shown(fence, "`~");
        }
        let text = text.replace(JOINER, "");
        self.indent(None, self.theme.span(Role::Border, "│ "));
        let patch = (is_diff || !language.is_empty()).then(|| Arc::new(Patch::of_block(&language, &text, is_diff)));
        for (index, line) in text.lines().enumerate() {
            let number = first_line.unwrap_or_default() + index;
            match &patch {
                Some(patch) => self.add_code(number, patch, index, line.get(..1).filter(|_| is_diff)),
                None => self.add_line(number, vec![self.theme.span(Role::Code, expand_tabs(line))]),
            }
        }
        self.indents.pop();
        self.end_block();
    }

    /// Shows a piece of one line as it was typed.
    fn literal(&mut self, role: Role, range: Range<usize>) {
        let text = self.source.get(range.clone());
        if !text.is_empty() && !text.contains('\n') {
            self.hide(range);
            self.push(role, text);
        }
    }

    /// Moves past inline source that a style, or the next `push`, stands for.
    fn hide(&mut self, range: Range<usize>) {
        if self.row.is_empty() {
            self.number = self.source.line_at(range.start);
            // The parser drops the indentation of a paragraph's later lines, and code that has no fence needs it.
            let column = expand_tabs(self.source.get(self.source.line_start(self.number)..range.start)).len();
            let extra = column.saturating_sub(*self.column.get_or_insert(column));
            self.row.push(Span::raw(" ".repeat(extra)));
        }
        self.offset = range.end;
        self.source.mark_shown(range);
    }

    fn push(&mut self, role: Role, text: &str) {
        self.row.push(self.span(role, text));
    }

    fn span(&self, role: Role, text: &str) -> Span<'static> {
        self.theme.span(role, text.replace(JOINER, "")).patch_style(self.style())
    }

    fn style(&self) -> Style {
        self.inlines.last().map(|inline| inline.style).unwrap_or_default()
    }

    fn hanging_indent(&mut self, first: Span<'static>) {
        let rest = Span::raw(" ".repeat(crate::text::width(&first.content)));
        self.indent(Some(first), rest);
    }

    fn indent(&mut self, first: Option<Span<'static>>, rest: Span<'static>) {
        self.indents.push(Indent { first, rest });
        self.too_deep |= self.indents.len() > MAX_INDENTS || self.room() < MIN_ROOM;
    }

    fn margin(&self) -> Row {
        self.indents.iter().map(|indent| indent.rest.clone()).collect()
    }

    fn room(&self) -> usize {
        self.cells.saturating_sub(row_width(&self.margin()))
    }

    fn add_gap(&mut self) {
        if std::mem::take(&mut self.gap_due) {
            self.lines.push(Line::decoration(self.margin()));
        }
    }

    fn add_line(&mut self, number: usize, row: Row) {
        self.add_gap();
        let (first, rest) = (self.next_margin(), self.margin());
        self.lines.extend(wrap_indented(&first, &rest, &row, self.cells).into_iter().map(|row| Line::of(number, row)));
    }

    /// `start` is the first character of a diff's line.
    fn add_code(&mut self, number: usize, patch: &Arc<Patch>, index: usize, start: Option<&str>) {
        self.add_gap();
        let mut sign = Row::from_iter(match start {
            Some("+") => Some(self.theme.span(Role::AddedMargin, "+")),
            Some("-") => Some(self.theme.span(Role::RemovedMargin, "-")),
            Some(" ") => Some(Span::raw(" ")),
            _ => None,
        });
        for row in code_rows(patch, index, self.room().saturating_sub(sign.len()), self.theme) {
            let margin = Line::of(number, [self.next_margin(), sign.clone()].concat());
            self.lines.push(margin.followed_by(row));
            sign.iter_mut().for_each(|sign| sign.content = " ".into());
        }
    }

    /// With the marker of any item that has no row yet.
    fn next_margin(&mut self) -> Row {
        self.indents.iter_mut().map(|indent| indent.first.take().unwrap_or_else(|| indent.rest.clone())).collect()
    }

    fn end_line(&mut self) {
        if !self.row.is_empty() {
            let row = std::mem::take(&mut self.row);
            self.add_line(self.number, row);
        }
    }

    fn end_paragraph(&mut self) {
        self.end_line();
        self.column = None;
    }

    fn end_block(&mut self) {
        self.end_paragraph();
        self.gap_due = !self.lines.is_empty();
    }
}
