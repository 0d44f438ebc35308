//! Reading an attached pane, and the checks that come before every keystroke.

use std::time::{Duration, Instant};

use crate::system::multiplexer::{self, Multiplexer, PaneFacts};
use crate::system::{process, tty};
use crate::team::error::Result;
use crate::team::panes::pane::{Attachment, BlockReason, PaneProcess};
use crate::team::panes::screen::{Input, Screen, ScreenReader};

pub const POLL: Duration = Duration::from_millis(50);
/// How long a program may take to show what was entered.
const ECHO_TIME: Duration = Duration::from_millis(1500);

/// An attached pane, ready to be read and typed into.
pub struct AttachedPane<'a> {
    attachment: &'a Attachment,
    pub multiplexer: Box<dyn Multiplexer + 'a>,
    pub reader: ScreenReader,
}

#[derive(Default)]
pub struct PaneState {
    pub screen: Screen,
    /// The prompt, if the attached program shows one.
    pub input: Option<Input>,
    /// The program is not in the middle of saying something.
    pub at_rest: bool,
    pub block_reason: Option<BlockReason>,
}

impl<'a> AttachedPane<'a> {
    pub fn new(attachment: &'a Attachment) -> Result<Self> {
        let multiplexer = multiplexer::of(&attachment.address.scope);
        let reader = ScreenReader::new(&attachment.profile)?;
        Ok(Self { attachment, multiplexer, reader })
    }

    pub fn into_reader(self) -> ScreenReader {
        self.reader
    }

    pub fn id(&self) -> &str {
        &self.attachment.address.id
    }

    pub fn capture(&self) -> Result<PaneState> {
        let absent = |block_reason| Ok(PaneState { block_reason: Some(block_reason), ..PaneState::default() });
        let Some((facts, screen)) = self.multiplexer.capture(self.id())? else { return absent(BlockReason::Gone) };
        if facts.block_reason == Some(BlockReason::Gone) {
            return absent(BlockReason::Gone);
        }
        if !still_runs(&self.attachment.occupant, &facts) {
            return absent(BlockReason::Replaced);
        }
        let screen = self.reader.fold_reprints(self.reader.unjoin(screen));
        let input = self.reader.input(&screen);
        let activity = match &input {
            None => Some(BlockReason::NoPrompt),
            Some(input) if self.reader.is_busy(&screen, input) => Some(BlockReason::Busy),
            Some(_) if self.attachment.profile.agent_status => facts.agent_block_reason,
            Some(_) => None,
        };
        let half_written = input.as_ref().is_some_and(|input| !input.typed.is_empty());
        Ok(PaneState {
            block_reason: facts.block_reason.or(if half_written { Some(BlockReason::HalfWritten) } else { activity }),
            at_rest: activity.is_none(),
            screen,
            input,
        })
    }

    /// Types a line and submits it, unless something is in the way at either step.
    pub fn submit(&self, line: &str) -> Result<Option<BlockReason>> {
        let is_entered = |state: &PaneState| {
            let shown = state.input.as_ref().is_some_and(|input| self.reader.shows(input, line));
            shown && state.block_reason == Some(BlockReason::HalfWritten)
        };
        let mut state = self.capture()?;
        // A sender that died between the two steps has left its line there.
        let is_left_over = is_entered(&state) && state.input.as_ref().is_some_and(|input| input.typed.contains('【'));
        if !is_left_over {
            state = self.show_keys_typed_ahead(state)?;
            if state.block_reason.is_some() {
                return Ok(state.block_reason);
            }
            self.multiplexer.insert(self.id(), line)?;
            state = self.capture_until(ECHO_TIME, is_entered)?;
        }
        // A program that shows no input at all still has its empty prompt.
        if !is_entered(&state) && state.block_reason.is_some() {
            return Ok(state.block_reason);
        }
        self.multiplexer.press(self.id(), "Enter")?;
        // The line has been submitted, so a failure to see it go must not make it be typed again.
        let _ = self.capture_until(ECHO_TIME, |state| !is_entered(state));
        Ok(None)
    }

    /// A terminal in line mode holds the keys that were typed before the prompt came, and shows none of them after it.
    /// A line that is typed now would be sent with them, unless they are first reprinted as half-written input.
    fn show_keys_typed_ahead(&self, state: PaneState) -> Result<PaneState> {
        let may_hide_keys = |state: &PaneState| {
            state.block_reason.is_none() && state.input.as_ref().is_some_and(|input| input.may_hide_keys(&state.screen))
        };
        let program = self.attachment.occupant.process;
        if !may_hide_keys(&state) || !program.is_some_and(|program| tty::can_reprint(program.pid)) {
            return Ok(state);
        }
        self.multiplexer.press(self.id(), "C-r")?;
        let state = self.capture_until(ECHO_TIME, |state| !may_hide_keys(state))?;
        Ok(if may_hide_keys(&state) { PaneState { block_reason: Some(BlockReason::Busy), ..state } } else { state })
    }

    /// The first state that is `wanted`, or the last one.
    pub fn capture_until(&self, timeout: Duration, wanted: impl Fn(&PaneState) -> bool) -> Result<PaneState> {
        let began = Instant::now();
        loop {
            let state = self.capture()?;
            if wanted(&state) || state.is_absent() || began.elapsed() >= timeout {
                return Ok(state);
            }
            std::thread::sleep(POLL.min(began.elapsed()));
        }
    }
}

impl PaneState {
    pub fn is_absent(&self) -> bool {
        self.block_reason.is_some_and(BlockReason::is_absence)
    }
}

/// What runs in a pane. `None` for a shell, where text would be a command, or for what may be one.
pub fn occupant(facts: &PaneFacts) -> Option<PaneProcess> {
    let terminal = facts.terminal.clone();
    match facts.pid.and_then(process::foreground) {
        Some(found) if found.is_shell => None,
        Some(found) => Some(PaneProcess { terminal, program: found.executable, process: Some(found.process) }),
        None if facts.program.is_empty() || process::SHELLS.contains(&facts.program.as_str()) => None,
        None => Some(PaneProcess { terminal, program: facts.program.clone(), process: None }),
    }
}

fn still_runs(attached: &PaneProcess, facts: &PaneFacts) -> bool {
    let Some(current) = occupant(facts) else { return false };
    // A pane that was attached from a sandbox has no process.
    let is_known_by_name = attached.process.is_none() && attached.program == facts.program;
    current == *attached || (is_known_by_name && current.terminal == attached.terminal)
}
