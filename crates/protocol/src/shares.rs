//! What a share server's clients, the page and the command line, make of its answers.

/// The route of a share server's uploads, from its root.
pub const SHARES: &str = "api/shares";

/// The body of the server's own 404 starts with this. A 404 from anything else says nothing of a share.
pub const NO_SUCH_SHARE: &str = "There is no such share";

/// A clause for an answer that is not the one wanted: the server's own words, or else what to try.
pub fn explain_refusal(status: u16, body: &str) -> String {
    let is_plain = (1..300).contains(&body.trim().len()) && !body.contains('<');
    let explanation = match status {
        200..300 => "That is not how a flamewalk server answers. Check its address",
        _ if is_plain => body.trim().trim_end_matches('.'),
        401 | 403 | 407 => "A proxy in front of it may want you to sign in",
        413 => "A proxy in front of it may limit the size of an upload",
        500.. => "Try again later",
        _ => "Check its address",
    };
    format!("the server answered {status}. {explanation}")
}
