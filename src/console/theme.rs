//! Styles by role. Views ask for a role, and only this module knows a colour.

#![expect(clippy::disallowed_types, reason = "this is where roles become colours")]

use std::collections::HashMap;

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;
use serde::Deserialize;

use crate::team::id::MemberId;
use crate::team::members::member::Who;
use crate::team::word_enum;
use crate::text::{normalize, reveal};

/// The first is the default, and the others list their changes to it.
const BUILT_IN: [(&str, &str); 4] = [
    ("terminal", include_str!("../../themes/terminal.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
];

/// What the default becomes once the terminal has said that its background is dark, or light.
const ON_DARK: &str = include_str!("../../themes/terminal-on-dark.toml");
const ON_LIGHT: &str = include_str!("../../themes/terminal-on-light.toml");

/// The terminal's background colour, as it reported it.
#[derive(Clone, Copy, Debug)]
pub struct Background {
    pub rgb: [u8; 3],
    pub is_dark: bool,
    pub has_true_colour: bool,
}

pub fn names() -> String {
    BUILT_IN.map(|(name, _)| name).join(", ")
}

word_enum! {
    Role {
        Text = "text",
        Dim = "dim",
        Strong = "strong",
        Border = "border",
        Focus = "focus",
        Title = "title",
        Selected = "selected",
        Key = "key",
        Person = "person",
        Online = "online",
        Unread = "unread",
        ForYou = "for-you",
        Request = "request",
        Success = "success",
        Warning = "warning",
        Blocker = "blocker",
        Emergency = "emergency",
        Heading = "heading",
        Code = "code",
        Link = "link",
        Added = "added",
        Removed = "removed",
        AddedWord = "added-word",
        RemovedWord = "removed-word",
        AddedLine = "added-line",
        RemovedLine = "removed-line",
        AddedMargin = "added-margin",
        RemovedMargin = "removed-margin",
        Gap = "gap",
        Found = "found",
        Comment = "syntax-comment",
        String = "syntax-string",
        Constant = "syntax-constant",
        Keyword = "syntax-keyword",
        Function = "syntax-function",
        Type = "syntax-type",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Theme {
    styles: [Style; Role::ALL.len()],
    members: Vec<Style>,
}

/// A theme file, which lists only what it changes.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ThemeFile {
    pub base: Option<toml::Spanned<String>>,
    members: Vec<StyleSpec>,
    styles: HashMap<Role, StyleSpec>,
}

/// A style as a file spells it, such as `bold red on #202020`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct StyleSpec(Style);

impl Default for Theme {
    fn default() -> Self {
        let blank = Self { styles: [Style::new(); _], members: vec![Style::new()] };
        blank.with_changes(toml::from_str(BUILT_IN[0].1).unwrap_or_default())
    }
}

impl Theme {
    pub fn built_in(name: &str, background: Option<Background>) -> Option<Self> {
        match BUILT_IN.iter().position(|(known, _)| *known == name)? {
            0 => Some(Self::for_background(background)),
            index => Some(Self::default().with_changes(toml::from_str(BUILT_IN[index].1).ok()?)),
        }
    }

    /// The default theme. Diffs are tinted only if the background's colour is known.
    pub fn for_background(background: Option<Background>) -> Self {
        let Some(Background { rgb, is_dark, has_true_colour }) = background else { return Self::default() };
        let mut theme =
            Self::default().with_changes(toml::from_str(if is_dark { ON_DARK } else { ON_LIGHT }).unwrap_or_default());
        if has_true_colour {
            const GREEN: [u8; 3] = [46, 190, 80];
            const RED: [u8; 3] = [248, 70, 70];
            for (role, tint, percent) in [
                (Role::AddedLine, GREEN, 15),
                (Role::AddedWord, GREEN, 36),
                (Role::RemovedLine, RED, 16),
                (Role::RemovedWord, RED, 38),
            ] {
                let mix = |at: usize| (u16::from(rgb[at]) * (100 - percent) + u16::from(tint[at]) * percent) / 100;
                let [red, green, blue] = [0, 1, 2].map(|at| mix(at).try_into().unwrap_or(u8::MAX));
                theme.styles[role as usize].bg = Some(Color::Rgb(red, green, blue));
            }
        }
        theme
    }

    pub fn colours_syntax(&self) -> bool {
        let roles = [Role::Comment, Role::String, Role::Constant, Role::Keyword, Role::Function, Role::Type];
        roles.iter().any(|role| self.style(*role).fg.is_some())
    }

    pub fn without_colour(mut self) -> Self {
        for style in self.styles.iter_mut().chain(&mut self.members) {
            style.fg = None;
            style.bg = None;
        }
        self
    }

    pub fn with_changes(mut self, changes: ThemeFile) -> Self {
        for (role, StyleSpec(style)) in changes.styles {
            self.styles[role as usize] = style;
        }
        if !changes.members.is_empty() {
            self.members = changes.members.into_iter().map(|StyleSpec(style)| style).collect();
        }
        self
    }

    pub const fn style(&self, role: Role) -> Style {
        self.styles[role as usize]
    }

    /// Text in a role. Everything shown passes through here, so no control code or invisible character reaches the screen.
    pub fn span(&self, role: Role, text: impl AsRef<str>) -> Span<'static> {
        Span::styled(reveal(text.as_ref()).replace(['\n', '\t'], " "), self.style(role))
    }

    /// A name in the colour that its member keeps.
    pub fn name(&self, who: &Who) -> Span<'static> {
        match who.id {
            MemberId::PERSON => self.span(Role::Person, "you"),
            MemberId::TELEPATHY => self.span(Role::Dim, &who.name),
            MemberId(id) => {
                let join_order = (id - MemberId::TELEPATHY.0 - 1).unsigned_abs() as usize;
                let colour = self.members[join_order % self.members.len()];
                let suffix = if reads_as_you(&who.name) { " (agent)" } else { "" };
                self.span(Role::Text, format!("{}{suffix}", who.name)).patch_style(colour)
            }
        }
    }
}

/// The console calls the person "you", and an agent may have that name too, or one that looks like it.
fn reads_as_you(name: &str) -> bool {
    let letters: Vec<char> = normalize(name).chars().filter(|c| c.is_alphanumeric()).collect();
    matches!(letters[..], ['y' | 'у' | 'ү' | 'γ', 'o' | '0' | 'о' | 'ο', 'u' | 'υ' | 'ս'])
}

impl TryFrom<String> for StyleSpec {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let colour = |word: &str| {
            word.parse::<Color>().map_err(|_| {
                format!("\"{word}\" is not a colour or a style; write one like \"bold red\" or \"#88c0d0 on 236\"")
            })
        };
        let mut style = Style::new();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            style = match word {
                "bold" => style.add_modifier(Modifier::BOLD),
                "dim" => style.add_modifier(Modifier::DIM),
                "italic" => style.add_modifier(Modifier::ITALIC),
                "underlined" => style.add_modifier(Modifier::UNDERLINED),
                "reversed" => style.add_modifier(Modifier::REVERSED),
                "crossed" => style.add_modifier(Modifier::CROSSED_OUT),
                "on" => style.bg(colour(words.next().unwrap_or_default())?),
                _ => style.fg(colour(word)?),
            };
        }
        Ok(Self(style))
    }
}

