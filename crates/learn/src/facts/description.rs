//! A fact in full, as people and oracle files have it: its key, and how it is said.

use runsayer_trace::{Digest, SiteKey, SiteKind, Value};
use serde::{Deserialize, Serialize};

use super::id::{FactId, FamilyId, PredicateId, SitesHash, TextHash, VariableId};

/// How many characters an example shows.
const EXAMPLE_LENGTH: usize = 40;

/// A fact's key, with its words.
#[derive(Clone, Debug, PartialEq)]
pub struct FactDescription {
    pub key: FactKey,
    pub sentence: FactSentence,
    /// What one run had, such as `-3`.
    pub example: Option<String>,
}

/// A fact's identity, readable. It needs no store.
#[derive(Clone, Debug, PartialEq)]
pub struct FactKey {
    pub family: String,
    pub sites: Vec<SiteLocation>,
    /// From the sites to the value, such as `.price` or `[0]`.
    pub path: String,
    /// For a measure, its statistic.
    pub predicate: String,
}

/// A site, with what it takes to show it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteLocation {
    pub path: String,
    pub line: u32,
    /// The text of that line.
    pub source: String,
    pub function: String,
    pub kind: SiteKind,
    pub tokens: Digest,
    pub ordinal: u32,
}

impl FactKey {
    pub fn id(&self) -> FactId {
        let sites =
            self.sites.iter().map(SiteLocation::key).fold(SitesHash::default(), SitesHash::then);
        FactId {
            family: FamilyId::of(&self.family),
            variable: VariableId::of(sites, TextHash::EMPTY.then(&self.path.as_str())),
            predicate: PredicateId::of(&self.predicate.as_str()),
        }
    }
}

impl SiteLocation {
    pub fn key(&self) -> SiteKey {
        SiteKey::new(&self.path, &self.function, self.kind, self.tokens, self.ordinal)
    }
}

/// How a fact is said.
#[derive(Clone, Debug, PartialEq)]
pub enum FactSentence {
    /// What to say when the fact holds, and when it does not.
    Claim { holds: String, otherwise: String },
    /// The name of a number, such as "the number of calls of `parse`".
    Quantity(String),
}

/// What a family says of a fact that holds. The words are taken from one run and said of others, so
/// they may depend on nothing but the fact's identity.
pub(crate) struct FactWords {
    holds: String,
    negation: Negation,
    pub(super) example: Option<String>,
}

enum Negation {
    Was { subject: String, complement: String },
    Given(String),
}

impl FactWords {
    /// "`subject` was `complement`". Its negation claims no more than the family can know.
    pub fn was(subject: impl Into<String>, complement: impl Into<String>) -> Self {
        let (subject, complement) = (subject.into(), complement.into());
        let holds = format!("{subject} was {complement}");
        Self { holds, negation: Negation::Was { subject, complement }, example: None }
    }

    /// "`subject` `did`", in a family that is not sampled.
    pub fn did(subject: String, did: &str) -> Self {
        Self::new(format!("{subject} {did}"), format!("{subject} never {did}"))
    }

    /// Any other sentence. In a sampled family, `otherwise` must say "never seen".
    pub fn new(holds: impl Into<String>, otherwise: impl Into<String>) -> Self {
        Self { holds: holds.into(), negation: Negation::Given(otherwise.into()), example: None }
    }

    /// A sentence of a sampled family that has no short negation.
    pub fn seen(holds: String) -> Self {
        let otherwise = format!("it was never seen that {holds}");
        Self::new(holds, otherwise)
    }

    /// Where the fact covers fewer cases than its plain words, the negation must name just those.
    /// `exact` takes the place of the complement of [`Self::was`], or of the sentence of
    /// [`Self::seen`].
    pub fn negated_as(self, exact: impl Into<String>) -> Self {
        let negation = match self.negation {
            Negation::Was { subject, .. } => Negation::Was { subject, complement: exact.into() },
            Negation::Given(_) => Self::seen(exact.into()).negation,
        };
        Self { negation, ..self }
    }

    /// For a claim that events beyond the sample, or the unread end of a value, could make false.
    pub fn hedged(self) -> Self {
        Self { holds: self.holds + ", as far as seen", ..self }
    }

    pub fn hedged_if(self, could_be_false: bool) -> Self {
        if could_be_false { self.hedged() } else { self }
    }

    pub fn example(self, example: impl Into<Option<String>>) -> Self {
        Self { example: example.into(), ..self }
    }

    pub(super) fn sentence(self, is_sampled: bool) -> FactSentence {
        let never = if is_sampled { "never seen to be" } else { "never" };
        let otherwise = match self.negation {
            Negation::Was { subject, complement } => format!("{subject} was {never} {complement}"),
            Negation::Given(otherwise) => otherwise,
        };
        FactSentence::Claim { holds: self.holds, otherwise }
    }
}

/// Code within a sentence: on one short line, between backticks.
pub(super) fn quoted(code: &str) -> String {
    format!("`{}`", shortened(&on_one_line(code), 70))
}

/// The sentence with all of this code, wherever it quotes only the start.
pub fn with_whole_code(sentence: &str, code: &str) -> String {
    sentence.replace(&quoted(code), &format!("`{}`", on_one_line(code)))
}

fn on_one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn shown_text(text: &str) -> String {
    format!("{:?}", shortened(text, EXAMPLE_LENGTH))
}

/// Without the hundreds of zeros that a very large or small number would have.
pub(crate) fn shown_number(number: f64) -> String {
    let is_extreme = number != 0.0 && !(1e-5..1e16).contains(&number.abs());
    if is_extreme { format!("{number:e}") } else { number.to_string() }
}

/// A value in a few characters, as an example.
pub(crate) fn shown(value: &Value) -> String {
    match value {
        Value::Unreadable => "unreadable".to_owned(),
        Value::Null => "null".to_owned(),
        Value::Bool(truth) => truth.to_string(),
        Value::Int(int) => int.to_string(),
        Value::Float(float) => format!("{float:?}"),
        Value::BigInt(digits) | Value::Decimal(digits) => shortened(digits, EXAMPLE_LENGTH),
        Value::Text { start, .. } => shown_text(start),
        Value::Bytes { length, .. } => format!("{length} bytes"),
        Value::Time { .. } => "a time".to_owned(),
        Value::Enum { type_name, name, .. } => format!("{type_name}.{name}"),
        Value::Sequence { type_name, length, .. }
        | Value::Set { type_name, length, .. }
        | Value::Map { type_name, length, .. } => format!("{type_name} of {length}"),
        Value::Object { type_name, .. } => type_name.clone(),
    }
}
