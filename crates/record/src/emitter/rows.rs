//! Emits a job's rows in the place of its run.

use runsayer_trace::{Output, Run};
use tracing::debug;

use super::{FinishedRun, RunEmitter};
use crate::error::Error;
use crate::events::CallBatch;
use crate::failure::FailureMessage;
use crate::recorded::{Recorded, RecorderWarning, SourceFailure};
use crate::rows::{JobRows, RowProblem, RowTraces};
use crate::setup::Case;

/// What the jobs of one recording have left to say.
#[derive(Default)]
pub(super) struct RowNotes {
    /// What the job at hand did for single rows.
    pub calls: CallBatch,
    /// A table could not be split before any was, so the others would fare no better.
    pub refusal: Option<String>,
    has_values: bool,
    warnings: Vec<RecorderWarning>,
}

impl RunEmitter<'_> {
    /// A job that fails has no rows, since its table may stop anywhere.
    pub(super) fn emit_rows(&mut self, whole: &FinishedRun, source: Option<&str>, key: &str) {
        let (recorder, exit) = (self.recorder, whole.run.behaviour.exit);
        let calls = std::mem::take(&mut self.rows.calls);
        if exit.is_crash() {
            return;
        }
        let (options, units) = (&recorder.setup.rows, recorder.registry.units().clone());
        let job = match JobRows::new(&whole.run, source, key, options, &units) {
            Ok(job) => job,
            Err(problem) => return self.refuse_table(&whole.run, source, &problem),
        };
        if let Some(problem) = job.input_problem() {
            let name = source.unwrap_or("stdin");
            let cause = recorder.redaction.text(&format!("{name} {problem}")).into_owned();
            self.warn_once(RecorderWarning::RowsLackInput { cause });
        }

        let (mut features_of, size_of, mut features) = (job.features(), job.sizes(), Vec::new());
        let (mut digests, mut dropped, mut invented) = (Vec::new(), 0, 0);
        let kept = Vec::from_iter(job.groups().filter(|group| {
            features_of(group, &mut features);
            digests.push((group.id, group.digest()));
            dropped += usize::from(group.sides() == [true, false]);
            invented += usize::from(group.sides() == [false, true]);
            self.parts.admits_row(group.identity(), size_of(group), &features)
                || options.wanted.contains(&group.id)
        }));
        if 4 * dropped.min(invented) > digests.len() {
            self.warn_once(RecorderWarning::RowsUnmatched { dropped, invented });
        }
        digests.sort_unstable();
        self.parts.rows.insert(source.map(str::to_owned), digests);
        debug!(kept = kept.len(), "split a table into rows");
        let mut traces = RowTraces::new(&whole.frames, calls, &job, &kept, &units);
        let damage = traces.as_ref().err().map(|cause| format!("they cannot be read: {cause}"));
        for cause in whole.frames.gaps.iter().cloned().chain(damage) {
            self.warn_once(RecorderWarning::RowsLackValues { cause });
        }
        for unit in traces.iter().flat_map(|traces| traces.units.values()) {
            recorder.registry.add_unit(unit.clone(), Vec::new());
        }
        let mut contents_of = job.contents();
        for (number, group) in kept.iter().enumerate() {
            if number == 0 {
                self.held = None;
                self.pass_on_pending();
            }
            let trace = traces.as_mut().map(|traces| traces.take(number)).unwrap_or_default();
            self.rows.has_values |= !trace.is_empty();
            let (input, behaviour, provenance) = contents_of(group);
            let case = Case { input, provenance, ..Case::default() };
            let mut run =
                self.prepare(Run { trace, ..case.into_run(behaviour, Output::default()) });
            run.name = job.name(&run);
            if self.parts.enter(&mut run, group.identity()) {
                (self.sink)(Recorded::Run(run));
            }
        }
        (self.sink)(Recorded::Pause);
    }

    fn refuse_table(&mut self, whole: &Run, source: Option<&str>, problem: &RowProblem) {
        let place = if whole.behaviour.file.is_some() { "{out}" } else { "stdout" };
        let advice = match problem {
            RowProblem::NoColumn { columns, .. } if !columns.contains(", ") => {
                "give --rows that name, or make it write CSV, as `to_csv` does and `print` does not"
            }
            RowProblem::NoColumn { .. } => "give --rows one of those",
            RowProblem::ByColumn => "in pandas, give `to_json` the argument `orient=\"records\"`",
            RowProblem::TooLarge(_) => "give it smaller inputs",
            RowProblem::BadTable(_) => "make it write such a table to {out}, or else to stdout",
        };
        let said = format!("what the job wrote to {place} {problem}; {advice}");
        let said = self.recorder.redaction.text(&said).into_owned();
        // One input may have nothing to report.
        if self.held.is_some() && whole.behaviour.output().length > 0 {
            self.rows.refusal.get_or_insert_with(|| said.clone());
        }
        let (source, said) = (source.map(str::to_owned), FailureMessage::saying(said));
        self.parts.failures.push(SourceFailure { source, exit: whole.behaviour.exit, said });
    }

    /// The first of its kind stands for all.
    fn warn_once(&mut self, warning: RecorderWarning) {
        if self.rows.warnings.iter().all(|earlier| earlier.slug() != warning.slug()) {
            self.rows.warnings.push(warning.clone());
            self.warn(warning);
        }
    }

    pub(super) fn warn_of_rows_without_values(&mut self) {
        if !self.rows.has_values && !self.recorder.setup.capture.black_box {
            let cause = "no traced Python code had a frame or a row with the key".to_owned();
            self.warn_once(RecorderWarning::RowsLackValues { cause });
        }
    }

    pub(super) fn why_no_row(&self) -> Error {
        match (self.rows.refusal.clone(), self.parts.failures.first()) {
            (Some(cause), _) => Error::BadCommand { cause },
            (_, Some(failure)) if !failure.exit.is_crash() => {
                Error::BadCommand { cause: failure.said.to_string() }
            }
            (_, Some(failure)) => Error::CommandFailed {
                failure: failure.said.clone(),
                cause: "a job that fails or times out has no rows; mend that first".to_owned(),
            },
            _ => Error::NothingTraced { cause: "no table had a row; check the inputs".to_owned() },
        }
    }
}
