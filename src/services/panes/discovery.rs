//! Which panes a caller may touch, and what is in them.

use serde::Serialize;

use crate::mailbox::Mailbox;
use crate::system::multiplexer::{self, PaneFacts};
use crate::system::{herdr, process, tmux};
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::next_step::NextStep;
use crate::team::panes::pane::{PaneAddress, PaneScope};

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub name: Option<String>,
    pub program: String,
    pub cwd: String,
    pub member: Option<String>,
    /// The member's profile, if its mail is typed here.
    pub kind: Option<String>,
    /// The caller is in this pane.
    pub own: bool,
}

/// The pane that this process is in, by its environment. Of two nested multiplexers, the inner.
pub fn own_address() -> Option<PaneAddress> {
    match (tmux::own_pane(), herdr::own_pane()) {
        (Some(tmux), Some(herdr)) => {
            let mut names = process::ancestors().map(|ancestor| ancestor.name);
            let nearest = names.find(|name| name.starts_with("tmux") || name.starts_with("herdr"));
            Some(if nearest.is_some_and(|name| name.starts_with("tmux")) { tmux } else { herdr })
        }
        (tmux, herdr) => tmux.or(herdr),
    }
}

pub fn own_scope() -> Result<PaneScope> {
    let hint = "Run this inside the tmux session or herdr workspace that has the pane.";
    match own_address().ok_or_else(|| Code::WrongState.error("this is not inside tmux or herdr", hint))? {
        // The pane may have been moved since its environment was set.
        PaneAddress { scope: PaneScope::Tmux { socket, session, .. }, id } => {
            tmux::session_of(Some(&socket), &if id.is_empty() { format!("{session}:") } else { id })
        }
        own => Ok(herdr::after_moves(own).scope),
    }
}

/// The tmux session that the person names, else the console's own, else those that members are in.
pub fn scopes_for_console(mailbox: &Mailbox, session: Option<&str>) -> Result<Vec<PaneScope>> {
    let mut known: Vec<PaneScope> = Vec::new();
    for address in own_address().into_iter().chain(mailbox.terminals()?.into_iter().map(|(_, address)| address)) {
        if !known.contains(&address.scope) {
            known.push(address.scope);
        }
    }
    let Some(session) = session else {
        return if own_address().is_some() { own_scope().map(|own| vec![own]) } else { Ok(known) };
    };
    let sockets = known.iter().filter_map(|scope| match scope {
        PaneScope::Tmux { socket, .. } => Some(Some(socket.as_str())),
        PaneScope::Herdr { .. } => None,
    });
    let named = sockets.chain([None]).find_map(|socket| tmux::session_of(socket, &format!("={session}:")).ok());
    let unknown = || Code::NoSuchItem.error(format!("there is no tmux session {session}"), "`tmux ls` lists them.");
    named.map(|scope| vec![scope]).ok_or_else(unknown)
}

pub fn list(mailbox: Option<&Mailbox>, scope: &PaneScope) -> Result<Vec<Listed>> {
    let (terminals, attached) = match mailbox {
        Some(mailbox) => (mailbox.terminals()?, mailbox.panes()?),
        None => (Vec::new(), Vec::new()),
    };
    let is_own_scope = own_scope().is_ok_and(|own| own == *scope);
    let own = if is_own_scope { own_address().map(|own| herdr::after_moves(own).id) } else { None };
    let listed = multiplexer::of(scope).panes()?.into_iter().map(|PaneFacts { id, aliases, program, cwd, .. }| {
        let is_here = |address: &PaneAddress| address.scope == *scope && address.id == id;
        let pane = attached.iter().rfind(|pane| is_here(&pane.attachment.address));
        let joined = terminals.iter().rfind(|(_, address)| is_here(address)).map(|(member, _)| member);
        Listed {
            member: pane.map(|pane| &pane.member).or(joined).map(|member| member.name.clone()),
            kind: pane.map(|pane| pane.attachment.kind.clone()),
            own: own.as_ref() == Some(&id),
            name: aliases.into_iter().next(),
            id,
            program,
            cwd,
        }
    });
    Ok(listed.collect())
}

