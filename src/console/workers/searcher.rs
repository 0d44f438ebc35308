//! Searches on a thread of its own. Each key typed cancels the search before it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};

use tokio::sync::mpsc::UnboundedSender;

use crate::console::event::Event;
use crate::console::event_text;
use crate::mailbox::{Mailbox, Person};
use crate::services::when;
use crate::team::error::{Error, Result};
use crate::team::mail::message::{Kind, Message, Query};
use crate::team::mail::search::{Place, RecordKind, SearchRecord};
use crate::team::members::name::AT_SIGNS;
use crate::team::time::Time;
use crate::text::{find_normalized, normalize};

const MAX_HITS: usize = 200;
/// How much of a hit's line shows before the match.
const LEAD_IN_CHARS: usize = 16;

/// The outcome of searching for what was `typed`.
pub struct SearchResult {
    pub typed: String,
    /// The normalized text to highlight.
    pub term: String,
    /// Newest first. Each one's text is only the part around the match.
    pub hits: Result<Vec<Hit>>,
}

#[derive(Clone)]
pub enum Hit {
    Message(Message),
    Record(SearchRecord),
}

impl Hit {
    pub const fn at(&self) -> Time {
        match self {
            Self::Message(message) => message.at,
            Self::Record(record) => record.at,
        }
    }
}

/// What was typed. `kind:` may name a kind of message, a kind of record, or one word that is both.
struct Search {
    query: Query,
    record_kind: Option<RecordKind>,
}

pub struct Searcher {
    searches: Sender<String>,
    outdated: Arc<AtomicBool>,
}

impl Searcher {
    pub fn start(mut mailbox: Mailbox, events: UnboundedSender<Event>) -> Result<Self> {
        let (searches, inbox) = mpsc::channel::<String>();
        let outdated = Arc::new(AtomicBool::new(false));
        let shared = Arc::clone(&outdated);
        super::spawn("searcher", move || {
            while let Ok(typed) = inbox.recv() {
                shared.store(false, Ordering::SeqCst);
                let typed = inbox.try_iter().last().unwrap_or(typed);
                let flag = Arc::clone(&shared);
                let _ =
                    mailbox.follow_replacement().and_then(|_| mailbox.cancel_when(move || flag.load(Ordering::SeqCst)));
                let _ = events.send(Event::Searched(search(mailbox.as_person(), typed)));
            }
        })?;
        Ok(Self { searches, outdated })
    }

    pub fn search(&self, typed: String) {
        self.outdated.store(true, Ordering::SeqCst);
        let _ = self.searches.send(typed);
    }
}

pub fn search(person: Person<'_>, typed: String) -> SearchResult {
    let search = parse(&typed, person.now());
    let term = search.as_ref().map(|search| normalize(&search.query.text)).unwrap_or_default();
    let hits = search.and_then(|search| find(person, &search, &term));
    SearchResult { typed, term, hits }
}

fn find(person: Person<'_>, Search { query, record_kind }: &Search, term: &str) -> Result<Vec<Hit>> {
    let excerpt = |text: &str| excerpt(text, term);
    let wants_records = query.to.is_none() && (record_kind.is_some() || query.kind.is_none());
    let wants_messages = query.kind.is_some() || record_kind.is_none();
    let mut records = if wants_records { person.search_records(query, *record_kind, excerpt)? } else { Vec::new() };
    let mut messages = if wants_messages { person.search(query, event_text::event_of, excerpt)? } else { Vec::new() };
    // Feedback matches both in the answer and in its plan or review. The answer is kept, since it names its author.
    records.retain(|record| {
        !messages.iter().any(|message| {
            message.kind == Kind::Answer
                && message.request.map(Place::Request).as_ref() == Some(&record.place)
                && message.text == record.text
        })
    });
    // A plan or a review that matches replaces the message that announced it.
    let is_found = |request| records.iter().any(|record| record.place == Place::Request(request));
    messages
        .retain(|message| !matches!(message.kind, Kind::Plan | Kind::Review) || !message.request.is_some_and(is_found));
    let mut hits: Vec<Hit> =
        records.into_iter().map(Hit::Record).chain(messages.into_iter().map(Hit::Message)).collect();
    hits.sort_by_key(|hit| Reverse(hit.at()));
    hits.truncate(MAX_HITS);
    Ok(hits)
}

/// Takes out the filters. The rest is literal text.
fn parse(typed: &str, now: Time) -> Result<Search> {
    let mut record_kind = None;
    let mut query = Query { limit: MAX_HITS, ..Query::default() };
    for word in typed.split_inclusive(char::is_whitespace) {
        let normalized = normalize(word.trim_end());
        let name =
            |value: &str| Some(if value == "you" { "user" } else { value.trim_start_matches(AT_SIGNS) }.to_owned());
        match normalized.split_once(':') {
            Some(("from" | "to" | "kind" | "since", "")) => {}
            Some(("from", value)) => query.from = name(value),
            Some(("to", value)) => query.to = name(value),
            Some(("kind", value)) => {
                (query.kind, record_kind) = (value.parse().ok(), value.parse().ok());
                if query.kind.is_none() && record_kind.is_none() {
                    let kinds: BTreeSet<_> = Kind::ALL
                        .iter()
                        .map(|kind| kind.word())
                        .chain(RecordKind::ALL.iter().map(|kind| kind.word()))
                        .collect();
                    return Err(Error::not_one_of(value, &Vec::from_iter(kinds)));
                }
            }
            Some(("since", value)) => query.since = Some(when::parse(value, now)?),
            _ => query.text.push_str(word),
        }
    }
    Ok(Search { query: Query { text: query.text.trim().to_owned(), ..query }, record_kind })
}

fn excerpt(text: &str, term: &str) -> String {
    let line =
        text.lines().find(|line| !line.trim().is_empty() && normalize(line).contains(term)).unwrap_or(text).trim();
    let at = find_normalized(line, term).first().map_or(0, |found| found.start);
    let start = line[..at].char_indices().rev().nth(LEAD_IN_CHARS).map_or(0, |(start, _)| start);
    format!("{}{}", if start > 0 { "…" } else { "" }, crate::text::clip_bytes(&line[start..], 600))
}

#[cfg(test)]
mod tests {
    use proptest::{prop_assert, prop_assert_eq, proptest};

    use super::{Time, excerpt, normalize, parse};

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_search_parses_or_is_refused(typed in "((from|kind|since|to):|\\PC{0,3}| |9{1,20}d){0,8}", text in "\\PC{0,60}") {
            match parse(&typed, Time(0)) {
                Ok(search) => prop_assert!(excerpt(&text, &normalize(&search.query.text)).len() <= text.len() + '…'.len_utf8()),
                Err(error) => prop_assert_eq!(error.code.exit(), 2),
            }
        }
    }
}
