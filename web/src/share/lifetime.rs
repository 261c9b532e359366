//! The choices for how long an upload is kept. None may promise more than the server gives.

use flamewalk_protocol::counted;
use web_sys::Url;

use super::config::Config;
use crate::browser::address;

const DAY: u64 = 86_400;
const CHOICES: [(u64, &str); 3] =
    [(DAY, "for a day"), (7 * DAY, "for a week"), (30 * DAY, "for 30 days")];

/// What a share server says in its `config.json`.
pub(super) struct ServerLimit {
    server: String,
    /// In seconds.
    max_age: Option<u64>,
}

impl ServerLimit {
    /// Returns `None` for a static host, which may name a server but does not know its limit.
    pub(super) fn of_config(config: &Config) -> Option<ServerLimit> {
        let server = address::resolve(config.server.as_ref()?).ok()?.href();
        Some(ServerLimit { server, max_age: config.max_age? })
    }

    pub(super) fn is_of(&self, server: Option<&Url>) -> bool {
        server.is_some_and(|server| server.href() == self.server)
    }
}

/// Each choice is a number of seconds and a label. The first is empty, for the server's limit.
pub(super) fn choices(limit: Option<&ServerLimit>) -> Vec<(String, String)> {
    let longest = match limit.map(|limit| limit.max_age) {
        None => "as long as allowed".to_owned(),
        Some(None) => "until deleted".to_owned(),
        Some(Some(seconds)) => format!("for {} (the most allowed)", duration(seconds)),
    };
    let max_age = limit.and_then(|limit| limit.max_age).unwrap_or(u64::MAX);
    let shorter = CHOICES.into_iter().filter(|&(seconds, _)| seconds < max_age);
    let shorter = shorter.map(|(seconds, label)| (seconds.to_string(), label.to_owned()));
    [(String::new(), longest)].into_iter().chain(shorter).collect()
}

/// Formats a duration in the largest unit that divides it, such as "36 hours".
fn duration(seconds: u64) -> String {
    let units = [(DAY, "day", "days"), (3600, "hour", "hours"), (60, "minute", "minutes")];
    let unit = units.into_iter().find(|unit| seconds.is_multiple_of(unit.0));
    let (length, one, many) = unit.unwrap_or((1, "second", "seconds"));
    counted(seconds / length, one, many)
}
