//! Reads a pane's screen: whether its program would take a line, and what it has said.

use std::collections::HashMap;

use regex_lite::Regex;

use crate::team::error::{Code, Result};
use crate::team::limits;
use crate::team::panes::pane::{PaneMessage, PaneProfile, ParsedOutput, RelayedLine, has_token, token_request};
use crate::text::{fingerprint, normalize, squeezed, width};

/// What programs draw at the sides of their text.
const EDGES: [char; 3] = [' ', '│', '┃'];
/// This much of a typed line is enough to know its echo by.
const ECHO_CHARS: usize = 24;
/// What a terminal in line mode prints for Ctrl+R, before it repeats its unfinished input on the next line.
const REPRINT: &str = "^R";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// Scrollback and screen, with the rows that the terminal wrapped joined again.
    pub lines: Vec<String>,
    /// The line that the cursor is on, where that is known.
    pub cursor: Option<usize>,
    pub width: Option<usize>,
    /// The program draws the whole window, and keeps no scrollback.
    pub full_screen: bool,
    /// Where there is no cursor to go by: each line that ends in dim text, and where that starts.
    pub dim_tails: Vec<(usize, usize)>,
    /// The last prompt line whose input the terminal has reprinted.
    pub reprinted: Option<usize>,
}

/// The program's prompt.
#[derive(Debug, PartialEq)]
pub struct Input {
    pub typed: String,
    /// It is in a box, whose program also shows when it is busy.
    pub framed: bool,
    /// The line at which the transcript ends.
    top: usize,
}

impl Input {
    /// Whether it looks like a line-mode program's, with no sign that the terminal has shown all that it holds.
    pub fn may_hide_keys(&self, screen: &Screen) -> bool {
        screen.reprinted != Some(self.top) && screen.lines.iter().skip(self.top + 1).all(|line| line.trim().is_empty())
    }
}

/// A profile, compiled.
pub struct ScreenReader {
    prompt: Regex,
    marker: Option<Regex>,
    frame: Option<Regex>,
    busy: Option<Regex>,
    chrome: Option<Regex>,
    pasted: Option<Regex>,
    header: usize,
    margin: Option<usize>,
}

/// Consecutive lines of the program's own output.
struct Block {
    lines: Vec<String>,
    marked: bool,
}

impl ScreenReader {
    pub fn new(profile: &PaneProfile) -> Result<Self> {
        let optional = |what, pattern: &Option<String>| pattern.as_deref().map(|text| compile(what, text)).transpose();
        // What follows the prompt is input, so an anchor at the end would hide half-written text.
        let unanchored = profile.prompt.strip_suffix('$').filter(|rest| !rest.ends_with('\\'));
        let prompt = compile("prompt", unanchored.unwrap_or(&profile.prompt))?;
        if prompt.is_match("") || prompt.is_match(" ") {
            return Err(Code::BadInput.error("that prompt matches an empty line", "Give one like '^bot> '."));
        }
        Ok(Self {
            prompt,
            marker: optional("marker", &profile.marker)?,
            frame: optional("frame", &profile.frame)?,
            busy: optional("busy", &profile.busy)?,
            chrome: optional("chrome", &profile.chrome)?,
            pasted: optional("pasted", &profile.pasted)?,
            header: profile.header,
            margin: profile.margin,
        })
    }

    /// tmux goes on joining a row to the next after the input that had wrapped it is erased. That
    /// shows as a prompt, a marker or reprinted input at the start of a row, after a gap.
    pub fn unjoin(&self, mut screen: Screen) -> Screen {
        const GAP: &str = "        ";
        let Some(columns) = screen.width.filter(|columns| *columns > 0) else { return screen };
        let mut index = 0;
        while let Some(line) = screen.lines.get_mut(index) {
            let starts_anew = |rest: &str| {
                [Some(&self.prompt), self.marker.as_ref()]
                    .into_iter()
                    .flatten()
                    .any(|pattern| pattern.find(&format!("{rest} ")).is_some_and(|found| found.start() == 0))
            };
            let mut gaps = line.match_indices(GAP).map(|(at, _)| line.len() - line[at..].trim_start_matches(' ').len());
            let is_break = |(before, after): (&str, &str)| {
                (starts_anew(after) || before.trim_end().ends_with(REPRINT)) && width(before).is_multiple_of(columns)
            };
            if let Some(at) = gaps.find(|at| is_break(line.split_at(*at))) {
                let rest = line.split_off(at);
                screen.lines.insert(index + 1, rest);
                screen.cursor = screen.cursor.map(|cursor| cursor + usize::from(cursor >= index));
            }
            index += 1;
        }
        screen
    }

