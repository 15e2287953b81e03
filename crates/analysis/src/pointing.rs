//! Infers labels from one that points at the wrong part of an output, whose rest is then right.
//!
//! The run's input is tried with fewer of its items. If the output only loses a stretch of its
//! parts, the smaller run fails where a wrong part stays, and passes where none does.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;

use runsayer_edits::ItemList;
use runsayer_execute::generated::Batches;
use runsayer_execute::inputs::case_of;
use runsayer_execute::labeller::places::{OutputParts, are_pointers};
use runsayer_execute::{RecordOptions, Relocation, Rerun, changed_file};
use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Label, Mark, Origin, Store};
use runsayer_trace::{Behaviour, Provenance, Run, Units, Verdict};

/// A longer list is cut at so many places.
const MOST_CUTS: usize = 24;

/// How many labels follow from a pointing one, or why none does.
pub type Inference = Result<usize, String>;

/// Stores the smaller runs with their labels. `path` is the store's.
pub fn infer_labels(
    entry: &Entry,
    (store, path): (&Store, &Path),
    working_folder: &Path,
    observer: &dyn Observer,
) -> Result<Inference, Error> {
    let is_given = |label: &&Label| label.mark == Mark::Fail && label.origin != Origin::Inferred;
    let label = entry.label.current().filter(is_given);
    let Some(places) = label.map(|label| &label.places).filter(|places| !places.is_empty()) else {
        return Ok(Err("the label that counts points at nothing".into()));
    };
    let here = Relocation { working_folder };
    let recording = &here.recordings(store, slice::from_ref(entry))?[&entry.recording];
    let (behaviour, as_json) = (store.behaviour(entry)?, are_pointers(places));
    let (input, parts) = (store.input(entry)?, OutputParts::of(behaviour.output(), as_json));
    let lists = ItemList::all_of(str::from_utf8(&input).unwrap_or_default());
    let has_items = recording.inputs.is_some() && recording.capture.split.is_none();
    let Some(parts) = parts.filter(|_| has_items && !lists.is_empty()) else {
        return Ok(Err("its input has no items to leave out".into()));
    };
    let (texts, wrong) = (parts.texts(), parts.within(places));
    if wrong.len() == texts.len() {
        return Ok(Err("all of its output is wrong".into()));
    }
    if let Some(file) = changed_file(store, entry.recording, &here, &mut Default::default())? {
        return Ok(Err(format!("{file} has changed since the run was recorded")));
    }
    let flags = RecordOptions::default();
    let rerun = Rerun::all(&flags, store, slice::from_ref(entry), path, working_folder)?;
    let (plan, folder) = (rerun[0].plan.clone().confined(), working_folder.join(path));
    let generated = plan.recording_of_generated(&folder)?;
    let own = case_of(store, entry, recording, &plan.setup.folder)?;
    observer.start("shrinking", None);
    let work = |batches: &mut Batches| {
        let units = &mut Units::default();
        let again = batches.run(&mut [own].into_iter(), units)?.into_values().next();
        if !again.is_some_and(|run| plan.setup.comparison.same(&run.behaviour, &behaviour)) {
            return Ok(Err("the program does not do the same again".to_owned()));
        }
        let mut trial = ItemTrial { batches, units, entry, behaviour: &behaviour, as_json };
        for list in &lists {
            let found = trial.smaller_runs(list, (&texts, &wrong))?;
            if found.is_empty() {
                continue;
            }
            let mut labels = Vec::new();
            for (run, verdict) in found {
                labels.push((run.name.clone(), verdict));
                let provenance = Provenance::Generated(Some(entry.name.clone()));
                trial.batches.save(Run { provenance, ..run })?;
            }
            return Ok::<_, Error>(Ok(labels));
        }
        Ok(Err("leaving out an item of its input changes the rest of its output".to_owned()))
    };
    let labels = match plan.in_batches(&generated, &folder, observer, work)?? {
        Ok(labels) => labels,
        Err(cause) => return Ok(Err(cause)),
    };
    for (name, verdict) in &labels {
        let label =
            Label::new(runs::find(store, name)?.subject(), (*verdict).into(), Origin::Inferred);
        store.add_labels([(name.as_str(), &label.inferred_from(&entry.name, places))])?;
    }
    Ok(Ok(labels.len()))
}

/// Runs the program on smaller versions of one run's input.
struct ItemTrial<'t, 'b, 'r> {
    batches: &'t mut Batches<'b, 'r>,
    units: &'t mut Units,
    entry: &'t Entry,
    behaviour: &'t Behaviour,
    as_json: bool,
}

