//! Standard input and output, wrapped to learn what rmcp does not tell a handler: that a reply
//! has really been written, and that the client has gone.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientNotification, JsonRpcMessage};
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::{mpsc, oneshot};

use super::state::ServerState;
use crate::text::mend_surrogates;

/// After input closes, quick calls still get their replies. A wait does not keep the server.
const CLOSING_GRACE: Duration = Duration::from_millis(500);

const PIPE_BYTES: usize = 64 << 10;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, DuplexStream, Stdout>,
    server: Arc<ServerState>,
    /// One for each line that is not JSON, which rmcp would pass over in silence.
    parse_errors: mpsc::Receiver<ErrorData>,
    /// Dropped when input closes.
    open: Option<oneshot::Sender<()>>,
}

impl Stdio {
    /// Also returns a future that ends soon after input closes.
    pub fn new(server: Arc<ServerState>) -> (Self, impl Future<Output = ()>) {
        let (open, closed) = oneshot::channel();
        let (report, parse_errors) = mpsc::channel(1);
        let inner = AsyncRwTransport::new_server(mended_input(report), tokio::io::stdout());
        let ended = async {
            let _ = closed.await;
            tokio::time::sleep(CLOSING_GRACE).await;
        };
        (Self { inner, server, parse_errors, open: Some(open) }, ended)
    }
}

/// Standard input, with each line mended. rmcp would drop a call that holds half an emoji.
fn mended_input(parse_errors: mpsc::Sender<ErrorData>) -> DuplexStream {
    let (input, mut feed) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        let mut stdin = BufReader::new(tokio::io::stdin());
        let mut line = Vec::new();
        while stdin.read_until(b'\n', &mut line).await? > 0 {
            let mended = mend_surrogates(&line);
            match parse_error(&mended) {
                Some(error) => parse_errors.send(error).await.map_err(io::Error::other)?,
                None => feed.write_all(&mended).await?,
            }
            line.clear();
        }
        io::Result::Ok(())
    });
    input
}

fn parse_error(line: &[u8]) -> Option<ErrorData> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return None;
    }
    let cause = serde_json::from_slice::<serde_json::Value>(line).err()?;
    Some(ErrorData::parse_error(format!("The line is not JSON: {cause}. Send one message on each line."), None))
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: TxJsonRpcMessage<RoleServer>) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let receipt = match &message {
            // A client that has closed our input may no longer be reading our output.
            JsonRpcMessage::Response(response) => {
                let receipt = self.server.take_receipt(&response.id);
                if self.open.is_some() { receipt } else { None }
            }
            _ => None,
        };
        let writing = self.inner.send(message);
        let server = Arc::clone(&self.server);
        async move {
            writing.await?;
            if let Some(receipt) = receipt {
                // If this fails the mail comes again, with the same ids.
                let _ = server.run(move |server| server.with_mailbox(|mailbox| receipt.confirm(mailbox))).await;
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let message = loop {
            let error = tokio::select! {
                biased;
                Some(error) = self.parse_errors.recv() => error,
                message = self.inner.receive() => break message,
            };
            // In a task of its own, since this future may be dropped at any await.
            tokio::spawn(self.inner.send(JsonRpcMessage::error(error, None)));
        };
        match &message {
            None => self.open = None,
            Some(JsonRpcMessage::Notification(notice)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification {
                    cancelled.params.request_id.iter().for_each(|call| drop(self.server.take_receipt(call)));
                }
            }
            Some(_) => {}
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        self.inner.close().await
    }
}
