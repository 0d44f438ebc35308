//! Seeded runs of every event in the loop of work, on real git, against a model of what the base branch has to hold.
//!
//! Each task writes a file of its own and its own line of a shared file, so the model knows every commit's whole tree.
//! `TELEPATHY_MODEL_SEEDS=3..40 cargo test model_based` runs other seeds. A failure prints its seed and its events.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use super::helpers::Random;
use crate::support::*;

const SEEDS: Range<u64> = 0..1;
const STEPS: usize = 90;
const MAX_TASKS: usize = 30;
/// `launch --worktree` makes the first two, and plain git the last.
const WORKTREES: [&str; 3] = ["mika", "ren", "sora"];
const PERSONS_FILES: [&str; 4] = ["edited.txt", "staged.txt", "untracked.txt", "ignored.env"];
/// The git commands of a landing at which it may be killed.
const KILL_POINTS: [&str; 6] = ["commit-tree", "unpack-objects", " status", "read-tree", "update-ref", "update-index"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Take,
    TakeWithPlan,
    HandIn,
    Accept,
    SendBack,
    Reject,
    Drop,
    RemoveOwner,
    Land,
    LandAndKill,
    LandOverAnEdit,
    MergeByHand,
    /// The person commits a change to the line that the task has changed.
    EditSameLine,
    /// The person takes landed work out again with a commit of their own.
    Revert,
    /// The person renames the shared file.
    Rename,
}

/// Each event, with its weight in the random choice.
const EVENTS: [(Event, usize); 15] = [
    (Event::Take, 6),
    (Event::TakeWithPlan, 3),
    (Event::HandIn, 16),
    (Event::Accept, 12),
    (Event::SendBack, 1),
    (Event::Reject, 1),
    (Event::Drop, 1),
    (Event::RemoveOwner, 1),
    (Event::Land, 4),
    (Event::LandAndKill, 6),
    (Event::LandOverAnEdit, 2),
    (Event::MergeByHand, 2),
    (Event::EditSameLine, 1),
    (Event::Revert, 1),
    (Event::Rename, 1),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Waiting,
    InHand,
    InReview,
    SentBack,
    Accepted,
    /// The person has said to land it.
    Queued,
    Done,
    Dropped,
}

struct Task {
    worktree: usize,
    state: State,
    after: Option<usize>,
    has_owner: bool,
    review: String,
    /// Its file and its line, as they were last handed in.
    change: Option<(String, String)>,
    /// The unfinished task in the same worktree that it is stacked on.
    parent: Option<usize>,
}

impl Task {
    fn is_finished(&self) -> bool {
        matches!(self.state, State::Done | State::Dropped)
    }
}

/// What the base branch holds.
#[derive(Clone)]
struct BaseBranch {
    shared_name: String,
    /// The lines of the shared file, one for each task.
    lines: Vec<String>,
    files: BTreeMap<String, String>,
}

impl BaseBranch {
    fn tree(&self) -> BTreeMap<String, String> {
        // The padding keeps the tasks' lines far enough apart for git to merge them.
        let shared = self.lines.iter().enumerate().map(|(task, line)| format!("before {task}\n{line}\nafter {task}\n"));
        let mut tree = self.files.clone();
        tree.insert(self.shared_name.clone(), shared.collect());
        tree
    }
}

fn file_of(task: usize) -> String {
    format!("task{task}.txt")
}

fn original_line(task: usize) -> String {
    format!("line {task}")
}

fn task_id(task: usize) -> String {
    format!("tsk-{:03}", task + 1)
}

/// What the runs have exercised, so that the test fails if they miss a case.
#[derive(Default, Debug)]
struct Coverage {
    events: BTreeMap<Event, usize>,
    landings: usize,
    stacked_landings: usize,
    kills: usize,
}

/// A real team, and the model of how its tasks and its base branch should stand.
struct Simulation<'a> {
    team: Team,
    random: Random,
    step: usize,
    /// The member in each worktree.
    members: [String; 3],
    tasks: Vec<Task>,
    /// The tasks in the order that they were first handed in.
    stack: Vec<usize>,
    base: BaseBranch,
    /// The last commit of the base that was compared with the model.
    last_checked: String,
    /// What each commit after that has to hold.
    expected: Vec<BaseBranch>,
    coverage: &'a mut Coverage,
}

