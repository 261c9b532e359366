//! Matches the path that a trace gives for a source file with the files that the user has.

/// The route of `flamewalk open` that gives a source file. The trace's path follows, encoded.
pub const SOURCE_ROUTE: &str = "source?path=";
pub const MAX_SOURCE_BYTES: u64 = 4_000_000;

/// The folders and the file name that are sure to end the path on any computer. They are those
/// after any `..` that the path does not resolve itself.
pub fn path_components(path: &str) -> Vec<&str> {
    let mut components = Vec::new();
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." => _ = components.pop(),
            name => components.push(name),
        }
    }
    components
}

/// Which of the files is the one at `wanted`. The name of a file from a folder starts with the
/// folder's name. There is no answer if two files fit equally well, unless they have one name, in
/// which case the later wins.
pub fn best_source<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<usize> {
    let wanted = path_components(wanted);
    let mut best: Option<((usize, bool), &str, Option<usize>)> = None;
    for (index, name) in names.enumerate() {
        let whole = path_components(name);
        let inside = &whole[usize::from(whole.len() > 1)..];
        let fits = wanted.ends_with(inside) || whole.ends_with(&wanted);
        if !fits || inside.is_empty() || wanted.is_empty() {
            continue;
        }
        let shared = wanted.iter().rev().zip(whole.iter().rev()).take_while(|(a, b)| a == b);
        let fit = (shared.count(), inside == wanted);
        best = match best {
            Some((other, ..)) if other > fit => best,
            Some((other, earlier, _)) if other == fit && earlier != name => Some((fit, "", None)),
            _ => Some((fit, name, Some(index))),
        };
    }
    best?.2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_found_by_the_end_of_its_path_and_never_guessed() {
        let names =
            ["app/src/lib.rs", "app/src/a/mod.rs", "app/src/b/mod.rs", "app/x/src/lib.rs", "k.c"];
        let found = |path| best_source(path, names.into_iter()).map(|it| names[it]);
        assert_eq!(found("src/lib.rs"), Some("app/src/lib.rs"));
        assert_eq!(found("/ci/build/x/src/lib.rs"), Some("app/x/src/lib.rs"));
        assert_eq!(found(r"C:\build\src\b\mod.rs"), Some("app/src/b/mod.rs"));
        assert_eq!(found("../../obj/../k.c"), Some("k.c"));
        assert_eq!(["mod.rs", "/rustc/core/src/iter/mod.rs", "", "/"].map(found), [None; 4]);
        assert_eq!(best_source("k.c", ["k.c", "k.c"].into_iter()), Some(1));
    }
}
