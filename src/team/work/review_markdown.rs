//! A review as a pull request's body, and the lines that it shares with an agent's view of one.

use super::review::{FileKind, Review, ReviewFile, ReviewState};
use super::test_changes;
use crate::team::id::MemberId;
use crate::team::members::member::Who;
use crate::team::requests::plan::Plan;
use crate::text::{code_span, first_few, one_line, prefixed};

/// JSON lists every file, but text is kept short for an agent's context.
const LISTED_FILES: usize = 100;
const NAMED: usize = 20;

pub fn markdown(review: &Review, plan: Option<&Plan>, approver: Option<&Who>) -> String {
    let Review { id, round, author, changes, .. } = review;
    let by = review.answered_by.as_ref().map(reviewer).unwrap_or_default();
    let verdict = match review.state {
        ReviewState::Accepted => format!("Accepted by {by}"),
        ReviewState::ChangesRequested => format!("Sent back by {by}"),
        ReviewState::Rejected => format!("Rejected by {by}"),
        ReviewState::Pending => "Not yet reviewed".to_owned(),
        ReviewState::Withdrawn => "Withdrawn".to_owned(),
    };
    let or_none = |lines: Vec<String>, none: &str| if lines.is_empty() { none.to_owned() } else { lines.join("\n") };
    let verified = review.checks.iter().map(|run| format!("- {} {}", code_span(&run.command), run.outcome()));
    let checked = review.merge_check.iter().map(|check| {
        format!("- {} {}, run by telepathy on the merged code", code_span(&check.command), check.outcome())
    });
    let exceptions = exception_lines(review, code_span).iter().map(|line| format!("- {line}")).collect();
    let parts = [
        format!("## {}\n\n{}", one_line(&review.title), prefixed("> ", review.summary.trim()).trim_end()),
        format!(
            "### Review\n\n{verdict}: {id}, round {round}, tree {}. Written by {author}.",
            code_span(changes.tree.as_str())
        ),
        format!(
            "### Plan\n\n{}",
            plan.map_or_else(|| "There was none.".to_owned(), |plan| plan_in_markdown(plan, approver))
        ),
        format!("### Exceptions\n\n{}", or_none(exceptions, "None.")),
        format!("### Checks\n\n{}", or_none(checked.chain(verified).collect(), "None were run.")),
        format!("### Files\n\n{}\n\n{}", changes.size(), file_lines(review, code_span).join("\n")),
    ];
    parts.join("\n\n")
}

fn plan_in_markdown(plan: &Plan, approver: Option<&Who>) -> String {
    let approval = approver.map_or_else(|| "not approved".to_owned(), |by| format!("approved by {}", answerer(by)));
    let paths = first_few(plan.scope.paths.iter().map(|path| code_span(path)), NAMED);
    let paths = if paths.is_empty() { paths } else { format!(" Its paths: {paths}.") };
    format!("{} r{}, {approval}.{paths}\n\n{}", plan.id, plan.revision, prefixed("> ", plan.text.trim()).trim_end())
}

pub fn exception_lines(review: &Review, path: impl Fn(&str) -> String) -> Vec<String> {
    let changes = &review.changes;
    let outside = changes.authors_files().filter(|file| !file.in_plan).map(|file| path(&file.path));
    let untouched = changes.untouched.iter().map(|planned| path(planned));
    let others = changes.files.iter().filter(|file| !file.is_authors()).map(|file| path(&file.path));
    let tests = test_changes::summarize(changes.test_changes.as_deref().unwrap_or_default());
    let lists = [
        ("Tests changed", first_few(tests.map(|(phrase, _)| path(&phrase)), NAMED)),
        ("Outside the plan", first_few(outside, NAMED)),
        ("Planned but untouched", first_few(untouched, NAMED)),
        ("Not shown", first_few(changes.unshown.iter().map(|sign| path(&sign.to_string())), NAMED)),
        ("Set apart as others' work", first_few(others, NAMED)),
    ];
    lists.iter().filter(|(_, paths)| !paths.is_empty()).map(|(label, paths)| format!("{label}: {paths}")).collect()
}

pub fn file_lines(review: &Review, path: impl Fn(&str) -> String) -> Vec<String> {
    let describe = |file: &ReviewFile| {
        let facts = [
            file.old_path.as_ref().map(|old| format!("was {}", path(old))),
            file.old_blob.is_none().then(|| "new".to_owned()),
            file.blob.is_none().then(|| "deleted".to_owned()),
            (file.kind != FileKind::Text).then(|| file.kind.to_string()),
            file.mode_change.clone(),
        ];
        let facts: String = facts.into_iter().flatten().map(|fact| format!(", {fact}")).collect();
        format!("- {} +{} -{}{facts}", path(&file.path), file.added, file.removed)
    };
    let mut files = review.changes.authors_files();
    let mut lines: Vec<String> = files.by_ref().take(LISTED_FILES).map(describe).collect();
    if let more @ 1.. = files.count() + review.changes.unlisted {
        lines.push(format!("- and {more} more"));
    }
    lines
}

pub fn reviewer(who: &Who) -> String {
    if who.id == MemberId::TELEPATHY { who.name.clone() } else { answerer(who) }
}

fn answerer(who: &Who) -> String {
    match who.id {
        MemberId::PERSON => "the person".to_owned(),
        MemberId::TELEPATHY => "the person, in the host's own dialog".to_owned(),
        _ => format!("the lead agent {who}"),
    }
}
