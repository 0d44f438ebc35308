//! Tells a held key from separate presses, which a terminal reports alike.
//!
//! A held key pauses once and then repeats quickly. Its first repeat looks like a second press, so
//! after a key has answered, its next answer waits a moment to see whether more repeats follow.

use std::time::Duration;

use crate::console::key::Key;
use crate::team::requests::{NewAnswer, Revision};

/// Presses closer together than this are repeats.
const REPEAT_GAP: Duration = Duration::from_millis(150);
/// The longest pause before the first repeat that keyboard settings offer.
const LONGEST_PAUSE: Duration = Duration::from_millis(2100);

#[derive(Default)]
pub struct HeldKey {
    last_press: Option<(Key, Duration)>,
    is_repeat: bool,
    /// The key has answered, and may not have been let go since.
    has_answered: bool,
    delayed: Option<(Revision, NewAnswer)>,
}

impl HeldKey {
    /// Returns the delayed answer, if this press shows that it was meant.
    pub fn press(&mut self, key: Key, uptime: Duration) -> Option<(Revision, NewAnswer)> {
        let gap = match self.last_press.replace((key, uptime)) {
            Some((last, at)) if last == key => uptime.saturating_sub(at),
            _ => Duration::MAX,
        };
        self.is_repeat = gap < REPEAT_GAP;
        self.has_answered &= gap < LONGEST_PAUSE;
        let delayed = self.delayed.take();
        if self.is_repeat { None } else { delayed }
    }

    pub const fn is_repeat(&self) -> bool {
        self.is_repeat
    }

    /// Returns the answer if it can go at once, and otherwise keeps it until [`Self::due_at`].
    pub fn answer(&mut self, revision: Revision, answer: NewAnswer) -> Option<(Revision, NewAnswer)> {
        if std::mem::replace(&mut self.has_answered, true) {
            self.delayed = Some((revision, answer));
            return None;
        }
        Some((revision, answer))
    }

    pub fn due_at(&self) -> Option<Duration> {
        self.delayed.as_ref().and(self.last_press).map(|(_, at)| at + REPEAT_GAP)
    }

    pub fn take_due(&mut self, uptime: Duration) -> Option<(Revision, NewAnswer)> {
        if self.due_at()? <= uptime { self.delayed.take() } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, HeldKey, NewAnswer, Revision};
    use crate::team::id::RequestId;

    /// How many answers go out when a key is pressed after each gap, with a request always ready.
    fn answers(gaps: impl IntoIterator<Item = u64>) -> usize {
        let mut held = HeldKey::default();
        let mut uptime = Duration::ZERO;
        let mut sent = Vec::new();
        for gap in gaps {
            uptime += Duration::from_millis(gap);
            sent.extend(held.take_due(uptime));
            sent.extend(held.press("a".parse().unwrap(), uptime));
            if !held.is_repeat() {
                sent.extend(held.answer(Revision { request: RequestId(1), number: 1 }, NewAnswer::approval(None)));
            }
        }
        sent.extend(held.take_due(Duration::MAX));
        sent.len()
    }

    #[test]
    fn a_held_key_answers_once_and_separate_presses_each_do() {
        for (pause, gap) in [(200, 20), (500, 33), (660, 40), (2000, 120)] {
            assert_eq!(answers([0, pause].into_iter().chain([gap; 100])), 1, "{pause} {gap}");
        }
        assert_eq!(answers([400; 5]), 5);
    }
}