impl std::fmt::Display for Listed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let member = self.member.as_ref().map(|member| match &self.kind {
            Some(kind) => format!("{member} (attached as {kind})"),
            None => member.clone(),
        });
        let parts = [Some(&*self.id), self.name.as_deref(), Some(&self.program), Some(&self.cwd), member.as_deref()];
        let parts: Vec<&str> = parts
            .into_iter()
            .chain([self.own.then_some("this pane")])
            .flatten()
            .filter(|part| !part.is_empty())
            .collect();
        f.write_str(&crate::text::one_line(&parts.join(" · ")))
    }
}

/// The one pane among `scopes` that is called `pane`.
pub fn find(scopes: &[PaneScope], pane: &str) -> Result<(PaneAddress, PaneFacts)> {
    let mut found = Vec::new();
    for scope in scopes {
        let named = multiplexer::of(scope).panes()?.into_iter();
        let named = named.filter(|facts| facts.id == pane || facts.aliases.iter().any(|alias| alias == pane));
        found.extend(named.map(|facts| (PaneAddress { scope: scope.clone(), id: facts.id.clone() }, facts)));
    }
    if found.len() > 1 {
        return Err(
            Code::Ambiguous.error(format!("several panes are called {pane}"), "Name it like work:1.0, or by its id.")
        );
    }
    found.pop().ok_or_else(|| {
        let message = format!("there is no pane {} in this session or workspace", crate::text::truncate(pane, 40));
        Code::NoSuchItem.error(message, "Panes elsewhere are left alone.").then(NextStep::ListPanes)
    })
}

/// The last lines of a pane member's screen, or of a pane in the caller's own scope.
pub fn read(mailbox: &Mailbox, name: &str, lines: usize) -> Result<(String, String)> {
    let address = match mailbox.pane_named(name) {
        Ok(pane) => pane.attachment.address,
        Err(unknown) => own_scope().and_then(|scope| find(&[scope], name)).map_err(|_| unknown)?.0,
    };
    let (_, screen) = multiplexer::of(&address.scope).capture(&address.id)?.ok_or_else(|| gone(name))?;
    let all = down_to_last_text(screen.lines);
    let shown: Vec<&str> = all[all.len().saturating_sub(lines)..].iter().map(|line| line.trim_end()).collect();
    Ok((address.id, shown.join("\n")))
}

/// Brings a member's pane to the front, and returns what to tell the person.
pub fn jump(mailbox: &Mailbox, name: &str) -> Result<String> {
    let pane = terminal_of(mailbox, mailbox.find_agent(name)?, name)?;
    let multiplexer = multiplexer::of(&pane.scope);
    if !multiplexer.panes()?.iter().any(|facts| facts.id == pane.id) {
        return Err(gone(name));
    }
    multiplexer.focus(&pane.id)?;
    let attach = tmux::attach_command(&pane).map(|command| format!(". To see it, run: {command}"));
    Ok(format!("Selected pane {}, where {name} is{}", pane.id, attach.unwrap_or_default()))
}

/// What a member's pane shows, down to its last line with text.
pub fn screen_of(mailbox: &Mailbox, member: MemberId) -> Result<Vec<String>> {
    let name = mailbox.who(member)?.name;
    let PaneAddress { scope, id } = terminal_of(mailbox, member, &name)?;
    let Some((_, screen)) = multiplexer::of(&scope).capture(&id)? else { return Err(gone(&name)) };
    Ok(down_to_last_text(screen.lines))
}

fn down_to_last_text(mut lines: Vec<String>) -> Vec<String> {
    lines.truncate(lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1));
    lines
}

fn terminal_of(mailbox: &Mailbox, member: MemberId, name: &str) -> Result<PaneAddress> {
    let known = mailbox.terminals()?.into_iter().find(|(who, _)| who.id == member);
    known.map(|(_, address)| address).ok_or_else(|| {
        Code::NoSuchItem.error(format!("{name} did not join from tmux or herdr"), "Go to its terminal yourself.")
    })
}

fn gone(name: &str) -> Error {
    Code::NoSuchItem.error(format!("the pane of {name} is gone"), "Attach another under that name; its mail is kept.")
}
