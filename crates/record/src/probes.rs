//! Gets each language's probe into a command, which may start programs in any of them.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use runsayer_trace::Split;
use runsayer_wire::{
    FOLDER_VARIABLE, MOST_PARTS_VARIABLE, OPTIONS_VARIABLE, TEST_VARIABLE, option,
};
use tracing::debug;

use crate::error::Result;
use crate::language::{Probe, ProbeContext};
use crate::languages::LANGUAGES;
use crate::rows::FrameLog;
use crate::setup::Environment;

pub struct Probes {
    probes: Vec<Box<dyn Probe>>,
    environment: Environment,
}

impl Probes {
    pub fn start(mut context: ProbeContext) -> Result<Self> {
        let capture = &context.setup.capture;
        let options = [
            (option::EXACT, capture.exact),
            (option::IMPORTS, capture.imports),
            (option::IGNORE_ASSERTIONS, capture.ignore_assertions),
            (option::TESTS, context.splits_tests),
            (option::EXAMPLES, context.setup.examples),
            (option::CALLS, capture.split.as_ref().is_some_and(|split| *split != Split::Requests)),
            (option::REQUESTS, capture.split == Some(Split::Requests)),
        ];
        let options =
            Vec::from_iter(options.iter().filter_map(|&(name, is_on)| is_on.then_some(name)));
        let (mut probes, mut environment) = (Vec::new(), context.setup.environment.clone());
        let is_traced = !capture.black_box;
        for language in LANGUAGES.iter().filter(|_| is_traced) {
            let probe = language.start_probe(&mut context)?;
            let sets = Vec::from_iter(context.environment.iter().map(|(name, _)| name));
            let is_needed = probe.is_some();
            debug!(language = language.name(), is_needed, ?sets, "set up a probe");
            environment.append(&mut context.environment);
            probes.extend(probe);
        }
        environment.push((OPTIONS_VARIABLE.into(), options.join(" ").into()));
        if capture.split.is_some() {
            let each = if capture.row_key().is_some() { FrameLog::CALLS_FOR_A_ROW } else { 1 };
            let most = context.setup.most_parts.saturating_mul(each).to_string();
            environment.push((MOST_PARTS_VARIABLE.into(), most.into()));
        }
        Ok(Self { probes, environment })
    }

    pub fn iter(&self) -> impl Iterator<Item = &dyn Probe> {
        self.probes.iter().map(Box::as_ref)
    }

    /// Makes the command record into `folder`. Returns the text in its environment that it shares
    /// with the runs of the folders beside that one.
    pub fn attach(&self, command: &mut Command, folder: &Path) -> Vec<u8> {
        command.envs(self.environment.iter().cloned());
        command.env(FOLDER_VARIABLE, folder).env_remove(TEST_VARIABLE);
        let beside = folder.parent().unwrap_or(folder).as_os_str().as_bytes();
        [FOLDER_VARIABLE.as_bytes(), b"=", beside, b"/"].concat()
    }

    /// `has_failed` when the program ended with an error, which is then the likelier cause.
    pub fn why_nothing_was_traced(&self, has_failed: bool) -> String {
        let known = self.iter().find_map(|probe| probe.why_nothing_was_traced(has_failed));
        let guess = || self.iter().find_map(|probe| probe.guess_why_nothing_was_traced(has_failed));
        known.or_else(guess).unwrap_or_default()
    }
}
