//! The real console in a pseudo-terminal. Its output is timed as it arrives, before it is parsed.

use std::io::{Read, Write};
use std::num::NonZero;
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::scratch::{Scratch, program};

const ROWS: NonZero<u16> = NonZero::new(40).unwrap();
const COLUMNS: NonZero<u16> = NonZero::new(140).unwrap();
/// A console starts by asking the terminal for its background colour.
const BLACK_BACKGROUND: &str = "\x1b]11;rgb:0000/0000/0000\x07";
const IDLE: Duration = Duration::from_mins(1);

pub struct Console {
    child: Box<dyn Child + Send + Sync>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<(Instant, Vec<u8>)>,
    parser: vt100::Parser,
    _terminal: Box<dyn MasterPty + Send>,
}

impl Console {
    pub fn open(scratch: &Scratch) -> Self {
        Self::open_with(scratch, &[])
    }

    pub fn open_with(scratch: &Scratch, env: &[(&str, &str)]) -> Self {
        Self::open_in(scratch, scratch.home(), env)
    }

    pub fn open_in(scratch: &Scratch, folder: &Path, env: &[(&str, &str)]) -> Self {
        let pty = native_pty_system()
            .openpty(PtySize { rows: ROWS.get(), cols: COLUMNS.get(), ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(program("telepathy-tui"));
        command.env_clear();
        command.cwd(folder);
        scratch.env().iter().for_each(|(name, value)| command.env(name, value));
        env.iter().for_each(|(name, value)| command.env(name, value));
        let (mut screen, (arrived, output)) = (pty.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(count @ 1..) = screen.read(&mut chunk) {
                let _ = arrived.send((Instant::now(), chunk[..count].to_vec()));
            }
        });
        let (child, keyboard) = (pty.slave.spawn_command(command).unwrap(), pty.master.take_writer().unwrap());
        Self { child, keyboard, output, parser: vt100::Parser::new(ROWS, COLUMNS, 0), _terminal: pty.master }
    }

    /// When the bytes arrived that put `text` on screen.
    pub fn shows(&mut self, text: &str) -> Instant {
        self.until(text, |screen| screen.contents().contains(text))
    }

    pub fn until(&mut self, text: &str, is_shown: impl Fn(&vt100::Screen) -> bool) -> Instant {
        let mut at = Instant::now();
        while !is_shown(self.parser.screen()) {
            let (arrived, chunk) = self
                .output
                .recv_timeout(Duration::from_secs(20))
                .unwrap_or_else(|_| panic!("no {text:?} on:\n{}", self.parser.screen().contents()));
            if String::from_utf8_lossy(&chunk).contains("\x1b]11;?") {
                self.press(BLACK_BACKGROUND);
            }
            self.parser.process(&chunk);
            at = arrived;
        }
        at
    }

    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    /// Sleeps, and then takes in what has been drawn.
    pub fn rest(&mut self, millis: u64) {
        std::thread::sleep(Duration::from_millis(millis));
        self.output.try_iter().for_each(|(_, chunk)| self.parser.process(&chunk));
    }

    pub fn press(&mut self, keys: &str) -> Instant {
        let at = Instant::now();
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        at
    }

    /// Returns once the key has changed the screen.
    pub fn press_and_wait(&mut self, key: &str) {
        self.press(key);
        let (_, chunk) = self.output.recv_timeout(Duration::from_secs(20)).unwrap();
        self.parser.process(&chunk);
    }

    /// Types into the field that `opener` opens, and returns how long each letter took to show.
    pub fn keystrokes(&mut self, opener: &str, letters: &str) -> Vec<Duration> {
        self.press(opener);
        self.rest(200);
        let times = (1..=letters.len()).map(|typed| {
            let pressed = self.press(&letters[typed - 1..typed]);
            let shown = self.shows(&letters[..typed]);
            self.rest(40);
            shown - pressed
        });
        let times = times.collect();
        self.press(&"\x7f".repeat(letters.len()));
        self.rest(50);
        self.press("\x1b");
        self.rest(100);
        times
    }

    /// The time that all its threads have spent running.
    pub fn cpu_time(&self) -> Duration {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.pid())).unwrap();
        let figures =
            threads.flatten().filter_map(|thread| std::fs::read_to_string(thread.path().join("schedstat")).ok());
        figures.map(|text| Duration::from_nanos(text.split(' ').next().unwrap().parse().unwrap())).sum()
    }

    /// The entries of its folder `name` in `/proc`.
    pub fn count_in_proc(&self, name: &str) -> usize {
        std::fs::read_dir(format!("/proc/{}/{name}", self.pid())).unwrap().count()
    }

    /// As `ps` shows them, where a zombie has `Z`.
    pub fn states_of_children(&self) -> Vec<String> {
        let pid = self.pid().to_string();
        let states = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
            let stat = std::fs::read_to_string(process.path().join("stat")).ok()?;
            let mut fields = stat.rsplit_once(") ")?.1.split(' ');
            let (state, parent) = (fields.next()?, fields.next()?);
            (parent == pid).then(|| state.to_owned())
        });
        states.collect()
    }

    pub fn resident_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim().trim_end_matches(" kB");
        kilobytes.parse::<f64>().unwrap() / 1024.0
    }

    fn pid(&self) -> u32 {
        self.child.process_id().unwrap()
    }
}

/// Both are measured over the same minute, so that other load on the machine affects them alike.
pub fn idle_cpu_percent(consoles: &[Console; 2]) -> [f64; 2] {
    let before = consoles.each_ref().map(Console::cpu_time);
    std::thread::sleep(IDLE);
    [0, 1].map(|index| (consoles[index].cpu_time() - before[index]).div_duration_f64(IDLE) * 100.0)
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
