//! The runs that a reference or checker gave no verdict on.

use std::collections::BTreeMap;

use crate::{Error, Names, Observer, Warning};

/// An error's message may differ for every run.
const MOST_CAUSES_SHOWN: usize = 5;

/// Their names, by cause.
#[derive(Default)]
pub(crate) struct Unanswered(BTreeMap<String, Vec<String>>);

impl Unanswered {
    pub fn add(&mut self, name: &str, cause: &str) {
        self.0.entry(cause.to_owned()).or_default().push(name.to_owned());
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// For a command that gave no run a verdict. None if it was never asked.
    pub fn as_error(&self) -> Option<Error> {
        let (cause, _) = self.0.iter().max_by_key(|(_, names)| names.len())?;
        Some(Error::usage(format!("no run got a label: {cause}")))
    }

    /// The commonest causes come first.
    pub fn warn(self, observer: &dyn Observer) {
        let mut causes = Vec::from_iter(self.0);
        causes.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
        if causes.len() > MOST_CAUSES_SHOWN + 1 {
            let rest = causes.split_off(MOST_CAUSES_SHOWN);
            let cause = format!("there were {} further causes, such as: {}", rest.len(), rest[0].0);
            causes.push((cause, rest.into_iter().flat_map(|(_, names)| names).collect()));
        }
        for (cause, names) in causes {
            observer.warn(&Warning::NotLabelled { runs: Names(names), cause });
        }
    }
}
