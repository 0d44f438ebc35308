//! The event loop: feeds `update`, runs its effects, and draws once for each batch of events.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, EventStream};
use futures_util::StreamExt;
use rustix::process::{Signal, kill_current_process_group};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::time::MissedTickBehavior;

use super::alert;
use super::background::BackgroundQuery;
use super::config::{self, ConfigLoader};
use super::connection::TeamConnection;
use super::draft::DraftFile;
use super::event::{Effect, Event};
use super::state::{Overlay, State};
use super::terminal::{self, Screen};
use super::typeahead::Typeahead;
use super::update::teams::carry_over;
use super::update::update;
use super::workers::{TeamsQuery, TeamsWorker};
use crate::mailbox::{Clock, Mailbox};
use crate::services::teams::{self, KnownTeam};
use crate::services::{jobs, locate, registry, work};
use crate::system::editor;
use crate::team::error::{Code, Context, Result};
use crate::team::id::RequestId;

/// Ages on screen are in minutes, so this keeps them close enough.
const TICK: Duration = Duration::from_secs(15);
const CONFIG_CHECK: Duration = Duration::from_secs(1);
/// A flood of input, such as an unbracketed paste, still shows progress this often.
const BATCH: Duration = Duration::from_millis(30);

/// Ctrl+C in an editor or a pager reaches us too. An interrupt this soon after such a program ends is ignored.
const INTERRUPT_GRACE: Duration = Duration::from_millis(500);

struct Console {
    state: State,
    screen: Screen,
    /// `None` while another program has the terminal.
    inputs: Option<EventStream>,
    connection: TeamConnection,
    /// The teams that were on screen before, as the person left them.
    inactive: HashMap<PathBuf, InactiveTeam>,
    teams: TeamsWorker,
    config: ConfigLoader,
    clock: Clock,
    started: Instant,
    /// When another program last gave the terminal back.
    returned_at: Option<Instant>,
    review_copies: work::ReviewCopies,
    quitting: bool,
}

struct InactiveTeam {
    state: State,
    /// The working folder that it had.
    folder: PathBuf,
    draft: DraftFile,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartMode {
    KnownTeams,
    /// Nothing said which team is meant, so it starts by offering the known ones.
    ChooseTeam,
    /// It neither knows nor watches any other team.
    Demo,
}

/// Runs the console until the person quits. `on_hangup` runs if the terminal closes, since no destructor does then.
pub fn run(
    mailbox: Mailbox,
    mode: StartMode,
    mut config: ConfigLoader,
    on_hangup: impl FnOnce() + Send + 'static,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("start the event loop")?;
    let name = if mode == StartMode::Demo { "demo".to_owned() } else { teams::name_of(mailbox.path()) };
    let (connection, mut state) = TeamConnection::open(mailbox, &name, None)?;
    state.preferences = config.load();
    if mode == StartMode::ChooseTeam {
        state.overlay = Some(Overlay::Teams(None));
    }
    let (events, from_teams) = mpsc::unbounded_channel();
    let query =
        TeamsQuery { current: state.mailbox.clone(), is_demo: mode == StartMode::Demo, watch: state.preferences.watch };
    let teams = TeamsWorker::start(query, events)?;
    let last_steps = || {
        jobs::prepare_exit();
        on_hangup();
    };
    terminal::exit_on_hangup(last_steps).context("start a thread")?;
    let serve = async {
        let stop = stop_signal()?;
        let screen = Screen::take_over()?;
        let clock = Clock::from_env();
        let started = Instant::now();
        Console {
            state,
            screen,
            inputs: None,
            connection,
            inactive: HashMap::new(),
            teams,
            config,
            clock,
            started,
            returned_at: None,
            review_copies: work::ReviewCopies::default(),
            quitting: false,
        }
        .serve(from_teams, stop)
        .await
    };
    let outcome = runtime.block_on(serve).context("use the terminal");
    jobs::prepare_exit();
    outcome
}

impl Console {
    async fn serve(
        mut self,
        mut from_teams: UnboundedReceiver<Event>,
        stop: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let mut stop = std::pin::pin!(stop);
        let mut interrupts = signal(SignalKind::interrupt())?;
        let mut config_check = tokio::time::interval(CONFIG_CHECK);
        config_check.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // When the oldest event that has not been drawn came in.
        let mut undrawn: Option<Instant> = None;
        let mut drawn_at = self.started;
        let mut typeahead = Typeahead::default();
        let mut query = BackgroundQuery::send()?;
        while !self.quitting {
            if let Some(event) = typeahead.release(&self.state) {
                undrawn.get_or_insert_with(Instant::now);
                self.handle(event);
                continue;
            }
            if let Some(event) = query.release(Instant::now()) {
                undrawn.get_or_insert_with(Instant::now);
                if let Some(event) = typeahead.admit(&self.state, event) {
                    self.handle(event);
                }
                continue;
            }
            let tick = self.state.next_change().map_or(drawn_at + TICK, |uptime| self.started + uptime);
            let tick = [typeahead.deadline(), query.deadline()].into_iter().flatten().fold(tick, Instant::min);
            let event = tokio::select! {
                biased;
                () = &mut stop => break,
                _ = interrupts.recv() => match self.returned_at {
                    Some(at) if at.elapsed() < INTERRUPT_GRACE => continue,
                    _ => break,
                },
                () = async {}, if undrawn.is_some_and(|since| since.elapsed() > BATCH) => None,
                input = self.inputs.get_or_insert_with(EventStream::new).next() => match input.transpose()? {
                    Some(input) => Some(event_of(input)),
                    None => break,
                },
                Some(event) = self.connection.inbox.recv() => Some(event),
                Some(event) = from_teams.recv() => Some(event),
                () = async {}, if undrawn.is_some() => None,
                () = tokio::time::sleep_until(tick.into()) => Some(Event::Tick),
                _ = config_check.tick() => match self.config.has_changed() {
                    true => Some(Event::Configured(self.config.load().into())),
                    false => continue,
                },
            };
            match event {
                Some(event) => {
                    if let Some(background) = query.feed(event, Instant::now()) {
                        undrawn.get_or_insert_with(Instant::now);
                        self.config.background = Some(background);
                        let preferences = self.config.load();
                        self.handle(Event::Configured(preferences.into()));
                    }
                }
                None => {
                    undrawn = None;
                    drawn_at = Instant::now();
                    self.draw()?;
                }
            }
        }
        self.finish();
        Ok(())
    }

