//! Sets up the search near a store's inputs: the two programs, and what judges a new input.

use std::collections::BTreeMap;
use std::path::Path;

use runsayer_analysis::hints::FactReader;
use runsayer_analysis::pool::RunPool;
use runsayer_analysis::search::{FixExample, FixFindings, FixJudge, FixSearch, StoredPair};
use runsayer_analysis::{judge, oracle};
use runsayer_execute::change::BehaviourChange;
use runsayer_execute::inputs::stored_case;
use runsayer_execute::labeller::{LabellerCommand, ProgramLabeller, reference_result};
use runsayer_execute::parts::is_callable;
use runsayer_execute::search::InputProgram;
use runsayer_execute::side_store::VersionRuns;
use runsayer_execute::{
    RecordOptions, RecordedRuns, RecordedVersion, Relocation, Rerun, RerunResult,
};
use runsayer_job::{Error, Observer, SilentObserver};
use runsayer_learn::{CodeIndex, FactSelection, RuleEnsemble};
use runsayer_oracle::Oracle;
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Provenance, Run, Units, Verdict};

use super::options::FixOptions;
use super::reason::has_a_view;

/// The store's runs that take an input, with the fixed program that can be given others.
pub(super) struct NearbyInputs<'n> {
    request: &'n FixOptions,
    store: &'n Store,
    fixed: &'n VersionRuns,
    pub program: InputProgram,
    /// The first is of the recording that is followed.
    pub entries: Vec<Entry>,
    recordings: BTreeMap<RecordingId, Recording>,
    /// That of generated inputs.
    pub recording: Recording,
    observer: &'n dyn Observer,
}

