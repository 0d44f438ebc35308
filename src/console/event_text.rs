//! What the person reads for a message that stands for an event. Its own text is worded for agents.

use crate::team::id::MemberId;
use crate::team::mail::message::{Message, SenderAction};
use crate::team::members::name::{self, Reserved};
use crate::team::requests::Verdict;
use crate::team::work::lifecycle::{self, Finish};
use crate::team::work::task::listed;
use crate::team::work::update::{RoundFacts, WorkUpdate};
use crate::text::counted;

/// What the sender did, and its own words.
pub fn event_of(message: &Message) -> Option<SenderAction> {
    match &message.work {
        Some(news) => {
            Some(SenderAction { did: describe(news, message.from.id, &news.title), words: news.note.clone() })
        }
        None => message.event.clone(),
    }
}

/// The same for a piece of work whose task has been named already: by the task's id alone.
pub fn brief_event_of(message: &Message) -> Option<SenderAction> {
    let news = message.work.as_ref()?;
    Some(SenderAction { did: describe(news, message.from.id, &news.task?.to_string()), words: news.note.clone() })
}

/// In one piece, for an alert.
pub fn text_of(message: &Message) -> String {
    match event_of(message) {
        Some(SenderAction { did, words: Some(words) }) => format!("{did}: {words}"),
        Some(SenderAction { did, words: None }) => did,
        None => message.text.clone(),
    }
}

pub fn is_landing(message: &Message) -> bool {
    message.work.as_ref().is_some_and(|news| {
        matches!(
            news.event,
            lifecycle::Event::Landed(_) | lifecycle::Event::Merged | lifecycle::Event::MergedOnGitHub(_)
        )
    })
}

pub fn is_setback(message: &Message) -> bool {
    use lifecycle::Event as E;
    message.work.as_ref().is_some_and(|news| matches!(news.event, E::Returned(_) | E::Obstructed(_) | E::Reverted))
}

fn describe(news: &WorkUpdate, by: MemberId, title: &str) -> String {
    use lifecycle::Event as E;
    let WorkUpdate { event, author, round, restored_plan, freed, .. } = news;
    let is_persons = name::reserved(author) == Some(Reserved::Person);
    let whose = if is_persons { "your".to_owned() } else { format!("{author}'s") };
    let base = round.as_ref().map_or("its base branch", RoundFacts::base);
    let (work, number, size) = match round {
        Some(RoundFacts { review, number, size, .. }) => {
            (review.to_string(), format!(" round {number}"), format!(" ({size})"))
        }
        None => (title.to_owned(), String::new(), String::new()),
    };
    let mut did = match event {
        E::HandedIn => format!("handed in {work}{number}{size}: {title}"),
        E::Submitted => format!("handed in {work}{number}{size}, to be checked: {title}"),
        E::CarriedOver => {
            format!("resolved a conflict in prose, so the acceptance of {work} stands for{number}: {title}")
        }
        E::RevertAsked => format!("asked to {}", news.title),
        E::Unrepaired(_) => format!("puts {whose} {work}{number} to you, since it is not fit for {base}: {title}"),
        E::Reverted => format!("reverted {whose} {work} in {base}: {title}"),
        E::HandedInUnreviewed => format!("handed in {work} to land with no review{size}: {title}"),
        E::Finished(Finish::Unchanged) => format!("finished {title}, with no change to review"),
        E::Finished(Finish::OutsideGit) => format!("finished {title} outside git, with no review"),
        E::Finished(Finish::ReviewsOff) => format!("finished {title}, with reviews off"),
        E::Answered(Verdict::Approved) => format!("accepted {whose} {work}{number}: {title}"),
        E::Answered(Verdict::Replied) => format!("sent back {whose} {work}{number}: {title}"),
        E::Answered(Verdict::Rejected) => format!("rejected {whose} {work}{number}: {title}"),
        E::LandingAsked => format!("queued {whose} {work} to land in {base}: {title}"),
        E::LandingDeclined => format!("left {whose} {work} accepted, but not landed: {title}"),
        E::Obstructed(obstacle) => format!("could not land {whose} {work}, {title}: {obstacle}"),
        E::Returned(_) => format!("sent back {whose} {work}{number}: {title}"),
        E::LandingBegan | E::LandingRetried => format!("began to land {whose} {work} in {base}"),
        E::Landed(commit) => format!("landed {whose} {work} in {base} as {commit:.7}: {title}"),
        E::Merged if by == MemberId::PERSON => format!("marked {whose} {work} as landed in {base}: {title}"),
        E::Merged => format!("found {whose} {work} landed in {base} by hand: {title}"),
        E::Published(pull_request) => {
            format!("pushed {whose} {work}{number} to pull request #{pull_request}: {title}")
        }
        E::Commented(count) => format!("found {} on the pull request of {work}: {title}", counted(*count, "comment")),
        E::MergedOnGitHub(commit) => {
            let commit = commit.as_ref().map(|commit| format!(" as {commit:.7}")).unwrap_or_default();
            format!("found {whose} {work} landed in {base} on GitHub{commit}: {title}")
        }
        E::EarlierRoundMerged => {
            format!("found {title} merged on GitHub. What {author} has changed since its last push has not landed")
        }
        E::Resumed => format!("took up {title} again"),
        E::Released => format!("put {title} back in the queue"),
        E::Dropped => format!("dropped {title}"),
    };
    if let Some((plan, displaced)) = restored_plan {
        did += &format!("; {plan} is in force again");
        did.extend(displaced.map(|later| format!(", and {later} is set aside")));
    }
    if !freed.is_empty() {
        did += &format!("; that frees {}", listed(freed));
    }
    did
}
