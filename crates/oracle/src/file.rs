//! The oracle file: versioned TOML that reads well in a diff.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_learn::{
    DecisionTree, FactDescription, FactId, FactKey, FactSentence, SiteLocation, TreeLeaf,
};
use runsayer_trace::Capture;
use serde::{Deserialize, Serialize};

use crate::neural_entry::NeuralEntry;
use crate::novelty_entry::NoveltyEntry;
use crate::outline_entry::OutlineEntry;
use crate::rules_entry::RulesEntry;
use crate::{BadOracle, Calibration, Model, Oracle, TrainingRecord, condition};

const FORMAT: u32 = 1;
const HEADING: &str =
    "# Written by `runsayer learn`. `runsayer explain --oracle FILE` puts it in words.\n";

/// The part that every format has.
#[derive(Deserialize)]
struct Version {
    runsayer_oracle: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Document {
    runsayer_oracle: u32,
    files: BTreeSet<String>,
    capture: Capture,
    #[serde(default, skip_serializing_if = "Calibration::is_unknown")]
    calibration: Calibration,
    training: Option<TrainingRecord>,
    model: ModelEntry,
    facts: BTreeMap<String, FactEntry>,
    #[serde(default, skip_serializing_if = "OutlineEntry::is_empty")]
    code: OutlineEntry,
    /// TOML that is cut off between two lines is still TOML.
    end: Option<End>,
}

#[derive(Serialize, Deserialize)]
struct End {}

/// It has one key, which names the kind of model. An enum would be written as one inline table.
#[derive(Default, Serialize, Deserialize)]
struct ModelEntry {
    rules: Option<RulesEntry>,
    tree: Option<Vec<LeafEntry>>,
    novelty: Option<NoveltyEntry>,
    neural: Option<NeuralEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct LeafEntry {
    when: Vec<String>,
    failing: u32,
    passing: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FactEntry {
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

impl Oracle {
    pub const MAX_MEGABYTES: u64 = 32;

    /// Fails when the text would be too large to read back.
    pub fn to_text(&self) -> Result<String, BadOracle> {
        let name = |fact: FactId| condition::name(&self.description(fact).key);
        let leaf = |leaf: &TreeLeaf| LeafEntry {
            when: leaf.when.iter().map(|it| condition::write(it, &name(it.fact))).collect(),
            failing: leaf.failing,
            passing: leaf.passing,
        };
        let mut model = ModelEntry::default();
        match self.model() {
            Model::Rules(it) => model.rules = Some(RulesEntry::new(it, &name)),
            Model::Tree(it) => model.tree = Some(it.leaves().iter().map(leaf).collect()),
            Model::Novelty(it) => model.novelty = Some(NoveltyEntry::new(it, &name)),
            Model::Neural(it) => model.neural = Some(NeuralEntry::new(it)),
        }
        let document = Document {
            runsayer_oracle: FORMAT,
            files: self.files().clone(),
            capture: self.capture().clone(),
            calibration: self.calibration.clone(),
            training: self.training().cloned(),
            model,
            facts: self.facts().iter().map(|(&id, it)| (name(id), it.clone().into())).collect(),
            code: OutlineEntry::new(self.outline()),
            end: Some(End {}),
        };
        let body = toml::to_string_pretty(&document).expect("TOML holds these types");
        let text = HEADING.to_owned() + &body;
        check_size(&text).map(|()| text)
    }

    /// Whether this runsayer reads the format of `text`, whatever model it holds.
    pub fn check_format(text: &str) -> Result<(), BadOracle> {
        check_size(text)?;
        match toml::from_str::<Version>(text).map(|version| version.runsayer_oracle) {
            Ok(Some(FORMAT)) => Ok(()),
            Ok(Some(format)) if format > FORMAT => Err(BadOracle::NewerFormat(format)),
            Err(error) if text.contains("runsayer_oracle") => Err(damaged(text, &error)),
            _ => Err(BadOracle::NotAnOracle),
        }
    }

    pub fn from_text(text: &str) -> Result<Self, BadOracle> {
        // The version comes first, since a later format may have any other shape.
        Self::check_format(text)?;
        let document: Document = toml::from_str(text).map_err(|error| damaged(text, &error))?;
        if document.end.is_none() {
            return Err(BadOracle::Damaged("it is cut off before its last line, `[end]`".into()));
        }
        let (mut ids, mut descriptions) = (BTreeMap::new(), Vec::new());
        for (name, entry) in document.facts {
            let description = FactDescription::from(entry);
            ids.insert(name, description.key.id());
            descriptions.push(description);
        }
        let ModelEntry { rules, tree, novelty, neural } = document.model;
        let model = match (rules, tree, novelty, neural) {
            (Some(rules), None, None, None) => Model::Rules(rules.read(&ids)?),
            (None, Some(leaves), None, None) => Model::Tree(read_tree(leaves, &ids)?),
            (None, None, Some(it), None) => Model::Novelty(it.read(&ids)?),
            (None, None, None, Some(it)) => Model::Neural(it.read()?.into()),
            _ => return Err(BadOracle::UnknownModel),
        };
        let mut oracle = Self::new(model, descriptions, document.capture, document.files)?;
        oracle.calibration = document.calibration;

        Ok(oracle.with_outline(document.code.read()?).with_training(document.training))
    }
}

fn damaged(text: &str, error: &toml::de::Error) -> BadOracle {
    let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
    let line = 1 + before.filter(|&&byte| byte == b'\n').count();
    BadOracle::Damaged(format!("line {line}: {}", error.message()))
}

fn check_size(text: &str) -> Result<(), BadOracle> {
    if text.len() as u64 > Oracle::MAX_MEGABYTES << 20 { Err(BadOracle::TooLarge) } else { Ok(()) }
}

fn read_tree(
    leaves: Vec<LeafEntry>,
    ids: &BTreeMap<String, FactId>,
) -> Result<DecisionTree, BadOracle> {
    let leaf = |LeafEntry { when, failing, passing }| {
        let when = when.iter().map(|text| condition::read(text, ids)).collect::<Result<_, _>>()?;
        Ok(TreeLeaf { when, failing, passing })
    };
    DecisionTree::from_leaves(leaves.into_iter().map(leaf).collect::<Result<_, _>>()?).ok_or_else(
        || {
            let most = DecisionTree::MAX_DEPTH;
            BadOracle::Damaged(format!(
                "its leaves do not make one whole tree, at most {most} deep"
            ))
        },
    )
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
