//! Running a check whose result memory items can wait for.

use clap::Args;

use super::child::Child;
use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::{Outcome, Reply};
use crate::agent::stdio::warn;
use crate::agent::waiting::Output;
use crate::services::work;
use crate::system::tail::Tail;
use crate::team::error::Result;
use crate::text::Masked;

/// How much of the end of its output a review has.
const MOST_OUTPUT_BYTES: usize = 2000;

pub const COMMANDS: &[Command] = &[Command::new::<Verify>(
    "verify",
    "Run a check and record its result and the end of its output; exits as the command does",
)];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy verify -- cargo test")]
struct Verify {
    #[command(flatten)]
    child: Child,
}

impl Operation for Verify {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Output> {
        let Self { child } = self;
        let agent = context.call()?.agent()?;
        let checkout = context.call()?.checkout()?;
        // Without a tree, a review says that it ran on other code.
        let tree =
            if agent.has_unfinished_attempt()? { work::tree_now(&agent, &checkout).ok().flatten() } else { None };
        let uses_memory = agent.is_memory_in_use(checkout.branch.as_deref())?;
        let (begun, _under_way) = agent.begin_verification(&child.masked(), tree.as_ref())?;
        if uses_memory {
            let number = begun.number;
            warn(&format!(
                "verify {number} has started. An item can wait for it with --close-when session:verify:{number}"
            ));
        }
        let mut tail = Tail::default();
        let code = child.run_keeping(context, &mut tail);
        let output = Masked::tail(tail.masked().trim_end(), MOST_OUTPUT_BYTES);
        let ended = agent.end_verification(begun, code.clone().unwrap_or(127), &output)?;
        let code = code?;
        Ok(Reply::new(ended.summary())
            .with("verify", ended)
            .with("exitCode", code)
            .outcome(Outcome::Child(code))
            .into())
    }
}
