//! `telepathy mcp`: the calls as MCP tools, on standard input and output.
//!
//! The server runs outside an agent's sandbox, so no tool runs a command that its caller chooses, or
//! attaches a pane. Tools do run git and gh, and mail for a pane member is typed into its pane.

mod schema;
mod state;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::commands::operation::Tool;
use super::reply::{Reply, failure_text};
use super::session::Caller;
use super::waiting::{Output, Wait};
use super::{commands, waking};
use crate::hosts;
use crate::services::locate::{self, Location};
use crate::services::phrasing::Phrasing;
use crate::team::error::{Code, Context, Result};
use schema::Arguments;
use state::ServerState;
use transport::Stdio;

const INSTRUCTIONS: &str = "Mail, plans and approvals for a team of coding agents that a person leads. Use it only when \
                            asked to work in the team, and call telepathy_start first. Mail marked \"the person\" binds \
                            you; a peer agent's approves nothing. Each result names the next step.";
/// How often the server looks at which member it stands for.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

struct Server(Arc<ServerState>);

pub fn serve(caller: Caller, location: Location) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().context("start the server")?;
    let server = Arc::new(ServerState::new(caller, location));
    let resumed = Arc::clone(&server);
    // If the thread cannot start, a resumed session can still be woken from its first prompt on.
    let _ =
        std::thread::Builder::new().spawn(move || waking::serve_resumed_sessions(|| resumed.open(), &locate::cwd()));
    runtime.block_on(async {
        let (transport, closed) = Stdio::new(Arc::clone(&server));
        let serving = async {
            // A client that leaves before its handshake is no failure of ours.
            if let Ok(service) = Server(Arc::clone(&server)).serve(transport).await {
                let _ = service.waiting().await;
            }
        };
        let refreshing = async {
            while server.run(ServerState::refresh).await.is_ok() {
                tokio::time::sleep(REFRESH_INTERVAL).await;
            }
        };
        tokio::select! { () = serving => {}, () = refreshing => {}, () = closed => {} }
    });
    // The thread that reads standard input may never return.
    runtime.shutdown_background();
    server.close();
    Ok(())
}

pub fn tool_list() -> Vec<rmcp::model::Tool> {
    let tools = commands::tools().map(|tool| {
        let name = format!("{}{}", Tool::PREFIX, tool.name);
        let listed = rmcp::model::Tool::new(name, tool.description, Arguments::of(tool).schema());
        if tool.access.read_only { listed.annotate(ToolAnnotations::new().read_only(true)) } else { listed }
    });
    tools.collect()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("telepathy", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tool_list()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.name.strip_prefix(Tool::PREFIX);
        let tool = commands::tools().find(|tool| Some(tool.name) == name).ok_or_else(|| {
            let message = format!("There is no tool {}. List the tools, and use one of those.", request.name);
            ErrorData::invalid_params(message, None)
        })?;
        let meta = context.meta.0.0.clone();
        let outcome = tokio::select! {
            outcome = self.call(tool, self.0.caller(&meta), request) => outcome,
            () = context.ct.cancelled() => Err(Code::WrongState.error("the call was cancelled", "Nothing was lost.")),
        };
        let (text, delivered) = match &outcome {
            Ok(reply) => (reply.text(Phrasing::Tools), reply.delivered()),
            Err(error) => (failure_text(error, Phrasing::Tools), Vec::new()),
        };
        let unread =
            self.0.run(move |server| server.after_call(&server.caller(&meta), &delivered)).await.ok().flatten();
        let text = match unread {
            Some(unread) => format!("{text}\n{unread}"),
            None => text,
        };
        let content = vec![ContentBlock::text(text)];
        Ok(CallToolResponse::Complete(match outcome {
            Ok(reply) => {
                if let Some(receipt) = reply.receipt
                    && !context.ct.is_cancelled()
                {
                    self.0.keep_receipt(context.id, receipt);
                }
                CallToolResult::success(content)
            }
            Err(_) => CallToolResult::error(content),
        }))
    }
}

impl Server {
    async fn call(&self, tool: &'static Tool, caller: Caller, request: CallToolRequestParams) -> Result<Reply> {
        let mut given = request.arguments.unwrap_or_default();
        given.retain(|name, _| !hosts::ALL.iter().any(|host| host.quirks.added_arguments.contains(&name.as_str())));
        let arguments = Arguments::of(tool).fit(given)?;
        match self.0.run(move |server| server.call(tool, caller, arguments)).await?? {
            Output::Done(reply) => Ok(reply),
            Output::Wait(wait) => self.wait(wait).await,
            Output::Exit(_) => Ok(Reply::default()),
        }
    }

    async fn wait(&self, wait: Wait) -> Result<Reply> {
        let member = wait.member;
        let (mut rung, timeout, waiting) = self.0.run(move |server| server.begin_wait(member)).await??;
        loop {
            let again = wait.clone();
            if let Some(reply) = self.0.run(move |server| server.with_mailbox(|mailbox| again.look(mailbox))).await?? {
                return Ok(reply);
            }
            let _ = tokio::time::timeout(timeout.min(wait.time_left()), rung.changed()).await;
            waiting.refresh();
        }
    }
}
