//! Carries a session's messages over a WebSocket.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket};
use flamewalk_protocol::{Reply, SocketReply, decode};
use futures_util::{SinkExt, StreamExt};
use tokio::runtime::Handle;
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::channel;
use tokio::time::timeout;

use super::loads::Loads;
use super::session::{self, CRASHED, message};

/// The page takes a longer silence as a lost connection, and a proxy may close an idle one.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// How many messages may wait in each direction, after which their sender has to.
const QUEUE: usize = 8;

/// `permit` is held until the session's thread has ended.
pub(super) async fn serve(socket: WebSocket, loads: Arc<Loads>, permit: OwnedSemaphorePermit) {
    let ((to_session, requests), (replies, mut from_session)) = (channel(QUEUE), channel(QUEUE));
    let runtime = Handle::current();
    thread::spawn(move || {
        let run = || session::run(&loads, &runtime, requests, replies.clone());
        if catch_unwind(AssertUnwindSafe(run)).is_err() {
            let _ = replies.blocking_send(message(&Reply::Failed(CRASHED.to_owned()).into()));
        }
        drop(permit);
    });
    let (mut sink, mut stream) = socket.split();
    let receive = async {
        while let Some(Ok(received)) = stream.next().await {
            if let Message::Binary(bytes) = received {
                // If the session has ended, its last reply is still to be sent.
                let _ = to_session.send(decode(&bytes)).await;
            }
        }
    };
    let send = async {
        let heartbeat = || Some(message(&SocketReply::Heartbeat));
        let mut next = heartbeat();
        while let Some(bytes) = next
            && sink.send(Message::Binary(bytes.into())).await.is_ok()
        {
            next = timeout(HEARTBEAT, from_session.recv()).await.unwrap_or_else(|_| heartbeat());
        }
        let _ = sink.close().await;
    };
    tokio::select! {
        () = receive => {}
        () = send => {}
    }
}
