//! Whatever is done to a file, it opens or is refused: no panic, no hang.

use std::fs;

use flamewalk_engine::Format;

use crate::support::*;

#[test]
fn cut_and_corrupted_fixtures_read_the_same_in_any_chunks() {
    let mut rng = fastrand::Rng::with_seed(7);
    let (mut info, mut refused) = (0, 0);
    for (path, format) in samples_in(&fixtures()) {
        // Detection would gather a small file into one chunk, so the format is named.
        let (original, format) = (unpacked(&path), Format::find(format));
        for _ in 0..if original.len() < 30_000 { 25 } else { 4 } {
            let mut bytes = original.clone();
            for _ in 0..rng.usize(1..4) {
                let from = rng.usize(..=bytes.len());
                let to = (from + rng.usize(..200)).min(bytes.len());
                match rng.u8(..4) {
                    0 => bytes.truncate(from),
                    1 => drop(bytes.drain(from..to)),
                    2 => bytes.insert(from, rng.choice(*b"\"\\{}[],:\n\xff9-").unwrap()),
                    _ => bytes.extend_from_within(from..to),
                }
            }
            let trickle = Trickle { bytes: &bytes, chunk: rng.usize(1..60) };
            // An error quotes the text that had arrived, which depends on the chunks.
            let unquoted = |error: String| error.split('"').next().map(str::to_owned);
            let whole = everything_as(&*bytes, format).map_err(unquoted);
            let trickled = everything_as(trickle, format).map_err(unquoted);
            assert_eq!(trickled.as_ref().err(), whole.as_ref().err(), "{}", path.display());
            assert!(trickled == whole, "{}: {}", path.display(), String::from_utf8_lossy(&bytes));
            *if whole.is_ok() { &mut info } else { &mut refused } += 1;
            // Detection must survive the damage too.
            format_of(&bytes);
        }
    }
    assert!(info > refused / 2 && refused > 0, "{info} opened, and {refused} were refused");
}

#[test]
fn shuffled_vortex_lines_still_make_a_tree_with_every_decision() {
    let mut rng = fastrand::Rng::with_seed(8);
    let files = ["stack-kernel", "step2-cast-in-slot", "recursive", "chunked-builder"];
    let text = files
        .map(|name| {
            fs::read_to_string(fixtures().join(format!("vortex/{name}.executed.txt"))).unwrap()
        })
        .join("\n");
    let decisions = open(&text).info().summary.decisions;
    let mut lines: Vec<&str> = text.lines().collect();
    for _ in 0..200 {
        rng.shuffle(&mut lines);
        let client = open(lines.join("\n"));
        assert_eq!(client.info().summary.decisions, decisions);
        let numbers: Vec<u64> =
            frames(&client).iter().map(|frame| frame["line"].as_u64().unwrap()).collect();
        assert!(numbers.is_sorted());
    }
}
