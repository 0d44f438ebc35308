//! The loop of work in any order, on a real mailbox and a real repository.

#![expect(clippy::disallowed_methods, reason = "these tests play the person too")]

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::mailbox::{Agent, Mailbox};
use crate::services::workplace;
use crate::team::error::{Code, Result};
use crate::team::id::{MemberId, TaskId};
use crate::team::member::JoinParams;
use crate::team::request::{NewAnswer, Revision, Verdict};
use crate::team::review::Work;
use crate::team::task::{Task, TaskSpec, TaskState};

const NAMES: [&str; 2] = ["mika", "ren"];
const TASKS: i64 = 6;

/// Steps with no task act on the member's own, or else on the one that it had last.
#[derive(Clone, Copy, Debug)]
enum Step {
    Next,
    Take(TaskId),
    Release,
    Edit { file: u8, commits: bool },
    HandIn,
    Answer(Verdict),
    Land,
    Assign(TaskId),
    Follow(TaskId, TaskId),
    Drop(TaskId),
}

/// A member's round of work, in which any step may be missing or have another before it.
fn round() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let task = || (1..=TASKS).prop_map(TaskId);
    let edit = || (0..8_u8, prop::bool::weighted(0.85)).prop_map(|(file, commits)| Step::Edit { file, commits });
    let stray = prop_oneof![
        3 => edit(),
        6 => task().prop_map(Step::Take),
        2 => task().prop_map(Step::Assign),
        2 => (task(), task()).prop_map(|(later, earlier)| Step::Follow(later, earlier)),
        1 => task().prop_map(Step::Drop),
        3 => prop::sample::select(Verdict::ALL).prop_map(Step::Answer),
        5 => prop::sample::select(&[Step::Land, Step::Land, Step::Release, Step::HandIn, Step::Next][..]),
    ];
    let slot = (prop::option::weighted(0.5, (0..NAMES.len(), stray)), prop::bool::weighted(0.9));
    (0..NAMES.len(), edit(), prop::collection::vec(slot, 5)).prop_map(|(member, edit, slots)| {
        let usual = [Step::Next, edit, Step::HandIn, Step::Answer(Verdict::Approved), Step::Land];
        let steps = usual.into_iter().zip(slots);
        steps.flat_map(|(step, (stray, happens))| stray.into_iter().chain(happens.then_some((member, step)))).collect()
    })
}

