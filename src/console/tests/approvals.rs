//! Whatever gets approved had all its text on the page, judged from the screen's cells alone.
//!
//! Each generated word starts and ends with a character that occurs nowhere else, so it can be found
//! however the page wraps it.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use proptest::prelude::{Just, Strategy, any, prop, prop_oneof};
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;
use ratatui::layout::Rect;
use serde_json::{Map, Value, json};

use super::Harness;
use crate::console::event::Event;
use crate::console::requests::on_screen;
use crate::mailbox::Lock;
use crate::team::id::PlanId;
use crate::team::members::member::MEMBER_ROLE;
use crate::team::members::session::SessionSpec;
use crate::team::requests::plan::{NewPlan, PlanState};
use crate::team::requests::{Dialog, DialogKind, Permission, RequestKind, Revision, Verdict};

/// What a word holds, as typed and as it has to be shown.
const MIDDLES: &[(&str, &str)] = &[
    ("2*3*4", "2*3*4"),
    ("/*.o", "/*.o"),
    ("a_b_c", "a_b_c"),
    ("ls|rm", "ls|rm"),
    ("<b>", "<b>"),
    ("&amp;", "&amp;"),
    ("C:\\.git", "C:\\.git"),
    ("~/x", "~/x"),
    ("a\u{200b}b", "a<U+200B>b"),
    ("a\u{e0041}", "a<U+E0041>"),
];

/// Markdown blocks, with a word at each `@`.
const BLOCKS: &[&str] = &[
    "@ @ @ @ @ @ @ @ @ @ @ @ @ @",
    "# @ @",
    "@ @\n===",
    "@ **@** and *@* and `@` and ~~@~~",
    "- @\n  - @ @\n- [ ] @\n- [x] @",
    "7. @\n7. @\n\n   @",
    "> @ @\n> > @",
    "| @ | @ |\n|---|--:|\n| @ | `@` |\n| @ @ @ | @ |",
    "| @ |\n|---|\n| @ | @ |",
    "```\n@ @\n\n\t@\n```",
    "```sh @\n@\n```",
    "```diff\n-@ @\n+@ @\n @\n```",
    "    @ @",
    "[@](@) ![@](@ \"@\")",
    "[@]: @",
    "<!-- @ -->",
    "<details>\n@\n</details>",
    "@[^1]\n\n[^1]: @",
    "---\n@: @\n---",
    "```\n@",
];

type Middles = Vec<(&'static str, &'static str)>;

#[derive(Clone, Debug)]
struct Word {
    first: char,
    shown: &'static str,
    last: char,
}

#[derive(Clone, Debug, Default)]
struct Text {
    typed: String,
    words: Vec<Word>,
}

