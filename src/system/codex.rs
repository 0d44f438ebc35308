//! Codex's daemon, which alone can end one of its turns. It speaks JSON-RPC over a WebSocket.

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
    // Unlike a pipe, a socket can time out.
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(TIMEOUT))?;
    let mut proxy = Command::new("codex")
        .args(["app-server", "proxy"])
        .stdin(OwnedFd::from(theirs.try_clone()?))
        .stdout(OwnedFd::from(theirs))
        .stderr(Stdio::null())
        .spawn()?;
    let outcome = request_interrupt(ours, thread, turn);
    proxy.kill()?;
    proxy.wait()?;
    outcome
}

fn request_interrupt(stream: UnixStream, thread: &str, turn: &str) -> io::Result<()> {
    let (mut socket, _) = tungstenite::client("ws://localhost/", stream).map_err(io::Error::other)?;
    let client = json!({"clientInfo": {"name": "telepathy", "version": env!("CARGO_PKG_VERSION")}});
    call(&mut socket, "initialize", &client)?;
    send(&mut socket, &json!({"method": "initialized"}))?;
    call(&mut socket, "turn/interrupt", &json!({"threadId": thread, "turnId": turn}))
}

/// The method's name serves as the call's id.
fn call(socket: &mut WebSocket<UnixStream>, method: &str, params: &Value) -> io::Result<()> {
    send(socket, &json!({"id": method, "method": method, "params": params}))?;
    loop {
        let Message::Text(text) = socket.read().map_err(io::Error::other)? else { continue };
        let reply: Value = serde_json::from_str(&text)?;
        if reply["id"] == method {
            return reply.get("error").map_or(Ok(()), |error| Err(io::Error::other(error.to_string())));
        }
    }
}

fn send(socket: &mut WebSocket<UnixStream>, message: &Value) -> io::Result<()> {
    socket.send(Message::text(message.to_string())).map_err(io::Error::other)
}
