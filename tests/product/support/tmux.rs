//! A real tmux on a private socket, with scripted agents in its panes.

use std::ops::Deref;

use super::{Run, Team, eventually, words};

/// A team whose commands run as if in the first pane of the session `work`.
pub struct Tmux {
    team: Team,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stall {
    BeforeOpening,
    AfterOpening,
}

impl Tmux {
    pub fn with(members: &[&str]) -> Self {
        let mut tmux = Self { team: Team::of(&[]) };
        tmux.write("repl.sh", include_str!("repl.sh"));
        tmux.mux("new-session -d -s work -x 100 -y 40 sleep 600");
        let own = tmux.mux("display-message -p -t work '#{socket_path},#{pid},0'");
        tmux.team.extra_env = vec![("TMUX", own.trim().into()), ("TMUX_PANE", "%0".into())];
        members.iter().for_each(|member| drop(tmux.ok(&format!("join {member}"))));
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

    pub fn step_outside(&mut self) {
        self.team.extra_env.clear();
    }

    /// The next `tmux new-window` hangs until [`Self::end_stall`], and outlives whoever ran it.
    pub fn stall_next_window(&self, stall: Stall) {
        let tmux = format!("'{}' \"$@\"", which::which("tmux").unwrap().display());
        let wait = "touch ~/stalled; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done";
        let steps = if stall == Stall::BeforeOpening { [wait, &tmux] } else { [&tmux, wait] }.join("; ");
        let once = format!("mkdir ~/once 2>/dev/null && {{ trap '' PIPE; {steps}; touch ~/went; exit; }}");
        self.script("tmux", &format!("case \"$*\" in *new-window*) {once};; esac; exec {tmux}"));
    }

    #[track_caller]
    pub fn until_stalled(&self) {
        eventually(|| self.home().join("stalled").exists(), || "tmux to be asked for a window".into());
    }

    #[track_caller]
    pub fn end_stall(&self) {
        self.write("go", "");
        eventually(|| self.home().join("went").exists(), || "the stalled tmux to end".into());
    }

    fn socket(&self) -> String {
        self.home().join("tmux.sock").display().to_string()
    }

    #[track_caller]
    pub fn mux(&self, line: &str) -> String {
        self.program("tmux").args(["-u", "-f", "/dev/null", "-S", &self.socket()]).args(words(line)).run().exits(0).out
    }

    /// Runs a command in a new window, and returns its pane once that shows `text`.
    #[track_caller]
    pub fn window(&self, command: &str, text: &str) -> String {
        let pane = self.mux(&format!("new-window -d -t work: -P -F '#{{pane_id}}' {command}")).trim().to_owned();
        self.shows(&pane, text);
        pane
    }

    /// Attaches a scripted agent that looks like copilot-quorum, and returns its pane.
    #[track_caller]
    pub fn bot(&self, name: &str) -> String {
        let pane = self.window(&format!("bash repl.sh {name} 'solo> ' 'Agent: '"), "solo>");
        self.ok(&format!("pane attach {name} {pane} --kind quorum"));
        pane
    }

    pub fn screen(&self, pane: &str) -> String {
        self.mux(&format!("capture-pane -p -t {pane}"))
    }

    #[track_caller]
    pub fn shows(&self, pane: &str, text: &str) {
        eventually(|| self.screen(pane).contains(text), || format!("{text:?} in:\n{}", self.screen(pane)));
    }

    /// The lines that a scripted agent has been given.
    pub fn log(&self, name: &str) -> Vec<String> {
        let log = std::fs::read_to_string(self.home().join(format!("{name}.log"))).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }

    #[track_caller]
    pub fn gets(&self, name: &str, text: &str) {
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
