//! Which label of a name's history counts for its latest run.

use runsayer_trace::{Behaviour, Comparison, Digest, Output};

use crate::{Entry, Error, Mark, Standing, Store, Subject};

impl Store {
    pub(crate) fn standing(&self, entry: &Entry) -> Result<Standing, Error> {
        self.standing_of(entry, self)
    }

    /// Which of this store's labels would count for a run that the store `home` has.
    pub fn standing_of(&self, entry: &Entry, home: &Store) -> Result<Standing, Error> {
        let mut labels = self.history(&entry.name)?;
        if let Some(removal) = labels.iter().rposition(|label| label.mark == Mark::Removed) {
            labels.drain(..=removal);
        }
        labels.sort_by_key(|label| label.origin.rank());
        for label in labels.iter().rev() {
            if self.applies_in(label.subject, entry, home)? {
                return Ok(Standing::Current(label.clone()));
            }
        }
        Ok(labels.pop().map_or(Standing::Unlabelled, Standing::Stale))
    }

    /// Whether the run has the input and the behaviour that were judged.
    pub fn applies(&self, subject: Subject, entry: &Entry) -> Result<bool, Error> {
        self.applies_in(subject, entry, self)
    }

    fn applies_in(&self, subject: Subject, entry: &Entry, home: &Store) -> Result<bool, Error> {
        if subject.input != entry.input || subject.behaviour == entry.behaviour {
            return Ok(subject.input == entry.input);
        }
        let judged = subject.run.map(|run| self.behaviour_of(run, &entry.name)).transpose();
        // A behaviour that cannot be read is not known to be the same.
        let (Ok(judged), Ok(now)) = (judged, home.behaviour(entry)) else { return Ok(false) };
        home.with_comparison(entry.recording, |comparison| match judged {
            Some(judged) => comparison.same(&judged, &now),
            None => scrubbed_digest(&now, comparison) == subject.behaviour,
        })
    }

    /// A digest of the judged behaviour that another store will find on its own run of `entry`:
    /// it leaves out what the recording scrubs.
    pub fn portable_digest(&self, subject: Subject, entry: &Entry) -> Result<Digest, Error> {
        let judged = subject.run.and_then(|run| self.behaviour_of(run, &entry.name).ok());
        let Some(judged) = judged else { return Ok(subject.behaviour) };
        self.with_comparison(entry.recording, |comparison| scrubbed_digest(&judged, comparison))
    }
}

fn scrubbed_digest(behaviour: &Behaviour, comparison: &Comparison) -> Digest {
    let scrubbed = |output: &Output| match output.is_cut() {
        true => output.clone(),
        false => Output::of(&comparison.scrubbed(&output.start)),
    };
    let behaviour = Behaviour {
        stdout: scrubbed(&behaviour.stdout),
        file: behaviour.file.as_ref().map(scrubbed),
        result: behaviour.result.as_ref().map(scrubbed),
        exit: behaviour.exit,
    };
    behaviour.digest()
}
