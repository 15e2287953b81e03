//! Which of the new version's tests tell it from the base.

use std::env;
use std::path::PathBuf;

use runsayer_job::{Error, Observer, runs};
use runsayer_trace::{Exit, TestOutcome};
use serde::{Deserialize, Serialize};

use crate::version::PreparedBase;

/// Of the new and edited tests that pass now.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct NewTests {
    pub fail_on_base: Vec<String>,
    pub pass_on_base: Vec<String>,
    /// As when their module imports something new.
    pub not_run_on_base: Vec<String>,
}

impl NewTests {
    /// `files` are the working tree's files that the tests need.
    pub fn run_on(
        base: &PreparedBase,
        (files, tests): (&[PathBuf], &[String]),
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut found = Self::default();
        if files.is_empty() || tests.is_empty() {
            return Ok(found);
        }
        let scratch = tempfile::tempdir().map_err(Error::writing(&env::temp_dir()))?;
        let made =
            match base.record_with_tests((files, tests), scratch.path().join("tests"), observer) {
                Ok(version) => version.recorded.runs,
                Err(Error::Record(_)) if !observer.is_stopped() => Vec::new(),
                Err(error) => return Err(error),
            };
        for test in tests {
            let list = match runs::named(&made, test).map(|entry| entry.exit) {
                Some(Exit::Test(TestOutcome::Passed)) => &mut found.pass_on_base,
                None | Some(Exit::Test(TestOutcome::Skipped)) => &mut found.not_run_on_base,
                Some(_) => &mut found.fail_on_base,
            };
            list.push(test.clone());
        }
        Ok(found)
    }
}
