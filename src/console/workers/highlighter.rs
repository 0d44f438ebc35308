//! Colours the code on screen, on a thread of its own and only a little further than it has been read.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use tokio::sync::mpsc::UnboundedSender;

use crate::console::event::Event;
use crate::console::widgets::diff::{Highlighter, Patch, Syntaxes};
use crate::team::error::Result;

/// So that paging finds its colours there, and scrolling by lines seldom causes a second frame.
const LINES_AHEAD: usize = 300;

/// Each patch on screen, and how many of its lines there are down to the last one shown.
pub type CodeOnScreen = Vec<(Arc<Patch>, usize)>;

pub struct HighlightWorker {
    wanted: CodeOnScreen,
    /// `None` until there is something to colour.
    queries: Option<Sender<CodeOnScreen>>,
    events: UnboundedSender<Event>,
}

impl HighlightWorker {
    pub const fn new(events: UnboundedSender<Event>) -> Self {
        Self { wanted: Vec::new(), queries: None, events }
    }

    pub fn follow(&mut self, wanted: &CodeOnScreen) -> Result<()> {
        if wanted.is_empty() || *wanted == self.wanted {
            return Ok(());
        }
        self.wanted.clone_from(wanted);
        let queries = match &self.queries {
            Some(queries) => queries,
            None => {
                let (queries, inbox) = mpsc::channel();
                let events = self.events.clone();
                super::spawn("highlighter", move || run(&inbox, &events))?;
                self.queries.insert(queries)
            }
        };
        let _ = queries.send(wanted.clone());
        Ok(())
    }
}

fn run(inbox: &Receiver<CodeOnScreen>, events: &UnboundedSender<Event>) {
    let syntaxes = Syntaxes::load();
    let mut highlighters: HashMap<u64, Highlighter> = HashMap::new();
    let mut next = None;
    while let Some(wanted) = next.take().or_else(|| inbox.recv().ok()) {
        highlighters.retain(|fingerprint, _| wanted.iter().any(|(patch, _)| patch.fingerprint == *fingerprint));
        // What is on screen goes out before anything is read ahead.
        for (margin, ahead) in [(0, 0), (LINES_AHEAD / 2, LINES_AHEAD)] {
            let mut has_news = false;
            for (patch, shown) in &wanted {
                let highlighter = highlighters
                    .entry(patch.fingerprint)
                    .or_insert_with(|| Highlighter::new(Arc::clone(patch), &syntaxes));
                if highlighter.colours.line_count() >= shown + margin {
                    continue;
                }
                while next.is_none()
                    && highlighter.colours.line_count() < shown + ahead
                    && highlighter.advance(&syntaxes)
                {
                    has_news = true;
                    next = inbox.try_iter().last();
                }
            }
            if has_news {
                let colours =
                    highlighters.iter().map(|(fingerprint, each)| (*fingerprint, each.colours.clone().into()));
                let _ = events.send(Event::Highlighted(colours.collect()));
            }
        }
    }
}
