//! The messages that a page sends over the socket, one after another, to a single run and to a pair.

#![no_main]

use std::io;
use std::sync::{Arc, LazyLock};

use flamewalk_engine::{Database, Session, read};
use flamewalk_protocol::{EngineRequest, SocketReply, decode, encode};

static DATABASES: LazyLock<[Arc<Database>; 3]> = LazyLock::new(|| {
    let open = |bytes: &[u8]| Database::of_file(read(bytes, None).unwrap());
    let steps = || {
        (String::new(), open(include_bytes!("../tests/fixtures/vortex/stack-kernel.attempts.txt")))
    };
    let gpu = open(include_bytes!("../tests/fixtures/kineto/rank-0.json"));
    [steps().1, Database::beside([steps(), steps()]).unwrap(), gpu].map(Arc::new)
});

// The first byte chooses the trace. Each message then has a byte that gives its length.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, mut rest)) = bytes.split_first() else { return };
    let mut session = Session::new(DATABASES[usize::from(choice) % DATABASES.len()].clone());
    while let Some((&length, later)) = rest.split_first() {
        let message;
        (message, rest) = later.split_at(later.len().min(length.into()));
        let mut replies = Vec::new();
        match decode(message) {
            Some(EngineRequest::Session(request)) => replies.extend(session.handle(request)),
            Some(EngineRequest::Export(format, scope)) => {
                let _ = session.export(format, &scope, &mut io::sink(), flamewalk_parquet::writer);
            }
            Some(EngineRequest::Open(_)) | None => {}
        }
        while session.is_busy() {
            replies.extend(session.poll());
        }
        replies.into_iter().for_each(|it| drop(encode(&SocketReply::from(it))));
    }
});
