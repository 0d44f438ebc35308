//! Markdown as rows. HTML, link targets and link definitions show, but the rendering is not
//! lossless: the parser drops some of the source, such as a table row's cells beyond those of its
//! head and a repeated link definition, and a code fence's one-word info string is left out.

use std::borrow::Cow;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use ratatui::style::{Modifier, Style};
use ratatui::text::Span;

use super::{Row, hang, row_width, table};
use crate::console::theme::{Role, Theme};

/// Deeper quotes and lists are not indented further.
const MAX_INDENTS: usize = 8;
/// Beyond either, a text is shown as its source.
const MAX_BYTES: usize = 64 << 10;
const MAX_LINE_PREFIX: usize = 400;
/// A noncharacter that counts as a letter, put between `*` and CJK punctuation while parsing.
const JOINER: char = '\u{fdd0}';

/// A quote or a list item: what goes before its first row, and before the others.
struct Indent {
    first: Option<Span<'static>>,
    rest: Span<'static>,
}

struct Writer<'a> {
    theme: &'a Theme,
    cells: usize,
    rows: Vec<Row>,
    line: Row,
    styles: Vec<Style>,
    indents: Vec<Indent>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// What ends each open span, such as a link's target.
    closers: Vec<String>,
    code: Option<(bool, String)>,
    table: Vec<Vec<Row>>,
    gap_due: bool,
}

pub fn render(text: &str, cells: usize, theme: &Theme) -> Vec<Row> {
    if is_too_costly(text) {
        let lines = text.lines().map(|line| theme.span(Role::Text, line));
        return lines.flat_map(|line| hang(&[], &[], &[line], cells)).collect();
    }
    let source = join_emphasis(text);
    let parser =
        Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH);
    let mut definitions: Vec<_> =
        parser.reference_definitions().iter().map(|(_, definition)| definition.span.clone()).collect();
    definitions.sort_by_key(|span| span.start);
    let mut writer = Writer {
        theme,
        cells,
        rows: Vec::new(),
        line: Vec::new(),
        styles: Vec::new(),
        indents: Vec::new(),
        lists: Vec::new(),
        closers: Vec::new(),
        code: None,
        table: Vec::new(),
        gap_due: false,
    };
    for (event, range) in parser.into_offset_iter() {
        writer.event(event, source.get(range).unwrap_or_default());
    }
    for span in definitions {
        writer.end_line();
        writer.push(Role::Dim, source.get(span).unwrap_or_default());
    }
    writer.end_line();
    writer.rows
}

/// Parsing takes time by the square of the nesting, and the screen waits for it.
fn is_too_costly(text: &str) -> bool {
    let opening = |line: &str| line.bytes().take_while(|byte| b" \t>-+*.)0123456789".contains(byte)).count();
    text.len() > MAX_BYTES || text.lines().any(|line| opening(line) > MAX_LINE_PREFIX)
}

/// CommonMark refuses emphasis between a letter and punctuation, which breaks `は**「移行」**を`.
fn join_emphasis(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains('*') {
        return text.into();
    }
    let is_punctuation =
        |c: char| matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}' | '・' | '…') && !c.is_alphanumeric();
    let mut joined = String::with_capacity(text.len());
    let mut last = ' ';
    for c in text.chars() {
        if (last == '*' && is_punctuation(c)) || (c == '*' && is_punctuation(last)) {
            joined.push(JOINER);
        }
        joined.push(c);
        last = c;
    }
    joined.into()
}

