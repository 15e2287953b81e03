//! The oracle file: versioned TOML that reads well in a diff.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_trace::Capture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::facts::FactEntry;
use crate::outline::OutlineEntry;
use crate::{BadOracle, Calibration, MAX_MEGABYTES, TrainingRecord};

pub(crate) const FORMAT: u32 = 1;
const HEADING: &str =
    "# Written by `runsayer learn`. `runsayer explain --oracle FILE` puts it in words.\n";

/// The part that every format has.
#[derive(Deserialize)]
struct FormatVersion {
    runsayer_oracle: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct OracleDocument<M> {
    pub(crate) runsayer_oracle: u32,
    pub(crate) files: BTreeSet<String>,
    pub(crate) capture: Capture,
    #[serde(default, skip_serializing_if = "Calibration::is_unknown")]
    pub(crate) calibration: Calibration,
    pub(crate) training: Option<TrainingRecord>,
    pub(crate) model: M,
    pub(crate) facts: BTreeMap<String, FactEntry>,
    #[serde(default, skip_serializing_if = "OutlineEntry::is_empty")]
    pub(crate) code: OutlineEntry,
    /// TOML that is cut off between two lines is still TOML.
    pub(crate) end: Option<EndMarker>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct EndMarker {}

impl OracleDocument<()> {
    /// The whole file, with `entry` as its model.
    pub(crate) fn write_with(self, learner: &str, entry: impl Serialize) -> String {
        let document = OracleDocument {
            runsayer_oracle: self.runsayer_oracle,
            files: self.files,
            capture: self.capture,
            calibration: self.calibration,
            training: self.training,
            model: BTreeMap::from([(learner, entry)]),
            facts: self.facts,
            code: self.code,
            end: self.end,
        };
        HEADING.to_owned() + &toml::to_string_pretty(&document).expect("TOML holds these types")
    }
}

/// An oracle file whose syntax and version have been checked.
pub struct OracleFile<'t> {
    text: &'t str,
    table: Spanned<DeTable<'t>>,
}

impl<'t> OracleFile<'t> {
    /// The version is read first, since a later format may have any other shape.
    pub fn parse(text: &'t str) -> Result<Self, BadOracle> {
        check_size(text)?;
        let version = toml::from_str::<FormatVersion>(text).map(|version| version.runsayer_oracle);
        match (version, DeTable::parse(text)) {
            (Ok(Some(FORMAT)), Ok(table)) => Ok(Self { text, table }),
            (Ok(Some(format)), _) if format > FORMAT => Err(BadOracle::NewerFormat(format)),
            (Err(error), _) if text.contains("runsayer_oracle") => Err(damaged(text, &error)),
            _ => Err(BadOracle::NotAnOracle),
        }
    }

    pub fn has_model_of(&self, learner: &str) -> bool {
        let models = self.table.get_ref().get("model");
        models.is_some_and(|models| models.get_ref().get(learner).is_some())
    }

    /// Why a file with no model of exactly one known learner is refused.
    pub fn refusal(self) -> BadOracle {
        self.read::<toml::Table>("").err().unwrap_or(BadOracle::UnknownModel)
    }

    /// The document's `model` is the entry of `learner`, if there is one.
    pub(crate) fn read<M: DeserializeOwned>(
        mut self,
        learner: &str,
    ) -> Result<OracleDocument<M>, BadOracle> {
        if let Some(models) = self.table.get_mut().get_mut("model")
            && let Some(entry) = models.get_ref().get(learner)
        {
            *models = entry.clone();
        }
        let document = OracleDocument::deserialize(Deserializer::from(self.table))
            .map_err(|error| damaged(self.text, &error))?;
        if document.end.is_none() {
            return Err(BadOracle::Damaged("it is cut off before its last line, `[end]`".into()));
        }
        Ok(document)
    }
}

fn damaged(text: &str, error: &toml::de::Error) -> BadOracle {
    let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
    let line = 1 + before.filter(|&&byte| byte == b'\n').count();
    BadOracle::Damaged(format!("line {line}: {}", error.message()))
}

pub(crate) fn check_size(text: &str) -> Result<(), BadOracle> {
    if text.len() as u64 > MAX_MEGABYTES << 20 { Err(BadOracle::TooLarge) } else { Ok(()) }
}