impl<'a> Simulation<'a> {
    fn new(seed: u64, coverage: &'a mut Coverage) -> Self {
        let team = Team::of(&[]);
        team.repository("shop");
        team.set_git_identity();
        let files = [(".gitignore", "*.env\n"), ("edited.txt", "committed\n")];
        let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
        let base =
            BaseBranch { shared_name: "shared.txt".into(), lines: (0..MAX_TASKS).map(original_line).collect(), files };
        for (path, text) in base.tree() {
            team.write(&format!("shop/{path}"), text);
        }
        team.git("-C shop add -A");
        team.git("-C shop commit -qm files");
        team.ok("join aoi --role leader");
        team.script("claude", "");
        team.ok("setup claude");
        for name in &WORKTREES[..2] {
            team.ok_in("shop", &format!("launch claude {name} --worktree"));
        }
        team.git("-C shop worktree add -q -b sora ../shop.worktrees/sora");
        for path in PERSONS_FILES {
            team.write(&format!("shop/{path}"), path);
        }
        team.git("-C shop add staged.txt");
        let last_checked = team.git("-C shop rev-parse main").trim().to_owned();
        let members = WORKTREES.map(str::to_owned);
        let (tasks, stack, expected) = Default::default();
        let simulation =
            Self { team, random: Random(seed), step: 0, members, tasks, stack, base, last_checked, expected, coverage };
        for (worktree, name) in WORKTREES.iter().enumerate() {
            simulation.run(worktree, &format!("join {name}"));
        }
        simulation
    }

    fn folder(&self, worktree: usize) -> PathBuf {
        self.team.home().join("shop.worktrees").join(WORKTREES[worktree])
    }

    #[track_caller]
    fn run(&self, worktree: usize, line: &str) -> Outcome {
        let mut command = self.team.command(line);
        command.env("TELEPATHY_NAME", &self.members[worktree]).current_dir(self.folder(worktree)).run().exits(0)
    }