impl ItemTrial<'_, '_, '_> {
    /// For each input, its run and that run's parts, if it ends as the whole one does.
    fn run(&mut self, inputs: Vec<String>) -> Result<Vec<Option<(Run, OutputParts)>>, Error> {
        let case = |input: &String| self.batches.case(input.as_bytes(), self.entry.case());
        let cases = inputs.iter().map(case).collect::<Result<Vec<_>, _>>()?;
        let (names, mut seen) =
            (Vec::from_iter(cases.iter().map(|own| own.name.clone())), BTreeSet::new());
        let distinct = &mut cases.into_iter().filter(move |case| seen.insert(case.name.clone()));
        let mut runs = self.batches.run(distinct, self.units)?;
        let read = |(name, input): (&String, String)| {
            let run = runs.remove(name).filter(|run| run.behaviour.exit == self.behaviour.exit)?;
            let parts = OutputParts::of(run.behaviour.output(), self.as_json)?;
            Some((Run { input: input.into(), ..run }, parts))
        };
        Ok(names.iter().zip(inputs).map(read).collect())
    }

    /// The smallest that fails, and the largest that pass: before its item, and without that.
    fn smaller_runs(
        &mut self,
        list: &ItemList,
        (texts, wrong): (&[&str], &BTreeSet<usize>),
    ) -> Result<Vec<(Run, Verdict)>, Error> {
        let cuts = |count: usize| Vec::from_iter((1..count).step_by(count.div_ceil(MOST_CUTS)));
        let ends = cuts(list.count());
        let starts = self.run(ends.iter().map(|&end| list.only(0..end)).collect())?;
        let (mut passing, mut failing) = (None, None);
        for (end, (run, parts)) in
            ends.into_iter().zip(starts).filter_map(|(end, own)| Some((end, own?)))
        {
            match verdict_of_start(texts, &parts.texts(), wrong) {
                Some(Verdict::Pass) if failing.is_none() => passing = Some((end, run)),
                Some(Verdict::Fail) if failing.is_none() => failing = Some((end, run, parts)),
                _ => {}
            }
        }
        if passing.is_none() && failing.is_none() {
            return Ok(Vec::new());
        }
        let end = failing.as_ref().map_or(list.count(), |(end, ..)| *end);
        let suspects = passing.as_ref().map_or(0, |(end, _)| *end)..end;
        let mut inputs = Vec::from_iter(cuts(end).into_iter().map(|from| list.only(from..end)));
        let has_rest = end < list.count();
        inputs.extend(has_rest.then(|| list.without(suspects)));
        let mut tried = self.run(inputs)?;
        let rest = has_rest.then(|| tried.pop()).flatten().flatten();
        let rest = rest.filter(|(_, parts)| lacks_all(texts, &parts.texts(), wrong));

        let start = failing.as_ref().map_or(texts.to_vec(), |(.., parts)| parts.texts());
        let first_wrong = wrong.first().copied().unwrap_or_default();
        let keeps_it =
            |(_, parts): &(Run, OutputParts)| ends_with(&start, &parts.texts(), first_wrong);
        let smallest = tried.into_iter().flatten().rfind(keeps_it).map(|(run, _)| run);
        let failing = smallest.or(failing.map(|(_, run, _)| run)).map(|run| (run, Verdict::Fail));
        let passing = passing.map(|(_, run)| run).into_iter().chain(rest.map(|(run, _)| run));
        Ok(failing.into_iter().chain(passing.map(|run| (run, Verdict::Pass))).collect())
    }
}

/// How many parts the two share at their starts, and at their ends. None unless `less` is `whole`
/// without one stretch, and not without all.
fn shared(whole: &[&str], less: &[&str]) -> Option<[usize; 2]> {
    let start = whole.iter().zip(less).take_while(|(a, b)| a == b).count();
    let end = whole.iter().rev().zip(less.iter().rev()).take_while(|(a, b)| a == b).count();
    ((1..whole.len()).contains(&less.len()) && start + end >= less.len()).then_some([start, end])
}

/// For an input without its last items. A wrong part after those, such as a total, may be right now.
fn verdict_of_start(whole: &[&str], less: &[&str], wrong: &BTreeSet<usize>) -> Option<Verdict> {
    let [start, _] = shared(whole, less)?;
    match wrong.first()? {
        &first if first < start => Some(Verdict::Fail),
        _ => lacks_all(whole, less, wrong).then_some(Verdict::Pass),
    }
}

fn lacks_all(whole: &[&str], less: &[&str], wrong: &BTreeSet<usize>) -> bool {
    shared(whole, less).is_some_and(|[start, _]| {
        wrong.iter().all(|at| (start..start + whole.len() - less.len()).contains(at))
    })
}

/// For an input without its first items: whether the part at this position is still there.
fn ends_with(whole: &[&str], less: &[&str], at: usize) -> bool {
    shared(whole, less).is_some_and(|[_, end]| (whole.len() - end..whole.len()).contains(&at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shorter_output_has_a_verdict_only_if_it_is_the_longer_one_less_a_stretch() {
        let verdict = |less: &str, wrong: usize| {
            let [whole, less] = ["[ a b c ]", less].map(|own| Vec::from_iter(own.split(' ')));
            verdict_of_start(&whole, &less, &[wrong].into())
        };
        assert_eq!(
            [verdict("[ a ]", 2), verdict("[ a b ]", 2)],
            [Some(Verdict::Pass), Some(Verdict::Fail)]
        );
        // Another part, nothing left out, and a wrong part that follows what was left out.
        assert_eq!([verdict("[ x ]", 2), verdict("[ a b c ]", 2), verdict("[ a ]", 4)], [None; 3]);
    }
}