fn git(folder: &Path, line: &str) -> String {
    let output = Command::new("git").current_dir(folder).args(line.split(' ')).output().unwrap();
    assert!(output.status.success(), "git {line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

struct World {
    folder: tempfile::TempDir,
    mailbox: Mailbox,
    /// Who was last given each task, and has not given it up.
    owners: HashMap<TaskId, MemberId>,
    last_task: HashMap<MemberId, TaskId>,
    /// The blobs that were in a review when the person accepted it.
    accepted: HashSet<String>,
    edits: usize,
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        git(folder.path(), "init -q -b main shop");
        let shop = folder.path().join("shop");
        for setting in ["user.name test", "user.email test@example.com", "commit.gpgSign false", "core.hooksPath none"]
        {
            git(&shop, &format!("config {setting}"));
        }
        git(&shop, "commit -q --allow-empty -m first");
        let mailbox = Mailbox::open_or_create(&shop.join(".git/telepathy")).unwrap();
        for name in NAMES {
            git(&shop, &format!("worktree add -q ../{name}"));
            let place = workplace::around(&folder.path().join(name));
            mailbox.upkeep().join(&JoinParams { name: name.into(), place, ..JoinParams::default() }, None).unwrap();
        }
        for number in 1..=TASKS {
            let after = if number % 3 == 0 { vec![TaskId(number - 2)] } else { Vec::new() };
            mailbox
                .as_person()
                .add_task(&TaskSpec { title: "job".into(), after, ..TaskSpec::default() }, None)
                .unwrap();
        }
        let (owners, last_task, accepted) = Default::default();
        Self { folder, mailbox, owners, last_task, accepted, edits: 0 }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn take(&mut self, name: &str, step: Step) -> Result<()> {
        let (person, agent, tree) = (self.mailbox.as_person(), self.mailbox.agent_named(name)?, self.path(name));
        let own = self.mailbox.task(self.last_task.get(&agent.id()).copied().unwrap_or(TaskId(1)))?;
        let review = own.review.map(|id| self.mailbox.review(id)).transpose()?;
        match (step, review) {
            (Step::Next | Step::Take(_), _) => {
                let taken =
                    if let Step::Take(id) = step { Some(agent.take_task(id)?) } else { agent.take_next_task()? };
                let Some(task) = taken else { return Ok(()) };
                assert_eq!(*self.owners.entry(task.id).or_insert(agent.id()), agent.id(), "{task:?}");
                assert!(task.waits_for.is_empty(), "{task:?}");
                self.last_task.insert(agent.id(), task.id);
                super::begin(&self.mailbox, Work::Task(task.id), agent.id(), &agent.me()?.place.work_tree)?;
            }
            (Step::Release, _) => {
                agent.release_task(own.id)?;
                assert_eq!(self.owners.remove(&own.id), Some(agent.id()));
            }
            (Step::Edit { file, commits }, _) => {
                self.edits += 1;
                std::fs::write(tree.join(format!("file-{file}")), format!("edit {}\n", self.edits)).unwrap();
                if commits {
                    git(&tree, "add -A");
                    git(&tree, "commit -q -m work");
                }
            }
            (Step::HandIn, _) => {
                hand_in(agent, &own, &tree)?;
                assert_eq!(self.owners.get(&own.id), Some(&agent.id()));
            }
            (Step::Answer(verdict), Some(review)) => {
                let seen = Revision { request: review.request, number: review.round };
                person.answer(seen, &NewAnswer::new(verdict, "words"))?;
                if verdict == Verdict::Approved {
                    self.accepted.extend(review.changes.authors_files().filter_map(|file| file.blob.clone()));
                }
            }
            (Step::Land, Some(review)) => drop(super::land(person, review.id)?),
            (Step::Answer(_) | Step::Land, None) => {}
            (Step::Assign(task), _) => {
                person.assign_task(task, Some(name))?;
                self.owners.insert(task, agent.id());
            }
            (Step::Follow(later, earlier), _) => {
                let after = [self.mailbox.task(later)?.after, vec![earlier]].concat();
                person.edit_task(later, &TaskSpec { title: "job".into(), after, ..TaskSpec::default() })?;
            }
            (Step::Drop(task), _) => person.drop_task(task)?,
        }
        Ok(())
    }

    fn check_tasks(&self) {
        let tasks = self.mailbox.tasks(true).unwrap();
        for task in &tasks {
            assert_eq!(task.owner_id(), self.owners.get(&task.id).copied(), "{task:?}");
            if task.state.is_queued() {
                assert_eq!(task.state == TaskState::Ready, task.waits_for.is_empty(), "{task:?}");
            }
            if let (TaskState::Done, Some(review)) = (task.state, task.review) {
                assert!(self.mailbox.review(review).unwrap().landed, "{task:?}");
            }
        }
        // With no cycle, every task gets its turn.
        let mut ordered = HashSet::new();
        for task in tasks.iter().cycle().take(tasks.len().pow(2)) {
            if task.after.iter().all(|earlier| ordered.contains(earlier)) {
                ordered.insert(task.id);
            }
        }
        assert_eq!(ordered.len(), tasks.len(), "{tasks:?}");
    }

    /// Returns how many files main has.
    fn check_main(&self) -> usize {
        let files = git(&self.path("shop"), "ls-tree -r main");
        for line in files.lines() {
            assert!(self.accepted.iter().any(|blob| line.contains(blob)), "never accepted: {line}");
        }
        files.lines().count()
    }
}

fn hand_in(agent: Agent<'_>, task: &Task, tree: &Path) -> Result<()> {
    let work = Work::Task(task.id);
    let changes = super::changes(&agent, &agent.prepare_to_finish(work, None)?, &workplace::around(tree))?;
    agent.finish(work, changes.as_ref(), None).map(drop)
}

#[test]
fn no_task_has_two_owners_and_nothing_lands_unaccepted() {
    let (landed, refused_landings, contested) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let config = ProptestConfig { max_shrink_iters: 50, ..crate::testing::seeded(5) };
    let outcome = TestRunner::new(config).run(&prop::collection::vec(round(), 6), |rounds| {
        let mut world = World::new();
        for (member, step) in rounds.concat() {
            if let Err(error) = world.take(NAMES[member], step) {
                prop_assert_ne!(error.code.exit(), 1, "{}", error);
                contested.update(|count| count + usize::from(error.code == Code::TaskTaken));
                refused_landings.update(|count| count + usize::from(matches!(step, Step::Land)));
            }
            world.check_tasks();
            if matches!(step, Step::Land) {
                world.check_main();
            }
        }
        landed.update(|count| count + world.check_main());
        Ok(())
    });
    outcome.unwrap();
    let counts = [landed.get(), refused_landings.get(), contested.get()];
    assert!(counts.iter().all(|count| *count >= 3), "landed, refused and contested: {counts:?}");
}
