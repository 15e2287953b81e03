//! A network in an oracle file.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use runsayer_neural::{NameVocabulary, Network, NetworkSettings};
use serde::{Deserialize, Serialize};

use crate::{BadOracle, InfluentialCall, NeuralModel};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NeuralEntry {
    failing: u32,
    passing: u32,
    endings: BTreeSet<String>,
    names: Vec<String>,
    settings: NetworkSettings,
    telling: Vec<InfluentialCall>,
    weights: WeightsEntry,
}

/// A table of its own, so that it comes after what people read.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WeightsEntry {
    /// In Base64.
    safetensors: String,
}

impl NeuralEntry {
    pub fn new(model: &NeuralModel) -> Self {
        Self {
            failing: model.failing,
            passing: model.passing,
            endings: model.endings.clone(),
            names: model.network.vocabulary().names().to_vec(),
            settings: model.network.settings().clone(),
            telling: model.telling.clone(),
            weights: WeightsEntry { safetensors: STANDARD.encode(model.network.to_safetensors()) },
        }
    }

    pub fn read(self) -> Result<NeuralModel, BadOracle> {
        let Self { failing, passing, endings, names, settings, telling, weights } = self;
        if !telling.iter().all(|call| (0.0..=1.0).contains(&call.share)) {
            return Err(BadOracle::Damaged("a call's `share` must be from 0 to 1".into()));
        }
        let bytes = (STANDARD.decode(weights.safetensors))
            .map_err(|cause| BadOracle::Damaged(format!("the weights are not Base64: {cause}")))?;
        let vocabulary = NameVocabulary::from_names(names)
            .ok_or_else(|| BadOracle::Damaged("its names are too many, or out of order".into()))?;
        let network = Network::from_safetensors(&bytes, settings, vocabulary)
            .map_err(|cause| BadOracle::Damaged(cause.to_string()))?;
        Ok(NeuralModel { network, failing, passing, endings, telling })
    }
}
