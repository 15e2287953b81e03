//! Taking in another store's runs and labels. The result does not depend on the order of the stores.

mod copying;
mod labels;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use runsayer_trace::Units;

use crate::{Entry, Error, Label, Origin, Store};
use copying::RunCopier;

/// So many names, each with its runs and labels, go in together or not at all.
const BATCH: usize = 500;

/// What a merge took in.
#[derive(Debug, Default)]
pub struct MergeCounts {
    /// Runs that became the latest of their names.
    pub runs: usize,
    /// Names whose labels changed.
    pub labels: usize,
    pub conflicts: Vec<LabelConflict>,
    /// Names that the two stores gave to different inputs.
    pub clashes: Vec<String>,
    /// Runs that could not be read, and were left out.
    pub damaged: Vec<Error>,
}

/// One store has a run as passing, and the other as failing.
#[derive(Debug)]
pub struct LabelConflict {
    pub run: String,
    pub kept: Label,
    pub overruled: Label,
}

impl Store {
    /// Of two runs of one name the later recorded counts. `progress` is told how many more of
    /// `entries`, which are all of `other`'s, are done.
    pub fn merge(
        &self,
        other: &Store,
        entries: &[Entry],
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<MergeCounts, Error> {
        let (mut merged, units) = (MergeCounts::default(), other.units(entries)?);
        let mut copier = RunCopier::new(other, self);
        for batch in entries.chunks(BATCH) {
            self.write_durably(|| {
                for theirs in batch {
                    let original = theirs.repeats(entries).map(|(_, original)| original);
                    self.merge_name(&mut copier, theirs, original, &units, &mut merged)?;
                }
                Ok(())
            })?;
            if progress(batch.len()).is_break() {
                break;
            }
        }
        Ok(merged)
    }

    fn merge_name(
        &self,
        copier: &mut RunCopier,
        theirs: &Entry,
        original: Option<&Entry>,
        units: &Units,
        merged: &mut MergeCounts,
    ) -> Result<(), Error> {
        // An attempt or example has no place beside a later recording of its test.
        if let Some(original) = original
            && copier.compare(original, self.entry(&original.name)?.as_ref())?.is_lt()
        {
            return Ok(());
        }
        let ours = self.entry(&theirs.name)?;
        if original.is_none() && ours.as_ref().is_some_and(|ours| ours.input != theirs.input) {
            merged.clashes.push(theirs.name.clone());
        }
        if copier.compare(theirs, ours.as_ref())?.is_gt() {
            match copier.from.run(theirs, units) {
                Ok(_) => merged.runs += copier.copy_as_latest(theirs).map(|_| 1)?,
                Err(damage) => merged.damaged.push(damage),
            }
        }
        let Some(latest) = self.entry(&theirs.name)? else { return Ok(()) };
        let their_view = copier.from.effective_label_of(&latest, self)?;
        merged.labels += usize::from(labels::merge(copier, &theirs.name)?);
        let kept = self.effective_label(&latest)?;
        let Some(kept) = kept.current() else { return Ok(()) };
        let differs = |label: &&Label| {
            kept.mark.verdict().zip(label.mark.verdict()).is_some_and(|(one, other)| one != other)
        };
        if let Some(overruled) =
            [latest.label.current(), their_view.current()].into_iter().flatten().find(differs)
        {
            let (kept, overruled) = (kept.clone(), overruled.clone());
            merged.conflicts.push(LabelConflict { run: latest.name, kept, overruled });
        }
        Ok(())
    }

    /// Makes these runs of `other` the latest of the names that `entries` give them, as if they had
    /// been recorded here.
    pub fn adopt(&self, other: &Store, entries: &[Entry]) -> Result<(), Error> {
        for theirs in BTreeSet::from_iter(entries.iter().map(|entry| entry.recording)) {
            let mut entries = entries.to_vec();
            entries.retain(|entry| entry.recording == theirs);
            let (ours, units) =
                (self.add_recording(&other.recording(theirs)?)?, other.units(&entries)?);
            units.iter().try_for_each(|unit| self.add_unit(ours, unit))?;
            for (path, digest) in other.code_files(theirs)? {
                self.add_code_file(ours, &path, digest)?;
            }
            self.add_dependencies(ours, &other.dependencies(theirs)?)?;
            self.add_split_commands(ours, &other.split_commands(theirs)?)?;
            for entry in &entries {
                let outcome =
                    entry.label.current().filter(|label| label.origin == Origin::Framework);
                let mut run = other.run(entry, &units)?;
                run.behaviour = other.behaviour(entry)?;
                self.add_run(ours, &run, outcome.and_then(|label| label.mark.verdict()))?;
            }
            for [_, rerun] in other.twins(&entries, &units) {
                self.add_rerun(ours, &rerun)?;
            }
        }
        Ok(())
    }
}
