//! Runs a plan, and hands over what is recorded. Nothing is stored.

use std::sync::atomic::{AtomicBool, Ordering};

use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_record::RecorderWarning::{BehaviourVaries, SourceUnmatched};
use runsayer_record::{Case, Recorded, record_cases, record_unchecked};

use runsayer_trace::Split;

use crate::plan::RecordingPlan;

/// Runs the command, or the inputs that are `wanted`. An error of `handle` ends it.
pub fn run(
    plan: &RecordingPlan,
    wanted: &(dyn Fn(&str) -> bool + Sync),
    stop: &AtomicBool,
    handle: &mut dyn FnMut(Recorded) -> Result<(), Error>,
) -> Result<(), Error> {
    let (mut cannot_store, mut cannot_read) = (None, None);
    let mut receive = |recorded: Recorded| {
        let is_expected = match &recorded {
            Recorded::Warning(SourceUnmatched { name }) => plan.guessed_sources.contains(name),
            Recorded::Warning(BehaviourVaries { .. }) => plan.expects_noise,
            _ => false,
        };
        if cannot_store.is_none()
            && !is_expected
            && let Err(error) = handle(recorded)
        {
            stop.store(true, Ordering::Relaxed);
            cannot_store = Some(error);
        }
    };
    let result = match plan.inputs.as_ref().map(|inputs| (inputs, inputs.traffic())) {
        None if plan.is_on_trial => {
            record_unchecked(&plan.setup, &mut std::iter::once(Case::default()), stop, &mut receive)
        }
        None if plan.setup.capture.split == Some(Split::Requests) && !plan.ends_at_interrupt => {
            runsayer_record::http::record_unattended(&plan.setup, stop, &mut receive)
        }
        None => runsayer_record::record_command(&plan.setup, stop, &mut receive),
        Some((_, Some(traffic))) => {
            runsayer_record::http::replay(&plan.setup, &traffic.exchanges, stop, &mut receive)
        }
        Some((inputs, None)) => {
            let cases = inputs.cases(wanted)?;
            let mut cases =
                cases.map_while(|case| case.map_err(|error| cannot_read = Some(error)).ok());
            let record = if plan.is_on_trial { record_unchecked } else { record_cases };
            record(&plan.setup, &mut cases, stop, &mut receive)
        }
    };
    cannot_store.or(cannot_read).map_or(result.map_err(Error::from), Err)
}

/// The runs that confinement stopped.
#[derive(Default)]
pub struct StoppedRuns {
    runs: Vec<String>,
    /// What the first was kept from doing.
    refusal: Option<String>,
}

impl StoppedRuns {
    pub fn add(&mut self, run: String, refusal: String) {
        self.runs.push(run);
        self.refusal.get_or_insert(refusal);
    }

    /// Gives their names.
    pub fn warn(&mut self, observer: &dyn Observer) -> Vec<String> {
        let runs = std::mem::take(&mut self.runs);
        if let Some(refusal) = self.refusal.take() {
            observer.warn(&Warning::RunsStopped { runs: NameList(runs.clone()), refusal });
        }
        runs
    }

    /// For when no run is left to work with.
    pub fn error(&self) -> Option<Error> {
        let refusal = self.refusal.as_ref()?;
        Some(Error::usage(format!(
            "runs that you did not ask for are confined, and this program tries to {refusal}; if \
             it can do no harm whatever it is given, add --unconfined"
        )))
    }
}
