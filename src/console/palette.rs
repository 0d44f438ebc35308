//! What can be typed after `:`, and the palette's fuzzy list of it.

use super::keymap::{Action, Context, Keymap};
use super::settings::Setting;
use super::workers::{Command, ImportSource, TaskChange};
use crate::services::launch::LaunchSpec;
use crate::team::error::{Code, Error, Result};
use crate::team::members::shutdown::Announcement;
use crate::team::memory::condition::Condition;
use crate::team::memory::item::{Change, Content, ItemKind};
use crate::team::rules::RuleChange;
use crate::team::work::board::NewDecision;
use crate::team::work::settings::{CheckTiming, SettingChange};
use crate::team::work::task_syntax;
use crate::text::normalize;

/// What a command asks for.
#[derive(Debug, PartialEq)]
pub enum Intent {
    Command(Command),
    Action(Action),
    Theme(String),
    /// Writes a theme to the config: this one, or the one on screen.
    KeepTheme(Option<String>),
    /// With no name, lists them.
    Team(Option<String>),
    ForgetTeam(String),
    /// Since this time, as it was typed.
    Report(Option<String>),
    Import(ImportSource),
    Clean,
}

pub struct PaletteCommand {
    pub name: &'static str,
    /// A word for each argument. One in brackets is optional, and the last takes the rest.
    pub arguments: &'static str,
    pub help: &'static str,
    intent: fn(&[&str]) -> Result<Intent>,
}

const fn command(
    name: &'static str,
    arguments: &'static str,
    help: &'static str,
    intent: fn(&[&str]) -> Result<Intent>,
) -> PaletteCommand {
    PaletteCommand { name, arguments, help, intent }
}

const fn run(command: Command) -> Result<Intent> {
    Ok(Intent::Command(command))
}

const fn rule(change: RuleChange) -> Result<Intent> {
    run(Command::ChangeRule(change))
}

/// Shows the setting if its first argument is left out.
fn setting(which: Setting, args: &[&str], change: impl FnOnce(&str) -> Result<SettingChange>) -> Result<Intent> {
    run(if args[0].is_empty() { Command::ShowSetting(which) } else { Command::ChangeSetting(change(args[0])?) })
}

fn time_limit(text: &str) -> Result<SettingChange> {
    let unclear = |_| Code::BadInput.error(format!("\"{text}\" is not a length of time"), "Write it like 30m or 90s.");
    let limit: jiff::SignedDuration = normalize(text).parse().map_err(unclear)?;
    Ok(SettingChange::TimeLimit(limit.try_into().map_err(unclear)?))
}

fn landing(mode: &str, all: &str) -> Result<SettingChange> {
    let all = match normalize(all).as_str() {
        "" => false,
        "all" => true,
        other => return Err(Error::not_one_of(other, &["all"])),
    };
    Ok(SettingChange::Landing(normalize(mode).parse()?, all))
}

/// The timing is only a default: the console goes on to ask for it.
fn check(line: &str) -> SettingChange {
    unless_off(line).map_or(SettingChange::CheckOff, |line| SettingChange::Check(line, CheckTiming::BeforeReview))
}

fn unless_off(line: &str) -> Option<String> {
    (normalize(line) != "off").then(|| line.to_owned())
}

fn on_off(word: &str) -> Result<bool> {
    match normalize(word).as_str() {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(Error::not_one_of(word, &["on", "off"])),
    }
}

pub fn non_empty(text: &str) -> Option<String> {
    if text.is_empty() { None } else { Some(text.to_owned()) }
}

fn count(word: &str) -> Result<u32> {
    match normalize(word).parse() {
        Ok(number @ 1..) => Ok(number),
        _ => Err(Code::BadInput.error(format!("\"{word}\" is not a count"), "Give a whole number, 1 or more.")),
    }
}

pub fn parse_task(text: &str) -> Result<Command> {
    let (spec, owner) = task_syntax::parse(text)?;
    Ok(Command::Task(TaskChange::Add(spec, owner)))
}

/// Reads `what = value // why`.
pub fn parse_decision(text: &str) -> Result<NewDecision> {
    let (text, why) = match text.split_once(" //").or_else(|| text.split_once("／／")) {
        Some((text, why)) => (text, Some(why.trim().to_owned())),
        None => (text, None),
    };
    let unclear =
        || Code::BadInput.error("a decision needs a subject and a value", "Write it like: zod = 4.1.8 // why");
    let (what, value) = text.split_once(['=', '＝']).ok_or_else(unclear)?;
    Ok(NewDecision { what: what.trim().to_owned(), value: value.trim().to_owned(), why })
}

