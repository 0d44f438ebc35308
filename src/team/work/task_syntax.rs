//! A task as the person types it: `Rotate keys // for mika, after 1 2`, with its details on later lines.

use crate::team::error::{Code, Error, Result};
use crate::team::id::TaskId;
use crate::team::limits;
use crate::team::members::name::AT_SIGNS;
use crate::team::work::task::{Task, TaskSpec};
use crate::text::{normalize, truncate};

pub const SYNTAX: &str = "title // for NAME, role ROLE, after IDS";

#[derive(Clone, Copy)]
enum Keyword {
    For,
    Role,
    After,
}

/// The task, and the owner that it names.
pub fn parse(text: &str) -> Result<(TaskSpec, Option<String>)> {
    parse_with(text, |_| true)
}

/// In a checklist, a bare number after `after` means one of its boxes. Those numbers are returned apart.
pub fn parse_in_list(text: &str) -> Result<(TaskSpec, Option<String>, Vec<i64>)> {
    let is_id = |word: &str| normalize(word).contains(TaskId::PREFIX);
    let (spec, owner) = parse_with(text, is_id)?;
    let (bare, _) = parse_with(text, |word| !is_id(word))?;
    Ok((spec, owner, bare.after.iter().map(|number| number.0).collect()))
}

/// A word that follows `after` is left out unless `counts` accepts it.
fn parse_with(text: &str, counts: impl Fn(&str) -> bool) -> Result<(TaskSpec, Option<String>)> {
    let (line, details) = text.trim_start().split_once('\n').unwrap_or((text, ""));
    let (title, options) = split_options(line);
    let mut spec = TaskSpec {
        title: title.trim().to_owned(),
        details: details.trim_matches('\n').to_owned(),
        ..TaskSpec::default()
    };
    let mut owner = None;
    let mut role = Vec::new();
    let mut current = None;
    for word in words(options) {
        match (keyword(word), current) {
            (Some(keyword), _) => current = Some(keyword),
            (None, _) if word.starts_with(AT_SIGNS) && owner.is_none() => owner = Some(word),
            (None, Some(Keyword::For)) if owner.is_none() => owner = Some(word),
            (None, Some(Keyword::Role)) => role.push(word),
            (None, Some(Keyword::After)) if counts(word) => spec.after.extend(ids(word)?),
            (None, Some(Keyword::After)) => {}
            (None, _) => return Err(unclear(word)),
        }
    }
    if let Some(last) = words(options).last().filter(|word| keyword(word).is_some()) {
        return Err(unclear(last));
    }
    if !role.is_empty() {
        spec.role = Some(role.join(" "));
    }
    Ok((spec, owner.map(|name| name.trim_start_matches(AT_SIGNS).to_owned())))
}

/// What [`parse`] reads back as the same task. Its owner is changed by assigning it.
pub fn write(task: &Task) -> String {
    let mut options = Vec::from_iter(task.role.as_ref().map(|role| format!("role {role}")));
    if !task.after.is_empty() {
        options.push(task.after.iter().fold("after".to_owned(), |text, id| format!("{text} {id}")));
    }
    let mut text = task.title.clone();
    if !options.is_empty() || split_options(&task.title).0 != task.title {
        text += &format!(" // {}", options.join(", "));
    }
    if !task.details.is_empty() {
        text += &format!("\n{}", task.details);
    }
    text
}

/// A `//` that no keyword follows is part of the title, as in `Remove the // comments`.
fn split_options(line: &str) -> (&str, &str) {
    // A URL has ASCII slashes, so only those need a space before them.
    let ascii = line.rsplit_once("//").filter(|(title, _)| title.ends_with(char::is_whitespace));
    let has_options = |(_, options): &(&str, &str)| {
        words(options).next().is_none_or(|word| keyword(word).is_some() || word.starts_with(AT_SIGNS))
    };
    let splits = ascii.into_iter().chain(line.rsplit_once("／／"));
    splits.max_by_key(|(title, _)| title.len()).filter(has_options).unwrap_or((line, ""))
}

/// One id, or a range such as `3-5` or `tsk-003..tsk-005`.
fn ids(word: &str) -> Result<Vec<TaskId>> {
    let numbers = normalize(word).replace(&format!("{}-", TaskId::PREFIX), "");
    let Some((first, last)) = numbers.split_once("..").or_else(|| numbers.split_once(['-', '–', '−', 'ー', '~', '〜']))
    else {
        return Ok(vec![word.parse()?]);
    };
    match (first.parse(), last.parse()) {
        (Ok(TaskId(first)), Ok(TaskId(last))) if (0..limits::LIST_ENTRIES as i64).contains(&(last - first)) => {
            Ok((first..=last).map(TaskId).collect())
        }
        _ => {
            let hint = format!("Write it like 3-5, with at most {} tasks.", limits::LIST_ENTRIES);
            Err(Code::BadInput.error(format!("\"{}\" is not a range of tasks", truncate(word, 40)), hint))
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",、，".contains(c)).filter(|word| !word.is_empty())
}

fn keyword(word: &str) -> Option<Keyword> {
    match normalize(word).as_str() {
        "for" => Some(Keyword::For),
        "role" => Some(Keyword::Role),
        "after" => Some(Keyword::After),
        _ => None,
    }
}

fn unclear(word: &str) -> Error {
    Code::BadInput.error(format!("it is not clear what \"{word}\" means here"), format!("Write it like: {SYNTAX}"))
}

#[cfg(test)]
mod tests {
    use super::parse;
    use crate::team::id::TaskId;

    #[test]
    fn options_follow_the_title_and_details_follow_the_line() {
        let (spec, owner) =
            parse("鍵の更新　// for ＠太郎、after １, tsk-002 role code review\n  indented\nmore").unwrap();
        assert_eq!((spec.title.as_str(), spec.details.as_str()), ("鍵の更新", "  indented\nmore"));
        assert_eq!((owner.as_deref(), spec.role.as_deref()), (Some("太郎"), Some("code review")));
        assert_eq!(spec.after, [TaskId(1), TaskId(2)]);
    }

    #[test]
    fn full_width_typing_and_ranges_work() {
        for text in [
            "検索　／／　for　太郎　after　１〜３",
            "検索／／ｆｏｒ　太郎、ａｆｔｅｒ　１－３",
            "検索 // @太郎 after tsk-001-tsk-002 3..3",
        ] {
            let (spec, owner) = parse(text).unwrap();
            assert_eq!((spec.title.as_str(), owner.as_deref()), ("検索", Some("太郎")), "{text}");
            assert_eq!(spec.after, [1, 2, 3].map(TaskId), "{text}");
        }
    }

    #[test]
    fn a_title_may_hold_slashes_and_names() {
        for title in ["Remove the // comments", "Upgrade @types/node", "See https://for.example"] {
            assert_eq!(parse(title).unwrap().0.title, title);
        }
        assert_eq!(parse("Keep // for later //").unwrap().0.title, "Keep // for later");
    }

    #[test]
    fn an_option_that_would_be_lost_is_refused() {
        for text in
            ["a // for", "a // for mika ren", "a // after soon", "a // after 3-1", "a // after 1-", "a // after 1-999"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
