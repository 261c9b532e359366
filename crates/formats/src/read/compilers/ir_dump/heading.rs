//! The line above a dump, such as `; *** IR Dump After LICMPass on loop %for.body in function sum ***`.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    Start,
    Before,
    After,
    /// The pass changed nothing, so no dump follows.
    Unchanged,
    /// The pass removed the loop or function that it ran on.
    Deleted,
    /// A pass manager, or a pass that a filter has left out.
    Skipped,
}

pub(super) struct Heading {
    pub(super) moment: Moment,
    pub(super) pass: String,
    /// What the pass ran on. The passes of the back end do not say.
    target: String,
}

impl Heading {
    pub(super) fn parse(line: &str) -> Option<Heading> {
        let line = line.trim_start().trim_start_matches([';', '#', ' ']).strip_prefix("*** IR ")?;
        let words = line.trim_end().trim_end_matches(':').strip_suffix(" ***")?;
        let starts = [
            ("Dump At Start", Moment::Start),
            ("Dump Before ", Moment::Before),
            ("Dump After ", Moment::After),
            ("Deleted After ", Moment::Deleted),
            ("Pass ", Moment::Skipped),
        ];
        let ends = [
            (" omitted because no change", Moment::Unchanged),
            (" filtered out", Moment::Skipped),
            (" (invalidated)", Moment::Deleted),
        ];
        let (words, moment) =
            starts.into_iter().find_map(|it| Some((words.strip_prefix(it.0)?, it.1)))?;
        let ending = ends.into_iter().find_map(|it| Some((words.strip_suffix(it.0)?, it.1)));
        let (words, moment) = ending.unwrap_or((words, moment));
        // The name of a back-end pass, such as `Fold on Entry (fold)`, ends with its flag.
        let has_target = !words.ends_with(')') || words.contains(" on (");
        let (pass, target) = words.split_once(" on ").filter(|_| has_target).unwrap_or((words, ""));
        Some(Heading { moment, pass: pass.to_owned(), target: target.to_owned() })
    }

    pub(super) fn is_on_module(&self) -> bool {
        self.target == "[module]"
    }

    pub(super) fn is_on_loop(&self) -> bool {
        self.target.starts_with("loop %") || self.target.contains("Loop at depth ")
    }

    pub(super) fn names_function_of_loop(&self) -> bool {
        self.target.contains(" in function ")
    }

    /// For a pass over functions that call each other, it is the first of them.
    pub(super) fn function(&self) -> Option<&str> {
        let list = self.target.rsplit(" in function ").next()?.trim_matches(['(', ')']);
        list.split(", ").next().filter(|it| !it.is_empty())
    }
}
