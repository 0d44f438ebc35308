//! The console without its threads or its terminal: whole screens, and random sessions.

#![expect(clippy::disallowed_methods, reason = "these tests play the person")]

mod answering;
mod approvals;
mod attention;
mod checks;
mod layout;
mod lists;
mod overview;
mod team;
mod viewed;

use std::path::{Path, PathBuf};
use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use jiff::tz::{self, TimeZone};
use proptest::prelude::{Just, Strategy, prop, prop_assert, prop_oneof, proptest};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::event::{Effect, Event};
use super::keymap::Action;
use super::state::State;
use super::update::update;
use super::views::view;
use super::widgets::LayoutCache;
use super::workers::{self, Command, Snapshot};
use crate::mailbox::{Agent, Mailbox};
use crate::services::{checkout, work};
use crate::system::git::Repo;
use crate::team::id::PlanId;
use crate::team::mail::message::Draft;
use crate::team::members::member::{JoinParams, LEAD_ROLE, MEMBER_ROLE, StatusChange};
use crate::team::memory::item::{Change, Content, ItemKind};
use crate::team::requests::Revision;
use crate::team::requests::plan::NewPlan;
use crate::team::time::Time;
use crate::team::work::board::{BoardUpdate, NewDecision, Project};
use crate::team::work::checkout::Checkout;
use crate::team::work::claim::NewClaim;
use crate::team::work::task::TaskSpec;
use crate::text::width;

/// 09:00 on 25 December 2026 in Tokyo.
const MORNING: Time = Time(1_798_156_800_000);

struct Harness {
    mailbox: Mailbox,
    state: State,
    layout_cache: LayoutCache,
    buffer: Buffer,
    /// Every answer that the console has given.
    answers: Vec<Revision>,
    folder: tempfile::TempDir,
}

impl Harness {
    fn empty(columns: u16, rows: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut mailbox = Mailbox::open_or_create(folder.path()).unwrap();
        mailbox.freeze_clock(MORNING);
        let mut state = State::new("shop".into(), TimeZone::fixed(tz::offset(9)), "");
        state.now = MORNING;
        let buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
        Self { mailbox, state, layout_cache: LayoutCache::default(), buffer, answers: Vec::new(), folder }
    }

    /// A team at work, whose words are `words`.
    fn busy(columns: u16, rows: u16, [lead, member, task, chat, plan, trouble]: [&str; 6]) -> Self {
        let harness = Self::empty(columns, rows);
        let lead = harness.join(lead, LEAD_ROLE);
        let member = harness.join(member, MEMBER_ROLE);
        lead.init_project(Project { branch: Some("feat/auth".into()), ..Project::default() }).unwrap();
        lead.claim(&NewClaim { paths: vec!["src/auth".into()], ..NewClaim::default() }).unwrap();
        let status = Some(StatusChange { current: Some(task.into()), ..StatusChange::default() });
        let decisions = vec![NewDecision { what: "zod".into(), value: "4.1.8".into(), why: Some(task.into()) }];
        member
            .report(&BoardUpdate { status, blockers: Some(vec![trouble.into()]), decisions, ..BoardUpdate::default() })
            .unwrap();
        let first = lead.send(&Draft { text: chat.into(), ..Draft::default() }).unwrap().message.id;
        member
            .send(&Draft { to: vec!["user".into()], text: trouble.into(), reply_to: Some(first), ..Draft::default() })
            .unwrap();
        member.submit_plan(&NewPlan { text: plan.into(), ..NewPlan::default() }).unwrap();
        let checkout = Checkout { branch: Some("feat/auth".into()), ..Checkout::default() };
        let waiting = Content::saying(trouble, "pr:#41".parse().ok());
        member.change_memory(&checkout, &Change::add(ItemKind::Now, Content::saying(task, None))).unwrap();
        lead.change_memory(&checkout, &Change::add(ItemKind::Waiting, waiting)).unwrap();
        for _ in 0..4 {
            for (from, to) in [(lead, member), (member, lead)] {
                from.send(&Draft { to: vec![to.me().unwrap().name], text: "ok".into(), ..Draft::default() }).unwrap();
            }
        }
        harness
    }