impl<'n> NearbyInputs<'n> {
    /// Follows the program with the most failing runs. None if no run takes an input.
    pub fn find(
        request: &'n FixOptions,
        (store, path): (&'n Store, &Path),
        (plans, reruns): (&[Rerun], &'n [RerunResult]),
        observer: &'n dyn Observer,
    ) -> Result<Option<Self>, Error> {
        let merit = |(plan, _): &(&Rerun, _)| {
            let failing = plan.entries.iter().filter(|own| own.verdict() == Some(Verdict::Fail));
            (!plan.entries[0].is_generated(), failing.count(), plan.entries.len())
        };
        let Some((plan, rerun)) = plans.iter().zip(reruns).max_by_key(merit) else {
            return Ok(None);
        };
        let mut entries = Vec::from_iter(plans.iter().flat_map(|plan| plan.entries.clone()));
        let recordings =
            Relocation { working_folder: &request.working_folder }.recordings(store, &entries)?;
        let followed = plan.entries[0].recording;
        let setup_of = |id| (&recordings[&id].program, &recordings[&id].capture);
        entries.retain(|entry| {
            setup_of(entry.recording) == setup_of(followed)
                && (entry.provenance.part().is_none() || is_callable(entry))
        });
        entries.sort_by_key(|entry| entry.recording != followed);
        let program = InputProgram::of(&plan.plan, store, &mut entries)?;
        let Some(program) = program.filter(|_| !entries.is_empty()) else { return Ok(None) };
        let mut recording = recordings[&followed].clone();
        if let (Some(InputSource::Folder(folder)), None) =
            (&mut recording.inputs, &recording.capture.split)
        {
            *folder = request.working_folder.join(path);
        }
        let fixed = &rerun.version;
        Ok(Some(Self { request, store, fixed, program, entries, recordings, recording, observer }))
    }

    pub fn recording_of(&self, entry: &Entry) -> &Recording {
        &self.recordings[&entry.recording]
    }

    /// `pairs` are in the order of their names.
    pub fn search(
        &self,
        pairs: &[StoredPair],
        reference: Option<&LabellerCommand>,
    ) -> Result<FixFindings, Error> {
        let Self { request, store, observer, .. } = *self;
        let (path, followed) = (store.folder().to_owned(), self.entries[0].recording);
        let mut runs = self.entries.clone();
        runs.retain(|entry| entry.recording == followed);
        let recorded = RecordedRuns { runs, ..RecordedRuns::default() };
        let stored = VersionRuns { store: Store::open(&path)?, path, recorded };
        let search = FixSearch {
            versions: [&stored, self.fixed],
            pairs,
            entries: &self.entries,
            program: &self.program,
            recording: &self.recording,
            relocated: &|entry| self.recording_of(entry).clone(),
            budget: request.search,
            seed: request.seed,
            observer,
        };
        if let Some(reference) = reference {
            let (recording, runs) =
                (&self.recordings[&followed], (store, &mut self.entries.clone()[..]));
            let labeller = ProgramLabeller::new(reference, recording, runs, observer)?;
            if !labeller.takes_new_inputs() {
                return Ok(FixFindings::not_made(
                    "the reference knows only its own command's work",
                ));
            }
            let mut found = search.run(FixJudge::Reference(&labeller))?;
            for FixExample { change, .. } in
                found.examples.iter_mut().filter(|own| !own.change.input.is_cut())
            {
                let (input, folder) = (change.input.start.clone(), &self.program.setup.folder);
                let case = stored_case(
                    &change.run,
                    &Provenance::Generated(None),
                    input,
                    &self.recording,
                    folder,
                )?;
                if let Some(right) = reference_result(reference, recording, &case, observer)? {
                    *change = BehaviourChange::of_input(
                        case.name,
                        &case.input,
                        right,
                        change.after.take(),
                    );
                }
            }
            return Ok(found);
        }
        if self.recording.capture.black_box {
            return Ok(FixFindings::not_made(
                "the program is not traced, and there is no --reference",
            ));
        }

        let RecordOptions { jobs, unconfined, .. } = request.flags;
        let (flags, folder) =
            (RecordOptions { jobs, unconfined, ..Default::default() }, &request.working_folder);
        let as_recorded =
            match Rerun::all(&flags, store, &self.entries[..1], store.folder(), folder) {
                Ok(mut plans) => plans.swap_remove(0).plan,
                Err(_) if !observer.is_stopped() => {
                    return Ok(FixFindings::not_made("the recorded command can no longer be run"));
                }
                Err(error) => return Err(error),
            };
        let (base, restored);
        let (plan, paths) = match &request.base {
            Some(revision) => {
                base = revision.prepare(&as_recorded, observer)?;
                (base.plan(), base.paths())
            }
            None => match RecordedVersion::restore(&as_recorded, (store, followed), folder)? {
                Ok(version) => {
                    restored = version;
                    (&restored.plan, &restored.paths[..])
                }
                Err(file) => {
                    let file = file.strip_prefix(folder).unwrap_or(&file).display();
                    return Ok(FixFindings::not_made(format!(
                        "neither the store nor git has the old {file}; name its revision with \
                         --base, or give --reference"
                    )));
                }
            },
        };
        let Some(old) = InputProgram::of(plan, store, &mut self.entries.clone())? else {
            return Ok(FixFindings::not_made("the old function cannot be called by itself"));
        };
        // The check has given the warnings about the store's runs.
        let (quiet, mut view) = (SilentObserver::default(), None);
        let p_fail = &mut |run: &Run, units: &Units| {
            let view = match &mut view {
                Some(view) => view,
                None => view.insert(self.view(&quiet)?),
            };
            self.p_fail(view, run, units)
        };
        search.run(FixJudge::Oracle(&old.with_paths(paths), p_fail))
    }

    /// The same that judged the store's runs.
    fn view<'v>(&'v self, observer: &'v dyn Observer) -> Result<OracleView<'v>, Error> {
        let (Self { request, store, .. }, entries) = (self, self.store.entries()?);
        if request.oracle.is_some() {
            return Ok(OracleView::Oracle(None));
        } else if !entries.iter().any(|entry| entry.verdict() == Some(Verdict::Fail)) {
            return Ok(OracleView::Oracle(
                oracle::load_if_any(None, store.folder())?.map(Box::new),
            ));
        }
        let reader = FactReader::new(store, &self.entries, &request.hints, observer)?;
        let rules =
            RunPool::new(store, entries, &request.hints, observer)?.posterior(request.seed).rules();
        let facts = FactSelection::new(
            Vec::from_iter(rules.literals().map(|literal| literal.fact)).into_iter(),
        );
        Ok(OracleView::Rules(rules, Box::new((facts, reader))))
    }

    fn p_fail(
        &self,
        view: &mut OracleView,
        run: &Run,
        units: &Units,
    ) -> Result<Option<f64>, Error> {
        match view {
            OracleView::Rules(rules, reading) => {
                let (facts, reader) = &mut **reading;
                if units.iter().any(|unit| reader.code.units().get(unit.id).is_none()) {
                    reader.code = CodeIndex::new(units);
                }
                let facts = reader.read_selected(&self.entries[0], run, facts)?;
                Ok(Some(rules.p_fail(|literal| literal.holds(&facts))))
            }
            OracleView::Oracle(own) => {
                let Some(oracle) = self.request.oracle.as_ref().or(own.as_deref()) else {
                    return Ok(None);
                };
                let (mapping, hints) = (oracle.map_onto(units), &self.request.hints);
                let judged =
                    judge::judge_one(oracle, run, &self.recording, &mapping, hints, self.observer)?;
                Ok(has_a_view(&judged.ruling).then_some(judged.p_fail))
            }
        }
    }
}

enum OracleView<'v> {
    Rules(RuleEnsemble, Box<(FactSelection, FactReader<'v>)>),
    /// The store's own, unless the user has named one.
    Oracle(Option<Box<Oracle>>),
}
