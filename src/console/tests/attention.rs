//! Going away and coming back, with a clock that the tests move.

use std::time::Duration;

use super::{ENGLISH, Harness};
use crate::console::event::Event;
use crate::team::mail::message::Draft;

impl Harness {
    pub(super) fn pass_minutes(&mut self, minutes: u64) {
        self.state.now = self.state.now + Duration::from_mins(minutes);
        self.mailbox.freeze_clock(self.state.now);
        self.feed(Event::Tick);
    }

    /// ren writes to the person, and the console shows it. Says whether it is still unread.
    fn hears_unread(&mut self, text: &str) -> bool {
        let draft = Draft { to: vec!["user".into()], text: text.into(), ..Draft::default() };
        self.agent("ren").send(&draft).unwrap();
        assert!(self.screen().contains(text));
        self.mailbox.unseen().unwrap().values().any(|unseen| unseen.for_person > 0)
    }
}

#[test]
fn nothing_is_read_after_minutes_with_no_key_and_the_first_key_opens_the_digest_or_does_its_job() {
    for (first_keys, shows) in [("j", "Wrote to you"), ("\rj\r", "▌"), ("ihello", "hello"), ("3D", "Wrote to you")] {
        let mut harness = Harness::busy(100, 30, ENGLISH);
        harness.keys("N").pass_minutes(2);
        assert!(!harness.hears_unread("just left"));
        harness.pass_minutes(2);
        assert!(harness.hears_unread("long gone"));
        assert!(harness.screen().contains("While you were away (4m): 1 request waiting · ren wrote"));
        let screen = harness.keys(first_keys).screen();
        assert!(screen.contains(shows), "{first_keys:?}: {screen}");
    }
}

#[test]
fn a_glance_at_another_window_is_no_absence() {
    let mut harness = Harness::busy(100, 30, ENGLISH);
    harness.keys("N").pass_minutes(1);
    harness.feed(Event::WindowFocus(false));
    assert!(harness.hears_unread("behind"));
    assert!(!harness.screen().contains("were away"));
    harness.feed(Event::WindowFocus(true));
    assert!(!harness.screen().contains("were away"));
}

#[test]
fn an_absence_keeps_its_true_length_until_the_offer_lapses() {
    let mut harness = Harness::busy(100, 30, ENGLISH);
    harness.keys("N");
    for minutes in [7, 2] {
        harness.feed(Event::WindowFocus(false));
        harness.pass_minutes(minutes);
        assert!(harness.hears_unread("gone"));
        harness.keys("1").pass_minutes(1);
        harness.feed(Event::WindowFocus(false));
        harness.feed(Event::WindowFocus(true));
        let screen = harness.screen();
        assert!(screen.contains(&format!("While you were away ({minutes}m)")), "{screen}");
    }
    harness.pass_minutes(1);
    assert!(!harness.screen().contains("D digest"));
}

#[test]
fn a_notice_leaves_the_hints_and_help_starts_with_the_view_and_can_be_searched() {
    let mut harness = Harness::busy(100, 30, ENGLISH);
    let screen = harness.keys(":nonsense x\r").screen();
    assert!(screen.contains("✗ there is no command") && screen.ends_with("Esc cancel"), "{screen}");
    let help = harness.keys("\x1b4?").screen();
    assert!(help.find("add an item").unwrap() < help.find("write a message").unwrap(), "{help}");
    let found = harness.keys("/ＨＵＮＫ next\r").screen();
    assert!(found.contains("next hunk") && !found.contains("add an item"), "{found}");
    assert!(harness.keys("\x1b").screen().contains("add an item"));
}
