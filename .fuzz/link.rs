//! Any text is refused, or is a link that can be written and read again.

#![no_main]

use flamewalk_protocol::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some(link) = Link::parse(text).ok().filter(|link| !link.sources.is_empty()) {
        link.sources.iter().for_each(|source| drop(source.address()));
        let written = link.to_string();
        assert_eq!(Link::parse(&written).unwrap().to_string(), written);
    }
});