#[cfg(test)]
mod tests {
    use super::{BUILT_IN, Color, Modifier, ON_DARK, ON_LIGHT, Role, Theme, ThemeFile};

    #[test]
    fn every_built_in_theme_parses_and_the_default_has_every_role() {
        let parsed = BUILT_IN.map(|(_, text)| toml::from_str::<ThemeFile>(text).unwrap());
        assert_eq!(parsed[0].styles.len(), Role::ALL.len());
        assert!([ON_DARK, ON_LIGHT].iter().all(|text| toml::from_str::<ThemeFile>(text).is_ok()));
    }

    /// Of a colour in xterm's 6 × 6 × 6 cube, as WCAG defines it.
    fn luminance(colour: Color) -> f64 {
        let Color::Indexed(index @ 16..=231) = colour else { panic!("{colour} depends on the terminal's palette") };
        let linear =
            |step: u8| if step == 0 { 0.0 } else { ((f64::from(55 + 40 * step) / 255.0 + 0.055) / 1.055).powf(2.4) };
        let index = index - 16;
        0.2126 * linear(index / 36) + 0.7152 * linear(index / 6 % 6) + 0.0722 * linear(index % 6)
    }

    #[test]
    fn the_default_theme_is_readable_on_black_and_on_white() {
        let theme = Theme::default();
        for colour in theme.styles.iter().chain(&theme.members).filter_map(|style| style.fg) {
            let light = luminance(colour) + 0.05;
            assert!(light / 0.05 >= 3.75 && 1.05 / light >= 3.75, "{colour}");
        }
    }

    #[test]
    fn code_is_not_parsed_where_there_is_no_colour() {
        assert!(Theme::default().colours_syntax() && !Theme::default().without_colour().colours_syntax());
    }

    #[test]
    fn no_member_has_the_colour_of_an_alarm() {
        for (name, _) in BUILT_IN {
            let theme = Theme::built_in(name, None).unwrap();
            for alarm in [Role::Blocker, Role::Warning, Role::Request] {
                assert!(theme.members.iter().all(|member| member.fg != theme.style(alarm).fg), "{name}: {alarm}");
            }
        }
    }

    #[test]
    fn the_selection_shows_on_any_background_and_without_colour() {
        for (name, _) in BUILT_IN {
            let style = Theme::built_in(name, None).unwrap().style(Role::Selected);
            assert!(style.add_modifier.contains(Modifier::REVERSED) || (style.fg.is_some() && style.bg.is_some()));
        }
        assert!(Theme::default().without_colour().style(Role::Selected).add_modifier.contains(Modifier::REVERSED));
    }
}
