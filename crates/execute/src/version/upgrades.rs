//! The dependencies in which two commands differ.

use std::path::PathBuf;

use runsayer_record::{RecordingSetup, installed_packages};
use serde::{Deserialize, Serialize};

use crate::RecordingPlan;

/// Tracing a whole new environment would be slow, and its rules would say little.
const MOST_TRACED: usize = 12;

/// A package or jar that both versions have, with other code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UpgradedPackage {
    pub name: String,
    /// The base's and the new one's.
    pub versions: [Option<String>; 2],
}

/// There are none if they are too many to trace.
pub(super) fn between(old: &RecordingSetup, new: &RecordingSetup) -> Vec<UpgradedPackage> {
    let (mut old, mut upgrades) = (installed_packages(old), Vec::new());
    for (name, now) in installed_packages(new) {
        let then = old.remove(&name).filter(|then| then.content != now.content);
        upgrades.extend(
            then.map(|then| UpgradedPackage { name, versions: [then.version, now.version] }),
        );
    }
    tracing::debug!(packages = upgrades.len(), "looked for the dependencies that differ");
    if upgrades.len() > MOST_TRACED { Vec::new() } else { upgrades }
}

/// The same plan, which also traces those of the packages that its program loads.
pub(super) fn tracing_too(plan: &RecordingPlan, upgrades: &[UpgradedPackage]) -> RecordingPlan {
    let mut plan = plan.clone();
    for UpgradedPackage { name, .. } in upgrades {
        if !plan.setup.sources.contains(&PathBuf::from(name)) {
            plan.setup.sources.push(name.into());
            plan.guessed_sources.push(name.clone());
        }
    }
    plan
}
