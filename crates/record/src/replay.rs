//! Turns the setup of a command into one that calls a function of it alone.

use std::ffi::OsString;

use runsayer_trace::{StartMode, Unit};

use crate::error::Result;
use crate::language::RecordedFunction;
use crate::languages::LANGUAGES;
use crate::setup::{Confinement, Program, RecordingSetup};

impl RecordingSetup {
    /// The same, with a driver for this function of the unit in the place of the command. It is
    /// confined unless the user has said otherwise. None if its language has no driver.
    pub fn replaying(&self, unit: &Unit, function: &str) -> Result<Option<Self>> {
        let (words, class_path) = match &self.program {
            Program::Command(words) => (words.clone(), Vec::new()),
            Program::Call(call) => {
                (vec![OsString::from(&call.interpreter)], call.class_path.clone())
            }
        };
        let recorded = RecordedFunction { unit, function, words: &words, folder: &self.folder };
        let Some(mut call) = LANGUAGES.iter().find_map(|language| language.call_of(&recorded))
        else {
            return Ok(None);
        };
        call.is_replay = true;
        call.class_path.extend(class_path);
        if call.target.is_none() {
            call.locate(&self.folder, &self.sources, &self.environment)?;
        }
        let start_mode = match self.start_mode {
            StartMode::Fresh => StartMode::Fresh,
            _ if call.is_compiled() => StartMode::KeptAlive,
            _ => StartMode::Forked,
        };
        let confinement =
            if self.confinement == Confinement::Off { Confinement::Off } else { Confinement::All };
        let program = Program::Call(call);
        Ok(Some(Self {
            program,
            start_mode,
            confinement,
            repeat: 1,
            is_reusable: false,
            ..self.clone()
        }))
    }
}
