//! What an operation is, and the two ways to offer one: as a command and as a tool.

use std::cell::{Cell, OnceCell};

use clap::{ArgMatches, Args, FromArgMatches, Subcommand};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::session::{Call, Caller};
use crate::agent::waiting::Output;
use crate::mailbox::Mailbox;
use crate::services::locate::Location;
use crate::services::phrasing::Phrasing;
use crate::services::registry;
use crate::team::error::{Code, Error, Result};
use crate::team::id::MemberId;
use crate::team::members::session::SessionId;

/// The arguments of one call. A field's doc comment is its help, in `--help` and in the tool list.
/// Agents pay for that list in every request, so `#[arg(help = …)]` holds help that a tool can do without.
///
/// The type itself takes no doc comment, since clap would show that in place of the command's summary.
pub trait Operation {
    const ACCESS: Access;

    fn run(self, context: &Context) -> Result<Output>;
}

/// What hooks and hosts know about an operation before it runs.
#[derive(Clone, Copy)]
pub struct Access {
    /// Hooks let it through during an emergency stop.
    pub in_emergency: bool,
    /// `setup` tells hosts to run the command without asking.
    pub pre_allowed: bool,
    /// It changes nothing but what its caller has read, so hosts admit it in their plan modes.
    pub read_only: bool,
    /// It neither speaks as the member nor takes its mail, so a subagent may use it.
    pub for_subagents: bool,
}

impl Access {
    /// What an agent needs in order to hear of a stop and to answer it.
    pub const ESSENTIAL: Self = Self { in_emergency: true, ..Self::ROUTINE };
    /// Everyday work that only reads and writes the mailbox.
    pub const ROUTINE: Self = Self { pre_allowed: true, ..Self::RESTRICTED };
    /// Left to the host's own permission rules, as is anything that runs a program or writes a file.
    pub const RESTRICTED: Self =
        Self { in_emergency: false, pre_allowed: false, read_only: false, for_subagents: false };

    pub const fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub const fn for_subagents(self) -> Self {
        Self { for_subagents: true, ..self }
    }
}

/// An operation as a subcommand of `telepathy`.
pub struct Command {
    pub name: &'static str,
    pub summary: &'static str,
    pub access: Access,
    pub add_arguments: fn(clap::Command) -> clap::Command,
    pub run: fn(&ArgMatches, &Context) -> Result<Output>,
}

impl Command {
    pub const fn new<T: Operation + Args>(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, access: T::ACCESS, add_arguments: T::augment_args, run: run_command::<T> }
    }

    /// A command with subcommands of its own, such as `plan`.
    pub const fn group<T: Operation + Subcommand>(name: &'static str, summary: &'static str) -> Self {
        let add_arguments =
            |command| T::augment_subcommands(command).subcommand_required(true).arg_required_else_help(true);
        Self { name, summary, access: T::ACCESS, add_arguments, run: run_command::<T> }
    }
}

fn run_command<T: Operation + FromArgMatches>(matches: &ArgMatches, context: &Context) -> Result<Output> {
    T::from_arg_matches(matches).map_err(bad_arguments)?.run(context)
}

/// An operation as an MCP tool. An enum with `#[serde(tag = "action")]` makes one tool of several subcommands.
pub struct Tool {
    /// Without [`Tool::PREFIX`].
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    pub run: fn(Value, &Context) -> Result<Output>,
}

impl Tool {
    pub const PREFIX: &str = Phrasing::TOOL_PREFIX;

    pub const fn new<T: Operation + DeserializeOwned + JsonSchema>(
        name: &'static str,
        description: &'static str,
    ) -> Self {
        Self { name, description, access: T::ACCESS, schema: T::json_schema, run: run_tool::<T> }
    }
}

fn run_tool<T: Operation + DeserializeOwned>(arguments: Value, context: &Context) -> Result<Output> {
    T::deserialize(arguments).map_err(bad_arguments)?.run(context)
}

pub fn bad_arguments(fault: impl std::fmt::Display) -> Error {
    Code::BadInput.error(fault.to_string(), "Correct the arguments and call it again.")
}

/// Where one call runs. The mailbox opens on first use, so bad input is refused without one.
pub struct Context {
    pub caller: Caller,
    pub location: Location,
    /// Whether standard output is for JSON. Only operations that print as they go need to know.
    pub json: bool,
    pub mailbox: OnceCell<Mailbox>,
    /// The session that this call made a member, for a server to remember.
    pub joined: Cell<Option<SessionId>>,
    /// The member that the caller has turned out to be.
    pub member: Cell<Option<MemberId>>,
}

impl Context {
    pub fn new(caller: Caller, location: Location) -> Self {
        Self {
            caller,
            location,
            json: false,
            mailbox: OnceCell::new(),
            joined: Cell::new(None),
            member: Cell::new(None),
        }
    }

    pub fn call(&self) -> Result<Call<'_>> {
        self.call_with(|| Mailbox::open(&self.caller.mailbox_folder(&self.location)?))
    }

    pub fn call_creating(&self) -> Result<Call<'_>> {
        self.call_with(|| Mailbox::open_or_create(&self.caller.mailbox_folder_to_join(&self.location)?))
    }

    fn call_with(&self, open: impl FnOnce() -> Result<Mailbox>) -> Result<Call<'_>> {
        let mailbox = match self.mailbox.get() {
            Some(mailbox) => mailbox,
            None => {
                let opened = open()?;
                registry::remember_team(opened.path());
                self.mailbox.get_or_init(|| opened)
            }
        };
        Ok(Call::new(mailbox, &self.caller).noting_member_in(&self.member))
    }
}