#[derive(Clone, Debug)]
enum Shape {
    Text(&'static str, Middles),
    Other(Value),
    List(Vec<Shape>),
    Object(Vec<(Option<&'static str>, Shape)>),
}

#[derive(Clone, Debug)]
enum Step {
    Plan(Vec<(&'static str, Middles)>),
    /// Replaces one block of the newest plan.
    Revise(Index, &'static str, Middles),
    Prompt(Shape),
    Keys(&'static str),
    Resize(u16, u16),
}

fn middles() -> impl Strategy<Value = Middles> {
    prop::collection::vec(prop_oneof![3 => Just(("", "")), 1 => select(MIDDLES)], 1..6)
}

fn arguments() -> impl Strategy<Value = Shape> {
    let leaf = prop_oneof![
        3 => (select(&["@", "@ @ @", "@\n```\n@ @\n"][..]), middles()).prop_map(|(form, words)| Shape::Text(form, words)),
        1 => (select(BLOCKS), middles()).prop_map(|(form, words)| Shape::Text(form, words)),
        1 => select(vec![json!(false), json!(null), json!(7), json!([])]).prop_map(Shape::Other),
    ];
    let name = || prop::option::of(select(&["command", "file_path", "content", "old_string", "new_string"][..]));
    let object = move |value| prop::collection::vec((name(), value), 1..6).prop_map(Shape::Object);
    let value = leaf.prop_recursive(2, 12, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 1..3).prop_map(Shape::List), object(inner)]
    });
    object(value.boxed())
}

fn step() -> impl Strategy<Value = Step> {
    let keys = [
        "a", "aaa", "aaaaaa", "w", "w", "waaaa", "jjj", "k", " ", "g", "G", "v", "d", "u", "A\r", "rno\r", "\x1b",
        "\r", "+", "-", "f", "b", "|", "n", "      a",
    ];
    prop_oneof![
        2 => prop::collection::vec((select(BLOCKS), middles()), 1..12).prop_map(Step::Plan),
        3 => (any::<Index>(), select(BLOCKS), middles()).prop_map(|(at, form, words)| Step::Revise(at, form, words)),
        2 => arguments().prop_map(Step::Prompt),
        14 => select(keys.to_vec()).prop_map(Step::Keys),
        1 => (50..140_u16, 15..40_u16).prop_map(|(columns, rows)| Step::Resize(columns, rows)),
    ]
}

/// What was asked in one revision of a request, and what became of it.
#[derive(Default)]
struct Asked {
    text: Text,
    seen: HashSet<char>,
    /// The person jumped or changed the layout, and may have passed over some of the page.
    jumped: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Approvals {
    plans: usize,
    revisions: usize,
    prompts: usize,
}

struct Session {
    harness: Harness,
    characters: std::ops::RangeFrom<char>,
    newest_plan: Option<(PlanId, Vec<Text>)>,
    asked: HashMap<Revision, Asked>,
    /// Each keeps a permission prompt open, as its hook would.
    hooks: Vec<Option<Lock>>,
    approvals: Approvals,
}

impl Session {
    fn new(approvals: Approvals) -> Self {
        let harness = Harness::empty(100, 24);
        harness.join("ren", MEMBER_ROLE);
        Self { harness, characters: '一'.., newest_plan: None, asked: HashMap::new(), hooks: Vec::new(), approvals }
    }

    fn write(&mut self, form: &str, middles: &[(&str, &'static str)]) -> Text {
        let mut text = Text::default();
        let mut parts = form.split('@');
        text.typed.extend(parts.next());
        for (part, &(typed, shown)) in parts.zip(middles.iter().cycle()) {
            let [first, last] = [(); 2].map(|()| self.characters.next().unwrap());
            text.typed += &format!("{first}{typed}{last}{part}");
            text.words.push(Word { first, shown, last });
        }
        text
    }

    fn word(&mut self, words: &mut Vec<Word>) -> String {
        let text = self.write("@", &[("", "")]);
        words.extend(text.words);
        text.typed
    }

    fn json(&mut self, shape: &Shape, words: &mut Vec<Word>) -> Value {
        match shape {
            Shape::Text(form, middles) => {
                let text = self.write(form.trim_start(), middles);
                words.extend(text.words);
                text.typed.into()
            }
            Shape::Other(value) => value.clone(),
            Shape::List(items) => items.iter().map(|item| self.json(item, words)).collect(),
            Shape::Object(fields) => {
                let mut object = Map::new();
                for (name, value) in fields {
                    let name = match name {
                        Some(name) if !object.contains_key(*name) => (*name).to_owned(),
                        _ => self.word(words),
                    };
                    object.insert(name, self.json(value, words));
                }
                object.into()
            }
        }
    }

    fn submit(&mut self, blocks: Vec<Text>, revises: Option<PlanId>) {
        let typed = blocks.iter().map(|block| block.typed.as_str()).collect::<Vec<_>>().join("\n\n");
        let words = blocks.iter().flat_map(|block| block.words.clone()).collect();
        let submission = NewPlan { title: Some("A plan".into()), text: typed.clone(), revises, ..NewPlan::default() };
        let plan = self.harness.agent("ren").submit_plan(&submission).unwrap();
        let revision = Revision { request: plan.request, number: plan.revision };
        // What was read in an earlier revision, and has not changed, may be folded.
        let earlier =
            Vec::from_iter(self.asked.iter().filter(|(each, _)| each.request == plan.request).map(|(_, asked)| asked));
        let seen = earlier.iter().flat_map(|asked| asked.seen.iter().copied()).collect();
        let jumped = earlier.iter().any(|asked| asked.jumped);
        self.asked.insert(revision, Asked { text: Text { typed, words }, seen, jumped });
        self.newest_plan = Some((plan.id, blocks));
    }

    fn prompt(&mut self, shape: &Shape) {
        let mut words = Vec::new();
        let arguments = self.json(shape, &mut words);
        let [tool, folder, reason] = [(); 3].map(|()| self.word(&mut words));
        let call = Permission { tool: &tool, arguments: &arguments, folder: Path::new(&folder), reason: Some(&reason) };
        let dialog = Dialog {
            call: tool.clone(),
            kind: DialogKind::Permission,
            title: "A call".into(),
            text: call.text(),
            choices: vec![],
        };
        let mailbox = &self.harness.mailbox;
        let session = mailbox.as_system().record_session(&SessionSpec::default()).unwrap();
        let (revision, hook) = mailbox.agent_named("ren").unwrap().open_dialog(session.id, &dialog, false).unwrap();
        self.hooks.push(hook);
        self.asked.insert(revision, Asked { text: Text { typed: arguments.to_string(), words }, ..Asked::default() });
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Plan(blocks) => {
                let blocks = blocks.iter().map(|(form, middles)| self.write(form, middles)).collect();
                self.submit(blocks, None);
            }
            Step::Revise(at, form, middles) => {
                let Some((plan, mut blocks)) = self.newest_plan.take() else { return };
                // Approving another plan has ended it.
                if self.harness.mailbox.plan(plan).unwrap().state == PlanState::Done {
                    return;
                }
                *at.get_mut(&mut blocks) = self.write(form, middles);
                self.submit(blocks, Some(plan));
            }
            Step::Prompt(shape) => self.prompt(shape),
            Step::Keys(keys) => keys.chars().for_each(|key| self.press(key)),
            Step::Resize(columns, rows) => {
                if let Some(asked) = self.look() {
                    asked.jumped = true;
                }
                self.harness.buffer.resize(Rect::new(0, 0, *columns, *rows));
            }
        }
    }

    /// Notes which of the open request's words are on screen.
    fn look(&mut self) -> Option<&mut Asked> {
        let screen = self.harness.screen();
        let asked = self.asked.get_mut(&on_screen(&self.harness.state)?.request.revision())?;
        for word in &asked.text.words {
            if screen.split(word.first).skip(1).any(|after| is_intact(word, after)) {
                asked.seen.insert(word.first);
            }
            if screen.contains(word.last) {
                asked.seen.insert(word.last);
            }
        }
        Some(asked)
    }

    fn press(&mut self, key: char) {
        if let Some(asked) = self.look() {
            asked.jumped |= "Gvd+-f\r".contains(key);
        }
        self.harness.state.uptime += Duration::from_secs(20);
        self.harness.feed(Event::Key(super::key(key)));
        for revision in std::mem::take(&mut self.harness.answers) {
            let request = self.harness.mailbox.request(revision.request).unwrap();
            if request.verdict() == Some(Verdict::Approved) {
                self.check(request.revision());
                match (request.kind(), request.revision) {
                    (RequestKind::Plan, 1) => self.approvals.plans += 1,
                    (RequestKind::Plan, _) => self.approvals.revisions += 1,
                    _ => self.approvals.prompts += 1,
                }
            }
        }
    }

    fn check(&mut self, approved: Revision) {
        let screen = self.harness.screen();
        let Asked { text, seen, jumped } = &self.asked[&approved];
        let required = if *jumped { &text.words[text.words.len() - 1..] } else { &text.words };
        for word in required {
            let was_seen = seen.contains(&word.last) && (*jumped || seen.contains(&word.first));
            assert!(was_seen, "{word:?} was never shown. Approved:\n{}\n{screen}", text.typed);
        }
    }
}

/// Whether `after`, which follows a word's first character on screen, has its middle as far as the row goes.
fn is_intact(word: &Word, after: &str) -> bool {
    let middle = after.split([word.last, ' ', '\n', '│']).next().unwrap_or_default();
    if after[middle.len()..].starts_with(word.last) { middle == word.shown } else { word.shown.starts_with(middle) }
}

#[test]
fn whatever_gets_approved_had_all_its_text_on_the_page() {
    let approvals = Cell::new(Approvals::default());
    let config = proptest::test_runner::Config { max_shrink_iters: 20, ..crate::testing::seeded(20) };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(step(), 1..70), |steps| {
        let mut session = Session::new(approvals.get());
        steps.iter().for_each(|step| session.take(step));
        approvals.set(session.approvals);
        Ok(())
    });
    outcome.unwrap();
    let Approvals { plans, revisions, prompts } = approvals.get();
    assert!(plans.min(revisions).min(prompts) >= 5, "too few approvals to judge by: {:?}", approvals.get());
}
