//! A real tmux on a private socket, with scripted agents in its panes.

use std::ops::Deref;

use super::{Run, Team, eventually, split_arguments};

/// A team whose commands run as if in the first pane of the session `work`.
pub struct Tmux {
    team: Team,
}

/// When [`Tmux::pause_next_window`] pauses.
#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    BeforeOpening,
    AfterOpening,
}

impl Tmux {
    pub fn with(members: &[&str]) -> Self {
        let mut tmux = Self { team: Team::of(&[]) };
        tmux.write("repl.sh", include_str!("repl.sh"));
        tmux.run_tmux("new-session -d -s work -x 100 -y 40 sleep 600");
        let own = tmux.run_tmux("display-message -p -t work '#{socket_path},#{pid},0'");
        tmux.team.extra_env = vec![("TMUX", own.trim().into()), ("TMUX_PANE", "%0".into())];
        for member in members {
            tmux.ok(&format!("join {member}"));
        }
        tmux
    }

    /// From now on, commands run as if in herdr, whose stand-in drives this same server.
    pub fn become_herdr(&mut self) {
        let script = self.write("herdr.sh", include_str!("herdr.sh"));
        self.script("herdr", &format!("exec bash {} \"$@\"", script.display()));
        let (socket, pane) = (("HERDR_SOCKET_PATH", self.socket()), ("HERDR_PANE_ID", "w1:p0".into()));
        self.team.extra_env = vec![("HERDR_ENV", "1".into()), ("HERDR_WORKSPACE_ID", "w1".into()), socket, pane];
    }

    pub fn set_variable(&mut self, name: &'static str, value: &str) {
        self.team.extra_env.retain(|(set, _)| *set != name);
        self.team.extra_env.push((name, value.into()));
    }

    /// From now on, commands run outside tmux.
    pub fn leave_tmux(&mut self) {
        self.team.extra_env.clear();
    }

    /// Makes this the default server of a command whose `TMUX_TMPDIR` is the home folder.
    pub fn become_default_server(&self) {
        let sockets = self.home().join(format!("tmux-{}", rustix::process::getuid().as_raw()));
        self.program("mkdir").args(["-m", "700"]).arg(&sockets).run().exits(0);
        std::os::unix::fs::symlink(self.socket(), sockets.join("default")).unwrap();
    }

    /// The next `tmux new-window` hangs until [`Self::unpause`], and outlives whoever ran it.
    pub fn pause_next_window(&self, pause: Pause) {
        let tmux = format!("'{}' \"$@\"", which::which("tmux").unwrap().display());
        let wait = "touch ~/paused; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done";
        let steps = if pause == Pause::BeforeOpening { [wait, &tmux] } else { [&tmux, wait] }.join("; ");
        let once = format!("mkdir ~/once 2>/dev/null && {{ trap '' PIPE; {steps}; touch ~/finished; exit; }}");
        self.script("tmux", &format!("case \"$*\" in *new-window*) {once};; esac; exec {tmux}"));
    }

    #[track_caller]
    pub fn until_paused(&self) {
        eventually(|| self.home().join("paused").exists(), || "tmux to be asked for a window".into());
    }

    #[track_caller]
    pub fn unpause(&self) {
        self.write("go", "");
        eventually(|| self.home().join("finished").exists(), || "the paused tmux to end".into());
    }

    fn socket(&self) -> String {
        self.home().join("tmux.sock").display().to_string()
    }

    /// Runs a tmux command on this server.
    #[track_caller]
    pub fn run_tmux(&self, line: &str) -> String {
        self.program("tmux")
            .args(["-u", "-f", "/dev/null", "-S", &self.socket()])
            .args(split_arguments(line))
            .run()
            .exits(0)
            .out
    }

    /// Runs a command in a new window, and returns its pane once that shows `text`.
    #[track_caller]
    pub fn window(&self, command: &str, text: &str) -> String {
        let pane = self.run_tmux(&format!("new-window -d -t work: -P -F '#{{pane_id}}' {command}")).trim().to_owned();
        self.shows(&pane, text);
        pane
    }

    /// Attaches a scripted agent with the prompt and marker of the `quorum` profile, and returns its pane.
    #[track_caller]
    pub fn bot(&self, name: &str) -> String {
        let pane = self.window(&format!("bash repl.sh {name} 'solo> ' 'Agent: '"), "solo>");
        self.ok(&format!("pane attach {name} {pane} --kind quorum"));
        pane
    }

    pub fn screen(&self, pane: &str) -> String {
        self.run_tmux(&format!("capture-pane -p -t {pane}"))
    }

    #[track_caller]
    pub fn shows(&self, pane: &str, text: &str) {
        eventually(|| self.screen(pane).contains(text), || format!("{text:?} in:\n{}", self.screen(pane)));
    }

    /// The lines that a scripted agent has been given.
    pub fn log(&self, name: &str) -> Vec<String> {
        self.read_file_or_empty(&format!("{name}.log")).lines().map(str::to_owned).collect()
    }

    /// Waits until a scripted agent has been given a line with `text`.
    #[track_caller]
    pub fn receives(&self, name: &str, text: &str) {
        eventually(
            || self.log(name).iter().any(|line| line.contains(text)),
            || format!("{text:?} in {:?}", self.log(name)),
        );
    }
}

impl Deref for Tmux {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.team
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        self.program("tmux").args(["-S", &self.socket(), "kill-server"]).run();
    }
}
