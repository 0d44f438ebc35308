//! A file that gets a tick had every changed line on screen, judged from the screen's cells alone.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::Duration;

use proptest::prelude::{Strategy, prop, prop_oneof};
use proptest::sample::select;
use proptest::test_runner::{Config, TestRunner};
use ratatui::layout::Rect;

use super::Harness;
use crate::console::event::Event;
use crate::console::requests::review::shown;
use crate::console::workers::{self, Watched};
use crate::services::{checkout, work};
use crate::team::id::{ReviewId, TaskId};
use crate::team::work::attempt::Work;

const PATHS: [&str; 4] = ["src/a.py", "src/b.rs", "tests/c.rs", "d.lock"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Keep,
    Add,
    Remove,
    Replace,
    Reindent,
}

/// An edit, the lines that it is made to, and the words in each.
type Run = (Edit, usize, usize);

#[derive(Clone, Debug)]
enum Step {
    Keys(&'static str),
    Resize(u16, u16),
    /// git is slower than the next key.
    Lag,
}

/// A word that occurs in only one line, and the sign that it has to be shown with.
type Signed = (char, String);

#[derive(Default)]
struct File {
    old: String,
    new: String,
    changed: Vec<Signed>,
    reindented: Vec<Signed>,
}

impl File {
    fn new(runs: &[Run], numbers: &mut impl Iterator<Item = u32>) -> Self {
        let mut file = Self::default();
        let lines = runs.iter().chain(&[(Edit::Add, 1, 1)]);
        for (edit, length) in lines.flat_map(|&(edit, lines, length)| vec![(edit, length); lines]) {
            let mut line = || Vec::from_iter(numbers.take(length).map(|number| format!("w{number}x")));
            let (old, new) = match edit {
                Edit::Keep | Edit::Reindent => (line(), None),
                Edit::Add => (Vec::new(), Some(line())),
                Edit::Remove => (line(), Some(Vec::new())),
                Edit::Replace => (line(), Some(line())),
            };
            let new = new.unwrap_or_else(|| old.clone());
            let indent = if edit == Edit::Reindent { "    " } else { "" };
            for (text, indent, sign, words) in [(&mut file.old, "", '-', old), (&mut file.new, indent, '+', new)] {
                text.extend((!words.is_empty()).then(|| format!("{indent}{}\n", words.join(" "))));
                let ends = words.first().into_iter().chain(words.last()).map(|word| (sign, word.clone()));
                match edit {
                    Edit::Keep => {}
                    Edit::Reindent => file.reindented.extend(ends),
                    _ => file.changed.extend(ends),
                }
            }
        }
        file
    }
}

struct Session {
    harness: Harness,
    files: Vec<File>,
    seen: HashSet<Signed>,
    is_lagging: bool,
    has_folded: bool,
}

impl Session {
    fn new(runs: &[Vec<Run>]) -> Self {
        let mut numbers = 0..;
        let files = Vec::from_iter(runs.iter().map(|runs| File::new(runs, &mut numbers)));
        let mut harness = Harness::empty(130, 24);
        let (repo, shop) = harness.init_shop();
        let write = |text: fn(&File) -> &str| {
            for (path, file) in PATHS.map(|path| shop.join(path)).iter().zip(&files) {
                crate::system::private::write_with_folders(path, text(file)).unwrap();
            }
        };
        write(|file| &file.old);
        repo.commit_all("Start").unwrap();
        harness.start_task("mika", &shop);
        write(|file| &file.new);
        let checkout = checkout::discover(&shop);
        work::submit(harness.agent("mika"), Work::Task(TaskId(1)), &checkout, Some("Keys now rotate daily.")).unwrap();
        harness.keys("w");
        Self { harness, files, seen: HashSet::new(), is_lagging: false, has_folded: false }
    }

    /// Does what the watchers' threads would.
    fn read_from_git(&mut self) {
        let Harness { state, mailbox, .. } = &self.harness;
        let Some(shown) = shown(state) else { return };
        let patch = shown.wanted_patch().filter(|_| shown.patch().is_none());
        let patch = patch.map(|query| Watched { found: workers::patch(mailbox, &query), query });
        let search = shown
            .wanted_search()
            .filter(|query| Watched::found_for(state.diffs.match_counts.as_ref(), query).is_none());
        let counts = search.map(|query| Watched { found: workers::match_counts(mailbox, &query), query });
        let patch = patch.map(|patch| Event::PatchRead(Some(patch)));
        for event in patch.into_iter().chain(counts.map(|counts| Event::ReviewSearched(Some(counts)))) {
            self.harness.feed(event);
        }
    }