    /// Puts input that the terminal has reprinted back after its prompt.
    pub fn fold_reprints(&self, mut screen: Screen) -> Screen {
        let mut index = 0;
        while let Some(line) = screen.lines.get(index) {
            // The sign follows the input, and may have overwritten the start of a placeholder.
            let has_sign =
                |(_, rest): &(&str, &str)| rest.trim().starts_with(REPRINT) || rest.trim().ends_with(REPRINT);
            let prompt = if line.contains(REPRINT) { self.prompt.find(line) } else { None };
            let Some((prompt, _)) = prompt.map(|prompt| line.split_at(prompt.end())).filter(has_sign) else {
                index += 1;
                continue;
            };
            let mut folded = prompt.to_owned();
            // herdr leaves out blank lines at the end.
            if index + 1 < screen.lines.len() {
                folded.push_str(&screen.lines.remove(index + 1));
                screen.cursor = screen.cursor.map(|cursor| cursor - usize::from(cursor > index));
                screen.dim_tails.retain(|(line, _)| !(index..=index + 1).contains(line));
                screen.dim_tails.iter_mut().for_each(|(line, _)| *line -= usize::from(*line > index));
            }
            screen.lines[index] = folded;
            screen.reprinted = Some(index);
        }
        screen
    }

    /// A pattern for exactly the prompt on screen, but for its numbers.
    pub fn pinned_prompt(&self, screen: &Screen) -> Option<String> {
        let line = format!("{} ", screen.lines.get(self.input(screen)?.top)?.trim_end());
        let literal = regex_lite::escape(self.prompt.find(&line)?.as_str().trim_end());
        Some(format!("^{} ?", Regex::new(r"\d+").ok()?.replace_all(&literal, r"\d+")))
    }

    /// `None` while the program shows no prompt.
    pub fn input(&self, screen: &Screen) -> Option<Input> {
        self.framed_input(screen).or_else(|| self.plain_input(screen))
    }

    fn plain_input(&self, screen: &Screen) -> Option<Input> {
        let Screen { lines, cursor, .. } = screen;
        let top = cursor.or_else(|| lines.iter().rposition(|line| !line.trim().is_empty()))?;
        let typed = self.typed_on(screen, top)?;
        if lines[top + 1..].iter().any(|line| self.after_prompt(line).is_some()) {
            return None;
        }
        Some(Input { typed, framed: false, top })
    }

    fn framed_input(&self, screen: &Screen) -> Option<Input> {
        let Screen { lines, cursor, .. } = screen;
        let is_frame = |line: &String| matches(&self.frame, line);
        let bottom = lines.iter().rposition(is_frame)?;
        let top = lines[..bottom].iter().rposition(is_frame)?;
        let (_, rest) = lines[top + 1..bottom].split_first()?;
        let typed = rest.iter().fold(self.typed_on(screen, top + 1)?, |typed, line| typed + " " + line.trim());
        if cursor.is_some_and(|cursor| !(top + 1..bottom).contains(&cursor)) {
            return None;
        }
        Some(Input { typed: typed.trim().to_owned(), framed: true, top })
    }