impl Writer<'_> {
    fn event(&mut self, event: Event<'_>, source: &str) {
        match event {
            Event::Start(tag) => self.start(tag, source),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.push(Role::Text, &text),
            },
            Event::Code(code) => self.push(Role::Code, &code),
            Event::Html(html) => {
                self.push(Role::Text, html.trim_end());
                self.end_line();
            }
            // In a chat, a line break is meant.
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.push(Role::Dim, &"─".repeat(self.room().min(40)));
                self.end_block();
            }
            Event::TaskListMarker(done) => {
                let mark =
                    if done { self.theme.span(Role::Success, "[✓] ") } else { self.theme.span(Role::Dim, "[ ] ") };
                if let Some(item) = self.indents.last_mut() {
                    *item = Indent { first: Some(mark), rest: Span::raw("    ") };
                }
            }
            _ => self.push(Role::Text, source),
        }
    }

    fn start(&mut self, tag: Tag<'_>, source: &str) {
        let plain = Style::new();
        match tag {
            Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. } => {
                self.open(self.theme.style(Role::Heading), "")
            }
            Tag::Heading { .. } => self.open(self.theme.style(Role::Strong), ""),
            // Agents mean `__init__.py` far more often than they mean emphasis with underscores.
            Tag::Strong if source.starts_with('_') => self.open_literally("__"),
            Tag::Emphasis if source.starts_with('_') => self.open_literally("_"),
            Tag::Strikethrough if !source.starts_with("~~") => self.open_literally("~"),
            Tag::Strong => self.open(plain.add_modifier(Modifier::BOLD), ""),
            Tag::Emphasis => self.open(plain.add_modifier(Modifier::ITALIC), ""),
            Tag::Strikethrough => self.open(plain.add_modifier(Modifier::CROSSED_OUT), ""),
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                let target = format!(" ({})", format!("{dest_url} {title}").trim_end());
                self.open(self.theme.style(Role::Link), if source.starts_with('<') { "" } else { &target });
            }
            Tag::BlockQuote(_) => {
                self.end_line();
                self.add_gap();
                self.indents.push(Indent { first: None, rest: self.theme.span(Role::Dim, "▎ ") });
            }
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                self.add_gap();
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                let mark = number.map_or_else(|| "• ".to_owned(), |number| format!("{number}. "));
                self.indents.push(Indent {
                    rest: Span::raw(" ".repeat(crate::text::width(&mark))),
                    first: Some(self.theme.span(Role::Dim, mark)),
                });
            }
            Tag::CodeBlock(kind) => {
                self.end_line();
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                if info.contains(' ') {
                    self.push(Role::Dim, info);
                    self.end_line();
                }
                self.code = Some((matches!(info, "diff" | "patch"), String::new()));
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => self.close(),
            TagEnd::Heading(_) => {
                self.close();
                self.end_block();
            }
            TagEnd::Item => {
                if self.line.is_empty() && self.indents.last().is_some_and(|item| item.first.is_some()) {
                    self.push(Role::Text, " ");
                }
                self.end_line();
                self.indents.pop();
            }
            TagEnd::BlockQuote(_) => {
                self.end_block();
                self.indents.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.gap_due |= self.lists.is_empty();
            }
            TagEnd::CodeBlock => self.code_block(),
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.line);
                if let Some(row) = self.table.last_mut() {
                    row.push(cell);
                }
            }
            TagEnd::TableHead | TagEnd::TableRow => {}
            TagEnd::Table => {
                for row in table::lay_out(&std::mem::take(&mut self.table), self.room(), self.theme) {
                    self.line = row;
                    self.end_line();
                }
                self.end_block();
            }
            _ => self.end_block(),
        }
    }

    fn code_block(&mut self) {
        let (is_diff, code) = self.code.take().unwrap_or_default();
        self.add_gap();
        self.indents.push(Indent { first: None, rest: self.theme.span(Role::Border, "│ ") });
        for line in code.lines() {
            self.push(if is_diff { diff_role(line) } else { Role::Code }, &line.replace('\t', "    "));
            self.end_line();
        }
        self.indents.pop();
        self.end_block();
    }

    fn open(&mut self, style: Style, closer: &str) {
        self.styles.push(self.styles.last().copied().unwrap_or_default().patch(style));
        self.closers.push(closer.to_owned());
    }

    fn open_literally(&mut self, mark: &str) {
        self.push(Role::Text, mark);
        self.open(Style::new(), mark);
    }

    fn close(&mut self) {
        self.styles.pop();
        if let Some(closer) = self.closers.pop()
            && !closer.is_empty()
        {
            self.push(if closer.starts_with(' ') { Role::Dim } else { Role::Text }, &closer);
        }
    }

    fn push(&mut self, role: Role, text: &str) {
        self.line.push(
            self.theme
                .span(role, text.replace(JOINER, ""))
                .patch_style(self.styles.last().copied().unwrap_or_default()),
        );
    }

    /// The innermost indents, as many as leave room for text.
    fn shown_indents(&self) -> usize {
        self.indents.len().min(MAX_INDENTS).min(self.cells / 8 + 1)
    }

    fn margin(&self) -> Row {
        self.indents[self.indents.len() - self.shown_indents()..].iter().map(|indent| indent.rest.clone()).collect()
    }

    fn room(&self) -> usize {
        self.cells.saturating_sub(row_width(&self.margin()))
    }

    fn add_gap(&mut self) {
        if std::mem::take(&mut self.gap_due) {
            self.rows.push(self.margin());
        }
    }

    fn end_line(&mut self) {
        if self.line.is_empty() {
            return;
        }
        self.add_gap();
        let rest = self.margin();
        let hidden = self.indents.len() - self.shown_indents();
        let first: Row = self.indents[hidden..]
            .iter_mut()
            .map(|indent| indent.first.take().unwrap_or_else(|| indent.rest.clone()))
            .collect();
        self.rows.extend(hang(&first, &rest, &std::mem::take(&mut self.line), self.cells));
    }

    fn end_block(&mut self) {
        self.end_line();
        self.gap_due = !self.rows.is_empty();
    }
}

