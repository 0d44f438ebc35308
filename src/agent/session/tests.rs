use std::path::PathBuf;

use super::evidence::{Ancestry, Caller, ParentProgram, Via};
use super::resolve::Identity::{Member, Named, Nested, Unknown, WrongName};
use super::resolve::{Records, resolve, team};
use crate::hosts::HookEvent::{BeforeTool, End, Start};
use crate::hosts::{self, HookEvent};
use crate::services::locate::{Location, Team};
use crate::team::id::MemberId;
use crate::team::members::session::HostName::{Claude, Codex, Droid, Gemini, OpenCode};
use crate::team::members::session::{HostName, Parent, Process, Session, SessionId};
use crate::team::time::Time;

const MIKA: MemberId = MemberId(11);
const REN: MemberId = MemberId(12);
const SORA: MemberId = MemberId(13);
const AOI: MemberId = MemberId(14);
const BOT: MemberId = MemberId(15);

const CLAUDE: i32 = 100;
const DAEMON: i32 = 200;
const OPENCODE: i32 = 300;
const GUEST: i32 = 400;
const UNHOOKED: i32 = 500;
const PANE: i32 = 600;
const EXITED: i32 = 700;
const NESTED: i32 = 800;
const STRANGER: i32 = 900;

const fn process(pid: i32) -> Process {
    Process { pid, start: 1, namespace: 1 }
}

fn session(id: i64, host: HostName, host_id: Option<&str>, pid: i32, member: Option<MemberId>) -> Session {
    Session {
        former_member: None,
        parent: None,
        subagents: 0,
        id: SessionId(id),
        host: Some(host),
        traits: hosts::get(host).traits(),
        host_id: host_id.map(str::to_owned),
        member,
        process: Some(process(pid)),
        work_tree: "/shop".to_owned(),
        introduced: true,
        started_at: Time(0),
        ended: false,
    }
}

fn records(caller: &Caller) -> Records {
    let parent = Some(Parent { session: SessionId(1), member: MIKA });
    let sessions = vec![
        Session { parent, ..session(9, Gemini, Some("nested"), NESTED, None) },
        Session { process: None, ..session(8, Claude, Some("sandboxed"), 0, None) },
        Session { ended: true, ..session(7, Claude, Some("ended"), EXITED, None) },
        session(6, Gemini, None, UNHOOKED, Some(AOI)),
        session(5, Claude, Some("guest"), GUEST, None),
        session(4, OpenCode, Some("sibling"), OPENCODE, None),
        session(3, OpenCode, Some("sora"), OPENCODE, Some(SORA)),
        session(2, Codex, Some("ren"), DAEMON, Some(REN)),
        session(1, Claude, Some("mika"), CLAUDE, Some(MIKA)),
    ];
    let member_called = |name| match name {
        Some("mika") => Some(MIKA),
        Some("ren") => Some(REN),
        Some("bot") => Some(BOT),
        _ => None,
    };
    let named_in_environment = member_called(caller.environment.name.as_deref());
    Records {
        sessions,
        panes: vec![(process(PANE), BOT)],
        named: member_called(caller.name.as_deref()),
        named_in_environment,
        worktree_owner: None,
    }
}

/// A caller below these processes, nearest first.
fn caller(via: Via, pids: &[i32]) -> Caller {
    let ancestors: Vec<Process> = pids.iter().copied().map(process).collect();
    let starter = ancestors.first().map(|process| ParentProgram { process: *process, host: None });
    Caller { via, ancestry: Ancestry::given(starter, ancestors), ..Caller::default() }
}

fn shell(pids: &[i32]) -> Caller {
    caller(Via::Shell, pids)
}

fn server(pids: &[i32]) -> Caller {
    caller(Via::Server(None), pids)
}

fn joined_server(session: i64, pids: &[i32]) -> Caller {
    caller(Via::Server(Some(SessionId(session))), pids)
}

fn hook(event: HookEvent, pids: &[i32]) -> Caller {
    caller(Via::Hook { event, continues: false }, pids)
}

fn cleared(pids: &[i32]) -> Caller {
    caller(Via::Hook { event: Start, continues: true }, pids)
}