    /// Dim text after the prompt is a placeholder or a suggestion, and not something typed.
    fn typed_on(&self, screen: &Screen, index: usize) -> Option<String> {
        let line = screen.lines.get(index)?;
        let dim_from = screen.dim_tails.iter().find(|(each, _)| *each == index).map(|(_, start)| *start);
        dim_from.and_then(|start| self.after_prompt(line.get(..start)?)).or_else(|| self.after_prompt(line))
    }

    fn after_prompt(&self, line: &str) -> Option<String> {
        // A screen does not keep the space that a prompt ends in.
        let line = format!("{} ", line.replace('\u{a0}', " ").trim_end());
        Some(line[self.prompt.find(&line)?.end()..].trim_matches(EDGES).to_owned())
    }

    /// Only what lies outside the transcript counts, since a reply may say anything.
    pub fn is_busy(&self, screen: &Screen, input: &Input) -> bool {
        let footer = screen.lines[input.top..].iter().skip_while(|line| self.after_prompt(line).is_none()).skip(1);
        screen.lines.iter().take(self.header_of(screen)).chain(footer).any(|line| matches(&self.busy, line))
    }

    /// Whether the input is `line` and nothing else. A small box shows only the end of a long one.
    pub fn shows(&self, input: &Input, line: &str) -> bool {
        let typed = comparable(&input.typed);
        let line = comparable(line);
        // A command may be followed by the program's hint, such as `/exit [print]`.
        let is_hinted = line.starts_with('/') && typed.strip_prefix(&line).is_some_and(|hint| hint.starts_with('['));
        typed == line
            || is_hinted
            || (typed.len() > 100 && line.ends_with(&typed))
            || matches(&self.pasted, &input.typed)
    }

    fn header_of(&self, screen: &Screen) -> usize {
        if screen.full_screen { self.header } else { 0 }
    }

    /// What the program called `name` has said above its prompt. A reply has to follow the message's
    /// echo, and to have its token unless `any_reply` will do.
    pub fn parse_output(
        &self,
        screen: &Screen,
        input: &Input,
        name: &str,
        pane_message: Option<&PaneMessage>,
        any_reply: bool,
    ) -> ParsedOutput {
        let transcript = screen.lines.get(self.header_of(screen)..input.top).unwrap_or_default();
        let lines: Vec<&str> = transcript.iter().map(|line| line.trim_end_matches(EDGES)).collect();
        let echo_end = pane_message.and_then(|pane_message| self.echo_end(&lines, &pane_message.line));
        let since = &lines[echo_end.unwrap_or(0)..];
        // Up to the token, what looks like a prompt is part of the reply.
        let answered = pane_message
            .and_then(|pane_message| pane_message.token.as_deref())
            .and_then(|token| since.iter().position(|line| line.contains(token)))
            .unwrap_or(0);
        let next_echo =
            if echo_end.is_some() { (answered..since.len()).find(|at| self.is_echo(since[*at])) } else { None };
        let reply = pane_message.filter(|pane_message| pane_message.awaits_reply).and_then(|pane_message| {
            let token = pane_message.token.as_deref();
            let said = &since[..next_echo.unwrap_or(since.len())];
            let text = match echo_end {
                Some(_) => self.reply_in(said, screen, name, pane_message),
                None => self.reply_without_echo(said, screen, token?)?,
            };
            let lacks_token = token.is_some_and(|token| !squeezed(&text).contains(token));
            let is_ours = !lacks_token || (any_reply && !has_token(&text));
            let text = token.map_or_else(|| text.clone(), |token| without_token(&text, token));
            let doubt =
                if lacks_token { "\n(the program did not mark the end, so this may be unfinished)" } else { "" };
            (is_ours && !text.is_empty()).then(|| text + doubt)
        });
        ParsedOutput {
            reply,
            lines: self.own_lines(since, screen, name),
            since_message: echo_end.is_some(),
            superseded: next_echo.is_some(),
        }
    }

    /// Its own lines anywhere on the screen, whether or not it is at rest.
    pub fn said_so_far(&self, screen: &Screen, name: &str) -> Vec<RelayedLine> {
        let input = Input { typed: String::new(), framed: false, top: screen.lines.len() };
        self.parse_output(screen, &input, name, None, false).lines
    }

