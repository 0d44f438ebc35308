//! Landing through pull requests, on real git with a bare remote.

mod failures;
pub mod github;
mod issues;
mod rounds;
mod workflow;

use std::fs;
use std::net::{TcpListener, TcpStream};

use self::github::{ADDRESS, GitHub, job};
use crate::support::*;

/// The person's checkout is `shop`, with a commit that is not pushed. mika has taken tsk-001 in a worktree that was made
/// from that, and tsk-002 comes after it.
struct Shop(Team);

impl std::ops::Deref for Shop {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.0
    }
}

impl Shop {
    fn new() -> Self {
        let shop = Self::without_landing_setting(Team::of(&[]));
        shop.github().install_fake_gh();
        shop.person("landing pr");
        shop
    }

    fn with_real_gh() -> Self {
        let mut team = Team::of(&[]);
        github::start_mock(&mut team);
        let shop = Self::without_landing_setting(team);
        shop.person("landing pr");
        shop
    }

    fn without_landing_setting(team: Team) -> Self {
        let shop = Self::without_tasks(team);
        shop.as_mika("task add Rotate").exits(0);
        shop.begin();
        shop
    }

    fn without_tasks(team: Team) -> Self {
        let shop = Self(team);
        shop.set_git_identity();
        shop.repository("shop");
        shop.commit_file("shop", "a.txt", "one\ntwo\nthree\n");
        GitHub::for_shop(&shop);
        shop.commit_file("shop", "private.txt", "not pushed\n");
        shop.git("-C shop worktree add -q -b feat ../feat main");
        shop.as_mika("join mika").exits(0);
        shop
    }

    fn begin(&self) {
        self.as_mika("task add Check --after 1").exits(0);
        self.as_mika("task take 1").exits(0);
    }

    const fn github(&self) -> GitHub<'_> {
        GitHub(&self.0)
    }

    fn as_mika(&self, line: &str) -> Outcome {
        self.command(line).env("TELEPATHY_NAME", "mika").current_dir(self.home().join("feat")).run()
    }

    fn read_mail(&self) -> String {
        self.as_mika("read").exits(0).out
    }

    /// Hands tsk-001 in, with `line` as the second line of `a.txt`.
    #[track_caller]
    fn hand_in(&self, line: &str) {
        self.write("feat/a.txt", format!("one\n{line}\nthree\n"));
        self.as_mika("task done 1 'Keys rotate daily'").exits(0);
    }

    #[track_caller]
    fn publish(&self, line: &str) {
        self.hand_in(line);
        self.approve("rev-001").has("is in pull request #");
    }

    /// Sets how the pull request stands on GitHub, and has telepathy poll it.
    fn poll_with(&self, fields: Value, jobs: &[Value]) {
        self.github().set_pull_request(fields, jobs);
        self.poll();
    }

    fn poll(&self) {
        self.pass_minutes(10);
        self.tick();
    }

    fn review(&self) -> Value {
        self.json("review show 1")["review"].take()
    }

    fn on_branch(&self, file: &str) -> String {
        self.git(&format!("-C remote.git show {}:{file}", self.github().branch()))
    }

    fn pushed_commits(&self) -> usize {
        self.git(&format!("-C remote.git rev-list main..{}", self.github().branch())).lines().count()
    }

    /// Asserts that there is one request and that its text has `part`, and returns it.
    #[track_caller]
    fn only_request(&self, part: &str) -> Value {
        let requests = self.requests();
        assert_eq!(requests.as_array().unwrap().len(), 1, "{requests}");
        requests[0]["text"].as_str().unwrap().has(part);
        requests[0].clone()
    }

    /// Points gh at the port of a connected socket, which refuses connections. No other test can take the port until
    /// the result is dropped.
    #[must_use]
    fn use_unreachable_proxy(&mut self) -> (TcpStream, TcpListener) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let closed = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        self.0.extra_env.push(("HTTP_PROXY", format!("http://{}", closed.local_addr().unwrap())));
        (closed, listener)
    }

    fn hide_gh(&mut self) {
        let git = self.program("sh").args(["-c", "command -v git"]).run().exits(0).out;
        let only_git = self.home().join("only-git");
        fs::create_dir(&only_git).unwrap();
        std::os::unix::fs::symlink(git.trim(), only_git.join("git")).unwrap();
        self.0.extra_env.push(("PATH", only_git.display().to_string()));
    }
}