    fn draw(&mut self) -> io::Result<()> {
        let drawn = self.screen.draw(&self.state)?;
        self.handle(Event::Drawn(drawn));
        self.connection.workers.set_query(self.state.query());
        if let Err(error) = self.connection.workers.watchers.follow(&self.state) {
            self.handle(Event::Failed(error));
        }
        self.connection.draft.save(&self.state.composer.unsent_text());
        self.teams.follow(&self.state.mailbox, self.state.preferences.watch);
        Ok(())
    }

    fn handle(&mut self, event: Event) {
        self.state.now = self.clock.now();
        self.state.uptime = self.started.elapsed();
        if matches!(event, Event::Loaded(_)) {
            self.teams.note_change();
        }
        for effect in update(&mut self.state, event) {
            if let Err(error) = self.run_effect(effect) {
                self.handle(Event::Failed(error));
            }
        }
    }

    fn run_effect(&mut self, effect: Effect) -> Result<()> {
        match effect {
            Effect::FindFinished => self.connection.workers.find_finished(),
            Effect::Command(command) => self.connection.workers.command(command),
            Effect::PreviewImport(source) => self.connection.workers.preview_import(source),
            Effect::Search(typed) => self.connection.workers.searcher.search(typed),
            Effect::Alert(text) => {
                alert::raise(&self.state.preferences.alerts, &text).context("run the alert command")?
            }
            Effect::DelayedAlert(text) => {
                alert::run_command(&self.state.preferences.alerts, &text).context("run the alert command")?
            }
            Effect::Copy(text) => terminal::copy(&text).context("copy")?,
            Effect::UseTheme(name) => {
                self.config.theme = Some(name);
                let preferences = self.config.load();
                if preferences.error.is_none() {
                    self.state.toast_info("This theme lasts until you quit. `:theme keep` keeps it");
                }
                self.handle(Event::Configured(preferences.into()));
            }
            Effect::KeepTheme(name) => {
                let file = self.config.keep_theme(name)?;
                self.state.toast_info(format!("Kept in {}", file.display()));
                let preferences = self.config.load();
                self.handle(Event::Configured(preferences.into()));
            }
            Effect::SaveSideBySide(is_on) => config::save_side_by_side(is_on)?,
            Effect::Edit(text) => {
                let edited = self.with_terminal_released(|| editor::edit(&text))??;
                self.handle(Event::Edited(edited));
            }
            Effect::ViewInEditor { review, path, line } => {
                let copy = self.review_copies.folder_of(&Mailbox::open(&self.state.mailbox)?, &review)?.to_owned();
                self.with_terminal_released(|| editor::view(&copy, &path, line))??;
                self.state
                    .toast_info(format!("Opened a read-only copy of {}. No edit there reaches the work", review.id));
            }
            Effect::GitPager(review, since) => {
                let mut git = work::pager(&Mailbox::open(&self.state.mailbox)?, &review, since.as_ref())?;
                let status = self.with_terminal_released(|| git.status())?.context("run git")?;
                // Leaving the pager early ends git with a signal, which has no code.
                if status.code().is_some_and(|code| code != 0) {
                    return Err(
                        Code::System.error(format!("git could not page the diff ({status})"), "Check core.pager.")
                    );
                }
            }
            Effect::SwitchTeam(team, request) => self.switch_team(&team, request)?,
            Effect::ForgetTeam(team) => {
                registry::forget_team(&team.mailbox).context("forget the team")?;
                self.state.toast_info(format!("Forgot {}. Its mailbox is untouched", team.name));
            }
            Effect::Suspend => self
                .with_terminal_released(|| kill_current_process_group(Signal::TSTP))?
                .map_err(io::Error::from)
                .context("suspend")?,
            Effect::Quit => self.quitting = true,
        }
        Ok(())
    }