/// Reads `text // close-when`.
pub fn parse_content(typed: &str) -> Result<Content> {
    match typed.rsplit_once(" // ").or_else(|| typed.rsplit_once("\u{3000}／／\u{3000}")) {
        Some((text, condition)) => Ok(Content::saying(text.trim(), Some(condition.trim().parse()?))),
        None => Ok(Content::saying(typed.trim(), None)),
    }
}

/// Reads `kind: text // close-when`. With no kind it is a note.
pub fn parse_item(typed: &str) -> Result<Change> {
    let (kind, rest) = if let Some((word, rest)) = typed.split_once([':', '：'])
        && let Ok(kind) = normalize(word.trim()).parse()
    {
        (kind, rest)
    } else {
        (ItemKind::Note, typed)
    };
    let by_hand = matches!(kind, ItemKind::Next | ItemKind::External).then_some(Condition::Manual);
    Ok(Change::add(kind, parse_content(rest)?.laid_over(Content::saying("", by_hand))))
}

pub const COMMANDS: &[PaletteCommand] = &[
    command("resume", "[NAME]", "let a member go on, or else the whole team", |args| {
        run(non_empty(args[0]).map_or(Command::Resume, Command::ResumeMember))
    }),
    command("stop", "NAME [REASON]", "interrupt one member, and deny its tools", |args| {
        run(Command::Stop(args[0].into(), non_empty(args[1])))
    }),
    command("team", "[NAME]", "go to another team, or list them", |args| Ok(Intent::Team(non_empty(args[0])))),
    command("forget", "TEAM", "stop watching and listing a team", |args| Ok(Intent::ForgetTeam(args[0].into()))),
    command("end", "", "END: the work is over, with nothing to confirm", |_| {
        run(Command::Announce(Announcement::End, None))
    }),
    command("lead", "NAME", "make a member the lead agent, or `user` to lead yourself", |args| {
        run(Command::AppointLead(args[0].into()))
    }),
    command("revoke", "ID", "take back a plan's approval", |args| run(Command::Revoke(args[0].parse()?))),
    command("land", "ID", "land accepted work in its base branch, as one commit", |args| {
        run(Command::Land(args[0].into()))
    }),
    command("revert", "ID", "take a landing back as a new commit, and reopen its task", |args| {
        run(Command::Revert(args[0].into()))
    }),
    command("check", "[COMMAND|off]", "the shell line that work has to pass", |args| {
        setting(Setting::Check, args, |line| Ok(check(line)))
    }),
    command("prepare", "[COMMAND|off]", "the shell line that makes a worktree ready", |args| {
        setting(Setting::Prepare, args, |line| Ok(SettingChange::Prepare(unless_off(line))))
    }),
    command("checktime", "[LIMIT]", "how long a check may take, such as 30m or 90s", |args| {
        setting(Setting::TimeLimit, args, time_limit)
    }),
    command(
        "landing",
        "[ask|merge|pr] [all]",
        "whether accepted work waits, lands or goes to a pull request; all is whoever accepts",
        |args| setting(Setting::Landing, args, |mode| landing(mode, args[1])),
    ),
    command("approvals", "user|leader", "who may answer plans and reviews", |args| {
        rule(RuleChange::Approvals(normalize(args[0]).parse()?))
    }),
    command("gate", "on|off", "deny edits by members with no approved plan", |args| {
        rule(RuleChange::Gate(on_off(args[0])?))
    }),
    command("plans", "[on|off]", "whether agents get a plan approved before they work", |args| match args[0] {
        "" => run(Command::ShowPlansRule),
        word => rule(RuleChange::Plans(on_off(word)?)),
    }),
    command("reviews", "on|off", "whether finished work is reviewed", |args| {
        rule(RuleChange::Reviews(on_off(args[0])?))
    }),
    command("away", "on|off", "while you are away, nobody blocks on a question", |args| {
        rule(RuleChange::Away(on_off(args[0])?))
    }),
    command("mem", "on|derived|off [BRANCH]", "set memory's mode on this branch, or another", |args| {
        run(Command::SetMemoryMode(normalize(args[0]).parse()?, non_empty(args[1])))
    }),
    command("handoff", "NAME", "ask a member, or `all`, what the next session should know; again to extend", |args| {
        let member = if normalize(args[0]) == "all" { None } else { Some(args[0].to_owned()) };
        run(Command::Handoff(member))
    }),
    command("patience", "TIMEOUTS MINUTES", "how long a member waits for mail before you are asked", |args| {
        rule(RuleChange::Patience { timeouts: count(args[0])?, minutes: count(args[1])? })
    }),
    command("decide", "WHAT=VALUE", "record or overrule a decision; add a reason after //", |args| {
        run(Command::Decide(parse_decision(args[0])?))
    }),
    command("task", "TITLE", "add a task; after // may come: for NAME, role ROLE, after IDS", |args| {
        run(parse_task(args[0])?)
    }),
    command(
        "launch",
        "HOST NAME [OPTIONS]",
        "start an agent in a tmux window: --role R, --worktree [BRANCH], --task ID",
        |args| run(Command::Launch(LaunchSpec::parse(&args.join(" "))?)),
    ),
    command("up", "[NAMES]", "resume the members that are offline, each in a tmux window", |args| {
        run(Command::Relaunch(args.iter().flat_map(|names| names.split_whitespace()).map(str::to_owned).collect()))
    }),
    command("auto", "[HOSTS|on|off] [WORKING] [OPEN]", "start agents for ready tasks, as in: claude codex 3", |args| {
        run(match normalize(args.join(" ").trim()).as_str() {
            "" => Command::ShowAutopilot,
            "on" => Command::StartAutopilot(None),
            "off" => Command::StopAutopilot,
            options => Command::StartAutopilot(Some(options.parse()?)),
        })
    }),
    command("handover", "NAME HOST|MEMBER", "stop a member, and have another go on with its work", |args| {
        run(Command::HandOverWork(args[0].into(), args[1].into()))
    }),
    command("kill", "NAME", "end a member's process and its children", |args| run(Command::Kill(args[0].into()))),
    command(
        "import",
        "FILE|issues",
        "preview a Markdown checklist as tasks, or open issues: issues [LABEL…]",
        |args| ImportSource::typed(args[0]).map(Intent::Import),
    ),
    command("report", "[SINCE]", "what landed, what waits and what it took, since 24h or the like", |args| {
        Ok(Intent::Report(non_empty(args[0])))
    }),
    command("clean", "", "pick finished worktrees and branches to remove", |_| Ok(Intent::Clean)),
    command("panes", "[SESSION]", "list the panes of this tmux session, the members' or another", |args| {
        run(Command::ListPanes(non_empty(args[0])))
    }),
    command("attach", "NAME PANE [KIND]", "make the program in a pane a member", |args| {
        run(Command::Attach(args[0].into(), args[1].into(), non_empty(args[2])))
    }),
    command("detach", "NAME", "take a pane off the team", |args| run(Command::Detach(args[0].into()))),
    command("jump", "NAME", "go to a member's pane", |args| run(Command::Jump(args[0].into()))),
    command("enlist", "GUEST NAME", "bring a guest session into the team", |args| {
        run(Command::Enlist(args[0].into(), args[1].into()))
    }),
    command("rename", "OLD NEW", "rename a member", |args| run(Command::Rename(args[0].into(), args[1].into()))),
    command("remove", "NAME", "remove a member", |args| run(Command::Remove(args[0].into()))),
    command("free", "NAME", "unbind a session that left or was removed", |args| run(Command::Free(args[0].into()))),
    command("group", "NAME [MEMBERS]", "define a group to write to; no members removes it", |args| {
        let members = args[1].split(|c: char| c.is_whitespace() || ",、，".contains(c)).filter(|name| !name.is_empty());
        run(Command::SetGroup(args[0].into(), members.map(str::to_owned).collect()))
    }),
    command("assign", "NAME PATH", "give a claimed path to another member", |args| {
        run(Command::ReassignClaim(args[1].into(), Some(args[0].into())))
    }),
    command("release", "PATH", "end a claim", |args| run(Command::ReassignClaim(args[0].into(), None))),
    command("pause", "A B", "hold the mail between two agents", |args| {
        run(Command::SetPaused([args[0].into(), args[1].into()], true))
    }),
    command("unpause", "A B", "let their mail continue", |args| {
        run(Command::SetPaused([args[0].into(), args[1].into()], false))
    }),
    command("theme", "NAME", "terminal, dark, light, high-contrast or your own; add `keep` to keep it", |args| {
        Ok(match args[0].rsplit_once(char::is_whitespace).unwrap_or(("", args[0])) {
            (name, "keep") => Intent::KeepTheme(non_empty(name.trim())),
            _ => Intent::Theme(args[0].into()),
        })
    }),
    command("q", "", "quit", |_| Ok(Intent::Action(Action::Quit))),
];

