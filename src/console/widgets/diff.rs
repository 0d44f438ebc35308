//! Changes as rows, with the words that changed picked out.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffTag, TextDiff, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::line::{Line, expand_tabs};
use super::{Row, hang};
use crate::console::theme::{Role, Theme};
use crate::text::reveal;

/// Past this, a coarser diff will do.
const TIMEOUT: Duration = Duration::from_millis(100);

/// All of `new`, with what `old` had in its place. No unchanged line is left out, since an
/// answer covers those too.
pub fn render(old: &str, new: &str, cells: usize, theme: &Theme) -> Vec<Line> {
    let [old, new] = [old, new].map(|text| format!("{}\n", text.trim_ascii_end()));
    let diff = TextDiff::configure().timeout(TIMEOUT).diff_lines(&old, &new);
    let changes: Vec<_> = diff.iter_all_changes().collect();
    let tagged: Vec<_> = changes.iter().map(|change| (change.tag(), change.value().trim_end_matches('\n'))).collect();
    let mut lines = Vec::new();
    for (change, body) in changes.iter().zip(changed_rows(&tagged, theme)) {
        let mark = [theme.span(line_role(change.tag()), format!("{} ", change.tag()))];
        let source = change.new_index().map_or(0..0, |number| number..number + 1);
        lines.extend(hang(&mark, &mark, &body, cells).into_iter().map(|row| Line { row, source: source.clone() }));
    }
    lines
}

/// A row for each line of a patch, which has its own `+` and `-`.
pub fn patch_rows(patch: &str, theme: &Theme) -> Vec<Row> {
    let tagged = patch.lines().map(|line| match line.split_at_checked(1) {
        Some(("+", rest)) => (ChangeTag::Insert, rest),
        Some(("-", rest)) => (ChangeTag::Delete, rest),
        _ => (ChangeTag::Equal, line),
    });
    let tagged: Vec<_> = tagged.collect();
    let mut rows = changed_rows(&tagged, theme);
    for ((tag, _), row) in tagged.iter().zip(&mut rows) {
        if *tag != ChangeTag::Equal {
            row.insert(0, theme.span(line_role(*tag), tag.to_string()));
        }
    }
    rows
}

/// A row for each of `lines`, with no mark before it. Removed lines are compared with the added
/// ones that follow them.
pub fn changed_rows(lines: &[(ChangeTag, &str)], theme: &Theme) -> Vec<Row> {
    let deadline = Instant::now() + TIMEOUT;
    let mut rows = Vec::new();
    let mut runs = lines.chunk_by(|one, next| one.0 == next.0).peekable();
    while let Some(run) = runs.next() {
        let tag = run[0].0;
        match runs.next_if(|next| tag == ChangeTag::Delete && next[0].0 == ChangeTag::Insert) {
            Some(added) => rows.extend(replacement(run, added, deadline, theme)),
            None => rows.extend(run.iter().map(|(_, line)| vec![theme.span(line_role(tag), expand_tabs(line))])),
        }
    }
    rows
}

fn replacement(
    removed: &[(ChangeTag, &str)],
    added: &[(ChangeTag, &str)],
    deadline: Instant,
    theme: &Theme,
) -> Vec<Row> {
    let texts: [String; 2] =
        [removed, added].map(|lines| lines.iter().map(|(_, line)| expand_tabs(&reveal(line)) + "\n").collect());
    let [old, new] = texts.each_ref().map(|text| words(text));
    let mut old_changed = vec![false; old.len()];
    let mut new_changed = vec![false; new.len()];
    let mut has_kept_a_word = false;
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
        if operation.tag() == DiffTag::Equal {
            has_kept_a_word |= old[operation.old_range()].iter().any(|word| !word.trim().is_empty());
        } else {
            old_changed[operation.old_range()].fill(true);
            new_changed[operation.new_range()].fill(true);
        }
    }
    // Where every word changed, picking them out says nothing.
    let (removed_word, added_word) =
        if has_kept_a_word { (Role::RemovedWord, Role::AddedWord) } else { (Role::Removed, Role::Added) };
    let mut rows = word_rows(&old, &old_changed, (Role::Removed, removed_word), theme);
    rows.extend(word_rows(&new, &new_changed, (Role::Added, added_word), theme));
    rows
}

/// Unicode's words, except that `self.name` is three.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in text.split_word_bounds() {
        while let Some(at) = rest.find(['.', ':']).filter(|at| rest[at + 1..].starts_with(char::is_alphabetic)) {
            words.extend([&rest[..at], &rest[at..=at]]);
            rest = &rest[at + 1..];
        }
        words.push(rest);
    }
    words
}

fn word_rows(words: &[&str], changed: &[bool], (usual, picked): (Role, Role), theme: &Theme) -> Vec<Row> {
    let marked: Vec<(&str, bool)> = words.iter().copied().zip(changed.iter().copied()).collect();
    let row = |line: &[(&str, bool)]| {
        let runs = line[..line.len() - 1].chunk_by(|one, next| one.1 == next.1);
        let span = |run: &[(&str, bool)]| {
            theme.span(if run[0].1 { picked } else { usual }, run.iter().map(|(word, _)| *word).collect::<String>())
        };
        runs.map(span).collect()
    };
    marked.split_inclusive(|(word, _)| *word == "\n").map(row).collect()
}

const fn line_role(tag: ChangeTag) -> Role {
    match tag {
        ChangeTag::Insert => Role::Added,
        ChangeTag::Delete => Role::Removed,
        ChangeTag::Equal => Role::Text,
    }
}

#[cfg(test)]
mod tests {
    use super::{Role, Row, Theme, patch_rows, render};

    fn in_role<'a>(rows: impl IntoIterator<Item = &'a Row>, role: Role) -> Vec<&'a str> {
        let style = Theme::default().style(role);
        rows.into_iter().flatten().filter(|span| span.style == style).map(|span| span.content.as_ref()).collect()
    }

    #[test]
    fn only_the_words_that_changed_are_picked_out() {
        let rows =
            patch_rows(" keep\n-if token.expired {\n-認証を直す\n+if token.stale {\n+認証を消す", &Theme::default());
        assert_eq!(in_role(&rows, Role::RemovedWord), ["expired", "直"]);
        assert_eq!(in_role(&rows, Role::AddedWord), ["stale", "消"]);
    }

    #[test]
    fn every_line_of_the_new_text_shows_under_its_own_number() {
        let old = format!("DROP the table\n{}a tpyo", "same\n".repeat(20));
        let lines = render(&old, &old.replace("tpyo", "typo"), 40, &Theme::default());
        let numbers: Vec<usize> = lines.iter().flat_map(|line| line.source.clone()).collect();
        assert_eq!(numbers, Vec::from_iter(0..22));
        assert_eq!(in_role(lines.iter().map(|line| &line.row), Role::AddedWord), ["typo"]);
    }
}
