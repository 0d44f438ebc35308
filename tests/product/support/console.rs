//! The real console in a pseudo-terminal, seen through a terminal emulator.

use std::io::{Read, Write};
use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{Team, Text, eventually};

/// Longer than a request has to be on screen before it can be answered.
const SETTLING_TIME: Duration = Duration::from_millis(500);

/// Set this in the `env` of [`Console::open`] to have the terminal report a background colour, as `rrrr/gggg/bbbb`.
pub const BACKGROUND: &str = "TEST_BACKGROUND";

pub struct Console {
    pub child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Arc<Mutex<Box<dyn Write + Send>>>,
    received: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
    /// The screens on which a wait succeeded, so that `stops_seeing` cannot pass for text that never came.
    seen: Mutex<Vec<String>>,
}

impl Console {
    /// Starts `argv` in a new terminal, and returns the process and the master side of the pty.
    pub fn spawn(
        team: &Team,
        argv: &[&str],
        (cols, rows): (u16, u16),
        env: &[(&str, &str)],
    ) -> (Box<dyn Child + Send + Sync>, Box<dyn MasterPty + Send>) {
        let pty = native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::from_argv(argv.iter().map(Into::into).collect());
        command.env_clear();
        command.cwd(team.home());
        command.env("TERM", "xterm");
        team.env().iter().for_each(|(name, value)| command.env(name, value));
        env.iter().for_each(|(name, value)| command.env(name, value));
        (pty.slave.spawn_command(command).unwrap(), pty.master)
    }

    pub fn open(team: &Team, argv: &[&str], (cols, rows): (u16, u16), env: &[(&str, &str)]) -> Self {
        let (child, master) = Self::spawn(team, argv, (cols, rows), env);
        let parser = vt100::Parser::new(NonZero::new(rows).unwrap(), NonZero::new(cols).unwrap(), 0);
        let received = Arc::new(Mutex::new((parser, Vec::new())));
        let (mut output, shared) = (master.try_clone_reader().unwrap(), Arc::clone(&received));
        let keyboard = Arc::new(Mutex::new(master.take_writer().unwrap()));
        let mut background_reply =
            env.iter().find(|(name, _)| *name == BACKGROUND).map(|(_, rgb)| format!("\x1b]11;rgb:{rgb}\x07"));
        let terminal_input = Arc::downgrade(&keyboard);
        std::thread::spawn(move || {
            let mut chunk = [0; 65536];
            while let Ok(count @ 1..) = output.read(&mut chunk) {
                let (parser, raw) = &mut *shared.lock().unwrap();
                parser.process(&chunk[..count]);
                raw.extend(&chunk[..count]);
                let is_asked = |_: &mut String| String::from_utf8_lossy(raw).contains("\x1b]11;?");
                if let (Some(reply), Some(input)) = (background_reply.take_if(is_asked), terminal_input.upgrade()) {
                    let _ = input.lock().unwrap().write_all(reply.as_bytes());
                }
            }
        });
        Self { child, keyboard, master, received, seen: Mutex::default() }
    }

    pub fn look<T>(&self, at: impl FnOnce(&vt100::Screen) -> T) -> T {
        at(self.received.lock().unwrap().0.screen())
    }

    pub fn screen(&self) -> String {
        self.look(|screen| screen.rows(0, u16::MAX).collect::<Vec<_>>().join("\n"))
    }

