//! What the local server sends over its WebSocket. Each message is one encoded [`SocketReply`], after
//! a byte that is 1 if it is deflated and 0 if not. The page sends each
//! [`EngineRequest`](crate::EngineRequest) encoded only.

use serde::{Deserialize, Serialize};

use super::compact::CompactScene;
use super::message::Reply;

/// The socket's address, relative to the page. The build's id follows it.
pub const SOCKET_PATH: &str = "engine?build=";
/// The name of the `<meta>` element in which the local server gives the page its build's id.
pub const BUILD_META: &str = "flamewalk-engine";
/// The local server's files are under this address, relative to the page.
pub const SERVED_FILES: &str = "files/";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum SocketReply {
    /// Sent first, and then whenever there has been nothing else to send for a while.
    Heartbeat,
    Reply(Reply),
    Scene(CompactScene),
    /// The next bytes of the attachment of the next reply.
    AttachmentPart(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The file or folder with this name has changed on disk since it was read.
    FileChanged(String),
}

impl From<Reply> for SocketReply {
    fn from(reply: Reply) -> SocketReply {
        match reply {
            Reply::Scene(scene) => SocketReply::Scene(scene.into()),
            other => SocketReply::Reply(other),
        }
    }
}
