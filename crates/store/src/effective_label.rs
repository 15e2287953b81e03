//! Which label of a name's history counts for its latest run.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use runsayer_trace::{Behaviour, Comparison, Digest, Exit, Function, Output, Trace, Units};

use crate::{
    EffectiveLabel, Entry, Error, Label, LabelSubject, Mark, Origin, RecordingId, RunId, Store,
    blob,
};

impl Store {
    pub(crate) fn effective_label(&self, entry: &Entry) -> Result<EffectiveLabel, Error> {
        self.effective_label_of(entry, self)
    }

    /// Which of this store's labels would count for a run that the store `owner` has.
    pub fn effective_label_of(
        &self,
        entry: &Entry,
        owner: &Store,
    ) -> Result<EffectiveLabel, Error> {
        self.effective_label_among(entry, owner, |_| true)
    }

    /// The same, if only some labels counted.
    pub fn effective_label_among(
        &self,
        entry: &Entry,
        owner: &Store,
        counts: impl Fn(&Label) -> bool,
    ) -> Result<EffectiveLabel, Error> {
        self.effective_label_if_alike((entry, owner), counts, &|_| false)
    }

    /// The same, if a label also counted when the behaviour that it judged `is_alike`.
    pub fn effective_label_if_alike(
        &self,
        (entry, owner): (&Entry, &Store),
        counts: impl Fn(&Label) -> bool,
        is_alike: &dyn Fn(&Behaviour) -> bool,
    ) -> Result<EffectiveLabel, Error> {
        let mut labels = self.history(&entry.name)?;
        if let Some(removal) = labels.iter().rposition(|label| label.mark == Mark::Removed) {
            labels.drain(..=removal);
        }
        labels.retain(|label| label.subject != LabelSubject::ABSENCE && counts(label));
        labels.retain(|label| label.origin != Origin::Inferred || self.has_its_source(label));
        labels.sort_by_key(|label| label.origin.rank());
        for label in labels.iter().rev() {
            if self.applies_in(label, entry, owner, is_alike)? {
                return Ok(EffectiveLabel::Current(label.clone()));
            }
        }
        Ok(labels.pop().map_or(EffectiveLabel::Unlabelled, EffectiveLabel::Stale))
    }

    /// Whether the label that this one was inferred from still counts. That is of a larger input, so
    /// this ends.
    fn has_its_source(&self, inferred: &Label) -> bool {
        let source = inferred.by.as_ref().filter(|_| !inferred.places.is_empty());
        let source = source.and_then(|name| self.entry(name).ok().flatten());
        let label = source.as_ref().and_then(|entry| entry.label.current());
        label.is_some_and(|own| own.mark == Mark::Fail && own.own_places() == inferred.places)
    }

    /// What was last said of a test's being no longer there.
    pub fn label_without_run(
        &self,
        name: &str,
        subject: LabelSubject,
    ) -> Result<Option<Label>, Error> {
        let mut labels =
            self.history(name)?.into_iter().rev().take_while(|label| label.mark != Mark::Removed);
        Ok(labels.find(|label| label.subject == subject))
    }

    /// Those labels of all tests, less the tests that have been labelled in another way since.
    pub fn labels_of_absences(&self) -> Result<Vec<(String, Label)>, Error> {
        let query = "SELECT DISTINCT name FROM labels WHERE input_digest = 0";
        let names: Vec<String> = self.select(query, [], |row| Ok(row.get(0)?))?;
        let mut labels = Vec::new();
        for name in names {
            let mut history = self.history(&name)?.into_iter();
            let said = history.rfind(|label| label.origin != Origin::Framework);
            let absence = said.filter(|label| label.subject == LabelSubject::ABSENCE);
            labels.extend(absence.map(|label| (name, label)));
        }
        Ok(labels)
    }

    /// For each labelled input, the names under which it was labelled. Tests have no input to
    /// share.
    pub fn names_by_input(&self) -> Result<HashMap<Digest, Vec<String>>, Error> {
        let query = "SELECT DISTINCT input_digest, name FROM labels WHERE origin NOT IN \
                     ('framework', 'mutant') ORDER BY name";
        let mut names = HashMap::<_, Vec<_>>::new();
        for row in self.db.prepare(query)?.query_map([], |row| <(i64, String)>::try_from(row))? {
            let (input, name) = row?;
            names.entry(blob::to_digest(input)).or_default().push(name);
        }
        names.remove(&Digest::of(b""));
        Ok(names)
    }

    /// Whether the run has the input and the behaviour that were judged.
    pub fn applies(&self, label: &Label, entry: &Entry) -> Result<bool, Error> {
        self.applies_in(label, entry, self, &|_| false)
    }

    /// Whether the judged run's result is known to have had other types than these.
    pub fn judged_other_types(&self, label: &Label, name: &str, types: &Output) -> bool {
        let judged = label.subject.run.and_then(|run| self.behaviour_of(run, name).ok());
        judged.as_ref().and_then(Behaviour::result_types).is_some_and(|judged| judged != types)
    }

