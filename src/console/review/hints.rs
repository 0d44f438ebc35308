//! The keys that the footer offers for the request on screen.

use super::document::diff_base;
use super::{Part, answers, comments, diff, form, on_screen};
use crate::console::keymap::Action;
use crate::console::labels::Labels;
use crate::console::state::State;
use crate::console::views::Hint;
use crate::team::plan::PlanState;
use crate::team::request::RequestKind;

const NEXT_FILE: Hint = (Action::NextFile, "next file");

pub fn hints(state: &State) -> Vec<Hint> {
    let Some(detail) = on_screen(state) else { return vec![(Action::Back, "back")] };
    let request = &detail.request;
    let labels = Labels::of(request);
    let reading = &state.queue.reading;
    let mut hints = Vec::new();
    if form::open(state).is_some() {
        return form::hints(state);
    }
    if matches!(reading.part, Part::Earlier(_)) {
        return vec![(Action::Diff, "latest revision"), (Action::Back, "back")];
    }
    if reading.range_start.is_some() {
        return vec![(Action::Comment, "comment on these lines"), (Action::Back, "cancel")];
    }
    if request.is_open() && request.kind() == RequestKind::Terminal {
        return vec![(Action::Jump, labels.approve), (Action::Reject, "dismiss")];
    }
    if request.is_overrulable() {
        if answers::can_approve(request) {
            hints.push((Action::Approve, "overrule: approve"));
        }
        hints.extend([(Action::RequestChanges, "overrule: changes"), (Action::Reject, "overrule: reject")]);
    } else if request.is_open() {
        hints.push((Action::Approve, labels.approve));
        if !request.choices.is_empty() {
            hints.push((Action::Right, "next option"));
        }
        let reply = if comments::unsent(state, request.id) > 0 { "send comments" } else { labels.reply };
        hints.push((Action::RequestChanges, reply));
        if let Some(shown) = diff::shown(state) {
            hints.extend([NEXT_FILE, (Action::Comment, "comment")]);
            return [hints, diff::hints(shown), vec![(Action::Reject, "reject")]].concat();
        }
        hints.push((Action::Reject, "reject"));
    } else {
        let was_just_approved = state.queue.last_approval.is_some_and(|(_, approved)| approved == request.revision());
        if was_just_approved && detail.plan_state == Some(PlanState::Approved) {
            hints.push((Action::TakeBack, "take back"));
        }
        hints.extend(of_review(state));
        hints.push((Action::Back, "back"));
        return hints;
    }
    hints.extend(of_review(state));
    if !detail.identical.is_empty() {
        hints.push((Action::Together, "together"));
    }
    if detail.base.is_some() {
        hints.push((Action::Diff, if diff_base(state, detail).is_some() { "whole plan" } else { "changes" }));
    }
    if comments::can_comment(request) {
        hints.push((Action::Comment, "comment"));
    }
    hints.push((Action::Source, if reading.source { "formatted" } else { "source" }));
    if request.kind() == RequestKind::Plan {
        hints.push((Action::ApproveWithNote, "approve with a note"));
    }
    hints
}

fn of_review(state: &State) -> Vec<Hint> {
    diff::shown(state).map_or_else(Vec::new, |shown| [vec![NEXT_FILE], diff::hints(shown)].concat())
}
