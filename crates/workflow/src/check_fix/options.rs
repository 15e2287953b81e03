//! What `check-fix` is asked to do.

use std::path::PathBuf;
use std::time::Duration;

use runsayer_analysis::Hints;
use runsayer_execute::noise::NoiseOptions;
use runsayer_execute::{BaseVersion, RecordOptions};
use runsayer_oracle::Oracle;

pub struct FixOptions {
    /// They take the place of those that the store's runs were recorded with.
    pub flags: RecordOptions,
    pub working_folder: PathBuf,
    /// Without one, rules are learned from the labels as they are now.
    pub oracle: Option<Oracle>,
    /// Without one, the HAR file that gave the failing labels is the reference, if one did.
    pub reference: Option<String>,
    /// For the search near the store's inputs. With none, there is no search.
    pub search: Duration,
    /// The program from before the fix, where the store does not have it.
    pub base: Option<BaseVersion>,
    pub wants_tests: bool,
    pub noise: NoiseOptions,
    pub hints: Hints,
    pub seed: u64,
}
