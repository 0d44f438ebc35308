//! One look at an attached pane, and the checks that stand before every keystroke.

use std::time::{Duration, Instant};

use crate::system::multiplexer::{self, Multiplexer, PaneFacts};
use crate::system::process;
use crate::team::*;

pub const POLL: Duration = Duration::from_millis(50);
/// How long a program may take to show what was entered.
const ECHO_TIME: Duration = Duration::from_millis(1500);

/// An attached pane, ready to be looked at and typed into.
pub struct Window<'a> {
    attachment: &'a Attachment,
    pub multiplexer: Box<dyn Multiplexer + 'a>,
    pub reader: ScreenReader,
}

#[derive(Default)]
pub struct Sight {
    pub screen: Screen,
    /// The prompt, if the attached program shows one.
    pub input: Option<Input>,
    /// The program is not in the middle of saying something.
    pub at_rest: bool,
    pub hindrance: Option<Hindrance>,
}

impl<'a> Window<'a> {
    pub fn new(attachment: &'a Attachment) -> Result<Self> {
        let (multiplexer, reader) =
            (multiplexer::of(&attachment.address.scope), ScreenReader::new(&attachment.profile)?);
        Ok(Self { attachment, multiplexer, reader })
    }

    pub fn id(&self) -> &str {
        &self.attachment.address.id
    }

    pub fn look(&self) -> Result<Sight> {
        let absent = |hindrance| Ok(Sight { hindrance: Some(hindrance), ..Sight::default() });
        let seen = self.multiplexer.look(self.id())?.filter(|(facts, _)| facts.hindrance != Some(Hindrance::Gone));
        let Some((facts, screen)) = seen else { return absent(Hindrance::Gone) };
        if occupant(&facts).as_ref() != Some(&self.attachment.occupant) {
            return absent(Hindrance::Replaced);
        }
        let screen = self.reader.unjoin(screen);
        let input = self.reader.input(&screen);
        let activity = match &input {
            None => Some(Hindrance::NoPrompt),
            Some(input) if self.reader.is_busy(&screen, input) => Some(Hindrance::Busy),
            Some(_) => facts.agent_hindrance.filter(|_| self.attachment.profile.agent_status),
        };
        let half_written = input.as_ref().filter(|input| !input.typed.is_empty()).map(|_| Hindrance::HalfWritten);
        Ok(Sight {
            hindrance: facts.hindrance.or(half_written).or(activity),
            at_rest: activity.is_none(),
            screen,
            input,
        })
    }

    /// Types a line and submits it, unless something is in the way at either step.
    pub fn submit(&self, line: &str) -> Result<Option<Hindrance>> {
        let is_entered = |sight: &Sight| {
            let shown = sight.input.as_ref().is_some_and(|input| self.reader.shows(input, line));
            shown && sight.hindrance == Some(Hindrance::HalfWritten)
        };
        let mut sight = self.look()?;
        // A sender that died between the two steps has left its line there.
        let is_left_over = is_entered(&sight) && sight.input.as_ref().is_some_and(|input| input.typed.contains('【'));
        if !is_left_over {
            if sight.hindrance.is_some() {
                return Ok(sight.hindrance);
            }
            self.multiplexer.insert(self.id(), line)?;
            sight = self.look_until(ECHO_TIME, is_entered)?;
        }
        // A program that shows no input at all still has its empty prompt.
        if !is_entered(&sight) && sight.hindrance.is_some() {
            return Ok(sight.hindrance);
        }
        self.multiplexer.press(self.id(), "Enter")?;
        self.look_until(ECHO_TIME, |sight| !is_entered(sight)).map(|_| None).or(Ok(None))
    }

    /// The first sight that is `wanted`, or the last one.
    pub fn look_until(&self, patience: Duration, wanted: impl Fn(&Sight) -> bool) -> Result<Sight> {
        let began = Instant::now();
        loop {
            let sight = self.look()?;
            if wanted(&sight) || sight.is_absent() || began.elapsed() >= patience {
                return Ok(sight);
            }
            std::thread::sleep(POLL.min(began.elapsed()));
        }
    }
}

impl Sight {
    pub fn is_absent(&self) -> bool {
        self.hindrance.is_some_and(Hindrance::is_absence)
    }
}

/// What runs in a pane. `None` for a shell, where text would be a command.
pub fn occupant(facts: &PaneFacts) -> Option<Occupant> {
    let terminal = facts.terminal.clone();
    match facts.pid.and_then(process::foreground) {
        Some(found) => {
            (!found.is_shell).then_some(Occupant { terminal, program: found.executable, process: Some(found.process) })
        }
        None => (!process::SHELLS.contains(&facts.program.as_str())).then(|| Occupant {
            terminal,
            program: facts.program.clone(),
            process: None,
        }),
    }
}
