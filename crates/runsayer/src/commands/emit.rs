//! `--emit`, which writes a command's examples as tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use runsayer_execute::search::InputTests;
use runsayer_files::OutputFile;
use runsayer_job::{Observer, Warning};

/// It is checked before the work, and written after it.
pub struct TestFile {
    file: OutputFile,
    path: PathBuf,
}

impl TestFile {
    pub fn of(path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        Ok(Some(Self { file: OutputFile::of_tests(path)?, path: path.to_owned() }))
    }

    pub fn write(self, tests: &InputTests, observer: &dyn Observer) -> Result<()> {
        match tests.test_file(&self.path) {
            Some(text) => self.file.write(&text)?,
            None => observer.warn(&Warning::NothingToEmit { file: self.path }),
        }
        Ok(())
    }
}
