//! Tells the `@names` that begin a message from its text. Japanese puts no space between the two.

use crate::team::members::member::Member;
use crate::team::members::name;
use crate::team::rules::Group;
use crate::text::normalize;

const COMMAS: [char; 3] = [',', '、', '，'];
const STOPS: [char; 4] = [':', '：', '。', '！'];
const HONORIFICS: [&str; 6] = ["さん", "さま", "様", "くん", "君", "ちゃん"];

/// The names that mail can go to, normalized.
#[derive(Default)]
pub struct Names(Vec<String>);

impl Names {
    pub fn of(members: &[Member], groups: &[Group]) -> Self {
        let names = members.iter().map(|member| &member.name).chain(groups.iter().map(|group| &group.name));
        Self(names.map(|name| normalize(name)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        name::reserved(name).is_some() || self.0.contains(&normalize(name))
    }

    /// The recipients, and the text. An unknown `@name` is a recipient too, so that sending reports it.
    pub fn split<'t>(&self, message: &'t str) -> (Vec<String>, &'t str) {
        let mut recipients = Vec::new();
        let mut rest = message;
        let mut next = message.trim_start().strip_prefix(name::AT_SIGNS);
        while let Some(text) = next {
            let (name, after) = self.first_name(text).unwrap_or_else(|| first_word(text));
            if !name.is_empty() {
                recipients.push(name.to_owned());
            }
            let after = without_honorific(after);
            rest = after.strip_prefix(is_separator).unwrap_or(after);
            if !after.starts_with(char::is_whitespace) {
                rest = rest.trim_start();
            }
            let goes_on = after.strip_prefix(COMMAS).filter(|list| self.continues_list(after, list));
            next = rest.trim_start().strip_prefix(name::AT_SIGNS).or(goes_on);
        }
        (recipients, rest)
    }

    /// The longest known name that `text` starts with, if what follows is no part of a longer one.
    fn first_name<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        let ends = text.char_indices().take(name::MAX_CHARS).map(|(at, c)| at + c.len_utf8());
        let splits = ends.map(|end| text.split_at(end));
        let is_hiragana = |c| matches!(c, 'ぁ'..='ゖ');
        splits.filter(|(name, after)| self.has(name) && (ends_here(after) || after.starts_with(is_hiragana))).last()
    }

    /// Whether `list`, which is `after` without its comma, starts with another recipient.
    fn continues_list(&self, after: &str, list: &str) -> bool {
        let (word, _) = first_word(list);
        // `@mika,rne` is more likely a mistyped name than a sentence.
        let is_typo = after.starts_with(',') && !word.is_empty() && word.is_ascii();
        is_typo || self.first_name(list).is_some_and(|(_, after)| ends_here(after))
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || COMMAS.contains(&c) || STOPS.contains(&c)
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| c.is_whitespace() || COMMAS.contains(&c)).unwrap_or(text.len()))
}

fn ends_here(after: &str) -> bool {
    without_honorific(after).chars().next().is_none_or(is_separator)
}

fn without_honorific(after: &str) -> &str {
    HONORIFICS.iter().find_map(|honorific| after.strip_prefix(honorific)).unwrap_or(after)
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn a_known_name_ends_where_the_text_begins() {
        let names = Names(["太郎", "花子", "mika", "mika2", "ren"].map(String::from).into());
        let cases: [(&str, &[&str], &str); 14] = [
            ("@太郎、お願いします", &["太郎"], "お願いします"),
            ("＠太郎さん、お願いします", &["太郎"], "お願いします"),
            ("@太郎お願いします", &["太郎"], "お願いします"),
            ("@太郎、花子　よろしく", &["太郎", "花子"], "よろしく"),
            ("@太郎、花子に聞いて", &["太郎"], "花子に聞いて"),
            ("@太郎丸 よろしく", &["太郎丸"], "よろしく"),
            ("@mika: go", &["mika"], "go"),
            ("@Mika2 @all go", &["Mika2", "all"], "go"),
            ("@mika,ren go", &["mika", "ren"], "go"),
            ("@mika,rne go", &["mika", "rne"], "go"),
            ("@mika, ren will do it", &["mika"], "ren will do it"),
            ("@mikado go", &["mikado"], "go"),
            ("@mika\n  indented", &["mika"], "  indented"),
            ("ask @mika", &[], "ask @mika"),
        ];
        for (message, recipients, text) in cases {
            let (found, rest) = names.split(message);
            assert_eq!((found.iter().map(String::as_str).collect::<Vec<_>>(), rest), (recipients.to_vec(), text));
        }
    }
}
