//! What a member may be called, and the names that mean someone else.

use crate::team::error::{Code, Error, Result};
use crate::team::next_step::NextStep;
use crate::text::{defuse, normalize, truncate, width};

pub const MAX_CHARS: usize = 32;
/// What may stand before a name. Japanese input methods type the wide one.
pub const AT_SIGNS: [char; 2] = ['@', '＠'];

/// A name that no agent can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reserved {
    Person,
    Everyone,
    Leader,
    Telepathy,
}

pub fn reserved(name: &str) -> Option<Reserved> {
    match normalize(name).as_str() {
        "user" | "human" => Some(Reserved::Person),
        "all" => Some(Reserved::Everyone),
        "leader" | "tl" => Some(Reserved::Leader),
        "telepathy" => Some(Reserved::Telepathy),
        _ => None,
    }
}

/// Checks a name that an agent or a group is about to take.
pub fn check(name: &str) -> Result<()> {
    let fault = if name.is_empty() {
        "is empty"
    } else if name.chars().nth(MAX_CHARS).is_some() {
        "is longer than 32 characters"
    } else if name.chars().chain(normalize(name).chars()).any(is_forbidden) || defuse(name) != name {
        "has a space, a control or invisible code, or one of @,→【】"
    } else if width(name) == 0 {
        "is invisible"
    } else if reserved(name).is_some() {
        "is reserved"
    } else {
        return Ok(());
    };
    Err(Code::BadName.error(
        format!("the name \"{}\" {fault}", truncate(name, 40)),
        "Use 1 to 32 characters without spaces, and not user, human, all, leader, TL or telepathy.",
    ))
}

/// Invisible characters count, or `user` plus one of them would pass for the person.
fn is_forbidden(c: char) -> bool {
    let invisible = !c.is_alphabetic() && !c.is_ascii() && unicode_width::UnicodeWidthChar::width(c) == Some(0);
    let joins_letters = matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{eff}' | '\u{3099}' | '\u{309a}');
    let blank_letter = matches!(c, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{2800}' | '\u{34f}');
    c.is_whitespace() || c.is_control() || "@,→【】".contains(c) || (invisible && !joins_letters) || blank_letter
}

/// The error for a name that nobody has, with the nearest of those `known`.
pub fn unknown<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let name = truncate(name, 40);
    let normalized = normalize(&name);
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&normalized, &normalize(known));
    let nearest = known.into_iter().map(|known| (likeness(known), known)).max_by(|a, b| a.0.total_cmp(&b.0));
    let guess = match nearest {
        Some((likeness, known)) if likeness > 0.3 => format!("Did you mean {known}?"),
        _ => String::new(),
    };
    Code::NoSuchMember.error(format!("nobody on the team is called \"{name}\""), guess).then(NextStep::ListMembers)
}

pub fn mentions(normalized_text: &str, name: &str) -> bool {
    occurs(normalized_text, &format!("@{}", normalize(name)))
}

/// Whether the text has the whole word. Japanese runs on without spaces, so only ASCII extends one.
pub fn occurs(normalized_text: &str, word: &str) -> bool {
    let extends = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    normalized_text.match_indices(word).any(|(at, _)| {
        !normalized_text[..at].ends_with(extends) && !normalized_text[at + word.len()..].starts_with(extends)
    })
}

#[cfg(test)]
mod tests {
    use proptest::{prop_assert, proptest};

    use super::{Code, check, mentions, normalize, reserved, width};

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn an_accepted_name_is_one_visible_word_that_can_be_mentioned(name in ".{0,6}|(user|ＡＬＬ|tl).{0,1}") {
            if check(&name).is_ok() {
                prop_assert!(reserved(&name).is_none() && width(&name) > 0);
                prop_assert!(!normalize(&name).contains([' ', '\n', '@', ',', '→', '】']));
                let greeting = normalize(&format!("hello @{name} there"));
                prop_assert!(mentions(&greeting, &name));
            }
        }
    }

    #[test]
    fn names_in_any_script_pass() {
        for name in ["mika", "ムッタ", "星加", "ﾑｯﾀﾞ", "dev-2", "ก้อง", "Zoe\u{308}", &"長".repeat(32)]
        {
            assert_eq!(check(name), Ok(()), "{name}");
        }
    }

    #[test]
    fn names_that_could_mislead_fail() {
        let long = "x".repeat(33);
        for name in
            ["", "a b", "a　b", "a＠b", "a,b", "a→b", "a\x1b", "ＵＳＥＲ", "Tl", "user\u{200b}", "user\u{3164}", &long]
        {
            assert_eq!(check(name).unwrap_err().code, Code::BadName, "{name:?}");
        }
    }

    #[test]
    fn a_mention_is_a_whole_name() {
        assert!(mentions("@renさん、お願いします", "Ren"));
        assert!(!mentions("@renji and me@ren.example", "ren"));
    }
}