    /// A line that was typed into the program, as the program shows it afterwards.
    fn is_echo(&self, line: &str) -> bool {
        // A reply may hold what looks like a prompt, further in.
        let line = line.strip_prefix(' ').unwrap_or(line);
        let starts_line = self.prompt.find(line).is_some_and(|prompt| !line[..prompt.start()].contains(' '));
        starts_line && !matches(&self.marker, line) && self.after_prompt(line).is_some_and(|typed| !typed.is_empty())
    }

    /// The line after the last echo of `typed`, however the program has wrapped it.
    fn echo_end(&self, lines: &[&str], typed: &str) -> Option<usize> {
        let typed = comparable(&typed[typed.find('【')?..]);
        let head: String = typed.chars().take(ECHO_CHARS).collect();
        let has_head = |line: &str| {
            let rest = line.find('【').map(|at| comparable(&line[at..])).unwrap_or_default();
            rest.starts_with(&head) || (rest.contains('】') && head.starts_with(&rest))
        };
        let at_prompt = lines.iter().rposition(|line| has_head(line) && self.is_echo(line));
        let start =
            at_prompt.or_else(|| lines.iter().rposition(|line| has_head(line) && !matches(&self.marker, line)))?;
        let first = comparable(&lines[start][lines[start].find('【')?..]);
        let shared: usize =
            first.chars().zip(typed.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        let mut rest = &typed[shared..];
        let mut end = start + 1;
        while let Some(line) = lines.get(end)
            && !line.is_empty()
            && !rest.is_empty()
            && let Some(after) = rest.strip_prefix(&comparable(line))
        {
            rest = after;
            end += 1;
        }
        Some(end)
    }

    /// The marked blocks, less the lines that are for someone other than the asker.
    fn reply_in(&self, lines: &[&str], screen: &Screen, name: &str, pane_message: &PaneMessage) -> String {
        let for_asker = |line: &String| match envelope(line, name) {
            Some((to, text)) => (normalize(to) == normalize(&pane_message.from)).then(|| text.to_owned()),
            None => Some(line.clone()),
        };
        let blocks =
            self.blocks(lines, screen, false).into_iter().filter(|block| block.marked || self.marker.is_none());
        let texts = blocks.map(|block| block.lines.iter().filter_map(for_asker).collect::<Vec<_>>().join("\n"));
        let texts: Vec<String> = texts.filter(|text| !text.trim().is_empty()).collect();
        texts.iter().map(|text| text.trim_matches('\n')).collect::<Vec<_>>().join("\n\n")
    }

    /// With the echo scrolled away, only the token tells a reply from an earlier one.
    fn reply_without_echo(&self, lines: &[&str], screen: &Screen, token: &str) -> Option<String> {
        let blocks = self.blocks(lines, screen, true);
        let Block { lines, marked } = blocks.last()?;
        let text = lines.join("\n");
        let is_answered = squeezed(&text).replace(&squeezed(&token_request(token)), "").contains(token);
        let lost = if *marked { "" } else { "(the beginning has left the pane's scrollback)\n" };
        is_answered.then(|| format!("{lost}{text}"))
    }

    fn own_lines(&self, lines: &[&str], screen: &Screen, name: &str) -> Vec<RelayedLine> {
        let mut counts = HashMap::<i64, u32>::new();
        let blocks = self.blocks(lines, screen, true);
        let own = blocks.iter().flat_map(|block| &block.lines).filter_map(|line| {
            let (to, text) = envelope(line, name)?;
            let fingerprint = fingerprint(&squeezed(line)).cast_signed();
            let nth = *counts.entry(fingerprint).and_modify(|count| *count += 1).or_insert(1);
            Some(RelayedLine { to: to.to_owned(), text: text.to_owned(), fingerprint, nth })
        });
        own.collect()
    }

    /// Splits at markers, and leaves out echoes and chrome with all that hangs under them.
    fn blocks(&self, lines: &[&str], screen: &Screen, has_echoes: bool) -> Vec<Block> {
        let room = screen.width.zip(self.margin).map(|(width, margin)| width.saturating_sub(margin));
        let mut blocks = vec![Block { lines: Vec::new(), marked: false }];
        let mut indent = 0;
        let mut skipping = false;
        let mut previous = "";
        for &line in lines {
            let marker =
                self.marker.as_ref().and_then(|marker| marker.find(&format!("{line} ")).map(|found| found.end()));
            if matches(&self.chrome, line) || (has_echoes && self.is_echo(line)) {
                skipping = true;
            } else if let Some(end) = marker {
                let (label, text) = line.split_at(end.min(line.len()));
                blocks.push(Block { lines: vec![text.trim_start().to_owned()], marked: true });
                indent = if room.is_some() { width(label) } else { 0 };
                skipping = false;
            } else if skipping && !line.is_empty() && !line.starts_with(' ') {
                blocks.push(Block { lines: vec![line.to_owned()], marked: false });
                indent = 0;
                skipping = false;
            } else if !skipping && let Some(block) = blocks.last_mut() {
                let text = &line[line.bytes().take(indent).take_while(|byte| *byte == b' ').count()..];
                match block.lines.last_mut() {
                    Some(last) if room.is_some_and(|room| was_wrapped(previous, text, room)) => {
                        rejoin(last, text.trim_start(), !previous.trim_start().contains(' '))
                    }
                    Some(last) if last.starts_with('【') && is_list_item(text) => last.extend(["\n", text]),
                    _ => block.lines.push(text.to_owned()),
                }
            }
            previous = line;
        }
        blocks
    }
}

/// Only the characters that every screen shows. A terminal drops the symbols that it does not know.
fn comparable(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_ascii_graphic() || (c.is_alphanumeric() && c.len_utf16() == 1) || "【→】".contains(*c))
        .collect()
}

