//! The state in a link's fragment, which never reaches a server: `#v=1&url=…`.

use std::fmt;

use crate::filters::Alignment;

/// Links outlive releases: a new version may add to this one, but must go on reading it.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Where the trace's files are, absolute or relative to the viewer.
    pub urls: Vec<String>,
    /// Those of an earlier run, to compare it with.
    pub before_urls: Vec<String>,
    /// The id of a format, which overrides detection.
    pub format: Option<String>,
    /// Of several files, if the user chose one.
    pub alignment: Option<Alignment>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error(
        "this link is of version {0:?}, and this viewer reads version {VERSION}. Open it in a newer flamewalk"
    )]
    UnknownVersion(String),
}

impl Link {
    pub fn to_urls(urls: impl IntoIterator<Item = String>) -> Link {
        Link { urls: urls.into_iter().collect(), ..Link::default() }
    }

    /// Takes a fragment with or without its `#`. Unknown keys are ignored.
    pub fn parse(fragment: &str) -> Result<Link, LinkError> {
        // This is no form: a plus sign in an address is a plus sign.
        let fragment = fragment.trim_start_matches('#').replace('+', "%2B");
        let mut link = Link::default();
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            match &*key {
                "v" if value.parse() != Ok(VERSION) => {
                    return Err(LinkError::UnknownVersion(value.into_owned()));
                }
                "url" if !value.is_empty() => link.urls.push(value.into_owned()),
                "before_url" => link.before_urls.push(value.into_owned()),
                "align" => {
                    link.alignment = Alignment::ALL.into_iter().find(|it| it.word() == value)
                }
                "format" => link.format = Some(value.into_owned()),
                _ => {}
            }
        }
        Ok(link)
    }
}

/// The fragment, with its `#`.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut pairs = form_urlencoded::Serializer::new(String::new());
        pairs.append_pair("v", &VERSION.to_string());
        pairs.extend_pairs(self.urls.iter().map(|url| ("url", url)));
        pairs.extend_pairs(self.before_urls.iter().map(|url| ("before_url", url)));
        pairs.extend_pairs(self.format.iter().map(|format| ("format", format)));
        pairs.extend_pairs(self.alignment.map(|alignment| ("align", alignment.word())));
        write!(f, "#{}", pairs.finish().replace('+', "%20"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Frozen: links like this one have been sent, and must always open.
    const VERSION_1: &str = "#v=1&url=https%3A%2F%2Fexample.org%2Fa%20b%2Bc.json%3Fx%3D1%26y%3D2";

    #[test]
    fn version_1_reads_and_writes() {
        let link = Link::to_urls(["https://example.org/a b+c.json?x=1&y=2".into()]);
        assert_eq!(link.to_string(), VERSION_1);
        assert_eq!(Link::parse(VERSION_1), Ok(link));
    }

    #[test]
    fn several_files_and_their_alignment() {
        const FROZEN: &str = "#v=1&url=a.json&url=b.json&align=start";
        let mut link = Link::to_urls(["a.json".into(), "b.json".into()]);
        link.alignment = Some(Alignment::Start);
        assert_eq!((link.to_string(), Link::parse(FROZEN)), (FROZEN.to_owned(), Ok(link)));
    }

    #[test]
    fn links_typed_by_hand_are_understood() {
        assert_eq!(
            Link::parse("url=runs/c++.json&later=1"),
            Ok(Link::to_urls(["runs/c++.json".into()]))
        );
        assert_eq!(Link::parse(""), Ok(Link::default()));
        assert_eq!(Link::parse("#v=2&url=x"), Err(LinkError::UnknownVersion("2".into())));
    }
}
