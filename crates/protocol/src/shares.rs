//! How the page and the command line interpret a share server's responses.

/// The path for uploads, relative to the share server's root.
pub const SHARES: &str = "api/shares";

/// The start of the share server's own 404 body. Any other 404, such as a proxy's, does not mean
/// that the share is missing.
pub const NO_SUCH_SHARE: &str = "There is no such share";

/// Explains an unexpected response, using the server's own message or else advice on what to try.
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
