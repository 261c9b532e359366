//! Keyword arguments, parsed as the flags of the same names. So the two cannot drift apart.

use anyhow::{Result, anyhow, ensure};
use clap::{Args, Command};

/// The flag `--min-duration` is the keyword `min_duration`, and `--from` is `from_` or `from`.
pub type Keywords = Vec<(String, KeywordValue)>;

pub enum KeywordValue {
    Switch(bool),
    /// The flag is repeated for each word.
    Words(Vec<String>),
}

#[derive(Debug, thiserror::Error)]
#[error("there is no keyword {name:?}. The keywords are {known}")]
pub struct UnknownKeyword {
    name: String,
    known: String,
}

/// These say how a command prints, which means nothing to a library.
const OF_PRINTING: [&str; 3] = ["json", "csv", "markdown"];

pub(super) fn parse<T: Args>(keywords: &Keywords, positional: &[&std::path::Path]) -> Result<T> {
    let command = T::augment_args(Command::new("flamewalk").disable_help_flag(true));
    let flags = || {
        let named = command.get_arguments().filter_map(|it| Some((it.get_long()?, it)));
        named.filter(|it| !OF_PRINTING.contains(&it.0))
    };
    let mut words = vec!["flamewalk".into()];
    for (name, value) in keywords {
        let wanted = name.trim_end_matches('_').replace('_', "-");
        let (long, flag) = flags().find(|it| it.0 == wanted).ok_or_else(|| UnknownKeyword {
            name: name.clone(),
            known: Vec::from_iter(flags().map(|it| keyword(it.0))).join(", "),
        })?;
        let takes_words = flag.get_action().takes_values();
        match value {
            KeywordValue::Switch(is_on) => {
                ensure!(!takes_words, "{name} takes a value, and not True or False");
                words.extend(is_on.then(|| format!("--{long}").into()))
            }
            KeywordValue::Words(values) => {
                ensure!(takes_words, "{name} is True or False");
                words.extend(values.iter().map(|it| format!("--{long}={it}").into()))
            }
        }
    }
    words.push("--".into());
    words.extend(positional.iter().map(|it| it.as_os_str().to_owned()));
    let parsed = command.clone().try_get_matches_from::<_, std::ffi::OsString>(words);
    parsed.and_then(|it| T::from_arg_matches(&it)).map_err(|error| {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let respell = |text: String, (long, _)| text.replace(&format!("--{long}"), &keyword(long));
        anyhow!(flags().fold(cause.trim().to_owned(), respell))
    })
}

fn keyword(long: &str) -> String {
    if matches!(long, "from" | "pass") { format!("{long}_") } else { long.replace('-', "_") }
}