impl Caller {
    fn id(self, host: HostName, id: &str) -> Self {
        Self { host: Some(host), host_id: Some(id.to_owned()), ..self }
    }

    fn flag(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    fn env(mut self, name: &str) -> Self {
        self.environment.name = Some(name.to_owned());
        self
    }
}

#[test]
fn evidence_decides_the_session_and_the_member() {
    let named = |name: &str| Named(name.to_owned());
    #[rustfmt::skip]
    let cases = [
        ("a plain shell", shell(&[STRANGER]), None, Unknown),
        ("the variable", shell(&[]).env("ren"), None, named("ren")),
        ("the flag beats the variable", shell(&[]).flag("mika").env("ren"), None, named("mika")),
        ("the flag beats the session", shell(&[CLAUDE]).flag("ren"), Some(1), named("ren")),
        ("the session beats the variable", shell(&[CLAUDE]).env("ren"), Some(1), Member(MIKA)),
        ("an id needs no process", shell(&[]).id(Claude, "mika"), Some(1), Member(MIKA)),
        ("an id beats ancestry", shell(&[CLAUDE]).id(Claude, "guest"), Some(5), Unknown),
        ("an unknown id leaves ancestry", shell(&[CLAUDE]).id(Claude, "new"), Some(1), Member(MIKA)),
        ("the nearest host counts", shell(&[STRANGER, OPENCODE, CLAUDE]), Some(3), Member(SORA)),
        ("a guest inside a member", shell(&[GUEST, CLAUDE]), Some(5), Unknown),
        ("an ended session's process", shell(&[EXITED]), None, Unknown),
        ("a session that no hook has confirmed", shell(&[UNHOOKED]), None, Unknown),

        ("a nested agent", shell(&[NESTED, CLAUDE]).env("mika"), Some(9), Nested { parent: MIKA }),
        ("an inherited id", shell(&[NESTED, CLAUDE]).id(Claude, "mika"), Some(9), Nested { parent: MIKA }),
        ("a nested agent names its parent", shell(&[NESTED]).flag("mika"), Some(9), Nested { parent: MIKA }),
        ("a nested agent's own name", shell(&[NESTED]).env("kai"), Some(9), named("kai")),
        ("a nested agent with no hooks", shell(&[STRANGER, CLAUDE]).id(Claude, "new"), None, Nested { parent: MIKA }),
        ("its server", server(&[STRANGER, CLAUDE]).id(Claude, "new").env("mika"), None, Nested { parent: MIKA }),

        ("a daemon's session by id", shell(&[DAEMON]).id(Codex, "ren"), Some(2), Member(REN)),
        ("a daemon's process", shell(&[DAEMON]), None, Unknown),
        ("what a daemon inherited", shell(&[DAEMON, CLAUDE]).id(Codex, "new").env("ren"), None, Unknown),

        ("a pane beats the variable", shell(&[STRANGER, PANE]).env("ren"), None, Member(BOT)),
        ("a session beats its pane", shell(&[CLAUDE, PANE]), Some(1), Member(MIKA)),
        ("a pane names itself", shell(&[PANE]).flag("bot"), None, named("bot")),
        ("a pane names its session", shell(&[CLAUDE, PANE]).flag("mika"), Some(1), named("mika")),
        ("a pane names another", shell(&[PANE]).flag("mika"), None, WrongName { pane: BOT }),
        ("a pane names nobody", shell(&[PANE]).flag("typo"), None, named("typo")),

        ("a server's own host", server(&[CLAUDE]), Some(1), Member(MIKA)),
        ("a server's host inside another", server(&[STRANGER, CLAUDE]), None, Unknown),
        ("a server that joined", joined_server(6, &[CLAUDE]), Some(6), Member(AOI)),
        ("a server's stale id", server(&[CLAUDE]).id(Claude, "guest"), Some(1), Member(MIKA)),
        ("a server's id alone", server(&[STRANGER]).id(Claude, "mika"), Some(1), Member(MIKA)),
        ("a server's fresh id", server(&[OPENCODE]).id(OpenCode, "sibling"), Some(4), Unknown),

        ("a member's hook", hook(BeforeTool, &[]).id(Claude, "mika").env("ren"), Some(1), Member(MIKA)),
        ("a hook after /clear", cleared(&[CLAUDE]).id(Claude, "new"), Some(1), Member(MIKA)),
        ("resuming a guest's conversation", cleared(&[CLAUDE]).id(Claude, "ended"), Some(1), Member(MIKA)),
        ("another host's /clear", cleared(&[CLAUDE]).id(Gemini, "new"), None, Unknown),
        ("a second session of a process", hook(Start, &[OPENCODE]).id(OpenCode, "new"), None, Unknown),
        ("the first hook after a join", hook(BeforeTool, &[UNHOOKED]).id(Gemini, "new"), Some(6), Member(AOI)),
        ("the end of a stranger", hook(End, &[UNHOOKED]).id(Gemini, "new").env("kai"), None, Unknown),
        ("a launched session", hook(Start, &[STRANGER]).id(Claude, "new").env("kai"), None, named("kai")),
        ("a missed start", hook(BeforeTool, &[STRANGER]).id(Claude, "new").env("kai"), None, named("kai")),
        ("a resumed session", hook(Start, &[STRANGER]).id(Claude, "ended").env("kai"), Some(7), named("kai")),
        ("a session that left", hook(BeforeTool, &[GUEST]).id(Claude, "guest").env("kai"), Some(5), Unknown),
        ("a hook in a daemon", cleared(&[DAEMON]).id(Codex, "new").env("ren"), None, Unknown),
        ("a hook in a pane", hook(Start, &[STRANGER, PANE]).id(Claude, "new"), None, Unknown),
    ];
    for (case, caller, session, identity) in cases {
        let resolution = resolve(&caller, &records(&caller));
        assert_eq!(resolution.session.map(|session| session.id.0), session, "{case}");
        assert_eq!(resolution.identity, identity, "{case}");
    }
}

#[test]
fn a_worktree_names_its_owner_unless_something_shows_another_caller() {
    let marked = |host, pids| Caller { host: Some(host), ..shell(pids) };
    let droid = ParentProgram { process: process(STRANGER), host: Some(Droid) };
    let in_droid = Caller { ancestry: Ancestry::given(Some(droid), vec![droid.process]), ..Caller::default() };
    #[rustfmt::skip]
    let cases = [
        ("a fresh shell", MIKA, shell(&[STRANGER]), Member(MIKA)),
        ("the person's terminal", MIKA, Caller { has_terminal: true, ..shell(&[STRANGER]) }, Unknown),
        ("a terminal in the owner's host", AOI, Caller { has_terminal: true, ..shell(&[UNHOOKED]) }, Member(AOI)),
        ("a sandbox that hides everything", REN, shell(&[]), Member(REN)),
        ("the owner's host, with no hooks", AOI, marked(Gemini, &[STRANGER, UNHOOKED]), Member(AOI)),
        ("the flag comes first", MIKA, shell(&[]).flag("ren"), Named("ren".into())),
        ("the variable comes first", MIKA, shell(&[]).env("ren"), Named("ren".into())),
        ("another member's session", REN, shell(&[CLAUDE]), Member(MIKA)),
        ("another member's pane", MIKA, shell(&[PANE]), Member(BOT)),
        ("another member's host, with no hooks", MIKA, shell(&[UNHOOKED]), Unknown),
        ("another member's daemon", MIKA, shell(&[DAEMON]), Unknown),
        ("outside the owner's pane", BOT, shell(&[STRANGER]), Unknown),
        ("a guest", MIKA, shell(&[GUEST]), Unknown),
        ("a nested agent", MIKA, shell(&[NESTED, CLAUDE]), Nested { parent: MIKA }),
        ("a session that nobody knows", MIKA, shell(&[STRANGER]).id(Claude, "new"), Unknown),
        ("a second session of the owner's daemon", REN, shell(&[DAEMON]).id(Codex, "new"), Unknown),
        ("a second program of the owner's kind", AOI, marked(Gemini, &[STRANGER]), Unknown),
        ("another program inside the owner's", AOI, marked(OpenCode, &[STRANGER, UNHOOKED]), Unknown),
        ("a program known by its name", MIKA, in_droid, Unknown),
        ("a server", MIKA, server(&[STRANGER]), Unknown),
        ("a hook", MIKA, hook(Start, &[STRANGER]).id(Claude, "new"), Unknown),
    ];
    for (case, owner, caller, identity) in cases {
        let records = Records { worktree_owner: Some(owner), ..records(&caller) };
        assert_eq!(resolve(&caller, &records).identity, identity, "{case}");
    }
}

#[test]
fn a_hook_records_only_what_is_new() {
    let cases = [
        ("a running session", hook(BeforeTool, &[CLAUDE]).id(Claude, "mika"), false),
        ("a start", hook(Start, &[CLAUDE]).id(Claude, "mika"), true),
        ("an end", hook(End, &[STRANGER]).id(Claude, "new"), false),
        ("a new session", hook(BeforeTool, &[STRANGER]).id(Claude, "new"), true),
        ("a new id", hook(BeforeTool, &[UNHOOKED]).id(Gemini, "new"), true),
        ("an ended session", hook(BeforeTool, &[EXITED]).id(Claude, "ended"), true),
        ("a process found", hook(BeforeTool, &[STRANGER]).id(Claude, "sandboxed"), true),
        ("still no process", hook(BeforeTool, &[]).id(Claude, "sandboxed"), false),
    ];
    for (case, caller, expected) in cases {
        assert_eq!(resolve(&caller, &records(&caller)).needs_recording(&caller), expected, "{case}");
    }
}

#[test]
fn a_join_binds_the_callers_own_session() {
    let droid = ParentProgram { process: process(STRANGER), host: Some(Droid) };
    let in_droid = Caller { ancestry: Ancestry::given(Some(droid), vec![droid.process]), ..Caller::default() };
    let known = |session| Some((Some(session), None, None));
    let new = |host, pid| Some((None, host, pid));
    let cases = [
        ("a plain shell", shell(&[STRANGER]), None, None),
        ("a shell with an id", shell(&[STRANGER]).id(Codex, "new"), None, new(Some(Codex), None)),
        ("a host known by its process", in_droid, None, new(Some(Droid), Some(STRANGER))),
        ("a host's server, under a new name", server(&[CLAUDE]).id(Claude, "mika"), None, known(1)),
        ("a server that joins again", joined_server(6, &[UNHOOKED]), None, known(6)),
        ("an unknown client of a guest", server(&[GUEST]), None, known(5)),
        ("an unknown client of the same member", server(&[CLAUDE]), Some(MIKA), known(1)),
        ("an unknown client of another member", server(&[CLAUDE]), Some(REN), new(None, Some(CLAUDE))),
    ];
    for (case, caller, member, expected) in cases {
        let spec = resolve(&caller, &records(&caller)).session_to_join(&caller, member, String::new());
        let found = spec.map(|spec| (spec.known.map(|id| id.0), spec.host, spec.process.map(|process| process.pid)));
        assert_eq!(found, expected, "{case}");
    }
}

#[test]
fn flags_then_variables_then_the_folder_decide_the_team() {
    let location = |mailbox: Option<&str>, team: Option<&str>| Location {
        mailbox: mailbox.map(PathBuf::from),
        team: team.map(str::to_owned),
    };
    let none = Location::default;
    let variables = || location(Some("/variable"), Some("variable"));
    let cases = [
        (location(Some("/flag"), Some("flag")), variables(), None, Team::Mailbox("/flag".into())),
        (location(None, Some("flag")), variables(), None, Team::Named("flag".into())),
        (none(), variables(), Some("/shop"), Team::Mailbox("/variable".into())),
        (none(), location(None, Some("variable")), Some("/shop"), Team::Named("variable".into())),
        (none(), none(), Some("/shop"), Team::Around("/shop".into())),
        (none(), none(), None, Team::Around("/elsewhere".into())),
    ];
    for (flags, variables, project, expected) in cases {
        let project_folder = project.map(PathBuf::from);
        let mut caller = Caller { cwd: "/elsewhere".into(), project_folder, ..Caller::default() };
        caller.environment.location = variables;
        assert_eq!(team(&caller, &flags), expected);
    }
}