    fn join(&self, name: &str, role: &str) -> Agent<'_> {
        self.mailbox
            .as_system()
            .join(&JoinParams { name: name.into(), role: Some(role.into()), ..JoinParams::default() }, None)
            .unwrap()
            .agent
    }

    fn agent(&self, name: &str) -> Agent<'_> {
        self.mailbox.agent_named(name).unwrap()
    }

    /// An empty repository in the harness's folder, and its path.
    fn init_shop(&self) -> (Repo, PathBuf) {
        let shop = self.folder.path().join("shop");
        let repo = Repo::init(&shop, "main").unwrap();
        for (name, value) in [("user.name", "test"), ("user.email", "test@example.com"), ("commit.gpgsign", "false")] {
            repo.set_config(name, value).unwrap();
        }
        (repo, shop)
    }

    /// Joins from `folder`, and takes a task of its own there.
    fn start_task(&self, name: &str, folder: &Path) {
        let checkout = checkout::discover(folder);
        let params = JoinParams { name: name.into(), checkout: checkout.clone(), ..JoinParams::default() };
        let agent = self.mailbox.as_system().join(&params, None).unwrap().agent;
        agent.add_task(&TaskSpec { title: "Rotate keys".into(), ..TaskSpec::default() }, Some(name)).unwrap();
        agent.take_next_task(&checkout).unwrap();
        work::record_starts(&agent).unwrap();
    }

    fn click(&mut self, column: u16, row: u16) {
        let kind = MouseEventKind::Down(MouseButton::Left);
        self.feed(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
    }

    fn feed(&mut self, event: Event) {
        for effect in update(&mut self.state, event) {
            match effect {
                Effect::Command(Command::Launch(..)) => {}
                Effect::Command(command) => {
                    if let Command::Answer(revision, _) = command {
                        self.answers.push(revision);
                    }
                    let outcome = command.execute(self.mailbox.as_person());
                    self.feed(Event::CommandFinished(command, outcome));
                }
                Effect::Search(typed) => self.feed(Event::Searched(workers::search(self.mailbox.as_person(), typed))),
                _ => {}
            }
        }
    }

    fn load(&mut self) {
        self.feed(Event::Loaded(Snapshot::load(self.mailbox.as_person(), &self.state.query()).unwrap().into()));
    }

    fn draw(&mut self) {
        self.buffer.reset();
        let drawn = view(&self.state, &mut self.buffer, &mut self.layout_cache);
        self.feed(Event::Drawn(drawn));
    }

    fn refresh(&mut self) {
        let query = self.state.query();
        self.load();
        // What has loaded may have moved the selection.
        if self.state.query() != query {
            self.load();
        }
        self.draw();
    }

    fn keys(&mut self, keys: &str) -> &mut Self {
        for c in keys.chars() {
            self.refresh();
            self.state.uptime += Duration::from_secs(20);
            self.feed(Event::Key(key(c)));
        }
        self
    }

    fn screen(&mut self) -> String {
        self.refresh();
        let rows = self.buffer.content.chunks(self.buffer.area.width.into()).map(|cells| {
            let mut row = String::new();
            let mut filled = 0;
            for (column, cell) in cells.iter().enumerate() {
                // The cell after a wide character is not drawn.
                if filled <= column {
                    row.push_str(cell.symbol());
                    filled += width(cell.symbol());
                }
            }
            row.trim_end().to_owned()
        });
        rows.collect::<Vec<_>>().join("\n")
    }
}

fn key(c: char) -> KeyEvent {
    match c {
        '\r' => KeyCode::Enter.into(),
        '\t' => KeyCode::Tab.into(),
        '\x1b' => KeyCode::Esc.into(),
        '\n' => KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL),
        c => KeyCode::Char(c).into(),
    }
}

