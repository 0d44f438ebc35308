//! What a round does to the tests that judge it. It leads the reviewer to those lines, and forbids nothing.

mod compare;
mod languages;
mod outline;
mod scripts;
mod tokens;

use serde::{Deserialize, Serialize};

use self::languages::Language;
use self::outline::Outline;
pub use self::scripts::Scripts;
use super::review::{FileKind, ReviewFile};
use crate::text::{Masked, counted, truncate};

/// Changes beyond this many are only counted.
const MOST_LISTED: usize = 500;
const DETAIL_CELLS: usize = 120;

/// A `*` stands for any text, and the path that is compared begins with a slash.
const SNAPSHOTS: &[&str] =
    &["*.snap", "*.snapshot", "*.ambr", "*.golden", "*.approved.*", "*/__snapshots__/*", "*-snapshots/*"];
const CI_FILES: &[&str] = &[
    "/.github/workflows/*",
    "/.github/actions/*",
    "/.forgejo/workflows/*",
    "/.gitea/workflows/*",
    "/.gitlab-ci.yml",
    "/.gitlab/ci/*",
    "/.circleci/*",
    "/.buildkite/*",
    "/.woodpecker*",
    "/.ci/*",
    "/ci/*",
    "/.travis.yml",
    "/.drone.yml",
    "/azure-pipelines*.yml",
    "/bitbucket-pipelines.yml",
    "*/Jenkinsfile",
];

word_enum! {
    /// The gravest comes first.
    TestChangeKind {
        DeletedTest = "deleted_test",
        RemovedAssertion = "removed_assertion",
        NewSkip = "new_skip",
        ChangedAssertion = "changed_assertion",
        CheckScript = "check_script",
        Ci = "ci",
        Snapshot = "snapshot",
        Unknown = "unknown",
    }
}

/// Its JSON is part of the mailbox's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestChange {
    pub kind: TestChangeKind,
    /// As the review lists the file. `None` for what is unknown.
    pub path: Option<String>,
    /// From 1. `None` if it is about the whole file.
    pub line: Option<usize>,
    /// The line is one of the file as it was.
    pub removed: bool,
    /// The test's name, the start of the code, or what is unknown and why.
    pub detail: String,
}

impl TestChange {
    pub fn unknown(why: &str) -> Self {
        let detail = Masked::head(why, 4 * DETAIL_CELLS).to_string();
        Self { kind: TestChangeKind::Unknown, path: None, line: None, removed: false, detail }
    }

    fn of_file(kind: TestChangeKind, path: &str) -> Self {
        Self { kind, path: Some(path.to_owned()), line: None, removed: false, detail: String::new() }
    }

    fn at(kind: TestChangeKind, item: &outline::Item<'_>) -> Self {
        Self {
            line: Some(item.line),
            removed: kind != TestChangeKind::NewSkip,
            detail: truncate(&Masked::head(item.label, 4 * DETAIL_CELLS), DETAIL_CELLS).to_string(),
            ..Self::of_file(kind, item.path)
        }
    }
}

/// A phrase for each kind of change in each file, such as `2 assertions removed in tests/auth.rs`, with those changes.
pub fn summarize(changes: &[TestChange]) -> impl Iterator<Item = (String, &[TestChange])> {
    let groups = changes.chunk_by(|a, b| a.path.is_some() && (a.kind, &a.path) == (b.kind, &b.path));
    groups.map(|group| {
        let (count, path) = (group.len(), group[0].path.as_deref().unwrap_or_default());
        let phrase = match group[0].kind {
            TestChangeKind::DeletedTest => format!("{} deleted in {path}", counted(count, "test")),
            TestChangeKind::RemovedAssertion => format!("{} removed in {path}", counted(count, "assertion")),
            TestChangeKind::NewSkip => format!("{} in {path}", counted(count, "new skip")),
            TestChangeKind::ChangedAssertion => format!("{} edited in {path}", counted(count, "assertion")),
            TestChangeKind::CheckScript => format!("the check's script {path}"),
            TestChangeKind::Ci => format!("the CI file {path}"),
            TestChangeKind::Snapshot => format!("the snapshot {path}"),
            TestChangeKind::Unknown => format!("not known: {}", group[0].detail),
        };
        (phrase, group)
    })
}

/// A changed file, with its text before and after if [`needs_text`] asks for that. A side that it lacks is empty.
pub struct Versions<'a> {
    pub file: &'a ReviewFile,
    pub old: &'a str,
    pub new: &'a str,
}

pub fn needs_text(file: &ReviewFile, scripts: &Scripts) -> bool {
    let may_have_tests = file.paths().any(|path| Language::of(path).is_some_and(|it| it.may_have_tests(path)));
    file.kind != FileKind::Submodule && (may_have_tests || scripts.names(&file.path))
}

/// The gravest first, and then in the order of `files` and their lines.
pub fn find(files: &[Versions<'_>], scripts: &Scripts) -> Vec<TestChange> {
    let (mut old, mut new) = (Outline::default(), Outline::default());
    let mut changes = Vec::new();
    for versions @ Versions { file, .. } in files {
        let tests_before = old.tests.len();
        old.add(&file.path, file.old_path.as_ref().unwrap_or(&file.path), versions.old);
        new.add(&file.path, &file.path, versions.new);
        let kind = kind_of_file(versions, scripts, old.tests.len() > tests_before);
        changes.extend(kind.map(|kind| TestChange::of_file(kind, &file.path)));
    }
    changes.extend(compare::changes(&old, &new));
    changes.sort_by_key(|change| change.kind as u8);
    if let more @ 1.. = changes.len().saturating_sub(MOST_LISTED) {
        changes.truncate(MOST_LISTED);
        changes.push(TestChange::unknown(&format!("{} not listed", counted(more, "more change"))));
    }
    changes
}

/// A file that has tests is judged by them, even if the check names it.
fn kind_of_file(versions: &Versions<'_>, scripts: &Scripts, has_tests: bool) -> Option<TestChangeKind> {
    let file = versions.file;
    let is_among = |patterns| file.paths().any(|path| path_matches(patterns, path));
    if !has_tests && scripts.is_changed(versions) {
        Some(TestChangeKind::CheckScript)
    } else if is_among(CI_FILES) {
        Some(TestChangeKind::Ci)
    } else {
        (is_among(SNAPSHOTS) && file.old_blob.is_some() && file.old_blob != file.blob)
            .then_some(TestChangeKind::Snapshot)
    }
}

pub fn is_test_file(path: &str) -> bool {
    // Fixtures and snapshots are in no language.
    let is_among_tests = || path_matches(&["*/tests/*", "*/test/*", "*/__tests__/*", "*/testdata/*"], path);
    Language::of(path).map_or_else(is_among_tests, |language| language.is_test_file(path))
}

fn path_matches(patterns: &[&str], path: &str) -> bool {
    let path = format!("/{path}");
    patterns.iter().any(|pattern| matches(pattern, &path))
}

/// A `*` stands for any text.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    text.strip_prefix(start)
        .is_some_and(|text| (0..=text.len()).any(|at| text.get(at..).is_some_and(|end| matches(rest, end))))
}

#[cfg(test)]
mod tests;
