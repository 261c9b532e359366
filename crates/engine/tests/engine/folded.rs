//! Folded stacks, and the text that only ends its lines in numbers.

use std::fs;

use crate::profiles::{self_totals, sketch};
use crate::support::*;

#[test]
fn stacks_of_any_shape_are_recognised() {
    let long = format!("{}leaf 3\n", "some::function(int, int);".repeat(4000));
    for (text, expected) in [
        ("main 5", "main 5"),
        ("main 5\nrun (app.py:12) 2\nWeb Content 1\n", "Web Content 1, main 5, run (app.py:12) 2"),
        (
            "<T as U>::next 2\noperator new(unsigned long) 1\n",
            "<T as U>::next 2, operator new(unsigned long) 1",
        ),
        ("thread (1): main;fn one 4\n", "fn one 4"),
        ("Web Content 5\nGPU Process 3\na;b 1\n", "GPU Process 3, Web Content 5, b 1"),
        ("a; b 2\r{main};c\t1\r", "b 2, c 1"),
        ("main;grind; 7\n;main;;sift 3\n", "grind 7, sift 3"),
        ("a;b 2\n 3\n", "[no stack] 3, b 2"),
        (&long, "leaf 3"),
    ] {
        let client = open(text);
        assert_eq!(
            (self_totals(&client), warnings(&client)),
            (format!("samples: {expected}"), String::new())
        );
    }
}

#[test]
fn other_text_that_ends_in_numbers_is_refused() {
    let remark =
        "note: k.rs:1:2 size-info (analysis): IR instruction count changed from 7 to 8; Delta: 1\n";
    let files =
        corpus_if_present("llvm/text").map(|folder| files_in(&folder, ".txt")).unwrap_or_default();
    let files = files.iter().map(|path| fs::read_to_string(path).unwrap());
    let texts = [
        "error: 404",
        "Meeting at 10\n",
        "Meeting at 10; lunch at 12\n",
        "width = 80\nheight = 24\n",
        "1 2\n3 4\n",
        "Totals\napples 3\npears 4\n",
        "\x1b[1;31merror 404\n",
        remark,
    ];
    for text in texts.map(str::to_owned).into_iter().chain(files) {
        assert_ne!(format_of(text.as_bytes()).map(|it| it.id), Some("folded"), "{text:.200}");
    }
}

#[test]
fn a_prompt_is_no_loss_but_a_cut_line_is() {
    assert_eq!(warnings(&open("$ head -n 2\nCollapsing\na;b 2\na;c 1\n$ ")), "3 unknown-line");
    assert_eq!(warnings(&open("a;b 2\na;c 1\nma")), "1 unknown-line");
}

#[test]
fn folded_stacks() {
    assert_eq!(sketch("a;b 2\na;c d 1\n"), "a 0 3, a/b 0 2, a/c d 2 1");
    let client = open("a;b 2\nno count here\na 1\na 1\n");
    assert_eq!(
        (&*columns(&frames(&client), &["name", "self", "origin"]), &*warnings(&client)),
        ("a 2 sampled, b 2 sampled", "1 unknown-line")
    );
}

#[test]
fn folded_counts_that_may_be_misread_are_warned_of() {
    assert_eq!(warnings(&open("a;b 0.25\na;c 0.2\n")), "2 too-light");
    assert_eq!(warnings(&open("a;b 10 20\na;c 3 4\n")), "1 two-counts");
    assert_eq!(warnings(&open("a;step 1 20\na 4\n")), "");
}
