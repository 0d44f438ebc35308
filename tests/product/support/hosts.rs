//! Stand-ins for an agent host: one that runs hooks, and an MCP client on real pipes.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

pub const HOSTS_WITH_HOOKS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "droid", "opencode"];

/// A session of a host. Its hooks take the test's process for the host's.
pub struct Session<'t> {
    pub team: &'t Team,
    pub host: &'static str,
    pub id: String,
    /// The value of `TELEPATHY_NAME`.
    pub name: Option<&'static str>,
}

impl<'t> Session<'t> {
    /// A session that has joined as `name` and has been told so.
    pub fn joined(team: &'t Team, host: &'static str, name: &'static str) -> Self {
        if !team.mailbox().exists() {
            // A hook creates no mailbox. Setting up any host does.
            team.ok("setup cursor");
        }
        let session = Self { team, host, id: format!("{host}-{name}"), name: Some(name) };
        if host == "codex" {
            // Codex ignores `TELEPATHY_NAME`, since its sessions share one environment.
            session.shell(&format!("join {name}")).exits(0);
        }
        session.hook(events(host).start, json!({"source": "startup"}));
        session.hook(events(host).prompt, json!({}));
        session
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.team.command(line);
        command.envs(self.name.map(|name| ("TELEPATHY_NAME", name)));
        command
    }

    pub fn start_hook(&self, event: &str, mut input: Value) -> Running {
        let id = if self.host == "copilot" { "sessionId" } else { "session_id" };
        input[id] = self.id.clone().into();
        input.as_object_mut().unwrap().entry("cwd").or_insert(self.team.home().to_str().into());
        Running::fed(&mut self.command(&format!("hook {} {event}", self.host)), input.to_string())
    }

    /// Runs a hook, and returns what it printed.
    #[track_caller]
    pub fn hook(&self, event: &str, input: Value) -> String {
        self.start_hook(event, input).finish().exits(0).out
    }

    /// A hook's input for a tool call.
    pub fn tool_call(&self, tool: &str, arguments: Value) -> Value {
        match self.host {
            "copilot" => json!({"toolName": tool, "toolArgs": arguments}),
            _ => json!({"tool_name": tool, "tool_input": arguments}),
        }
    }

    /// Starts the hook of a permission prompt for a shell command.
    pub fn ask_to_run(&self, command: &str) -> Running {
        self.start_hook("PermissionRequest", self.tool_call("Bash", json!({"command": command})))
    }

    /// Runs the hook that comes before a tool call, and returns what it printed.
    #[track_caller]
    pub fn before_tool(&self, tool: &str, arguments: Value) -> String {
        self.hook(events(self.host).before_tool, self.tool_call(tool, arguments))
    }

    #[track_caller]
    pub fn after_tool(&self) -> String {
        self.hook(events(self.host).after_tool, self.tool_call("Read", json!({})))
    }

    /// A command in the session's shell.
    pub fn shell(&self, line: &str) -> Outcome {
        self.shell_in(self.team.home(), line)
    }

    pub fn shell_in(&self, folder: &Path, line: &str) -> Outcome {
        let variable = if self.host == "codex" { "CODEX_THREAD_ID" } else { "CLAUDE_CODE_SESSION_ID" };
        self.command(line).env(variable, &self.id).current_dir(folder).run()
    }
}

/// A host's names for its hook events.
pub struct Events {
    pub start: &'static str,
    pub prompt: &'static str,
    pub before_tool: &'static str,
    pub after_tool: &'static str,
    pub stop: &'static str,
    pub end: &'static str,
}

pub fn events(host: &str) -> Events {
    let [start, prompt, before_tool, after_tool, stop, end] = match host {
        "gemini" => ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"],
        "copilot" => ["sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "agentStop", "sessionEnd"],
        "opencode" => [
            "session.created",
            "chat.message",
            "tool.execute.before",
            "tool.execute.after",
            "session.idle",
            "session.deleted",
        ],
        _ => ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"],
    };
    Events { start, prompt, before_tool, after_tool, stop, end }
}

/// A client of `telepathy mcp`. Tools are named without their `telepathy_` prefix.
pub struct Mcp {
    pub server: Running,
    last_id: u64,
    /// Sent as the `_meta` of each tool call.
    pub meta: Value,
}

impl Mcp {
    pub fn connect(team: &Team, env: &[(&str, &str)]) -> Self {
        Self::start(team.command("mcp").envs(env.iter().copied()))
    }

    pub fn start(server: &mut Command) -> Self {
        let server = Running::start(server.stdin(Stdio::piped()));
        let mut client = Self { server, last_id: 0, meta: json!({}) };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        client.request("initialize", hello);
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn joined(team: &Team, name: &str) -> Self {
        let mut client = Self::connect(team, &[]);
        client.ok("start", json!({"name": name}));
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.server.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin(
            "tools/call",
            json!({"name": format!("telepathy_{tool}"), "arguments": arguments, "_meta": self.meta}),
        )
    }

    #[track_caller]
    pub fn result(&self, id: u64) -> Value {
        let find =
            || self.server.output().lines().flat_map(serde_json::from_str::<Value>).find(|reply| reply["id"] == id);
        eventually(|| find().is_some(), || format!("reply {id} in {}", self.server.output()));
        find().unwrap()["result"].take()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.result(id)
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let id = self.begin_call(tool, arguments);
        let result = self.result(id);
        assert_eq!(result["isError"], is_error, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, false)
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments, true)
    }
}