const ENGLISH: [&str; 6] = [
    "aoi",
    "ren",
    "rotating tokens",
    "Today: **tokens**.\n\n1. rotate\n2. test `refresh`\n\n```diff\n-old\n+new\n```",
    include_str!("../../assets/demo/plan.md"),
    "staging is down",
];
const JAPANESE: [&str; 6] = [
    "葵",
    "ﾚﾝﾀﾞ",
    "ﾃﾞﾊﾞｯｸﾞ中の設計レビュー👩‍💻",
    "次は**「移行」**を行います。認証トークンの期限が切れたら、古いセッションをすべて無効にしてください。⚠️注意",
    "# 認証の移行\n\n| 対象 | 変更 |\n|---|---|\n| `src/auth/token.rs` | 有効期限の型を変える |\n\n- [ ] 見積もりは40分",
    "ステージング環境が停止中",
];

#[test]
fn every_view_wide_narrow_empty_and_in_japanese() {
    let views = [
        ("home", ""),
        ("needs", "2"),
        ("board", "3"),
        ("memory", "4"),
        ("health", "5"),
        ("card", "\tjj\r"),
        ("message", "gjjjjjjj\r"),
        ("search", "/e"),
        ("palette", ":re"),
        ("help", "?"),
        ("shutdown", "Sf"),
        ("composer", "i@r"),
        ("launch", "L太郎\t\t "),
    ];
    for (name, keys) in views {
        let harnesses = [
            ("wide", Harness::busy(120, 32, ENGLISH)),
            ("narrow", Harness::busy(50, 15, ENGLISH)),
            ("empty", Harness::empty(80, 20)),
            ("japanese", Harness::busy(80, 24, JAPANESE)),
        ];
        let screens = harnesses.map(|(case, mut harness)| format!("== {case}\n{}", harness.keys(keys).screen()));
        insta::assert_snapshot!(name, screens.join("\n"));
    }
}

#[test]
fn a_revised_plan_opens_on_its_diff_with_the_feedback() {
    let mut harness = Harness::busy(100, 30, ENGLISH);
    harness.keys("arAdd a rollback\r");
    let text = ENGLISH[4].replace("40 minutes", "an hour") + "- [ ] Roll back on failure\n";
    harness.agent("ren").submit_plan(&NewPlan { text, revises: Some(PlanId(1)), ..NewPlan::default() }).unwrap();
    insta::assert_snapshot!(harness.keys("2").screen());
    assert!(harness.keys("d").screen().contains("[ ] Roll back on failure"));
}

#[test]
fn scrolling_stays_on_its_message_and_pages_through_any_history() {
    let mut harness = Harness::empty(80, 24);
    let say = |harness: &Harness, numbers: std::ops::Range<u32>| {
        let ren = harness.join("ren", MEMBER_ROLE);
        numbers.for_each(|n| drop(ren.send(&Draft { text: format!("line {n}."), ..Draft::default() })));
    };
    say(&harness, 0..250);
    assert!(harness.keys("g").screen().contains("line 0."));
    assert!(harness.keys(&"j".repeat(200)).screen().contains("▌  line 199."));
    say(&harness, 250..400);
    harness.keys("31").buffer.resize(Rect::new(0, 0, 50, 12));
    assert!(harness.screen().contains("▌  line 199."));
    assert!(harness.keys(&" ".repeat(200)).screen().contains("line 399."));
}

#[test]
fn dialogs_and_drafts_survive_any_size() {
    for keys in ["idraft", "S", "Sewhy", ":", "/e", "?", "arnote", "\tj\r", "k\r", "3d"] {
        let mut harness = Harness::busy(80, 24, JAPANESE);
        harness.keys(keys).refresh();
        let before = harness.screen();
        for (columns, rows) in [(1, 1), (2, 40), (40, 2), (0, 0), (5, 5), (80, 24)] {
            harness.buffer.resize(Rect::new(0, 0, columns, rows));
            harness.draw();
        }
        assert_eq!(harness.screen(), before, "{keys}");
    }
}

#[test]
fn releasing_a_key_does_nothing() {
    let mut harness = Harness::busy(80, 24, ENGLISH);
    harness.agent("aoi").submit_plan(&NewPlan { text: "another".into(), ..NewPlan::default() }).unwrap();
    harness.keys("wGaw").refresh();
    harness.state.uptime += Duration::from_secs(1);
    harness.feed(Event::Key(KeyEvent { kind: KeyEventKind::Release, ..key('a') }));
    assert_eq!(harness.answers.len(), 1);
}

