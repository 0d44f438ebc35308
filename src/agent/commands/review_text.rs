//! A review in words: for an agent, and as a pull request's body.

use crate::agent::wording::{quote, section};
use crate::mailbox::Mailbox;
use crate::services::reviews;
use crate::team::error::Result;
use crate::team::id::MemberId;
use crate::team::member::Who;
use crate::team::plan::Plan;
use crate::team::review::{Check, FileKind, Merge, Review, ReviewFile, ReviewState, ReviewStatus};
use crate::team::words;
use crate::text::{clip_bytes, code_span, counted, first_few, one_line, prefixed, truncate};

/// JSON has them all, but words go into an agent's context.
const LISTED_FILES: usize = 100;
const NAMED: usize = 20;
const DIFF_BYTES: usize = 60_000;

words! {
    Format {
        Text = "text",
        Diff = "diff",
        Markdown = "markdown",
    }
}

pub fn line(review: &Review) -> String {
    let Review { id, round, author, state, title, changes, .. } = review;
    let landed = if review.landed { ", landed" } else { "" };
    one_line(&format!(
        "{id} round {round} by {author} [{state}{landed}]: {} ({})",
        truncate(title, 200),
        changes.size()
    ))
}

pub fn feedback(review: &Review) -> String {
    let by = review.answered_by.as_ref().map(answerer).unwrap_or_default();
    section(&format!("From {by}"), review.feedback.as_deref().map(quote))
}

/// Where the work differs from its plan.
pub fn exceptions(review: &Review) -> String {
    exception_lines(review, one_line).join("\n")
}

pub fn in_full(review: &Review, status: &ReviewStatus) -> Vec<String> {
    let base = review.changes.base_branch.as_deref().unwrap_or("its base");
    let merge = match &status.merge {
        _ if review.landed => String::new(),
        Merge::NotNeeded => String::new(),
        Merge::Clean => format!("It merges cleanly into {base}."),
        Merge::Conflicts(paths) => format!("It conflicts with {base} in {}.", first_few(paths, NAMED)),
        Merge::Unknown(cause) => format!("Whether it merges into {base} is not known: {cause}."),
    };
    let has_moved_on = status.moved_on == Some(true) && !review.is_over();
    let checks = review.checks.iter().map(|check| one_line(&format!("- {}: {}", check.outcome(), check.command)));
    vec![
        line(review),
        quote(&review.summary),
        exceptions(review),
        section("Checks", checks),
        one_line(&merge),
        if has_moved_on { "The work has moved on since this round." } else { "" }.to_owned(),
        section("Files", file_lines(review, one_line)),
        feedback(review),
    ]
}

/// The author's changes, as far as one reply has room.
pub fn diff(mailbox: &Mailbox, review: &Review) -> Result<String> {
    let mut text = String::new();
    let mut files = review.changes.authors_files().filter(|file| file.kind == FileKind::Text).peekable();
    while let Some(file) = files.next_if(|_| text.len() <= DIFF_BYTES) {
        text += &format!("{}:\n{}\n", one_line(&file.path), quote(&reviews::patch(mailbox, review, file)?));
    }
    if text.len() <= DIFF_BYTES {
        return Ok(text.trim_end().to_owned());
    }
    let whole = one_line(&review.changes.place.work_tree);
    Ok(format!(
        "{}\n(Cut here, with {} to go. The files are in {whole}.)",
        clip_bytes(&text, DIFF_BYTES),
        counted(files.count(), "file")
    ))
}

pub fn markdown(review: &Review, plan: Option<&Plan>, approver: Option<&Who>) -> String {
    let Review { id, round, author, changes, .. } = review;
    let by = review.answered_by.as_ref().map(answerer).unwrap_or_default();
    let verdict = match review.state {
        ReviewState::Accepted => format!("Accepted by {by}"),
        ReviewState::ChangesRequested => format!("Sent back by {by}"),
        ReviewState::Rejected => format!("Rejected by {by}"),
        ReviewState::Pending => "Not yet reviewed".to_owned(),
        ReviewState::Withdrawn => "Withdrawn".to_owned(),
    };
    let or_none = |lines: Vec<String>, none: &str| if lines.is_empty() { none.to_owned() } else { lines.join("\n") };
    let check = |check: &Check| format!("- {} {}", code_span(&check.command), check.outcome());
    let exceptions = exception_lines(review, code_span).iter().map(|line| format!("- {line}")).collect();
    let parts = [
        format!("## {}\n\n{}", one_line(&review.title), prefixed("> ", review.summary.trim()).trim_end()),
        format!(
            "### Review\n\n{verdict}: {id}, round {round}, tree {}. Written by {author}.",
            code_span(&changes.tree)
        ),
        format!(
            "### Plan\n\n{}",
            plan.map_or_else(|| "There was none.".to_owned(), |plan| plan_in_markdown(plan, approver))
        ),
        format!("### Exceptions\n\n{}", or_none(exceptions, "None.")),
        format!("### Checks\n\n{}", or_none(review.checks.iter().map(check).collect(), "None were run.")),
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

fn exception_lines(review: &Review, path: impl Fn(&str) -> String) -> Vec<String> {
    let changes = &review.changes;
    let outside = changes.authors_files().filter(|file| !file.in_plan).map(|file| path(&file.path));
    let untouched = changes.untouched.iter().map(|planned| path(planned));
    let others = changes.files.iter().filter(|file| !file.is_authors()).map(|file| path(&file.path));
    let lists = [
        ("Outside the plan", first_few(outside, NAMED)),
        ("Planned but untouched", first_few(untouched, NAMED)),
        ("Set apart as others' work", first_few(others, NAMED)),
    ];
    lists.iter().filter(|(_, paths)| !paths.is_empty()).map(|(label, paths)| format!("{label}: {paths}")).collect()
}

fn file_lines(review: &Review, path: impl Fn(&str) -> String) -> Vec<String> {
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

fn answerer(who: &Who) -> String {
    match who.id {
        MemberId::PERSON => "the person".to_owned(),
        MemberId::TELEPATHY => "the person, in the host's own dialog".to_owned(),
        _ => format!("the lead agent {who}"),
    }
}
