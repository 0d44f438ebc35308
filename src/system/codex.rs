//! Codex's daemon, for what its command line does not offer. It speaks JSON-RPC over a WebSocket.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Fails for a session that runs outside the daemon.
pub fn interrupt(thread: &str, turn: &str) -> io::Result<()> {
    request("turn/interrupt", &json!({"threadId": thread, "turnId": turn})).map(drop)
}

/// A command outlives its turn's interrupt, in a terminal that the thread keeps.
pub fn end_commands(thread: &str) -> io::Result<()> {
    request("thread/backgroundTerminals/clean", &json!({"threadId": thread})).map(drop)
}

/// An interrupt pauses a thread's queue of prompts. This runs the first of them.
pub fn start_queue(thread: &str) -> io::Result<()> {
    request("thread/queue/start", &json!({"threadId": thread})).map(drop)
}

pub fn loaded_threads() -> io::Result<Vec<String>> {
    Ok(serde_json::from_value(request("thread/loaded/list", &json!({}))?["data"].take())?)
}

fn request(method: &str, params: &Value) -> io::Result<Value> {
    // Unlike a pipe, a socket can time out.
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(TIMEOUT))?;
    let mut proxy = Command::new("codex")
        .args(["app-server", "proxy"])
        .stdin(OwnedFd::from(theirs.try_clone()?))
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::null())
        .spawn()?;
    let outcome = converse(ours, method, params);
    proxy.kill()?;
    proxy.wait()?;
    outcome
}

fn converse(stream: UnixStream, method: &str, params: &Value) -> io::Result<Value> {
    let (mut socket, _) = tungstenite::client("ws://localhost/", stream).map_err(io::Error::other)?;
    let client = json!({
        "clientInfo": {"name": "telepathy", "version": env!("CARGO_PKG_VERSION")},
        // `thread/queue/start` is experimental.
        "capabilities": {"experimentalApi": true},
    });
    call(&mut socket, "initialize", &client)?;
    send(&mut socket, &json!({"method": "initialized"}))?;
    call(&mut socket, method, params)
}

/// The method's name serves as the call's id.
fn call(socket: &mut WebSocket<UnixStream>, method: &str, params: &Value) -> io::Result<Value> {
    send(socket, &json!({"id": method, "method": method, "params": params}))?;
    loop {
        let Message::Text(text) = socket.read().map_err(io::Error::other)? else { continue };
        let mut reply: Value = serde_json::from_str(&text)?;
        if reply["id"] == method {
            return match reply.get("error") {
                Some(error) => Err(io::Error::other(error.to_string())),
                None => Ok(reply["result"].take()),
            };
        }
    }
}

fn send(socket: &mut WebSocket<UnixStream>, message: &Value) -> io::Result<()> {
    socket.send(Message::text(message.to_string())).map_err(io::Error::other)
}