#[test]
fn a_confirmation_names_the_key_that_declines_it() {
    let mut harness = Harness::busy(80, 24, ENGLISH);
    assert!(harness.keys(":remove ren\r").screen().contains("y yes   n no"));
    harness.state.preferences.keymap.rebind(Action::Close, &["z".parse().unwrap()]);
    assert!(!harness.screen().contains("n no"));
    assert!(!harness.keys("z").screen().contains("Remove ren?"));
}

#[test]
fn ascii_mode_leaves_none_of_our_symbols() {
    for keys in ["", "2", "3", "4", "5", "Sf", "?", "/e", "\tj\r"] {
        let mut harness = Harness::busy(120, 32, ENGLISH);
        harness.state.preferences.ascii = true;
        assert!(harness.keys(keys).screen().is_ascii(), "{}", harness.screen());
    }
}

#[derive(Clone, Debug)]
enum Step {
    Key(char),
    Click(u16, u16),
    Resize(u16, u16),
    Pass(u64),
    Plan(Option<i64>),
    Say(String),
    Load,
    Draw,
}

fn step() -> impl Strategy<Value = Step> {
    let keys: Vec<char> = "aaaaaArxt2222\r\r\x1b\x1b\x1b\t\n1345jkgGhl ind/:?yp了".chars().collect();
    prop_oneof![
        12 => prop::sample::select(keys).prop_map(Step::Key),
        1 => (0..100_u16, 0..30_u16).prop_map(|(x, y)| Step::Click(x, y)),
        1 => (0..140_u16, 0..40_u16).prop_map(|(columns, rows)| Step::Resize(columns, rows)),
        4 => (0..400_u64).prop_map(Step::Pass),
        2 => prop::option::of(1..3_i64).prop_map(Step::Plan),
        1 => "[-#>*`|_\\[\\]a認ﾞ\n \t]{1,60}".prop_map(Step::Say),
        5 => Just(Step::Load),
        6 => Just(Step::Draw),
    ]
}

proptest! {
    #![proptest_config(crate::testing::seeded(16))]

    #[test]
    fn no_session_panics_or_answers_a_request_unseen(steps in prop::collection::vec(step(), 200)) {
        let mut harness = Harness::busy(100, 30, ENGLISH);
        // The panel's title names its revision, so the cells show what was really on screen.
        let mut showing: Vec<(Revision, Duration)> = Vec::new();
        let mut seen = Vec::new();
        for step in steps {
            let ren = harness.agent("ren");
            match step {
                Step::Key(c) => harness.feed(Event::Key(key(c))),
                Step::Click(column, row) => harness.click(column, row),
                Step::Resize(columns, rows) => harness.buffer.resize(Rect::new(0, 0, columns, rows)),
                Step::Pass(millis) => harness.state.uptime += Duration::from_millis(millis),
                Step::Plan(revises) => drop(ren.submit_plan(&NewPlan { text: "a plan".into(), revises: revises.map(PlanId), ..NewPlan::default() })),
                Step::Say(text) => drop(ren.send(&Draft { text, ..Draft::default() })),
                Step::Load => harness.load(),
                Step::Draw => {
                    harness.draw();
                    let cells: String = harness.buffer.content.iter().map(|cell| cell.symbol()).collect();
                    let requests = &harness.state.snapshot.requests;
                    let shown = requests.iter().filter(|request| cells.contains(&format!("{} r{} ·", request.label(), request.revision)));
                    let since = |revision| showing.iter().find(|(shown, _)| *shown == revision).map_or(harness.state.uptime, |(_, since)| *since);
                    showing = shown.map(|request| (request.revision(), since(request.revision()))).collect();
                }
            }
            seen.extend(showing.iter().filter(|(_, since)| harness.state.uptime >= *since + Duration::from_millis(300)).map(|(revision, _)| *revision));
            prop_assert!(harness.answers.iter().all(|answer| seen.contains(answer)), "{:?} of {seen:?}", harness.answers);
        }
    }
}