    fn look(&mut self) -> String {
        if !std::mem::take(&mut self.is_lagging) {
            self.read_from_git();
        }
        let screen = self.harness.screen();
        for column in screen.split(['\n', '│', '┃']) {
            let mut words = column.trim_start_matches(|c: char| "▸▌ ".contains(c) || c.is_ascii_digit()).split(' ');
            if let Some(sign) = words.next().and_then(|sign| sign.parse().ok()) {
                self.seen.extend(words.map(|word| (sign, word.to_owned())));
            }
        }
        screen
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Keys(keys) => {
                for key in keys.chars() {
                    self.look();
                    self.has_folded |= key == 'b';
                    self.harness.state.uptime += Duration::from_secs(20);
                    self.harness.feed(Event::Key(super::key(key)));
                }
            }
            Step::Resize(columns, rows) => self.harness.buffer.resize(Rect::new(0, 0, *columns, *rows)),
            Step::Lag => self.is_lagging = true,
        }
    }

    /// Returns how many files have a tick.
    fn check_ticks(&self) -> usize {
        let mailbox = &self.harness.mailbox;
        let viewed = mailbox.viewed_files(mailbox.review(ReviewId(1)).unwrap().request).unwrap();
        for (path, file) in PATHS.iter().zip(&self.files).filter(|(path, _)| viewed.iter().any(|mark| mark.0 == **path))
        {
            let may_be_folded = self.has_folded && path.ends_with(".rs");
            for word in file.changed.iter().chain(file.reindented.iter().filter(|_| !may_be_folded)) {
                assert!(self.seen.contains(word), "{path} has a tick, and {word:?} was never shown");
            }
        }
        viewed.len()
    }
}

fn files() -> impl Strategy<Value = Vec<Vec<Run>>> {
    let edit = select(vec![Edit::Keep, Edit::Keep, Edit::Add, Edit::Remove, Edit::Replace, Edit::Reindent]);
    prop::collection::vec(prop::collection::vec((edit, 1..12_usize, select(vec![1, 3, 25])), 1..7), PATHS.len())
}

#[test]
fn a_file_with_a_tick_had_every_changed_line_on_screen() {
    let keys = [
        " ", "   ", "     ", "]", "]", "[", "}", "{", "jjj", "k", "g", "G", "+", "-", "f", "b", "|", "\r", "/7x\r",
        "n", "N", "Vj\x1b", "cWhy?\r", "? \x1b", "e",
    ];
    let step = prop_oneof![
        12 => select(keys.to_vec()).prop_map(Step::Keys),
        1 => (50..180_u16, 12..40_u16).prop_map(|(columns, rows)| Step::Resize(columns, rows)),
        1 => proptest::strategy::Just(Step::Lag),
    ];
    let ticks = Cell::new(0);
    let mut runner = TestRunner::new(Config { max_shrink_iters: 20, ..crate::testing::seeded(10) });
    let outcome = runner.run(&(files(), prop::collection::vec(step, 20..50)), |(files, steps)| {
        let mut session = Session::new(&files);
        for step in &steps {
            session.take(step);
            session.check_ticks();
        }
        ticks.set(ticks.get() + session.check_ticks());
        Ok(())
    });
    outcome.unwrap();
    assert!(ticks.get() >= 8, "too few ticks to judge by: {}", ticks.get());
}

#[test]
fn space_alone_views_every_file_however_slow_git_is_and_never_answers() {
    let runs = vec![(Edit::Replace, 9, 25), (Edit::Keep, 20, 1), (Edit::Reindent, 9, 3)];
    let mut session = Session::new(&vec![runs; PATHS.len()]);
    for step in [Step::Keys("  "), Step::Lag].iter().cycle().take(50) {
        session.take(step);
    }
    let screen = session.look();
    assert_eq!(session.check_ticks(), PATHS.len(), "{screen}");
    assert!(screen.contains("You have viewed every file") && session.harness.answers.is_empty(), "{screen}");
    session.take(&Step::Keys("a"));
    assert_eq!(session.harness.answers.len(), 1);
}
