//! Builds C, C++ and Rust programs so that they can be recorded.

use std::path::{Path, PathBuf};

use runsayer_execute::config::ProjectConfig;
use runsayer_job::Error;
use runsayer_record::source_in;

pub use runsayer_record::build::{
    CDialect, InstrumentedBuild, MUTANTS_VARIABLE, compile, link_for_rustc, stand_in, wrap_rustc,
};

/// The dependencies among the sources that were given, or else among those of `runsayer.toml`.
/// Files and folders need not be known to a build.
pub fn dependencies(given: &[PathBuf], working_folder: &Path) -> Result<Vec<String>, Error> {
    let config =
        given.is_empty().then(|| ProjectConfig::find(working_folder)).transpose()?.flatten();
    let (folder, sources) = match &config {
        Some(config) => (config.folder.as_path(), config.options.sources.as_slice()),
        None => (working_folder, given),
    };
    let names = sources.iter().map(|source| source_in(folder, source));
    Ok(names.filter(|name| name.is_relative()).map(|name| name.display().to_string()).collect())
}
