//! Everything that one recording handed to its sink.

use std::collections::BTreeMap;

use runsayer_record::{CodeFile, Error, Recorded, RecorderWarning};
use runsayer_trace::{Call, Ending, Run, SiteKind, Summary, Units};

use super::value_text::text_of;

#[derive(Default)]
pub struct Recording {
    pub runs: BTreeMap<String, Run>,
    pub units: Units,
    pub code_files: Vec<CodeFile>,
    pub warnings: Vec<RecorderWarning>,
    pub error: Option<Error>,
}

impl Recording {
    pub fn of(record: impl FnOnce(&mut dyn FnMut(Recorded)) -> Result<(), Error>) -> Self {
        let mut recording = Self::default();
        let result = record(&mut |recorded| match recorded {
            Recorded::Unit(unit) => {
                assert!(unit.is_consistent());
                recording.units.insert(unit);
            }
            Recorded::Run(run) => {
                assert!(
                    run.trace.is_consistent(&recording.units),
                    "{} came before its units",
                    run.name
                );
                assert!(
                    recording.runs.insert(run.name.clone(), *run).is_none(),
                    "a run came twice"
                );
            }
            Recorded::Dependencies(_) | Recorded::Pause | Recorded::Parts(_) => {}
            Recorded::Stopped { run, refusal } => panic!("{run} was kept from this: {refusal}"),
            Recorded::Rerun(rerun) => assert!(recording.runs.contains_key(&rerun.name)),
            Recorded::Warning(warning) => recording.warnings.push(warning),
            Recorded::Operators(..) | Recorded::Pace { .. } => panic!("no survey was asked for"),
            Recorded::CodeFile(file) => {
                assert!(file.is_unchanged(), "{}", file.path.display());
                recording.code_files.push(file);
            }
        });
        Self { error: result.err(), ..recording }
    }

    /// Asserts that there was neither an error nor a warning.
    #[track_caller]
    pub fn clean(self) -> Self {
        assert!(self.error.is_none(), "{}", self.error.unwrap());
        assert_eq!(self.warnings, []);
        self
    }

    /// The one warning, as `slug: text`.
    #[track_caller]
    pub fn warning(&self) -> String {
        assert!(self.error.is_none(), "{:?}", self.error);
        let [warning] = &self.warnings[..] else { panic!("warnings: {:?}", self.warnings) };
        format!("{}: {warning}", warning.slug())
    }

    #[track_caller]
    pub fn assert_traced_nothing_because(&self, wanted: &str) {
        let error = self.error.as_ref().filter(|error| error.is_nothing_traced());
        let cause = error.unwrap_or_else(|| panic!("{:?}", self.error)).to_string();
        assert!(cause.contains(wanted), "no {wanted:?} in: {cause}");
        assert!(self.runs.is_empty());
    }

    #[track_caller]
    pub fn run(&self, name: &str) -> &Run {
        let Some(run) = self.runs.get(name) else {
            panic!("no {name:?} among {:?}; error: {:?}", self.runs.keys(), self.error)
        };
        run
    }

    #[track_caller]
    pub fn stdout(&self, name: &str) -> String {
        self.run(name).behaviour.stdout.text().into()
    }

    /// The run's calls as they return, each like `shop.total(2, "kg") = 5`.
    #[track_caller]
    pub fn calls(&self, name: &str) -> Vec<String> {
        let text = |call: &Call| self.units.qualified_name(call.callee) + &call_text(call);
        self.run(name).trace.calls(&self.units).iter().map(text).collect()
    }

    /// The summary of the one site that ran with this kind and text.
    #[track_caller]
    pub fn summary(&self, name: &str, kind: SiteKind, text: &str) -> &Summary {
        let found = self.run(name).trace.summaries.iter().filter(|summary| {
            let site = self.units.site(summary.site);
            site.kind == kind && site.text == text
        });
        let [summary] = found.collect::<Vec<_>>()[..] else { panic!("not one {kind:?} {text}") };
        summary
    }
}

/// A call's arguments and ending.
pub fn call_text(call: &Call) -> String {
    let arguments: Vec<_> = call.arguments.iter().map(|(_, value)| text_of(value)).collect();
    let ending = match call.ending {
        Ending::Returned(value) => format!("= {}", text_of(value)),
        Ending::Raised(value) => format!("raised {}", text_of(value)),
        Ending::Abandoned => "abandoned".into(),
        Ending::Unfinished => "unfinished".into(),
    };
    format!("({}) {ending}", arguments.join(", "))
}
