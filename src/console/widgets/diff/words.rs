//! Finds which added line each removed one became, and the words that changed between the two.

use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_segmentation::UnicodeSegmentation;

use super::PatchLine;
use crate::console::widgets::line::expand_tabs;
use crate::text::reveal;

/// How far among the added lines a removed one is looked for.
const LOOK_AHEAD: usize = 30;

/// `lines` are removed ones and then added ones. With `interleaves`, each added line is put after its removed one.
pub(super) fn compare(lines: &mut [PatchLine], interleaves: bool, deadline: Instant) {
    let first_added = lines.partition_point(|line| line.kind.is_removed());
    if first_added == 0 || first_added == lines.len() {
        return;
    }
    let texts = Vec::from_iter(lines.iter().map(|line| reveal(&line.text).into_owned()));
    let words = Vec::from_iter(texts.iter().map(|text| words(text)));
    let rows = pair_up(&words, first_added, deadline);
    for row in &rows {
        if let [Some(old), Some(new)] = *row
            && let Some(changed) = changed_words(&words[old], &words[new], deadline)
        {
            [lines[old].changed_words, lines[new].changed_words] = changed;
        }
    }
    if interleaves {
        let ordered = Vec::from_iter(rows.into_iter().flatten().flatten().map(|index| lines[index].clone()));
        lines.clone_from_slice(&ordered);
    }
}

/// Rows of a removed and an added line. Lines that are alike go together, and those between them go in order.
fn pair_up(lines: &[Vec<&str>], first_added: usize, deadline: Instant) -> Vec<[Option<usize>; 2]> {
    let sorted = Vec::from_iter(lines.iter().map(|words| {
        let mut words = Vec::from_iter(words.iter().copied().filter(|word| !word.trim().is_empty()));
        words.sort_unstable();
        words
    }));
    let mut rows = Vec::new();
    let mut zip = |mut old: Range<usize>, mut new: Range<usize>| {
        rows.extend(std::iter::from_fn(|| Some([old.next(), new.next()]).filter(|row| *row != [None; 2])));
    };
    let (mut next_old, mut next_new) = (0, first_added);
    for old in (0..first_added).take_while(|_| Instant::now() < deadline) {
        if let Some(new) = (next_new..lines.len()).take(LOOK_AHEAD).find(|&new| are_alike(&sorted[old], &sorted[new])) {
            zip(next_old..old, next_new..new);
            zip(old..old + 1, new..new + 1);
            (next_old, next_new) = (old + 1, new + 1);
        }
    }
    zip(next_old..first_added, next_new..lines.len());
    rows
}

/// Whether two lines share most of their text. Their words are sorted.
fn are_alike(one: &[&str], other: &[&str]) -> bool {
    let mut rest = other.iter().peekable();
    let shared = one.iter().filter(|word| {
        while rest.next_if(|next| next < word).is_some() {}
        rest.next_if_eq(word).is_some()
    });
    4 * size(shared) > size(one) + size(other)
}

/// As bytes of each line once its tabs are expanded. `None` where so much changed that picking it out says nothing.
fn changed_words(old: &[&str], new: &[&str], deadline: Instant) -> Option<[Vec<Range<usize>>; 2]> {
    let steps = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
    let (kept, changed): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.tag() == DiffTag::Equal);
    if 5 * size(kept.iter().flat_map(|step| &old[step.old_range()])) < size(old).min(size(new)) {
        return None;
    }
    // Beside a change of words, one of indentation is noise.
    let has_new_words = changed.iter().any(|step| size(&old[step.old_range()]) + size(&new[step.new_range()]) > 0);
    Some([
        bytes_of(old, changed.iter().map(|step| step.old_range()), has_new_words),
        bytes_of(new, changed.iter().map(|step| step.new_range()), has_new_words),
    ])
}

/// Runs that only a space parts are joined, which is easier on the eye.
fn bytes_of(words: &[&str], runs: impl Iterator<Item = Range<usize>>, skips_indent: bool) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    for word in words {
        starts.push(starts[starts.len() - 1] + expand_tabs(word).len());
    }
    let mut bytes: Vec<Range<usize>> = Vec::new();
    let indent = words.iter().take_while(|word| skips_indent && word.trim().is_empty()).count();
    for run in runs.map(|run| run.start.max(indent)..run.end).filter(|run| !run.is_empty()) {
        match bytes.last_mut() {
            Some(last) if last.end + 1 == starts[run.start] && words[run.start - 1] == " " => {
                last.end = starts[run.end]
            }
            _ => bytes.push(starts[run.start]..starts[run.end]),
        }
    }
    bytes
}

fn size<'a>(words: impl IntoIterator<Item = &'a &'a str>) -> usize {
    words.into_iter().map(|word| word.trim().len()).sum()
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

#[cfg(test)]
mod tests {
    use crate::console::widgets::diff::Patch;

    #[test]
    fn only_the_words_that_changed_are_picked_out() {
        for (diff, changed) in [
            (" keep\n-if token.expired {\n-認証を直す\n+if token.stale {\n+認証を消す", "expired/直/stale/消"),
            ("-a tpyo\n+a typo", "tpyo/typo"),
            ("-return one two;\n+return three four;", "one two/three four"),
            ("-\tindented\n+    indented", "    /    "),
            ("-  call(a)\n+    call(b)", "a/b"),
            ("-let kept = 1;\n+new line;\n+let kept = 2;", "1/2"),
            ("-nothing alike;\n+all different;", ""),
        ] {
            let patch = Patch::of_block("", diff, true);
            let lines = patch.lines.iter();
            let words = lines.flat_map(|line| line.changed_words.iter().map(|bytes| &line.shown()[bytes.clone()]));
            assert_eq!(Vec::from_iter(words).join("/"), changed, "{diff}");
        }
    }
}
