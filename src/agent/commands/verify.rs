//! Running a check whose result memory items can wait for.

use clap::Args;

use super::child::Child;
use super::operation::{Access, Command, Context, Operation};
use crate::agent::reply::{Outcome, Reply};
use crate::agent::stdio::warn;
use crate::agent::waiting::Step;
use crate::services::reviews;
use crate::team::error::Result;
use crate::text::secret_in;

pub const COMMANDS: &[Command] =
    &[Command::new::<Verify>("verify", "Run a check and record its numbered result; exits as the command does")];

#[derive(Args)]
#[command(after_help = "Example:\n  telepathy verify -- cargo test")]
struct Verify {
    #[command(flatten)]
    child: Child,
}

impl Operation for Verify {
    const ACCESS: Access = Access::RESTRICTED;

    fn run(self, context: &Context) -> Result<Step> {
        let Self { child } = self;
        let agent = context.call()?.agent()?;
        let holds_a_secret = secret_in(&child.words.join(" ".as_ref()).to_string_lossy()).is_some();
        let command =
            if holds_a_secret { "(a command that seems to hold a secret)".to_owned() } else { child.summary() };
        // Without a tree, a review says that it ran on other code.
        let tree = if agent.may_be_reviewed()? {
            reviews::tree_now(&agent, &context.call()?.workplace()?).ok().flatten()
        } else {
            None
        };
        let (begun, _under_way) = agent.begin_verification(&command, tree.as_deref())?;
        warn(&format!(
            "verify {0} has started. An item can wait for it with --close-when session:verify:{0}",
            begun.number
        ));
        let code = child.run(context);
        let ended = agent.end_verification(begun, code.clone().unwrap_or(127))?;
        let code = code?;
        Ok(Reply::new(ended.summary())
            .with("verify", ended)
            .with("exitCode", code)
            .outcome(Outcome::Child(code))
            .into())
    }
}