/// `None` unless the line starts with a command's full name.
pub fn parse(line: &str) -> Option<Result<Intent>> {
    let (name, rest) = first_word(line);
    let command = COMMANDS.iter().find(|command| command.name == normalize(name))?;
    let Some(arguments) = command.split(rest) else {
        return Some(Err(Code::BadInput.error(format!("usage: :{}", command.usage()), "")));
    };
    Some((command.intent)(&arguments))
}

impl PaletteCommand {
    pub fn usage(&self) -> String {
        format!("{} {}", self.name, self.arguments).trim_end().to_owned()
    }

    /// Exactly one text for each of the command's arguments, empty for an optional one left out.
    fn split<'a>(&self, mut rest: &'a str) -> Option<Vec<&'a str>> {
        let mut args = Vec::new();
        let mut expected = self.arguments.split_whitespace().peekable();
        while let Some(argument) = expected.next() {
            let (word, after) = if expected.peek().is_some() { first_word(rest) } else { (rest, "") };
            if word.is_empty() && !argument.starts_with('[') {
                return None;
            }
            args.push(word);
            rest = after;
        }
        rest.is_empty().then_some(args)
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

pub enum SuggestionKind {
    Command,
    /// A command with its argument, which is the suggestion's name.
    Line,
    Action(Action),
}

