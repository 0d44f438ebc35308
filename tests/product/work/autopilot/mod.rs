//! `:auto` and `:kill`, with scripts in the place of hosts.

mod kill;
mod runs;

use std::fs;
use std::ops::Deref;

use super::helpers::has_exited;
use crate::support::*;

/// Writes down how it was started, joins, takes its task, and hands it in once the file `go-ID` exists.
const HOST: &str = r#"task=$(echo "$*" | grep -o 'tsk-[0-9]*' | head -1)
printf '%s\n' "$@" > ~/"$task.arguments"
echo "$task $$ $TELEPATHY_NAME ${PWD##*/} $(git branch --show-current) $TELEPATHY_PORTS" >> ~/starts
echo "{\"session_id\": \"$TELEPATHY_NAME\", \"source\": \"startup\"}" | "$TELEPATHY" hook "${0##*/}" SessionStart
"$TELEPATHY" task take "$task"
echo "$task" >> "$task.txt"; touch ~/"$TELEPATHY_NAME.works"
while [ -d ~ ] && [ ! -e ~/"go-$task" ]; do sleep 0.05; done
"$TELEPATHY" task done "$task"
read line"#;

/// One run of [`HOST`], as it wrote itself down in `~/starts`.
#[derive(Clone, Debug)]
struct Agent {
    task: String,
    pid: u32,
    name: String,
    folder: String,
    branch: String,
    ports: String,
}

impl Agent {
    fn is_running(&self) -> bool {
        !has_exited(self.pid)
    }
}

/// The repository `shop`, with tasks that the person has added.
struct Shop(Tmux);

impl Deref for Shop {
    type Target = Tmux;

    fn deref(&self) -> &Tmux {
        &self.0
    }
}

impl Shop {
    fn with_tasks(count: usize) -> Self {
        let shop = Self(Tmux::with(&[]));
        shop.set_git_identity();
        shop.write(".config/git/ignore", "cache\n");
        shop.repository("shop");
        shop.install("claude", HOST);
        shop.person("landing merge");
        for number in 1..=count {
            shop.as_person(&["--no-tick", "palette", &format!("task Work {number}")]).exits(0);
        }
        shop
    }

    fn install(&self, host: &str, script: &str) {
        self.script(host, &format!("TELEPATHY='{CLI}'\n{script}"));
        self.ok(&format!("setup {host}"));
    }

    fn start_autopilot(&self, pace: &str) -> Console {
        let console = self.console_in_shop();
        console.command(&format!("auto {pace}")).sees("Autopilot is on").escape();
        console
    }

    fn agents(&self) -> Vec<Agent> {
        let log = fs::read_to_string(self.home().join("starts")).unwrap_or_default();
        let read = |line: &str| {
            let [task, pid, name, folder, branch, ports] = split_arguments(line).try_into().unwrap();
            Agent { task, pid: pid.parse().unwrap(), name, folder, branch, ports }
        };
        log.lines().map(read).collect()
    }

    fn is_at_work(&self, agent: &Agent) -> bool {
        self.home().join(format!("{}.works", agent.name)).exists()
    }

    /// The last agent of a task, once it is at work.
    #[track_caller]
    fn wait_for_agent(&self, task: u32) -> Agent {
        let find = || self.agents().into_iter().rfind(|agent| agent.task == format!("tsk-{task:03}"));
        let is_at_work = || find().is_some_and(|agent| self.is_at_work(&agent) && agent.is_running());
        eventually(is_at_work, || format!("task {task} in {:?}\n{}", self.agents(), self.ok("history")));
        find().unwrap()
    }

    #[track_caller]
    fn hand_in(&self, task: &str) {
        self.write(&format!("go-{task}"), "");
        self.until(&format!("task show {task}"), "/task/state", "in_review");
    }

    /// Leaves the jobs to the console, which is where autopilot runs.
    #[track_caller]
    fn approve_without_tick(&self, request: &str, answer: &[&str]) {
        let arguments = [&["--no-tick", "answer", request, "approved"], answer].concat();
        eventually(|| self.as_person(&arguments).code == Some(0), || self.as_person(&arguments).err);
    }

    #[track_caller]
    fn accept(&self, task: &str) {
        let review = self.json(&format!("task show {task}"))["task"]["review"].take();
        self.approve_without_tick(review.as_str().unwrap(), &[]);
        self.until(&format!("task show {task}"), "/task/state", "done");
    }
}
