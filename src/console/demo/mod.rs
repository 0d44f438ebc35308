//! A scripted day for `--demo`, in a small git repository of its own: a list is imported, a check is set and autopilot
//! is turned on. Everything is real but the agents, which are actors on a thread, using the operations of real ones.

mod actor;
mod script;
mod shop;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use crate::mailbox::{Mailbox, Person};
use crate::services::{checkout, jobs, work};
use crate::system::process;
use crate::team::error::{Code, Context, Result};
use crate::team::id::RunId;
use crate::team::job::Job;
use crate::team::members::launch::NewLaunch;
use crate::team::members::member::JoinParams;
use crate::team::work::autopilot::{Autopilot, RunState};
use crate::team::work::checklist;
use crate::team::work::import::ImportOrigin;
use crate::team::work::settings::{CheckTiming, LandingMode, SettingChange};
use actor::Actor;
use shop::{CHECK, MAIN, Shop, TODO};

const STEP: Duration = Duration::from_millis(500);

/// The demo's temporary folder, removed when any copy of this is dropped.
#[derive(Clone)]
pub struct TempFolder {
    path: PathBuf,
    /// It is in the person's cache folder, and goes too.
    landing_worktree: Option<PathBuf>,
}

impl TempFolder {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("telepathy-demo-").tempdir().context("make a temporary folder")?;
        Ok(Self { path: folder.keep(), landing_worktree: None })
    }
}

impl Drop for TempFolder {
    /// Moved aside first, so that threads which are still running cannot add to it.
    fn drop(&mut self) {
        for folder in [&self.path].into_iter().chain(&self.landing_worktree) {
            let aside = folder.with_extension("gone");
            let _ = fs::rename(folder, &aside).and_then(|()| fs::remove_dir_all(aside));
        }
    }
}

/// Sets the team to work in `folder`, and returns its mailbox.
pub fn start(folder: &mut TempFolder) -> Result<Mailbox> {
    let checkout = Shop::create(&folder.path)?.work_tree(MAIN)?;
    // So that no command reaches the repository that the demo was started in.
    std::env::set_current_dir(&checkout).context("enter the demo's repository")?;
    folder.landing_worktree = work::landing_worktree(&checkout::discover(&checkout).repository).ok();
    let mailbox = Mailbox::open_or_create(&folder.path.join("mailbox"))?;
    #[expect(clippy::disallowed_methods, reason = "the demo takes the person's first steps for them")]
    hand_over_the_list(mailbox.as_person(), &checkout)?;
    let theirs = Mailbox::open(mailbox.path())?;
    // The thread ends with the process, or when the demo removes its mailbox.
    std::thread::Builder::new().name("demo".into()).spawn(move || play(&theirs)).context("start the demo")?;
    Ok(mailbox)
}

fn hand_over_the_list(person: Person<'_>, checkout: &Path) -> Result<()> {
    person.import_tasks(&person.preview_import(ImportOrigin::Checklist, checklist::parse(TODO)?)?)?;
    person.change_setting(&SettingChange::Check(CHECK.to_owned(), CheckTiming::BeforeReview))?;
    person.change_setting(&SettingChange::Landing(LandingMode::Merge, false))?;
    person.turn_autopilot_on(&Autopilot {
        options: "codex claude 3".parse()?,
        folder: checkout.to_string_lossy().into_owned(),
        base: MAIN.to_owned(),
        console: process::own(),
    })
}

/// Stands in for [`jobs::run`], so that the demo starts actors and never a real agent.
pub fn run_job(mailbox: &Mailbox, job: &Job) -> Result<String> {
    match job {
        Job::StartAgent(run) => start_actor(mailbox, *run).map(|()| String::new()),
        Job::EndAgent(run) => mailbox.as_system().end_run(*run, None).map(|()| String::new()),
        Job::Launch(_) | Job::Relaunch(_) | Job::HandOver(..) => {
            Err(Code::NotAllowed.error("the demo starts no real agent", "Add a task, and a scripted one takes it."))
        }
        other => jobs::run(mailbox, other),
    }
}

fn start_actor(mailbox: &Mailbox, id: RunId) -> Result<()> {
    let run = mailbox.autopilot_run(id)?;
    let folder = Shop::of(mailbox)?.work_tree(&format!("telepathy/{}", run.task))?;
    let checkout = checkout::discover(&folder);
    let launch = NewLaunch {
        name: mailbox.name_for(run.host, Some(run.task))?,
        host: run.host,
        folder: folder.to_string_lossy().into_owned(),
        role: None,
        arguments: Vec::new(),
        conversation: None,
        task: Some(run.task),
        own_window: false,
    };
    let system = mailbox.as_system();
    let is_launched = system.record_run_launch(&run, &launch, &checkout)?.is_some();
    if is_launched {
        system.join(&JoinParams { name: launch.name, checkout, ..JoinParams::default() }, None)?;
    }
    system.finish_start(id, Ok(is_launched))
}

fn play(mailbox: &Mailbox) -> Result<()> {
    let shop = Shop::of(mailbox)?;
    let (ring, rung) = mpsc::sync_channel(1);
    let _bell = mailbox.listen(move || {
        let _ = ring.try_send(());
    });
    let mut actors: Vec<Actor<'_>> = Vec::new();
    // The person may remove or stop an actor at any moment, so what one fails to do is simply not done.
    loop {
        mailbox.check_in_place()?;
        actors.retain(|actor| actor.agent.me().is_ok());
        for run in mailbox.live_runs()?.iter().filter(|run| run.state == RunState::Launched) {
            if actors.iter().all(|actor| Some(actor.agent.id()) != run.member) {
                actors.extend(Actor::of(mailbox, run, &shop).ok().flatten());
            }
        }
        for actor in &mut actors {
            let _ = actor.read_mail();
            let _ = actor.work();
            let _ = actor.play_scenes();
        }
        let _ = rung.recv_timeout(STEP);
    }
}
