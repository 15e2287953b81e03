//! A fact that the user defines: a pattern in the input or the output, or a command's success.

use std::fmt;
use std::str::FromStr;

use regex::bytes::{Regex, RegexBuilder};
use runsayer_trace::Run;

use crate::facts::{FactDescription, FactFamily, FactId, FactKey, FactSentence};

/// A run alone does not decide these facts, so they come from [`crate::RunFacts::add`].
pub(super) static FAMILY: FactFamily = FactFamily::exact("user", |_, _| {}).with_share(0.3);

/// It is written `input:REGEX`, `output:REGEX` or `command:CMD`.
#[derive(Clone, Debug)]
pub enum UserFact {
    Input(Regex),
    Output(Regex),
    /// It holds when the command exits 0. Running it is up to the caller.
    Command(String),
}

impl UserFact {
    /// None for a fact of any other family.
    pub fn from_key(key: &FactKey) -> Option<Result<Self, String>> {
        (key.family == FAMILY.name).then(|| Self::new(&key.path, &key.predicate))
    }

    fn new(kind: &str, text: &str) -> Result<Self, String> {
        let regex = || {
            let regex = RegexBuilder::new(text).multi_line(true).crlf(true).build();
            regex.map_err(|cause| format!("{text:?} is not a regular expression: {cause}"))
        };
        match kind.trim().to_lowercase().as_str() {
            "input" => regex().map(Self::Input),
            "output" => regex().map(Self::Output),
            "command" => Ok(Self::Command(text.trim().to_owned())),
            _ => Err("a fact is input:REGEX, output:REGEX or command:CMD".to_owned()),
        }
    }

    /// None for a command.
    pub fn matches(&self, run: &Run) -> Option<bool> {
        match self {
            Self::Input(regex) => Some(regex.is_match(&run.input)),
            Self::Output(regex) => Some(regex.is_match(&run.behaviour.output().start)),
            Self::Command(_) => None,
        }
    }

    pub fn id(&self) -> FactId {
        self.key().id()
    }

    pub fn description(&self) -> FactDescription {
        let (kind, text) = self.parts();
        let (holds, otherwise) = match self {
            Self::Command(_) => (format!("`{text}` exited 0"), format!("`{text}` did not exit 0")),
            _ => (
                format!("the {kind} matched `{text}`"),
                format!("the {kind} did not match `{text}`"),
            ),
        };
        let sentence = FactSentence::Claim { holds, otherwise };
        FactDescription { key: self.key(), sentence, example: None }
    }

    fn key(&self) -> FactKey {
        let (path, predicate) = self.parts();
        let [family, path, predicate] = [FAMILY.name, path, predicate].map(str::to_owned);
        FactKey { family, sites: Vec::new(), path, predicate }
    }

    fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Input(regex) => ("input", regex.as_str()),
            Self::Output(regex) => ("output", regex.as_str()),
            Self::Command(command) => ("command", command),
        }
    }
}

impl FromStr for UserFact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) = text.split_once(':').unwrap_or_default();
        Self::new(kind, rest)
    }
}

impl fmt::Display for UserFact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, text) = self.parts();
        write!(f, "{kind}:{text}")
    }
}

impl PartialEq for UserFact {
    fn eq(&self, other: &Self) -> bool {
        self.parts() == other.parts()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_fact_is_refused_or_survives_its_text_and_its_key(
            text in "(input|Output|command|in)?:?[ -~]{0,8}",
        ) {
            if let Ok(fact) = text.parse::<UserFact>() {
                prop_assert_eq!(fact.to_string().parse(), Ok(fact.clone()));
                prop_assert_eq!(UserFact::from_key(&fact.key()), Some(Ok(fact.clone())));
                prop_assert!(FactFamily::of(fact.id()).is_some());
            }
        }
    }
}
