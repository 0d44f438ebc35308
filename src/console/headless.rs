//! The person without a terminal, for tests and benchmarks: the console's commands, given as arguments.
//!
//! Only the `test-support` feature builds it, since with it an agent could approve its own work.

#![expect(clippy::disallowed_methods, reason = "it stands in for the console")]

use std::io::Write;
use std::num::NonZero;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use serde_json::{Value, json};

use super::palette::{self, Intent};
use super::state::Names;
use super::workers::{Command, TaskChange};
use crate::mailbox::Person;
use crate::services::locate::{self, Location};
use crate::services::{jobs, worktrees};
use crate::team::error::{Code, Context, Result};
use crate::team::job::JobState;
use crate::team::mail::message::Draft;
use crate::team::members::shutdown::Announcement;
use crate::team::requests::{ChoiceKey, Comment, NewAnswer, Request, Verdict};
use crate::team::work::settings::{CheckTiming, SettingChange};

#[derive(Parser)]
#[command(name = "telepathy-person")]
struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// Run no timers or jobs. Otherwise they run before the action and after it
    #[arg(long, global = true)]
    no_tick: bool,
    #[command(flatten)]
    location: Location,
}

/// A request is picked by its id, or by a part of its title or text.
#[derive(Subcommand)]
enum Action {
    /// Run a line of the palette
    Palette { line: String },
    /// Send a message, with its @recipients in front
    Send { message: String },
    /// Set a check that runs only after accepting
    CheckAfterAccepting { line: String },
    /// Announce a final check
    FinalCheck,
    /// Shut the team down
    ShutDown,
    /// Stop everyone at once
    Emergency { reason: String },
    /// Answer an open request
    Answer {
        request: String,
        verdict: Verdict,
        /// A part of its label. An approval takes the first choice by default, as the console does
        #[arg(long)]
        choice: Option<String>,
        #[arg(long, default_value = "", allow_hyphen_values = true)]
        note: String,
    },
    /// Comment on a line of an open request. It goes out with the answer
    Comment {
        request: String,
        line: NonZero<usize>,
        text: String,
        /// A file of a review, and what that line of it says
        #[arg(long, num_args = 2, value_names = ["PATH", "QUOTE"], allow_hyphen_values = true)]
        file: Vec<String>,
    },
    /// List the open requests as JSON, in the console's order
    Requests { request: Option<String> },
    /// List what `:clean` would as JSON, or remove the lines that have this text
    Clean { picked: Option<String> },
    /// List the Health findings as JSON
    Findings,
    /// Only run the timers and jobs
    Tick,
    /// Count as an open console until the input ends
    Attend,
}

/// Runs the `telepathy-person` program with this process's arguments.
pub fn run_headless() -> ExitCode {
    super::exit_code(run(&Arguments::parse()))
}

fn run(arguments: &Arguments) -> Result<()> {
    let cwd = locate::cwd();
    let mailbox = super::open_from(&cwd, &arguments.location.folder(&cwd)?)?;
    let tick = || if arguments.no_tick { Ok(()) } else { jobs::run_until_idle(&mailbox) };
    tick()?;
    let ended_before = mailbox.jobs()?;
    print(&arguments.action.perform(mailbox.as_person())?)?;
    tick()?;
    for stored in mailbox.jobs()?.into_iter().filter(|stored| !ended_before.contains(stored)) {
        match stored.state {
            JobState::Failed => return Err(Code::System.error(stored.news, "Health has it.")),
            JobState::Done if !stored.news.is_empty() => print(&stored.news)?,
            JobState::Queued | JobState::Running | JobState::Done => {}
        }
    }
    Ok(())
}

