//! The facts that an oracle asks about: in words, and as the lines of its file.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{
    Cut, FactDescription, FactFamily, FactId, FactKey, FactSentence, Literal, SiteLocation,
    UserFact,
};
use serde::{Deserialize, Serialize};

use crate::BadOracle;

/// A literal in words.
#[derive(Clone, Debug)]
pub struct Condition {
    pub literal: Literal,
    pub sentence: String,
    pub family: String,
    pub negated: bool,
    pub example: Option<String>,
    pub sites: Vec<SiteLocation>,
}

impl Condition {
    pub fn new(literal: &Literal, description: &FactDescription) -> Self {
        Self {
            literal: *literal,
            sentence: literal.sentence(description),
            family: description.key.family.clone(),
            negated: literal.negated,
            example: literal.example(description),
            sites: description.key.sites.clone(),
        }
    }
}

/// The descriptions of the facts that a model asks about. Its methods panic on any other fact.
#[derive(Debug, PartialEq)]
pub struct OracleFacts {
    pub(crate) by_id: BTreeMap<FactId, FactDescription>,
    /// Those of them that the user gave.
    pub(crate) of_the_user: Vec<UserFact>,
}

impl OracleFacts {
    pub const MOST_USER_FACTS: usize = 64;

    /// Keeps the descriptions that `literals` need, and checks that they fit.
    pub(crate) fn new(
        literals: &[Literal],
        descriptions: Vec<FactDescription>,
    ) -> Result<Self, BadOracle> {
        let damaged = |how: &str| BadOracle::Damaged(how.to_owned());
        let used: BTreeSet<_> = literals.iter().map(|literal| literal.fact).collect();
        let mut by_id: BTreeMap<_, _> =
            descriptions.into_iter().map(|fact| (fact.key.id(), fact)).collect();
        by_id.retain(|id, _| used.contains(id));
        for literal in literals {
            let fact = by_id.get(&literal.fact).ok_or_else(|| damaged("a fact has no words"))?;
            if FactFamily::of(literal.fact).is_none() {
                return Err(BadOracle::UnknownFamily(fact.key.family.clone()));
            }
            if literal.cut.is_some() != matches!(fact.sentence, FactSentence::Quantity(_)) {
                return Err(damaged("a quantity needs a threshold, and no other fact has one"));
            }
        }
        let most = Self::MOST_USER_FACTS;
        let of_the_user = by_id.values().filter_map(|fact| UserFact::from_key(&fact.key));
        let of_the_user: Vec<_> =
            of_the_user.take(most + 1).collect::<Result<_, _>>().map_err(BadOracle::Damaged)?;
        if of_the_user.len() > most {
            return Err(damaged(&format!("it has more than {most} facts of a user's")));
        }
        if let Some(fact) = of_the_user.iter().find(|fact| !by_id.contains_key(&fact.id())) {
            return Err(damaged(&format!("the fact `{fact}` is not as it was written")));
        }
        Ok(Self { by_id, of_the_user })
    }

    pub fn condition(&self, literal: &Literal) -> Condition {
        Condition::new(literal, &self.by_id[&literal.fact])
    }

    /// What happened comes before what did not.
    pub fn conditions<'l>(
        &self,
        literals: impl IntoIterator<Item = &'l Literal>,
    ) -> Vec<Condition> {
        let mut conditions: Vec<_> =
            literals.into_iter().map(|literal| self.condition(literal)).collect();
        conditions.sort_by_key(|condition| condition.negated);
        conditions
    }

    /// A literal as the file has it: `NAME`, `not NAME`, `NAME > 2.5` or `not NAME < 1`.
    pub fn write(&self, literal: &Literal) -> String {
        let not = if literal.negated { "not " } else { "" };
        let name = name_in_file(&self.by_id[&literal.fact].key);
        match literal.cut {
            None => format!("{not}{name}"),
            Some(Cut::Above(bound)) => format!("{not}{name} > {bound:?}"),
            Some(Cut::Below(bound)) => format!("{not}{name} < {bound:?}"),
        }
    }

    pub fn write_all(&self, literals: &[Literal]) -> Vec<String> {
        literals.iter().map(|literal| self.write(literal)).collect()
    }

    pub(crate) fn entries(&self) -> BTreeMap<String, FactEntry> {
        self.by_id.values().map(|fact| (name_in_file(&fact.key), fact.clone().into())).collect()
    }
}

/// It depends on nothing but the fact, so learning again leaves the unchanged lines of a file alone.
fn name_in_file(key: &FactKey) -> String {
    format!("{}-{:012x}", key.family, key.id().shuffled(0) >> 16)
}

/// The facts of an oracle file, by the names that they have there.
pub struct FactNames(pub(crate) BTreeMap<String, FactId>);

impl FactNames {
    /// The reverse of [`OracleFacts::write`].
    pub fn read(&self, text: &str) -> Result<Literal, BadOracle> {
        let damaged = |how: &str| BadOracle::Damaged(format!("the condition {text:?} {how}"));
        let bound = |word: &str| {
            let number = word.parse().ok().filter(|number: &f64| !number.is_nan());
            number.ok_or_else(|| damaged("has no number for its threshold"))
        };
        let words: Vec<_> = text.split_whitespace().collect();
        let affirmed = words.strip_prefix(&["not"]);
        let (name, cut) = match *affirmed.unwrap_or(&words) {
            [name] => (name, None),
            [name, ">", number] => (name, Some(Cut::Above(bound(number)?))),
            [name, "<", number] => (name, Some(Cut::Below(bound(number)?))),
            _ => return Err(damaged("is not of the form [not] FACT [> NUMBER | < NUMBER]")),
        };
        let fact = *self.0.get(name).ok_or_else(|| damaged("names no fact of the file"))?;
        Ok(Literal { fact, cut, negated: affirmed.is_some() })
    }

    pub fn read_all(&self, texts: &[String]) -> Result<Vec<Literal>, BadOracle> {
        texts.iter().map(|text| self.read(text)).collect()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FactEntry {
    says: String,
    /// A quantity has none.
    otherwise: Option<String>,
    example: Option<String>,
    family: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    path: String,
    predicate: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sites: Vec<SiteLocation>,
}

impl From<FactDescription> for FactEntry {
    fn from(FactDescription { key, sentence, example }: FactDescription) -> Self {
        let (says, otherwise) = match sentence {
            FactSentence::Claim { holds, otherwise } => (holds, Some(otherwise)),
            FactSentence::Quantity(quantity) => (quantity, None),
        };
        let FactKey { family, sites, path, predicate } = key;
        Self { says, otherwise, example, family, path, predicate, sites }
    }
}

impl From<FactEntry> for FactDescription {
    fn from(entry: FactEntry) -> Self {
        let FactEntry { says, otherwise, example, family, path, predicate, sites } = entry;
        let sentence = match otherwise {
            Some(otherwise) => FactSentence::Claim { holds: says, otherwise },
            None => FactSentence::Quantity(says),
        };
        Self { key: FactKey { family, sites, path, predicate }, sentence, example }
    }
}