    fn switch_team(&mut self, team: &KnownTeam, request: Option<RequestId>) -> Result<()> {
        let mailbox = Mailbox::open(&team.mailbox)?;
        if !self.finish_commands() {
            return Err(Code::WrongState
                .error(format!("{} is still busy with a command", self.state.name), "Try again in a moment."));
        }
        let earlier = self.inactive.get(&team.mailbox);
        let folder = earlier.map(|inactive| inactive.folder.clone()).or_else(|| teams::working_folder(&mailbox));
        let (connection, fresh) = TeamConnection::open(mailbox, &team.name, earlier.map(|inactive| &inactive.state))?;
        self.connection.draft.save(&self.state.composer.unsent_text());
        let TeamConnection { draft, .. } = std::mem::replace(&mut self.connection, connection);

        let state = match self.inactive.remove(&team.mailbox) {
            Some(inactive) => {
                self.connection.draft = inactive.draft;
                inactive.state
            }
            None => fresh,
        };
        let mut left = InactiveTeam { state: std::mem::replace(&mut self.state, state), folder: locate::cwd(), draft };
        carry_over(&mut self.state, &mut left.state, request);
        self.inactive.insert(left.state.mailbox.clone(), left);
        // Launching and memory go by the working folder, which must not stay in another team's repository.
        let folder = folder.filter(|folder| folder.is_dir()).unwrap_or_else(|| team.mailbox.clone());
        std::env::set_current_dir(folder).context("go to the team's folder")
    }

    /// Takes in the outcome of every command, and says whether all have finished.
    fn finish_commands(&mut self) -> bool {
        let has_finished = self.connection.workers.drain();
        while let Ok(event) = self.connection.inbox.try_recv() {
            update(&mut self.state, event);
        }
        has_finished
    }

    fn with_terminal_released<T>(&mut self, job: impl FnOnce() -> T) -> Result<T> {
        // Our reader would take the other program's keys, and a write in progress holds up the team.
        self.inputs = None;
        self.connection.workers.drain();
        let result = self.screen.release_during(job).context("use the terminal");
        self.returned_at = Some(Instant::now());
        self.handle(Event::Drawn(Default::default()));
        result
    }

    /// An answer given just before quitting is still stored, and a message that could not be stays a draft.
    fn finish(mut self) {
        self.finish_commands();
        // The workers end with the process, and so never close their connections.
        let _ = Mailbox::open(&self.state.mailbox).and_then(Mailbox::checkpoint);
        let text = self.state.composer.unsent_text();
        if !self.connection.draft.save(&text) && !text.is_empty() {
            drop(self.screen);
            let _ =
                writeln!(io::stderr(), "Your draft could not be saved. Here it is:\n{}", crate::text::defuse(&text));
        }
    }
}

fn event_of(input: Input) -> Event {
    match input {
        Input::Key(key) => Event::Key(key),
        Input::Paste(text) => Event::Paste(text),
        Input::Mouse(mouse) => Event::Mouse(mouse),
        Input::FocusGained => Event::WindowFocus(true),
        Input::FocusLost => Event::WindowFocus(false),
        Input::Resize(..) => Event::Tick,
    }
}

fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let kinds = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()];
    let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |context| {
        let any = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if any { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    }))
}