    fn unfinished_in(&self, worktree: usize) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(move |task| task.worktree == worktree && !task.is_finished())
    }

    fn is_blocked(&self, task: usize) -> bool {
        self.tasks[task].after.is_some_and(|earlier| self.tasks[earlier].state != State::Done)
    }

    /// The person has changed its line on the base, and its author has yet to give way.
    fn conflicts(&self, task: usize) -> bool {
        let on_base = &self.base.lines[task];
        on_base.starts_with("person") && self.tasks[task].change.as_ref().is_some_and(|(_, line)| line != on_base)
    }

    fn would_land(&self, task: usize) -> bool {
        !self.conflicts(task) && self.tasks[task].parent.is_none_or(|parent| self.tasks[parent].state == State::Done)
    }

    fn allows(&self, event: Event, number: usize) -> bool {
        let task = &self.tasks[number];
        let is_accepted = task.state == State::Accepted;
        let is_handed_in = is_accepted || task.state == State::InReview;
        let has_one_in_hand = || self.unfinished_in(task.worktree).any(|other| other.state == State::InHand);
        match event {
            Event::Take | Event::TakeWithPlan => {
                task.state == State::Waiting && !self.is_blocked(number) && !has_one_in_hand()
            }
            Event::HandIn => matches!(task.state, State::InHand | State::SentBack),
            Event::Accept => task.state == State::InReview,
            Event::SendBack => is_handed_in,
            // With two tasks on top of it, either could be the one that takes its files out.
            Event::Drop | Event::Reject => {
                let has_begun = |other: &&Task| other.change.is_some() || other.state == State::InHand;
                let may_end = if event == Event::Drop { is_handed_in } else { task.state == State::InReview };
                may_end && self.unfinished_in(task.worktree).filter(has_begun).count() <= 2
            }
            Event::RemoveOwner => task.has_owner && !task.is_finished(),
            Event::Land => is_accepted,
            Event::LandAndKill | Event::MergeByHand => is_accepted && self.would_land(number),
            Event::LandOverAnEdit => {
                is_accepted && self.would_land(number) && self.base.lines[number] == original_line(number)
            }
            Event::EditSameLine => is_handed_in && self.base.lines[number] == original_line(number),
            Event::Revert => self.base.files.contains_key(&file_of(number)),
            Event::Rename => true,
        }
    }

    fn take_a_step(&mut self) {
        self.step += 1;
        let worktree = self.random.below(WORKTREES.len());
        if self.tasks.len() < MAX_TASKS && self.unfinished_in(worktree).count() < 3 {
            self.add_task(worktree);
        }
        let mut choices = Vec::new();
        for (event, weight) in EVENTS {
            let tasks: Vec<usize> = (0..self.tasks.len()).filter(|task| self.allows(event, *task)).collect();
            if !tasks.is_empty() {
                // So that even a short run has every event.
                let weight = if self.coverage.events.contains_key(&event) { weight } else { weight + 4 };
                choices.extend(std::iter::repeat_n((event, tasks[self.random.below(tasks.len())]), weight));
            }
        }
        let (event, task) = choices[self.random.below(choices.len())];
        println!("{}: {event:?} {} in {}", self.step, task_id(task), WORKTREES[self.tasks[task].worktree]);
        *self.coverage.events.entry(event).or_default() += 1;
        self.apply(event, task);
        self.land_what_is_queued();
        self.assert_matches_model();
    }

    fn add_task(&mut self, worktree: usize) {
        let number = self.tasks.len();
        let after =
            number.checked_sub(1).filter(|last| self.tasks[*last].state != State::Dropped && self.random.one_in(5));
        let mut line = format!("task add 'Work {number}'");
        line.extend(after.map(|earlier| format!(" --after {}", task_id(earlier))));
        let has_owner = self.random.one_in(3);
        line.extend(has_owner.then(|| format!(" --for {}", self.members[worktree])));
        self.run(worktree, &line);
        println!("   {line} in {}", WORKTREES[worktree]);
        let (review, change, parent) = Default::default();
        self.tasks.push(Task { worktree, state: State::Waiting, after, has_owner, review, change, parent });
    }

    fn apply(&mut self, event: Event, task: usize) {
        let review = self.tasks[task].review.clone();
        let land = format!("land {review}");
        match event {
            Event::Take => self.take(task),
            Event::TakeWithPlan => {
                self.take(task);
                let submit = format!("--json plan submit --task {} 'A plan'", task_id(task));
                let plan = self.run(self.tasks[task].worktree, &submit).json()["plan"]["id"].take();
                self.team.as_person(&["answer", plan.as_str().unwrap(), "approved"]).exits(0);
            }
            Event::HandIn => self.hand_in(task),
            Event::Accept => {
                self.team.as_person(&["answer", &review, "approved"]).exits(0);
                self.tasks[task].state = State::Accepted;
            }
            Event::SendBack | Event::Reject => {
                let verdict = if event == Event::Reject { "rejected" } else { "replied" };
                let requests = self.team.requests();
                let is_its = |each: &&Value| {
                    ["review", "landing"].iter().any(|kind| each["kind"] == *kind)
                        && each["title"].as_str().unwrap().contains(&task_id(task))
                };
                let request = &requests.as_array().unwrap().iter().find(is_its).unwrap()["id"];
                self.team.as_person(&["answer", request.as_str().unwrap(), verdict, "--note", "No"]).exits(0);
                if event == Event::Reject { self.drop_task(task) } else { self.send_back(task) }
            }
            Event::Drop => self.drop_task(task),
            Event::RemoveOwner => self.replace_member(self.tasks[task].worktree),
            Event::Land => {
                self.team.person(&land);
                self.tasks[task].state = State::Queued;
            }
            Event::LandAndKill => {
                self.team.as_person(&["--no-tick", "palette", &land]).exits(0);
                self.tick_until_killed();
                self.team.tick();
                self.tasks[task].state = State::Queued;
            }
            Event::LandOverAnEdit => {
                let path = format!("shop/{}", self.base.shared_name);
                let file = self.team.write(&path, "the person's edit\n");
                self.team.person(&land).has("not landed");
                assert_eq!(fs::read_to_string(file).unwrap(), "the person's edit\n");
                self.team.write(&path, &self.base.tree()[&self.base.shared_name]);
            }
            Event::MergeByHand => {
                let merged = self.base_with(task);
                self.commit_as_person(merged);
                self.tasks[task].state = State::Done;
                self.team.tick();
            }
            Event::EditSameLine | Event::Revert | Event::Rename => {
                let mut base = self.base.clone();
                if event == Event::EditSameLine {
                    base.lines[task] = format!("person {}", self.step);
                } else if event == Event::Revert {
                    base.lines[task] = original_line(task);
                    base.files.remove(&file_of(task));
                } else {
                    base.shared_name = format!("shared{}.txt", self.step);
                }
                self.commit_as_person(base);
            }
        }
    }

    fn take(&mut self, task: usize) {
        let worktree = self.tasks[task].worktree;
        let reply = self.run(worktree, &format!("task take {}", task_id(task))).out;
        let has_conflict = (0..self.tasks.len()).any(|each| {
            self.tasks[each].worktree == worktree && !self.tasks[each].is_finished() && self.conflicts(each)
        });
        reply.lacks("could not be moved");
        if reply.contains("Update first") && !has_conflict && !self.random.one_in(3) {
            println!("   {}", reply.lines().find(|line| line.contains("Update first")).unwrap());
            let folder = format!("shop.worktrees/{}", WORKTREES[worktree]);
            self.team.follow_advice(&folder, &reply).exits(0);
            assert_eq!(self.team.git(&format!("-C {folder} rev-list HEAD..main")), "");
            assert_eq!(self.team.git(&format!("-C {folder} stash list")), "");
        }
        self.tasks[task].state = State::InHand;
        self.tasks[task].has_owner = true;
    }

    /// Rewrites a task's line in the shared file, by whichever name its worktree has that.
    fn edit_line(&self, task: usize, edit: impl Fn(&str) -> String) {
        let mut files = fs::read_dir(self.folder(self.tasks[task].worktree)).unwrap().map(Result::unwrap);
        let shared = files.find(|file| file.file_name().to_string_lossy().starts_with("shared")).unwrap().path();
        let mut lines: Vec<String> = fs::read_to_string(&shared).unwrap().lines().map(str::to_owned).collect();
        lines[task * 3 + 1] = edit(&lines[task * 3 + 1]);
        fs::write(shared, lines.join("\n") + "\n").unwrap();
    }

    /// Commits the work half of the time, and always where the person has changed the same line.
    fn perhaps_commit(&mut self, task: usize) {
        if self.random.one_in(2) || self.base.lines[task].starts_with("person") {
            let name = WORKTREES[self.tasks[task].worktree];
            println!("   committed");
            self.team.git(&format!("-C shop.worktrees/{name} add -A"));
            self.team.git(&format!("-C shop.worktrees/{name} commit -q --allow-empty -m 'Step {}'", self.step));
        }
    }

    fn hand_in(&mut self, task: usize) {
        let worktree = self.tasks[task].worktree;
        let text = format!("task {task} at step {}", self.step);
        let line = Some(&self.base.lines[task]).filter(|line| line.starts_with("person")).unwrap_or(&text).clone();
        fs::write(self.folder(worktree).join(file_of(task)), format!("{text}\n")).unwrap();
        self.edit_line(task, |_| line.clone());
        self.perhaps_commit(task);
        let review =
            self.run(worktree, &format!("--json task done {} Finished", task_id(task))).json()["review"].take();
        for path in column(&review["files"], "path") {
            assert!(path == file_of(task) || path.starts_with("shared"), "{path} is not its work: {review}");
        }

        if !self.stack.contains(&task) {
            self.stack.push(task);
        }
        let is_under_it = |other: &usize| self.tasks[*other].worktree == worktree && !self.tasks[*other].is_finished();
        let parent = self.stack.iter().copied().take_while(|other| *other != task).filter(is_under_it).last();
        let task = &mut self.tasks[task];
        task.state = State::InReview;
        task.review = review["id"].as_str().unwrap().to_owned();
        task.change = Some((format!("{text}\n"), line));
        task.parent = parent;
    }

    fn send_back(&mut self, task: usize) {
        let task = &mut self.tasks[task];
        task.state = if task.has_owner { State::SentBack } else { State::Waiting };
    }

    /// The lead drops the task, and its author undoes its edits.
    fn drop_task(&mut self, task: usize) {
        let worktree = self.tasks[task].worktree;
        self.team.ok(&format!("task drop {} --as aoi", task_id(task)));
        fs::remove_file(self.folder(worktree).join(file_of(task))).unwrap();
        self.edit_line(task, |line| if line.starts_with("task") { original_line(task) } else { line.to_owned() });
        self.perhaps_commit(task);
        self.tasks[task].state = State::Dropped;
    }

    /// Another member goes on in the same worktree.
    fn replace_member(&mut self, worktree: usize) {
        self.team.person(&format!("remove {}", self.members[worktree]));
        for task in self.tasks.iter_mut().filter(|task| task.worktree == worktree) {
            task.has_owner = false;
            if matches!(task.state, State::InHand | State::InReview | State::SentBack) {
                task.state = State::Waiting;
            }
        }
        self.members[worktree] = format!("{}{}", WORKTREES[worktree], self.step);
        self.run(worktree, &format!("join {}", self.members[worktree]));
    }

    /// Kills the person's process just before or after some run of git.
    fn tick_until_killed(&mut self) {
        let point = KILL_POINTS[self.random.below(KILL_POINTS.len())];
        let first = if self.random.one_in(2) { "PATH=${PATH#*:} git \"$@\";" } else { "" };
        println!("   at {point} {first}");
        self.team.wrap_git(&format!("case \"$*\" in *'{point}'*) {first} kill -9 $PPID; exit 1 ;; esac"));
        let outcome = self.team.as_person(&["tick"]);
        self.team.remove_file("bin/git");
        match outcome.code {
            None => self.coverage.kills += 1,
            Some(_) => drop(outcome.exits(0)),
        }
        self.assert_persons_files_intact();
    }

    fn base_with(&self, task: usize) -> BaseBranch {
        let (text, line) = self.tasks[task].change.clone().unwrap();
        let mut base = self.base.clone();
        base.files.insert(file_of(task), text);
        base.lines[task] = line;
        base
    }

    /// Commits only those paths, since the person has other edits there.
    fn commit_as_person(&mut self, base: BaseBranch) {
        let (before, after) = (self.base.tree(), base.tree());
        let mut paths = String::new();
        for path in before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)) {
            match after.get(path) {
                Some(text) => drop(self.team.write(&format!("shop/{path}"), text)),
                None => fs::remove_file(self.team.home().join("shop").join(path)).unwrap(),
            }
            paths += &format!(" {path}");
        }
        self.team.git(&format!("-C shop add -A -- {paths}"));
        self.team.git(&format!("-C shop commit -qm 'By the person' -- {paths}"));
        self.expected.push(base.clone());
        self.base = base;
    }

    fn land_what_is_queued(&mut self) {
        for task in self.stack.clone() {
            let Task { state, parent, .. } = self.tasks[task];
            if state != State::Queued || parent.is_some_and(|parent| !self.tasks[parent].is_finished()) {
                continue;
            }
            if self.would_land(task) {
                self.base = self.base_with(task);
                self.expected.push(self.base.clone());
                self.tasks[task].state = State::Done;
                self.coverage.landings += 1;
                self.coverage.stacked_landings += usize::from(parent.is_some());
            } else {
                self.send_back(task);
            }
        }
    }

    fn assert_matches_model(&mut self) {
        let states = self.tasks.iter().enumerate().map(|(number, task)| match task.state {
            State::Waiting if self.is_blocked(number) => "blocked",
            State::Waiting => "ready",
            State::InHand | State::SentBack => "doing",
            State::InReview => "in_review",
            State::Accepted | State::Queued => "accepted",
            State::Done => "done",
            State::Dropped => "dropped",
        });
        assert_eq!(self.team.task_states(), Vec::from_iter(states));

        // Each new commit is the next change that the model expects and nothing else, so every done task got there.
        let commits = self.team.git(&format!("-C shop rev-list --reverse {}..main", self.last_checked));
        assert_eq!(commits.lines().count(), self.expected.len(), "{}", self.team.git("-C shop log --stat -3"));
        for (commit, expected) in commits.lines().zip(std::mem::take(&mut self.expected)) {
            let mut tree = BTreeMap::<String, String>::new();
            for line in self.team.git(&format!("-C shop grep -e ^ {commit}")).lines() {
                let (path, line) = line[commit.len() + 1..].split_once(':').unwrap();
                tree.entry(path.to_owned()).or_default().extend([line, "\n"]);
            }
            assert_eq!(tree, expected.tree());
            commit.clone_into(&mut self.last_checked);
        }

        self.assert_persons_files_intact();
        let status = self.team.git("-C shop status --porcelain --ignored --branch");
        assert_eq!(status, "## main\n M edited.txt\nA  staged.txt\n?? untracked.txt\n!! ignored.env\n");
    }

    fn assert_persons_files_intact(&self) {
        for path in PERSONS_FILES {
            assert_eq!(fs::read_to_string(self.team.home().join("shop").join(path)).unwrap(), path);
        }
    }
}

fn seeds() -> Range<u64> {
    let Ok(given) = std::env::var("TELEPATHY_MODEL_SEEDS") else { return SEEDS };
    let (first, end) = given.split_once("..").expect("a range, such as 3..40");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn whatever_happens_the_base_gets_each_accepted_change_as_one_commit_and_nothing_else() {
    let mut coverage = Coverage::default();
    for seed in seeds() {
        println!("seed {seed}");
        let mut simulation = Simulation::new(seed, &mut coverage);
        (0..STEPS).for_each(|_| simulation.take_a_step());
        let failed_jobs = "SELECT coalesce(group_concat(news), '') FROM jobs WHERE state != 'done'";
        assert_eq!(simulation.team.database().query_row(failed_jobs, (), |row| row.get::<_, String>(0)).unwrap(), "");
        simulation.team.git("-C shop fsck --full");
    }
    println!("{coverage:?}");
    assert_eq!(coverage.events.len(), EVENTS.len(), "{coverage:?}");
    assert!(coverage.landings >= 5 && coverage.stacked_landings > 0 && coverage.kills > 0, "{coverage:?}");
}