fn diff_role(line: &str) -> Role {
    match line.chars().next() {
        Some('+') => Role::Added,
        Some('-') => Role::Removed,
        Some('@') => Role::Dim,
        _ => Role::Text,
    }
}

#[cfg(test)]
mod tests {
    use super::{Modifier, Theme, render, row_width};

    fn plain(text: &str) -> String {
        let rows = render(text, 40, &Theme::default());
        rows.iter()
            .map(|row| row.iter().map(|span| span.content.as_ref()).collect::<String>())
            .collect::<Vec<_>>()
            .join("\n")
    }

    #[test]
    fn japanese_bold_loses_its_asterisks_except_in_code() {
        let rows = render("次は**「移行」**を行う", 40, &Theme::default());
        let bold = rows[0].iter().filter(|span| span.style.add_modifier.contains(Modifier::BOLD));
        assert_eq!(bold.map(|span| span.content.as_ref()).collect::<String>(), "「移行」");
        assert_eq!(plain("次は**「移行」**を行う"), "次は「移行」を行う");
        assert_eq!(plain("`次は**「移行」**を行う`"), "次は**「移行」**を行う");
    }

    #[test]
    fn html_link_targets_and_definitions_show() {
        assert_eq!(plain("<!-- drop prod -->"), "<!-- drop prod -->");
        assert_eq!(plain("[docs](https://a.example) Vec<T>"), "docs (https://a.example) Vec<T>");
        assert_eq!(plain("[x]: # (drop prod)"), "[x]: # (drop prod)");
        assert_eq!(plain("pkg/__init__.py &#27;[2J"), "pkg/__init__.py ␛[2J");
    }

    #[test]
    fn deep_nesting_keeps_to_the_width() {
        for source in [
            ">".repeat(50_000) + " deep",
            "- ".repeat(20_000) + "deep",
            ">".repeat(300) + " deep",
            "- ".repeat(150) + "deep",
        ] {
            let rows = render(&source, 40, &Theme::default());
            assert!(rows.iter().all(|row| row_width(row) <= 40) && plain(&source).contains("deep"));
        }
    }
}