    fn applies_in(
        &self,
        label: &Label,
        entry: &Entry,
        owner: &Store,
        is_alike: &dyn Fn(&Behaviour) -> bool,
    ) -> Result<bool, Error> {
        let subject = label.subject;
        if subject.input != entry.input {
            return Ok(false);
        } else if std::ptr::eq(self, owner) && subject.run == Some(entry.id) {
            return Ok(true);
        }
        let is_of_code = is_of_code(label.origin, entry.exit);
        if is_of_code
            && subject.run.is_some_and(|run| self.code_run_by(run) != owner.code_run_by(entry.id))
        {
            return Ok(false);
        } else if subject.behaviour == entry.behaviour {
            return Ok(true);
        }
        let judged = subject.run.map(|run| self.behaviour_of(run, &entry.name)).transpose();
        // A behaviour that cannot be read is not known to be the same.
        let (Ok(judged), Ok(now)) = (judged, owner.behaviour(entry)) else { return Ok(false) };
        let code = is_of_code.then(|| owner.code_run_by(entry.id)).flatten();
        owner.with_comparison(entry.recording, |comparison| match judged {
            Some(judged) => {
                judged.digest() == now.digest()
                    || comparison.same(&judged, &now)
                    || is_alike(&judged)
            }
            None => with_code(scrubbed_digest(&now, comparison), code) == subject.behaviour,
        })
    }

    /// A digest of the judged behaviour that another store will find on its own run of `entry`:
    /// it leaves out what the recording scrubs.
    pub fn portable_digest(&self, label: &Label, entry: &Entry) -> Result<Digest, Error> {
        let with_behaviour = |run| Some((run, self.behaviour_of(run, &entry.name).ok()?));
        let judged = label.subject.run.and_then(with_behaviour);
        let Some((run, judged)) = judged else { return Ok(label.subject.behaviour) };
        let code = is_of_code(label.origin, judged.exit).then(|| self.code_run_by(run)).flatten();
        self.with_comparison(entry.recording, |comparison| {
            with_code(scrubbed_digest(&judged, comparison), code)
        })
    }

    /// The label as it is stored. Two on one test that were given for other code have other
    /// subjects.
    pub(crate) fn bound_to_code(&self, label: &Label) -> Result<Label, Error> {
        let Some(run) = label.subject.run.filter(|_| label.origin.is_a_persons()) else {
            return Ok(label.clone());
        };
        let query = "SELECT exit, behaviour_digest FROM runs WHERE id = ?";
        let (exit, digest): (Vec<u8>, i64) =
            self.db.prepare_cached(query)?.query_row([run.0], |row| row.try_into())?;
        let behaviour = match blob::decode(&exit) {
            Ok(Exit::Test(_)) => with_code(blob::to_digest(digest), self.code_run_by(run)),
            _ => label.subject.behaviour,
        };
        Ok(Label { subject: LabelSubject { behaviour, ..label.subject }, ..label.clone() })
    }

    /// None if the run cannot be read.
    fn code_run_by(&self, run: RunId) -> Option<Digest> {
        let read = || {
            let query = "SELECT recording, name FROM runs WHERE id = ?";
            let (recording, name): (i64, String) =
                self.db.query_row(query, [run.0], |row| row.try_into()).ok()?;
            let recording = RecordingId(recording);
            let files = self.code_files(recording).ok()?.into_iter();
            let own_files =
                files.filter(|(path, _)| is_file_of_test(path, &name)).map(|(_, digest)| digest);
            let trace: Trace =
                self.content("SELECT trace FROM contents WHERE run = ?", run, "").ok()?;
            let units = self.units_of(recording).ok()?;
            let traced = trace.is_consistent(&units).then(|| code_digest(&trace, &units))?;
            let digests: BTreeSet<_> = own_files.chain([traced]).map(Digest::to_bytes).collect();
            Some(Digest::of_parts(digests))
        };
        *self.tested_code.borrow_mut().entry(run).or_insert_with(read)
    }
}

/// A test's outcome does not show the values that a person judged, so their label is of its code
/// too.
fn is_of_code(origin: Origin, exit: Exit) -> bool {
    origin.is_a_persons() && matches!(exit, Exit::Test(_))
}

/// Tests are not traced. Every framework's name for one has that of its file or class.
fn is_file_of_test(path: &Path, test: &str) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let without_parameters = test.split('[').next().unwrap_or_default();
    stem.to_lowercase().contains("test")
        && without_parameters.split(['/', '.', ':', '#', '$']).any(|word| word == stem)
}

fn with_code(behaviour: Digest, code: Option<Digest>) -> Digest {
    code.map_or(behaviour, |code| Digest::of_parts([behaviour.to_bytes(), code.to_bytes()]))
}

/// Of the functions that were entered, and the constants that they name.
fn code_digest(trace: &Trace, units: &Units) -> Digest {
    let entered: Vec<&Function> = trace.functions(units).map(|at| units.function(at)).collect();
    let named: BTreeSet<&str> =
        entered.iter().flat_map(|function| &function.names).map(String::as_str).collect();
    let is_named = |constant: &&Function| {
        runsayer_trace::words(&constant.name).next_back().is_some_and(|word| named.contains(word))
    };
    let constants = units.iter().flat_map(|unit| &unit.constants).filter(is_named);
    let describe = |code: &Function| format!("{} {} {:?}", code.name, code.fingerprint, code.names);
    Digest::of_parts(BTreeSet::from_iter(entered.iter().copied().chain(constants).map(describe)))
}

fn scrubbed_digest(behaviour: &Behaviour, comparison: &Comparison) -> Digest {
    let mut behaviour = behaviour.clone();
    for output in behaviour.outputs_mut().filter(|output| !output.is_cut()) {
        *output = Output::of(&comparison.scrubbed(&output.start));
    }
    behaviour.digest()
}
