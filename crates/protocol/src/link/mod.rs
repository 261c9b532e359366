//! The state in a link's fragment, which never reaches a server: `#v=1&url=…`.
//!
//! The sources come first. Then the `rest` key says how many characters follow, which detects a
//! link that a chat tool has truncated. A handwritten link to a URL can omit `rest`.

mod fields;
mod moving;
pub(crate) mod tab;
mod view;

use std::fmt;

use self::fields::Value;
pub use self::view::{Selection, Tracks, ViewState, WindowEdge};
use crate::checksum::Checksum;
use crate::rpc::message::ReadSettings;
use crate::scope::{Alignment, Side};
use crate::shares::SHARES;

/// The link format's version. Later releases may extend the format, but must still read old links.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Link {
    pub sources: Vec<Source>,
    pub reading: ReadSettings,
    /// If nothing is set, the trace opens in its default view.
    pub view: ViewState,
}

/// One file of a trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub place: Place,
    /// A URL, base64 data or an id, depending on `place`.
    pub value: String,
    pub name: Option<String>,
    pub side: Side,
    /// The checksum that the fetched file must have. If `None`, any contents are accepted.
    pub checksum: Option<Checksum>,
    /// The file is source code that the trace refers to, and no part of the trace itself.
    pub is_code: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A URL, either absolute or relative to the viewer.
    Url,
    /// The file itself, compressed, in URL-safe base64.
    Data,
    /// A share's id on the viewer's own server, or the full URL of a share on another server.
    Share,
    /// A file on someone's disk. Its id is its [`Checksum`], or other text that may start with the
    /// file's size and a hyphen.
    File,
}

const PLACES: [(Place, &str); 4] =
    [(Place::Url, "url"), (Place::Data, "data"), (Place::Share, "share"), (Place::File, "file")];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    #[error(
        "this link is of version {0:?}, and this viewer reads version {VERSION}. Open it in a newer flamewalk"
    )]
    UnknownVersion(String),
    #[error(
        "this link was cut off, as chat tools and mail do to long ones. Ask for it again, perhaps in a text file. \
        If you edited it yourself, set its `rest` to 0"
    )]
    CutOff,
    #[error(
        "the `{0}` in this link makes no sense, so it may have been changed on its way. Ask for it again"
    )]
    Damaged(String),
}

impl Source {
    pub fn new(place: Place, value: impl Into<String>, name: Option<&str>) -> Source {
        let name = name.map(str::to_owned);
        Source {
            place,
            value: value.into(),
            name,
            side: Side::After,
            checksum: None,
            is_code: false,
        }
    }

    /// The URL to fetch the file from, if it has one. The URL may be relative to the viewer.
    pub fn address(&self) -> Option<String> {
        match self.place {
            Place::Share if !self.value.contains('/') => Some(format!("{SHARES}/{}", self.value)),
            Place::Share | Place::Url => Some(self.value.clone()),
            Place::Data | Place::File => None,
        }
    }
}

/// Whether a URL's host, such as `localhost`, refers to whichever computer opens the URL.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
    host == "localhost"
        || host.ends_with(".localhost")
        || address.is_ok_and(|it| it.is_loopback() || it.is_unspecified())
}

impl Link {
    /// The length limit of a Discord message. Slack and email allow a little more.
    pub const CHAT_CHARS: usize = 2000;
    /// Firefox refuses URLs that are much longer than this.
    pub const MAX_CHARS: usize = 1_000_000;

    pub fn new(sources: Vec<Source>, reading: ReadSettings, view: ViewState) -> Link {
        Link { sources, reading, view }
    }