fn compile(what: &str, pattern: &str) -> Result<Regex> {
    limits::line(&format!("the {what}"), pattern)?;
    Regex::new(pattern).map_err(|cause| {
        Code::BadInput.error(format!("the {what} is not a regular expression: {cause}"), r"Put \ before ( [ * + and ?.")
    })
}

fn matches(pattern: &Option<Regex>, line: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(line))
}

/// The addressee and text of a line that `name` has signed. A pane speaks only as itself.
fn envelope<'a>(line: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let (names, text) = line.trim_start_matches(EDGES).strip_prefix('【')?.split_once('】')?;
    let (from, to) = names.split_once('→')?;
    (normalize(from.trim()) == normalize(name) && !text.trim().is_empty()).then(|| (to.trim(), text.trim()))
}

/// Whether the program broke a line only because its next word did not fit.
fn was_wrapped(previous: &str, next: &str, room: usize) -> bool {
    let word = next.split_whitespace().next().unwrap_or_default();
    let starts_anew = word.is_empty() || word.starts_with('【') || is_list_item(next);
    !starts_anew && !previous.is_empty() && width(previous) + 1 + width(word) > room
}

fn is_list_item(line: &str) -> bool {
    let bullet = line.split_whitespace().next().unwrap_or_default();
    matches!(bullet, "-" | "*" | "•")
        || bullet.starts_with('・')
        || bullet.strip_suffix('.').is_some_and(|number| number.parse::<u8>().is_ok())
}

fn rejoin(line: &mut String, next: &str, mid_word: bool) {
    let has_spaces = line.ends_with(|c: char| c.is_ascii()) && next.starts_with(|c: char| c.is_ascii());
    if has_spaces && !mid_word {
        line.push(' ');
    }
    line.push_str(next);
}

pub fn without_token(text: &str, token: &str) -> String {
    let rest = text.replace(&token_request(token), "").replace(token, "");
    let rest = rest.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    // A reply of the token alone is still a reply.
    if rest.trim().is_empty() { text.trim() } else { rest.trim() }.to_owned()
}

#[cfg(test)]
mod tests;
