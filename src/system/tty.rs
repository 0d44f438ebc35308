//! The settings of another process's terminal.

use std::process::Command;
use std::time::Duration;

use rustix::fs::{Mode, OFlags, open};
use rustix::termios::{LocalModes, SpecialCodeIndex, Termios, tcgetattr};

use super::program;

const PS_TIMEOUT: Duration = Duration::from_secs(5);
const CTRL_R: u8 = 0x12;

/// Whether the terminal of `pid` is in line mode, where Ctrl+R makes it print `^R` and then the unfinished line that
/// it holds. The program never gets that key.
pub fn can_reprint(pid: i32) -> bool {
    let needed = LocalModes::ICANON | LocalModes::IEXTEN | LocalModes::ECHO | LocalModes::ECHOCTL;
    settings(pid).is_some_and(|settings| {
        settings.local_modes.contains(needed) && settings.special_codes[SpecialCodeIndex::VREPRINT] == CTRL_R
    })
}

fn settings(pid: i32) -> Option<Termios> {
    let name = program::output(Command::new("ps").args(["-o", "tty=", "-p", &pid.to_string()]), "", PS_TIMEOUT).ok()?;
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    tcgetattr(open(format!("/dev/{}", name.trim()), flags, Mode::empty()).ok()?).ok()
}