    /// Parses a fragment, with or without its `#`. It also accepts the fragments that speedscope
    /// and Perfetto use. Unknown keys are ignored.
    pub fn parse(fragment: &str) -> Result<Link, LinkError> {
        let fragment = fragment.trim_start_matches('#');
        let fragment = fragment
            .strip_prefix("!/")
            .map_or(fragment, |route| route.split_once('?').map_or("", |it| it.1));
        // Form decoding would turn `+` into a space, but a plus sign in a URL must survive.
        let fragment = fragment.replace('+', "%2B");
        let pairs: Vec<(String, String)> =
            form_urlencoded::parse(fragment.as_bytes()).into_owned().collect();
        let value = |wanted: &str| {
            pairs
                .iter()
                .enumerate()
                .find(|(_, (key, _))| key == wanted)
                .map(|(at, pair)| (at, &*pair.1))
        };
        if let Some((_, version)) =
            value("v").filter(|(_, it)| !it.is_empty() && it.parse() != Ok(VERSION))
        {
            return Err(LinkError::UnknownVersion(version.to_owned()));
        }
        let rest = value("rest").map(|(at, stated)| {
            stated.parse().is_ok_and(|it: usize| it <= length(&pairs[at + 1..]))
        });
        if rest == Some(false) {
            return Err(LinkError::CutOff);
        }
        let mut link = Link::default();
        for (key, value) in &pairs {
            link.read(key, value).ok_or_else(|| LinkError::Damaged(key.clone()))?;
        }
        let needs_rest =
            link.sources.iter().any(|it| matches!(it.place, Place::Data | Place::File));
        let lacks_trace = link.sources.iter().all(|it| it.side == Side::Before || it.is_code);
        if needs_rest && rest.is_none()
            || lacks_trace && (value("v").is_some() || !link.sources.is_empty())
        {
            return Err(LinkError::CutOff);
        }
        Ok(link)
    }

    fn read(&mut self, key: &str, value: &str) -> Option<()> {
        let (side, word) =
            key.strip_prefix("before_").map_or((Side::After, key), |word| (Side::Before, word));
        let (is_code, word) = key.strip_prefix("code_").map_or((false, word), |word| (true, word));
        let word = if word == "profileURL" { "url" } else { word };
        match PLACES.into_iter().find(|(_, it)| *it == word) {
            Some(_) if value.is_empty() => {}
            Some((place, _)) => {
                self.sources.push(Source { side, is_code, ..Source::new(place, value, None) })
            }
            None if matches!(key, "name" | "title") => {
                self.sources.last_mut().into_iter().for_each(|it| it.name = Some(value.to_owned()))
            }
            None if key == "checksum" => {
                self.sources.last_mut()?.checksum = Some(Checksum::parse(value)?)
            }
            None if key == "format" => self.reading.format = Some(value.to_owned()),
            None if key == "sample_type" => self.reading.sample_type = Some(value.to_owned()),
            None if key == "parts" => self.reading.parts = Some(Value::parse(value)?),
            None => self.view.read(key, value)?,
        }
        Some(())
    }

    pub fn align(&mut self, alignment: Option<Alignment>) {
        self.view.filters.alignment = alignment;
    }
}

/// The length of the keys and values in decoded characters, since a tool may re-encode the link.
fn length(pairs: &[(impl AsRef<str>, String)]) -> usize {
    pairs.iter().map(|(key, value)| key.as_ref().len() + value.chars().count()).sum()
}

