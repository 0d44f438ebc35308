//! A scripted team for `--demo`, in a small git repository of its own. It runs on a thread, through the operations
//! that real agents use.

mod actor;
mod script;
mod shop;

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::mailbox::{Mailbox, PresenceKind};
use crate::services::{checkout, work};
use crate::team::error::{Context, Result};
use crate::team::members::member::JoinParams;
use crate::team::work::check::{CheckTiming, LandingMode, SettingChange};
use actor::Actor;
use script::{CAST, SCRIPT};
use shop::{CHECK, MAIN, Shop};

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
    let shop = Shop::create(&folder.path)?;
    folder.landing_worktree = work::landing_worktree(&checkout::discover(&shop.work_tree(MAIN)?).repository).ok();
    let mailbox = Mailbox::open_or_create(&folder.path.join("mailbox"))?;
    #[expect(clippy::disallowed_methods, reason = "the demo's person has chosen these before it begins")]
    let person = mailbox.as_person();
    person.change_setting(&SettingChange::Check(CHECK.to_owned(), CheckTiming::BeforeReview))?;
    person.change_setting(&SettingChange::Landing(LandingMode::Merge, false))?;
    for part in &CAST {
        let place = checkout::discover(&shop.work_tree(part.branch)?);
        let params =
            JoinParams { name: part.name.into(), role: Some(part.role.into()), place, ..JoinParams::default() };
        mailbox.as_system().join(&params, None)?;
    }
    let theirs = Mailbox::open(mailbox.path())?;
    // The thread ends with the process, or when the demo removes its mailbox.
    std::thread::Builder::new().name("demo".into()).spawn(move || play(&theirs, &shop)).context("start the demo")?;
    Ok(mailbox)
}

fn play(mailbox: &Mailbox, shop: &Shop) -> Result<()> {
    let mut actors = Vec::new();
    let mut signs_of_life = Vec::new();
    for part in &CAST {
        let agent = mailbox.agent_named(part.name)?;
        signs_of_life
            .extend([agent.lock_presence(PresenceKind::Attending)?, agent.lock_presence(PresenceKind::Waking)?]);
        actors.push(Actor::new(agent, part, shop));
    }
    let (ring, rung) = mpsc::sync_channel(1);
    let _bell = mailbox.listen(move || {
        let _ = ring.try_send(());
    });
    let began = Instant::now();
    let mut script = SCRIPT.iter().peekable();
    // The person may remove or stop an actor at any moment, so what one fails to do is simply not done.
    loop {
        mailbox.check_in_place()?;
        while let Some((_, name, scene)) = script.next_if(|(second, ..)| began.elapsed().as_secs() >= *second) {
            if let Some(actor) = actors.iter().find(|actor| actor.part.name == *name && actor.may_act()) {
                let _ = scene(actor);
            }
        }
        for actor in &mut actors {
            let _ = actor.read_mail();
            let _ = actor.work();
        }
        let _ = rung.recv_timeout(STEP);
    }
}