pub struct Suggestion {
    pub kind: SuggestionKind,
    pub name: String,
    pub help: String,
    pub key: String,
    /// What was typed matches its name, and not only its help.
    pub is_named: bool,
}

/// Every command and every action that works in `contexts`, best match for `typed` first.
pub fn suggestions(typed: &str, keymap: &Keymap, contexts: &[Context]) -> Vec<Suggestion> {
    let commands = COMMANDS.iter().map(|command| Suggestion {
        kind: SuggestionKind::Command,
        name: command.usage(),
        help: command.help.to_owned(),
        key: String::new(),
        is_named: true,
    });
    let usable = keymap.bindings().iter().filter(|binding| contexts.contains(&binding.context));
    let actions = usable.filter(|binding| binding.action != Action::Palette).map(|binding| Suggestion {
        kind: SuggestionKind::Action(binding.action),
        name: binding.action.to_string(),
        help: binding.label.clone(),
        key: keymap.key(binding.action),
        is_named: true,
    });
    let typed = normalize(first_word(typed).0);
    let mut scored: Vec<_> = commands.chain(actions).filter_map(|each| Some((score(&each, &typed)?, each))).collect();
    scored.sort_by_key(|(score, _)| *score);
    scored.into_iter().map(|(score, suggestion)| Suggestion { is_named: score < IN_HELP, ..suggestion }).collect()
}

/// After `:check`, the commands that agents ran with `verify` and that contain what has been typed since.
pub fn checks_to_offer(typed: &str, verified: &[String]) -> Vec<Suggestion> {
    let (name, rest) = first_word(typed);
    let wanted = verified.iter().filter(|line| normalize(name) == "check" && line.contains(rest));
    let offer = |line| Suggestion {
        kind: SuggestionKind::Line,
        name: format!("check {line}"),
        help: "an agent ran this with verify".to_owned(),
        key: String::new(),
        is_named: true,
    };
    wanted.map(offer).collect()
}

/// Added to the score of a match in the help, so that it ranks below any match of a name.
const IN_HELP: usize = 1000;

/// Lower is better: the exact name, then a fuzzy match of the name, then a match in the help.
fn score(suggestion: &Suggestion, typed: &str) -> Option<usize> {
    let (name, _) = first_word(&suggestion.name);
    if name == typed {
        return Some(0);
    }
    if let Some(gaps) = fuzzy_gaps(typed, name) {
        return Some(gaps + 1);
    }
    normalize(&suggestion.help).find(typed).map(|at| IN_HELP + at)
}

/// How many characters of `name` are skipped to find all of `typed` in order.
fn fuzzy_gaps(typed: &str, name: &str) -> Option<usize> {
    let mut rest = name.chars();
    typed.chars().map(|typed| rest.position(|c| c == typed)).sum()
}