/// The fragment, with its `#`.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut pairs = form_urlencoded::Serializer::new(String::new());
        pairs.append_pair("v", &VERSION.to_string());
        for Source { place, value, name, side, checksum, is_code } in &self.sources {
            let prefix = match side {
                _ if *is_code => "code_",
                Side::Before => "before_",
                Side::After => "",
            };
            pairs.append_pair(&format!("{prefix}{}", PLACES[*place as usize].1), value);
            pairs.extend_pairs(checksum.map(|it| ("checksum", it.to_string())));
            pairs.extend_pairs(name.iter().map(|name| ("name", name)));
        }
        let mut rest = self.view.write();
        rest.extend(self.reading.format.clone().map(|it| ("format", it)));
        rest.extend(self.reading.sample_type.clone().map(|it| ("sample_type", it)));
        rest.extend(self.reading.parts.as_ref().map(|it| ("parts", it.text())));
        if !rest.is_empty()
            || self.sources.iter().any(|it| matches!(it.place, Place::Data | Place::File))
        {
            pairs.append_pair("rest", &length(&rest).to_string());
        }
        let text = pairs.extend_pairs(rest).finish().replace('+', "%20").replace('*', "%2A");
        // A chat tool would treat a trailing full stop or hyphen as punctuation, and drop it.
        let closing =
            if text.ends_with(|it: char| it.is_ascii_alphanumeric()) { "" } else { "&end=1" };
        write!(f, "#{text}{closing}")
    }
}

#[cfg(test)]
mod tests {
    use super::tab::Tab;
    use super::*;
    use crate::scope::Transform;

    fn url(address: &str) -> Link {
        Link::new(
            vec![Source::new(Place::Url, address, None)],
            ReadSettings::default(),
            ViewState::default(),
        )
    }

    /// Links like these have been sent, and must always open.
    #[test]
    fn version_1_reads_and_writes() {
        const PLAIN: &str = "#v=1&url=https%3A%2F%2Fexample.org%2Fa%20b%2Bc.json%3Fx%3D1%26y%3D2";
        let link = url("https://example.org/a b+c.json?x=1&y=2");
        assert_eq!((link.to_string(), Link::parse(PLAIN)), (PLAIN.to_owned(), Ok(link)));

        let frozen = include_str!("../../../../tests/fixtures/links/v1-every-key.txt").trim();
        let link = Link::parse(frozen).unwrap();
        assert_eq!(link.to_string(), frozen);
        assert_eq!(link.view.tab, Some(Tab::Compare));
        assert_eq!(
            link.view.window.unwrap().map(|it| it.ticks),
            [9_007_199_254_740_993, 9_007_199_254_740_999]
        );
        assert_eq!(
            link.view.filters.transforms[3],
            Transform::FocusOnStack(vec!["a|b".into(), "c\\".into()])
        );
        assert_eq!(link.sources[1].side, Side::Before);
    }

    #[test]
    fn grouping_and_labels_read_and_write() {
        let frozen = include_str!("../../../../tests/fixtures/links/v1-grouping.txt").trim();
        let Link { view, .. } =
            Link::parse(frozen).inspect(|it| assert_eq!(it.to_string(), frozen)).unwrap();
        let (table, dims) = (view.table(), crate::Field::Arg("Input Dims".into()));
        assert_eq!(
            (table.group_by, table.sort.sum),
            (vec![crate::Field::Name, dims.clone()], Some(1))
        );
        assert_eq!(view.filters.labelling.key(), Some("a|b"));
        let value = crate::FieldValue { field: dims, json: "[[2,3]]".into() };
        assert_eq!(view.chosen.function().unwrap().group[1], value);
        let search = crate::Search { text: "a|b".into(), is_regex: true, in_arguments: false };
        assert_eq!(
            view.filters.transforms,
            [Transform::OnlyValues(vec![value]), Transform::OnlyMatches(search)]
        );
        assert_eq!(Link::parse("url=x&group_by=rows"), Err(LinkError::Damaged("group_by".into())));
    }

    #[test]
    fn the_keys_of_gpu_traces_read_and_write() {
        let frozen = include_str!("../../../../tests/fixtures/links/v1-gpu.txt").trim();
        let Link { view, reading, .. } =
            Link::parse(frozen).inspect(|it| assert_eq!(it.to_string(), frozen)).unwrap();
        let step = crate::FrameAddress {
            track: "0#7:7".into(),
            path: "a|b".into(),
            name: "Step#2".into(),
        };
        assert_eq!(reading.parts, Some([crate::Part::Rank(3), crate::Part::Frame(step.clone())]));
        assert_eq!(
            (view.tab, view.critical_path),
            (Some(Tab::Gpu), Some(crate::PathTarget::Frame(step)))
        );
        assert!(view.tracks.is_compact && view.weighs_gpu_time);
    }

