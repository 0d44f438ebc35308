//! Making a pane a member, starting a program in one, and ending it.

use std::path::Path;
use std::time::{Duration, Instant};

use super::discovery::{find, own_address};
use super::profiles::{FALLBACK, ProfileChoice};
use super::state::{AttachedPane, POLL, PaneState, occupant};
use crate::mailbox::Mailbox;
use crate::services::checkout;
use crate::system::{herdr, multiplexer, program};
use crate::team::error::{Code, Result};
use crate::team::members::member::JoinParams;
use crate::team::panes::pane::{Attachment, BlockReason, PaneMember, PaneProfile, PaneScope};
use crate::team::panes::screen::ScreenReader;

const START_TIME: Duration = Duration::from_secs(15);
const EXIT_TIME: Duration = Duration::from_secs(8);
/// How long one exit key gets to work before the next is pressed.
const KEY_TIME: Duration = Duration::from_secs(2);
/// Programs that pass keys on to another. That one can change unnoticed, so only its prompt identifies it.
const RELAYS: &[&str] =
    &["ssh", "mosh-client", "docker", "podman", "kubectl", "sudo", "su", "tmux", "screen", "script"];

pub fn attach(
    mailbox: &Mailbox,
    scopes: &[PaneScope],
    pane: &str,
    params: JoinParams,
    choice: &ProfileChoice,
) -> Result<PaneMember> {
    params.check()?;
    let (address, facts) = find(scopes, pane)?;
    let refuse = |what: &str, hint| Code::NotAllowed.error(format!("pane {} {what}", address.id), hint);
    let occupant = match occupant(&facts) {
        Some(occupant) if facts.block_reason != Some(BlockReason::Gone) => occupant,
        _ => return Err(refuse("runs a shell, or nothing", "Start the agent in it first.")),
    };
    let names = [facts.program.as_str(), file_name(&occupant.program)];
    if names.contains(&"telepathy-tui") {
        return Err(refuse("runs the person's console", "Only the person types there."));
    }
    if choice.prompt.is_none() && names.iter().any(|name| RELAYS.contains(name)) {
        return Err(refuse("does not show what it runs", "Give a --prompt that no shell has."));
    }
    let (kind, profile) = choice.resolve(&names)?;
    let unseen = refuse("shows no prompt that telepathy knows", "Wait for its prompt, or give --kind or --prompt.");
    let mut attachment = Attachment { address, occupant, kind, profile };
    let attached = AttachedPane::new(&attachment)?;
    let PaneState { screen, block_reason, .. } = attached.capture()?;
    let reader = attached.into_reader();
    // The plain pattern also fits a dialog's `> `, so it serves only to find the real prompt.
    if attachment.kind == FALLBACK && choice.prompt.is_none() {
        attachment.profile.prompt = reader.pinned_prompt(&screen).ok_or(unseen)?;
    }
    let checkout = checkout::discover(Path::new(&facts.cwd));
    let member = mailbox.as_system().attach(
        &JoinParams { checkout, ..params.clone() },
        &attachment,
        &reader.said_so_far(&screen, &params.name),
    )?;
    let pane = PaneMember { member: mailbox.who(member)?, attachment, pane_message: None, block_reason: None };
    mailbox.as_system().record_block_reason(&pane, block_reason)?;
    Ok(PaneMember { block_reason, ..pane })
}

pub fn start(
    mailbox: &Mailbox,
    scope: &PaneScope,
    cwd: &Path,
    argv: &[String],
    params: JoinParams,
    choice: &ProfileChoice,
) -> Result<PaneMember> {
    params.check()?;
    mailbox.check_name_attachable(&params.name)?;
    let command = argv.first().map_or("", String::as_str);
    let found = if command.contains('/') {
        let path = cwd.join(command);
        path.is_file().then_some(path)
    } else {
        program::on_path(command)
    };
    let found = found.ok_or_else(|| {
        Code::BadInput.error(
            format!("there is no program \"{command}\""),
            "After --, give it and its arguments as separate words.",
        )
    })?;
    let (kind, profile) = choice.resolve(&[file_name(command)])?;
    // The program is known by its pane, and must not inherit a name from the multiplexer.
    let mailbox_variable = format!("TELEPATHY_MAILBOX={}", mailbox.path().display());
    let launcher = ["env", "-u", "TELEPATHY_NAME", &mailbox_variable, &found.to_string_lossy()].map(str::to_owned);
    let multiplexer = multiplexer::of(scope);
    let own = own_address().map(|own| herdr::after_moves(own).id).filter(|id| !id.is_empty());
    let id = multiplexer.split(own.as_deref(), cwd, &[&launcher, &argv[1..]].concat())?;

    // Until it shows its prompt, it may yet turn into another program.
    let reader = ScreenReader::new(&profile)?;
    let began = Instant::now();
    loop {
        match multiplexer.capture(&id)?.filter(|(facts, _)| facts.block_reason != Some(BlockReason::Gone)) {
            None => return Err(Code::BadInput.error(format!("{command} ended at once"), "Run it by hand to see why.")),
            // The shell that starts it may have the same prompt.
            Some((facts, screen))
                if (occupant(&facts).is_some() && reader.input(&screen).is_some()) || began.elapsed() > START_TIME =>
            {
                break;
            }
            Some(_) => std::thread::sleep(POLL),
        }
    }
    let choice = ProfileChoice { kind: Some(kind), ..choice.clone() };
    attach(mailbox, std::slice::from_ref(scope), &id, params, &choice).inspect_err(|_| drop(multiplexer.kill(&id)))
}

/// Ends the program in its own way and detaches it. With `force`, kills its pane instead.
pub fn close(mailbox: &Mailbox, pane: &PaneMember, force: bool) -> Result<()> {
    let attached = AttachedPane::new(&pane.attachment)?;
    let name = &pane.member;
    let refuse = |why: &str| {
        Code::WrongState
            .error(format!("{name} was not closed: {why}"), "Try again later, or kill its pane with --force.")
    };
    let _lock = mailbox.lock_pane(pane.member.id, EXIT_TIME)?.ok_or_else(|| refuse("someone is typing to it"))?;
    let state =
        attached.capture_until(KEY_TIME, |state| force || !state.block_reason.is_some_and(BlockReason::is_passing))?;
    let PaneProfile { exit, exit_keys, .. } = &pane.attachment.profile;
    match state.block_reason {
        // Whatever runs there now is not ours to end.
        _ if state.is_absent() => {}
        _ if force => attached.multiplexer.kill(attached.id())?,
        Some(block_reason) => return Err(refuse(block_reason.reason())),
        None => {
            if let Some(line) = exit
                && let Some(block_reason) = attached.submit(line)?
            {
                return Err(refuse(block_reason.reason()));
            }
            let mut has_ended = exit.is_some() && attached.capture_until(EXIT_TIME, |_| false)?.is_absent();
            for key in exit_keys {
                if !has_ended {
                    attached.multiplexer.press(attached.id(), key)?;
                    has_ended = attached.capture_until(KEY_TIME, |_| false)?.is_absent();
                }
            }
            // Where processes cannot be seen, its prompt going is the only sign that it has ended.
            if !has_ended && (pane.attachment.occupant.process.is_some() || attached.capture()?.input.is_some()) {
                return Err(refuse("it is still running"));
            }
        }
    }
    mailbox.as_system().detach(pane.member.id)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