impl Action {
    fn perform(&self, person: Person<'_>) -> Result<String> {
        let command = match self {
            Self::Palette { line } => match palette::parse(line).transpose()? {
                Some(Intent::Command(command)) => command,
                Some(Intent::Import(source)) => Command::Task(TaskChange::Import(source.preview(&person)?)),
                _ => return Err(Code::BadInput.error(format!("\"{line}\" changes no team"), "Use the console.")),
            },
            Self::Send { message } => Command::Send(draft(person, message)?),
            Self::CheckAfterAccepting { line } => {
                Command::ChangeSetting(SettingChange::Check(line.clone(), CheckTiming::AfterAccepting))
            }
            Self::FinalCheck => Command::Announce(Announcement::FinalCheck, None),
            Self::ShutDown => Command::Announce(Announcement::ShutDown, None),
            Self::Emergency { reason } => Command::Announce(Announcement::Emergency, Some(reason.clone())),
            Self::Answer { request, verdict, choice, note } => {
                let request = find(person, request)?;
                let choice = match choice {
                    Some(label) => Some(choice_with(&request, label)?),
                    None => request.choices.first().filter(|_| *verdict == Verdict::Approved).map(|first| first.key),
                };
                Command::Answer(request.revision(), NewAnswer { choice, ..NewAnswer::new(*verdict, note) })
            }
            Self::Comment { request, line, text, file } => {
                let request = find(person, request)?;
                let mut comment = Comment::on(&request.text, request.revision, line.get() - 1..line.get());
                comment.text.clone_from(text);
                if let [path, quote] = &file[..] {
                    (comment.path, comment.quote) = (Some(path.clone()), quote.clone());
                }
                Command::SaveComment(request.id, comment)
            }
            Self::Requests { request } => {
                let requests = matching(person, request.as_deref().unwrap_or_default())?;
                return Ok(requests.iter().map(describe).collect::<Value>().to_string());
            }
            Self::Findings => {
                let findings = person.findings(person.roster()?)?;
                let described = findings.iter().map(
                    |each| json!({"symptom": each.symptom, "summary": super::next_step::guidance(&each.summary())}),
                );
                return Ok(described.collect::<Value>().to_string());
            }
            Self::Clean { picked: None } => return Ok(json!(worktrees::finished(&person)?).to_string()),
            Self::Clean { picked: Some(text) } => {
                let listed = worktrees::finished(&person)?.into_iter().map(|each| each.removal);
                Command::Clean(listed.filter(|removal| removal.to_string().contains(text)).collect())
            }
            Self::Tick => return Ok(String::new()),
            Self::Attend => return attend(person).map(|()| String::new()),
        };
        Ok(command.execute(person)?.text().to_owned())
    }
}

fn draft(person: Person<'_>, message: &str) -> Result<Draft> {
    let (to, text) = Names::of(&person.roster()?, &person.groups()?).split(message);
    Ok(Draft { to, text: text.to_owned(), ..Draft::default() })
}

/// An id comes before a mention of it in another request's text.
fn matching(person: Person<'_>, wanted: &str) -> Result<Vec<Request>> {
    let has_id = |request: &Request| request.label() == wanted || request.id.to_string() == wanted;
    let mut requests = person.request_queue()?;
    // The queue leaves the texts out.
    for request in &mut requests {
        request.text = person.request(request.id)?.text;
    }
    requests.retain(|request| has_id(request) || request.title.contains(wanted) || request.text.contains(wanted));
    requests.sort_by_key(|request| !has_id(request));
    Ok(requests)
}

fn find(person: Person<'_>, wanted: &str) -> Result<Request> {
    let first = matching(person, wanted)?.into_iter().next();
    first.ok_or_else(|| Code::NoSuchItem.error(format!("no open request has \"{wanted}\""), "List the requests."))
}

fn choice_with(request: &Request, label: &str) -> Result<ChoiceKey> {
    let key = request.choices.iter().find(|choice| choice.label.contains(label)).map(|choice| choice.key);
    key.ok_or_else(|| Code::BadInput.error(format!("no choice has \"{label}\""), "List the requests."))
}

fn describe(request: &Request) -> Value {
    let mut fields = json!(request);
    fields["label"] = request.label().into();
    fields["needsPerson"] = request.needs_person().into();
    fields["dependentCount"] = request.dependent_count.into();
    fields
}

fn attend(person: Person<'_>) -> Result<()> {
    let _open = person.mark_console_open()?;
    print("attending")?;
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).map(drop).context("read the input")
}

fn print(text: &str) -> Result<()> {
    writeln!(std::io::stdout(), "{text}").context("write the output")
}
