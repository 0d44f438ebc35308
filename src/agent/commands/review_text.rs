//! A review in words for an agent.

use crate::agent::wording::{quote, section};
use crate::mailbox::Mailbox;
use crate::services::work;
use crate::system::git::ContextLines;
use crate::team::error::Result;
use crate::team::word_enum;
use crate::team::work::check::{CheckState, last_lines};
use crate::team::work::review::{FileKind, Merge, Review, ReviewState, ReviewStatus};
use crate::team::work::review_markdown::{exception_lines, file_lines, reviewer};
use crate::text::{clip_bytes, counted, first_few, one_line, truncate};

const NAMED: usize = 20;
const OUTPUT_LINES: usize = 5;
const DIFF_BYTES: usize = 60_000;

word_enum! {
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
    let by = review.answered_by.as_ref().map(reviewer).unwrap_or_default();
    section(&format!("From {by}"), review.feedback.as_deref().map(quote))
}

/// What telepathy's own run of the person's check came to, with its output if that is worth reading.
pub fn merge_check(review: &Review) -> String {
    let Some(check) = &review.merge_check else { return String::new() };
    let line = one_line(&format!("The person's check {}: {}", check.outcome(), check.last_command()));
    if check.state == CheckState::Passed || check.output.is_empty() {
        line
    } else {
        format!("{line}\n{}", quote(&last_lines(&check.output)))
    }
}

/// Where the work differs from its plan, and what it does to tests.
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
        Merge::InBase => format!("{base} has this change already."),
        Merge::After(title) => format!("It is built on {title}, and lands only after that."),
        Merge::Obstructed(obstacle) => format!("It cannot land now: {obstacle}."),
        Merge::Unknown(cause) => format!("Whether it merges into {base} is not known: {}.", one_line(cause)),
    };
    let is_stale = status.is_stale == Some(true) && review.state == ReviewState::Pending;
    let checks = review.checks.iter().flat_map(|check| {
        let output =
            check.last_lines(OUTPUT_LINES).into_iter().map(|line| format!("  {}", quote(&truncate(line, 200))));
        std::iter::once(one_line(&format!("- {}: {}", check.outcome(), check.command))).chain(output)
    });
    vec![
        line(review),
        quote(&review.summary),
        exceptions(review),
        merge_check(review),
        review.pull_request.as_ref().map(|each| format!("Pull request {}", each.summary())).unwrap_or_default(),
        section("What the author claims to have run", checks),
        one_line(&merge),
        if is_stale { "The work has moved on since this round." } else { "" }.to_owned(),
        section("Files", file_lines(review, one_line)),
        feedback(review),
    ]
}

/// The author's changes, as far as one reply has room.
pub fn diff(mailbox: &Mailbox, review: &Review) -> Result<String> {
    let mut text = String::new();
    let files = Vec::from_iter(review.changes.authors_files().filter(|file| file.kind == FileKind::Text));
    let mut patches = work::patches(mailbox, review, &files, ContextLines::Usual);
    let mut left = files.len();
    while text.len() <= DIFF_BYTES
        && let Some((file, diff)) = patches.next().transpose()?
    {
        text += &format!("{}:\n{}\n", one_line(&file.path), quote(&diff.hunks));
        left -= 1;
    }
    if text.len() <= DIFF_BYTES {
        return Ok(text.trim_end().to_owned());
    }
    let whole = one_line(&review.changes.checkout.work_tree);
    Ok(format!(
        "{}\n(Cut here, with {} to go. The files are in {whole}.)",
        clip_bytes(&text, DIFF_BYTES),
        counted(left, "file")
    ))
}
