//! The latest diff, for a report.

use std::path::Path;

use runsayer_analysis::catalog::RunPreview;
use runsayer_analysis::evidence::{MarkedLine, RuleEvidence};
use runsayer_execute::diff::{Diff, LatestDiff, RuleLine};
use runsayer_execute::side_store::SideStore;
use runsayer_job::runs::{self, RunDetails};
use runsayer_job::{Error, Observer, Warning, WarningLog};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, Units};

/// All that the page shows of a diff.
pub struct DiffReport {
    /// Its verdicts are as they stand now.
    pub diff: Diff,
    /// The new version's runs that the base made too, in the order of their names.
    pub entries: Vec<Entry>,
    pub previews: Vec<RunPreview>,
    pub evidence: RuleEvidence,
    /// Those that were given while it was made.
    pub warnings: Vec<Warning>,

    new: (Store, Units),
    base: Option<(Store, Vec<Entry>, Units)>,
}

impl DiffReport {
    pub fn is_there(store: &Store) -> bool {
        LatestDiff::load_whole(store).is_ok_and(|latest| latest.is_some())
    }

    pub fn latest(store: &Store, path: &Path, observer: &dyn Observer) -> Result<Self, Error> {
        let observer = &WarningLog::new(observer);
        let (latest, mut diff) = LatestDiff::load_whole(store)?.ok_or_else(|| {
            Error::usage("there is no diff to report; run `runsayer diff --base REV` first")
        })?;
        let (new, mut entries) = latest.new_runs(path)?;
        diff.read_verdicts(store, &new, &entries)?;
        entries.retain(|entry| !diff.not_compared.contains_key(&entry.name));
        entries.retain(|entry| !diff.noise.flaky.contains_key(&entry.name));
        entries.retain(|entry| diff.added.binary_search(&entry.name).is_err());
        if entries.len() < diff.changed.len() + diff.unchanged.len() {
            return Err(Error::usage(
                "some runs were recorded again since the diff; run `runsayer diff` again",
            ));
        }
        let (changed, unchanged): (Vec<_>, Vec<_>) =
            entries.iter().cloned().partition(|entry| diff.changed.contains_key(&entry.name));

        let with_runs = |base: Store| {
            let entries = base.entries()?;
            let units = base.units(&entries)?;
            Ok::<_, Error>((base, entries, units))
        };
        let base = Store::open_if_any(&SideStore::Base.within(path))?.map(with_runs).transpose()?;
        let evidence = evidence(&diff, [changed, unchanged], &new, base.as_ref(), observer)?;
        let (previews, units) =
            (RunPreview::all(entries.iter(), &new, observer), new.units(&entries)?);
        let warnings = observer.warnings();
        Ok(Self { diff, entries, previews, evidence, warnings, new: (new, units), base })
    }

    /// The run as it is now, and as it was if it changed. Their outputs start near the first
    /// difference.
    pub fn details(&self, run: usize) -> Result<(RunDetails, Option<RunDetails>), Error> {
        let entry = &self.entries[run];
        let mut after = RunDetails::of(entry.clone(), &self.new.0, self.new.1.clone())?;
        let Some(change) = self.diff.changed.get(&entry.name) else { return Ok((after, None)) };
        let stored = self.base.as_ref().and_then(|(store, entries, units)| {
            RunDetails::of(runs::named(entries, &entry.name)?.clone(), store, units.clone()).ok()
        });
        // The base's folder may be deleted at any time, which loses only its calls.
        let mut before = stored.unwrap_or_else(|| {
            let (trace, stderr) = Default::default();
            let run = Run { trace, stderr, ..after.run.clone() };
            let (units, history) = Default::default();
            RunDetails { entry: entry.clone(), run, units, history, split: after.split.clone() }
        });
        before.run.behaviour = change.before.clone();
        after.run.behaviour = change.after.clone().unwrap_or(after.run.behaviour);
        Ok((after, Some(before)))
    }
}

/// It comes from the base if the rules point only at lines that the change took out.
fn evidence(
    diff: &Diff,
    sides: [Vec<Entry>; 2],
    new: &Store,
    base: Option<&(Store, Vec<Entry>, Units)>,
    observer: &dyn Observer,
) -> Result<RuleEvidence, Error> {
    let [kept, gone] = [false, true].map(|is_gone| {
        let places = diff.groups.iter().flat_map(|group| &group.places);
        let mark = |place: &RuleLine| MarkedLine {
            path: place.path.clone(),
            line: place.line,
            is_in_rule: true,
        };
        Vec::from_iter(places.filter(|place| place.is_gone == is_gone).map(mark))
    });
    let Some((store, entries, _)) = base.filter(|_| kept.is_empty() && !gone.is_empty()) else {
        return RuleEvidence::gather(&[], &kept, sides, new, observer);
    };
    let before = |entry: Entry| runs::named(entries, &entry.name).cloned();
    let sides = sides.map(|side| side.into_iter().filter_map(before).collect());
    let evidence = RuleEvidence::gather(&[], &gone, sides, store, observer)?;
    Ok(RuleEvidence { is_of_the_base: true, ..evidence })
}
