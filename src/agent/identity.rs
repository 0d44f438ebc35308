//! Works out which member is calling.

use std::path::PathBuf;

use crate::mailbox::{Agent, Mailbox};
use crate::ops::locate::env;
use crate::ops::workplace;
use crate::team::{Code, MemberId, Result, Workplace};

/// Everything a call knows about where it comes from.
#[derive(Clone, Debug)]
pub struct Caller {
    /// From `--as`.
    pub name: Option<String>,
    pub cwd: PathBuf,
}

/// A caller at an open mailbox.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub mailbox: &'a Mailbox,
    pub caller: &'a Caller,
}

impl<'a> Call<'a> {
    /// The calling member, which this call shows to be alive.
    pub fn agent(self) -> Result<Agent<'a>> {
        let name = self.caller.name.clone().or_else(|| env("TELEPATHY_NAME")).ok_or_else(|| {
            Code::NoIdentity.error(
                "telepathy does not know who you are",
                "Add --as NAME or set TELEPATHY_NAME. New here? `telepathy join NAME` comes first.",
            )
        })?;
        let agent = self.mailbox.agent_named(&name)?;
        agent.show_life();
        Ok(agent)
    }

    /// For looking, which needs no identity. A name given with `--as` still has to be right.
    pub fn reader(self) -> Result<Option<MemberId>> {
        match self.agent() {
            Ok(agent) => Ok(Some(agent.id())),
            Err(error) if self.caller.name.is_some() || error.code.exit() == 1 => Err(error),
            Err(_) => Ok(None),
        }
    }

    pub fn workplace(self) -> Workplace {
        workplace::around(&self.caller.cwd)
    }
}