    #[test]
    fn the_keys_of_plans_and_source_code_read_and_write() {
        let frozen = include_str!("../../../../tests/fixtures/links/v1-code.txt").trim();
        let Link { view, sources, .. } =
            Link::parse(frozen).inspect(|it| assert_eq!(it.to_string(), frozen)).unwrap();
        assert_eq!(Vec::from_iter(sources.iter().map(|it| it.is_code)), [false, true]);
        assert_eq!(sources[1].name.as_deref(), Some("src/k.c"));
        assert_eq!(
            (view.plan_order, view.text_view),
            (Some(crate::PlanColumn::Off), Some(crate::TextView::After))
        );
        let of_file = Transform::OnlyDecisions(crate::Grouping::File, "k.c".into());
        assert_eq!(
            view.filters.transforms[2..],
            [
                of_file,
                Transform::OnlyDecisions(crate::Grouping::Function, "sum".into()),
                Transform::HideLibraries
            ]
        );
    }

    #[test]
    fn the_keys_of_repeated_runs_read_and_write() {
        let frozen = include_str!("../../../../tests/fixtures/links/v1-runs.txt").trim();
        let Link { view, .. } =
            Link::parse(frozen).inspect(|it| assert_eq!(it.to_string(), frozen)).unwrap();
        assert_eq!((view.tab, view.warm_up), (Some(Tab::Runs), 1));
        assert_eq!([view.timed_name.unwrap(), view.threshold.unwrap()], ["Step#*", "2.5"]);
    }

    #[test]
    fn a_checksum_belongs_to_the_source_before_it() {
        const PAIR: &str = "#v=1&before_url=a.json&checksum=3-x44bc2cf5ad770999&url=a.json";
        let link = Link::parse(PAIR).unwrap();
        let sizes: Vec<_> = link.sources.iter().map(|it| Some(it.checksum?.size)).collect();
        assert_eq!((sizes, link.to_string()), (vec![Some(3), None], PAIR.to_owned()));
        let damaged = Link::parse("#v=1&url=a.json&checksum=3-x44");
        assert_eq!(damaged, Err(LinkError::Damaged("checksum".into())));
    }

    #[test]
    fn a_link_that_is_cut_anywhere_after_its_version_says_so() {
        let mut link = Link::new(
            vec![Source::new(Place::Data, "H4sIAAAA", Some("a.json"))],
            ReadSettings::default(),
            ViewState::default(),
        );
        link.view.search.text = "größe 10".to_owned();
        let text = link.to_string();
        assert_eq!(Link::parse(&text), Ok(link));
        for end in "#v".len()..text.len() {
            assert_eq!(Link::parse(&text[..end]), Err(LinkError::CutOff), "{}", &text[..end]);
        }
    }

    #[test]
    fn links_by_hand_and_for_other_viewers_are_understood() {
        assert_eq!(Link::parse("url=runs/c++.json&later=1"), Ok(url("runs/c++.json")));
        assert_eq!(Link::parse("#!/?url=a.pb"), Ok(url("a.pb")));
        let speedscope = Link::parse("#profileURL=a.json&title=Run&view=left-heavy").unwrap();
        assert_eq!(
            (speedscope.sources, speedscope.view.tab),
            (vec![Source::new(Place::Url, "a.json", Some("Run"))], Some(Tab::Merged))
        );
        assert_eq!(Link::parse(""), Ok(Link::default()));
        assert_eq!(Link::parse("#v=2&url=x"), Err(LinkError::UnknownVersion("2".into())));
        assert_eq!(Link::parse("#v=1&url=x&window=9"), Err(LinkError::Damaged("window".into())));
    }
}
