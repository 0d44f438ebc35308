//! The event loop: feeds `update`, runs its effects, and draws once for each batch of events.

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, EventStream, KeyEventKind};
use futures_util::StreamExt;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::draft::DraftFile;
use super::event::{Effect, Event};
use super::link::Link;
use super::state::State;
use super::terminal::{self, Screen};
use super::update::update;
use crate::mailbox::{Clock, Mailbox};
use crate::team::{Doing, Result};

/// Ages on screen are in minutes, so this keeps them close enough.
const TICK: Duration = Duration::from_secs(15);
/// A flood of input, such as an unbracketed paste, still shows progress this often.
const BATCH: Duration = Duration::from_millis(30);

struct Console {
    state: State,
    screen: Screen,
    link: Link,
    draft: DraftFile,
    clock: Clock,
    started: Instant,
}

/// Runs the console until the person quits. `on_hangup` stands in for the destructors that a
/// closing terminal skips.
pub fn run(mailbox: Mailbox, name: String, on_hangup: impl FnOnce() + Send + 'static) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing("start the event loop")?;
    let (events, inbox) = mpsc::unbounded_channel();
    let draft = DraftFile::open(mailbox.path());
    let state = State::new(name, jiff::tz::TimeZone::system(), draft.text());
    let link = Link::start(mailbox, state.wanted(), events)?;
    terminal::exit_on_hangup(on_hangup).doing("start a thread")?;
    let serve = async {
        let stop = stop_signal()?;
        let screen = Screen::take_over()?;
        let console = Console { state, screen, link, draft, clock: Clock::from_env(), started: Instant::now() };
        console.serve(inbox, stop).await
    };
    runtime.block_on(serve).doing("use the terminal")
}

impl Console {
    async fn serve(mut self, mut inbox: UnboundedReceiver<Event>, stop: impl Future<Output = ()>) -> io::Result<()> {
        let mut inputs = EventStream::new();
        let mut stop = std::pin::pin!(stop);
        let mut flow = ControlFlow::Continue(());
        // When the oldest event that has not been drawn came in.
        let mut undrawn: Option<Instant> = None;
        while flow.is_continue() {
            let tick = self.state.next_change().map_or(TICK, |at| at.saturating_sub(self.started.elapsed()));
            let event = tokio::select! {
                biased;
                () = &mut stop => break,
                () = async {}, if undrawn.is_some_and(|since| since.elapsed() > BATCH) => None,
                input = inputs.next() => match input.transpose()? {
                    Some(input) => Some(event_of(input)),
                    None => break,
                },
                Some(event) = inbox.recv() => Some(event),
                () = async {}, if undrawn.is_some() => None,
                () = tokio::time::sleep(tick) => Some(Event::Tick),
            };
            flow = match event {
                Some(event) => {
                    undrawn.get_or_insert_with(Instant::now);
                    self.handle(event)
                }
                None => {
                    undrawn = None;
                    self.draw()?
                }
            };
        }
        self.finish(inbox);
        Ok(())
    }

    fn draw(&mut self) -> io::Result<ControlFlow<()>> {
        let drawn = self.screen.draw(&self.state)?;
        let flow = self.handle(Event::Drawn(drawn));
        self.link.want(self.state.wanted());
        self.draft.save(self.state.composer.unsent_text());
        Ok(flow)
    }

    fn handle(&mut self, event: Event) -> ControlFlow<()> {
        self.state.now = self.clock.now();
        self.state.uptime = self.started.elapsed();
        for effect in update(&mut self.state, event) {
            match effect {
                Effect::Order(order) => self.link.order(order),
                Effect::Quit => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    }

    /// An answer given just before quitting still lands, and a message that did not stays a draft.
    fn finish(mut self, mut inbox: UnboundedReceiver<Event>) {
        self.link.drain();
        while let Ok(event) = inbox.try_recv() {
            update(&mut self.state, event);
        }
        self.draft.save(self.state.composer.unsent_text());
    }
}

fn event_of(input: Input) -> Event {
    match input {
        Input::Key(key) if key.kind != KeyEventKind::Release => Event::Key(key),
        Input::Paste(text) => Event::Paste(text),
        Input::Mouse(mouse) => Event::Mouse(mouse),
        Input::FocusGained => Event::Attention(true),
        Input::FocusLost => Event::Attention(false),
        Input::Key(_) | Input::Resize(..) => Event::Tick,
    }
}

fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup(), SignalKind::quit()];
    let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(std::future::poll_fn(move |context| {
        let any = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if any { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    }))
}
