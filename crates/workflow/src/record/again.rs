//! A plan to run a store's inputs again, on the program as it is now.

use std::path::Path;

use runsayer_record::Program;
use runsayer_store::{Entry, InputSource, Recording};

use super::{Options, Plan, program_of};
use crate::Error;
use crate::config::Config;
use crate::inputs::{Inputs, Stored};

impl Plan {
    /// Takes what `flags` leave unsaid from the recording, which `entries` are runs of.
    pub(crate) fn again(
        flags: Options,
        mut recording: Recording,
        entries: Vec<Entry>,
        [working_folder, store]: [&Path; 2],
    ) -> Result<Self, Error> {
        let program = program_of(&recording)?;
        let options = options_of(&recording, &program);
        let earlier = Config { folder: recording.folder.clone(), options, ..Config::default() };
        // The inputs are the store's, so --inputs can only say where their files are now.
        if let (Some(moved), Some(InputSource::Folder(path))) =
            (&flags.inputs, &mut recording.inputs)
        {
            (*path, recording.folder) = (moved.clone(), working_folder.to_owned());
        }
        let (folder, options) = flags.over(earlier, working_folder);
        if options.command.is_empty() && options.call.is_none() {
            return Err(Error::usage(
                "the store's runs were imported, so it knows no command; give one after `--`",
            ));
        }
        let mut plan = Self::without_inputs(&options, &folder)?;
        if let (Program::Call(now), Program::Call(then)) = (&mut plan.setup.program, program) {
            (now.id_field, now.untyped) = (then.id_field, then.untyped);
        }
        plan.inputs = Inputs::stored(Stored { store: store.into(), entries, recording, folder });
        Ok(plan)
    }
}

fn options_of(recording: &Recording, program: &Program) -> Options {
    let Recording { capture, sources, folder, .. } = recording;
    let mut options = Options {
        // The default follows the folder that the program runs in.
        sources: sources.iter().filter(|it| sources.len() > 1 || *it != folder).cloned().collect(),
        timeout: Some(recording.timeout.map_or(0.0, |limit| limit.as_secs_f64())),
        fork: Some(!recording.no_fork),
        keep_alive: Some(recording.keep_alive),
        exact: Some(capture.exact),
        imports: Some(capture.imports),
        black_box: Some(capture.black_box),
        include: capture.include.clone(),
        exclude: capture.exclude.clone(),
        keep: Some(capture.keep),
        ignore_assertions: Some(capture.ignore_assertions),
        scrub: recording.scrub.clone(),
        tolerance: Some(recording.tolerance),
        ..Options::default()
    };
    match program {
        Program::Command(words) => options.command = words.clone(),
        Program::Call(call) => {
            options.call = Some(format!("{}:{}", call.module, call.function));
            options.python = Some(call.python.clone());
        }
    }
    options
}