    /// Every byte that the console has written.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.received.lock().unwrap().1).into_owned()
    }

    #[track_caller]
    pub fn until(&self, what: &str, check: impl Fn(&str) -> bool) -> &Self {
        let mut screen = String::new();
        let is_shown = || {
            screen = self.screen();
            check(&screen)
        };
        eventually(is_shown, || format!("{what} on this screen:\n{}", self.screen()));
        self.seen.lock().unwrap().push(screen);
        self
    }

    #[track_caller]
    pub fn sees(&self, text: &str) -> &Self {
        self.until(&format!("{text:?}"), |screen| screen.contains(text))
    }

    /// Waits for `text` to go. An earlier wait must have seen it, after the last call of this for the same text.
    #[track_caller]
    pub fn stops_seeing(&self, text: &str) -> &Self {
        assert!(!text.contains("needs you"), "\"2 need you\" lacks that too: use `sees_no_request`");
        self.until_gone(&format!("{text:?}"), |screen| screen.contains(text))
    }

    /// Waits for the header's count of requests to go. An earlier wait has to have seen it.
    #[track_caller]
    pub fn sees_no_request(&self) -> &Self {
        self.until_gone("count of requests", counts_requests)
    }

    #[track_caller]
    fn until_gone(&self, what: &str, is_shown: impl Fn(&str) -> bool) -> &Self {
        let sightings = self.seen.lock().unwrap().extract_if(.., |screen| is_shown(screen)).count();
        assert!(sightings > 0, "no wait saw the {what} that should go. The screen is now:\n{}", self.screen());
        self.until(&format!("no {what}"), |screen| is_drawn(screen) && !is_shown(screen))
    }

    /// Asserts that `text` is absent once the screen has settled. First wait for something that would come after it.
    #[track_caller]
    pub fn does_not_see(&self, text: &str) -> &Self {
        let screen = self.settled();
        assert!(is_drawn(&screen), "the console is not on this screen:\n{screen}");
        screen.lacks(text);
        self
    }

    /// Waits for a row that has all of `parts`, in order.
    #[track_caller]
    pub fn sees_row(&self, parts: &[&str]) -> &Self {
        let has_all = |row: &str| parts.iter().try_fold(row, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        self.until(&format!("a row with {parts:?}"), |screen| screen.lines().any(has_all))
    }

    /// The screen, once it has stayed the same for long enough to be answered.
    #[track_caller]
    fn settled(&self) -> String {
        let (mut seen, mut since) = (self.screen(), Instant::now());
        let has_settled = || {
            let screen = self.screen();
            if screen != seen {
                (seen, since) = (screen, Instant::now());
            }
            since.elapsed() > SETTLING_TIME
        };
        eventually(has_settled, || format!("this screen to settle:\n{}", self.screen()));
        self.seen.lock().unwrap().push(seen.clone());
        seen
    }

    /// Waits until `text` has stayed on screen for long enough to be answered.
    #[track_caller]
    pub fn sees_settled(&self, text: &str) -> &Self {
        eventually(|| self.settled().contains(text), || format!("{text:?} to stay on this screen:\n{}", self.screen()));
        self
    }

    pub fn keys(&self, keys: &str) -> &Self {
        self.keyboard.lock().unwrap().write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Leaves a field or a dialog, and waits until keys are commands again.
    #[track_caller]
    pub fn escape(&self) -> &Self {
        self.keys("\x1b");
        eventually(|| self.look(vt100::Screen::hide_cursor), || format!("the field to close:\n{}", self.screen()));
        self
    }

    pub fn paste(&self, text: &str) -> &Self {
        self.keys(&format!("\x1b[200~{text}\x1b[201~"))
    }

    pub fn command(&self, command: &str) -> &Self {
        self.keys(&format!(":{command}\r"))
    }

    /// Opens the first request that waits, and reads `text` in it.
    #[track_caller]
    pub fn opens(&self, text: &str) -> &Self {
        self.open_first();
        let is_read = || {
            let screen = self.settled();
            let page = request_page(&screen);
            let is_first = page.lines().next().is_some_and(|title| title.contains(" 1 of "));
            // `w` acted on the requests that the console had loaded then, and some may have come or ended since.
            if screen.contains("Nothing needs you") || (page.contains('▸') && !is_first) {
                self.open_first();
            }
            is_first && page.contains("has waited") && page.contains(text)
        };
        eventually(is_read, || format!("a request with {text:?} on this screen:\n{}", self.screen()));
        self
    }

    #[track_caller]
    fn open_first(&self) {
        self.keys("1").sees("Timeline");
        self.until("a request", counts_requests).keys("w");
    }

    /// Opens the first request that waits, which shows `text`, and answers it with `keys`.
    #[track_caller]
    pub fn answer(&self, text: &str, keys: &str) -> &Self {
        self.opens(text).keys(keys)
    }

    /// Goes to the end of a long request, which approving needs.
    #[track_caller]
    pub fn reads_to_the_end(&self) -> &Self {
        let is_at_end = |screen: &str| !request_page(screen).is_empty() && !screen.contains("more line");
        self.keys("G").until("the end of a request", is_at_end)
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        let (parser, _) = &mut *self.received.lock().unwrap();
        parser.screen_mut().set_size(NonZero::new(rows).unwrap(), NonZero::new(cols).unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        eventually(|| self.child.try_wait().unwrap().is_some(), || "the console to end".into());
        self.child.wait().unwrap().exit_code()
    }

    /// Quits, even if a job is unfinished, and asserts a clean exit.
    #[track_caller]
    pub fn quit(mut self) {
        self.keys("\x03\x03\x03");
        let has_ended = || {
            if self.screen().contains("Quit? This is unfinished") {
                let _ = self.keyboard.lock().unwrap().write_all(b"y");
            }
            self.child.try_wait().unwrap().is_some()
        };
        eventually(has_ended, || "the console to end".into());
        assert_eq!(self.exit_code(), 0, "{}", self.screen());
    }
}

fn header(screen: &str) -> &str {
    screen.lines().next().unwrap_or_default()
}

/// The header and the footer are both there, so the screen is neither blank nor half drawn after a clear.
fn is_drawn(screen: &str) -> bool {
    header(screen).contains(" online") && screen.rsplit('\n').next().is_some_and(|footer| !footer.trim().is_empty())
}

fn counts_requests(screen: &str) -> bool {
    header(screen).contains(" need")
}

/// The focused panel of Needs you, without the list beside it, which names other requests too.
fn request_page(screen: &str) -> String {
    if !screen.contains("[2 ") {
        return String::new();
    }
    screen.lines().filter_map(|row| Some(row.split_once(['┏', '┃'])?.1)).collect::<Vec<_>>().join("\n")
}

impl Drop for Console {
    fn drop(&mut self) {
        if let (Ok(None), Some(pid)) = (self.child.try_wait(), self.child.process_id()) {
            super::signal(pid, rustix::process::Signal::KILL);
            let _ = self.child.wait();
        }
    }
}
