//! Saves many labels at once, and tells what became of them.

use runsayer_store::{Entry, Label, LabelSubject, Mark, Origin, Store};

use crate::{Error, NameList, Observer, Warning, runs};

/// What a user may add to a label.
#[derive(Clone, Debug, Default)]
pub struct LabelRemarks {
    pub by: Option<String>,
    pub note: Option<String>,
    /// Whoever gives the label says that they are a model.
    pub is_of_a_model: bool,
}

impl LabelRemarks {
    pub fn label(&self, subject: LabelSubject, mark: Mark, origin: Origin) -> Label {
        let label = Label::new(subject, mark, self.origin(origin));
        Label { by: self.by.clone(), note: self.note.clone(), ..label }
    }

    /// That of a label which would otherwise have this origin.
    pub fn origin(&self, usual: Origin) -> Origin {
        let is_own = matches!(usual, Origin::Person | Origin::File);
        if self.is_of_a_model && is_own { Origin::Model } else { usual }
    }
}

/// The labels that one command gave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelCounts {
    pub pass: usize,
    pub fail: usize,
    pub skip: usize,
    /// Those that are for another input or behaviour than the run has now.
    pub stale: usize,
    /// Those that do not count, since a label of more weight says otherwise.
    pub overruled: usize,
    /// The rows or runs that got no verdict.
    pub left_out: usize,
    /// Further labels, of generated runs, that follow from the places that these point at.
    pub inferred: usize,
}

pub fn save(
    store: &Store,
    labels: &[(&Entry, Label)],
    left_out: usize,
    observer: &dyn Observer,
) -> Result<LabelCounts, Error> {
    store.add_labels(labels.iter().map(|(entry, label)| (entry.name.as_str(), label)))?;
    let (mut stale, mut overruled) = (Vec::new(), Vec::new());
    for (entry, label) in labels {
        let now = runs::find(store, &entry.name)?;
        if !store.applies(label, &now)? {
            stale.push(now.name);
        } else if now.label.current().is_some_and(|current| current.mark != label.mark) {
            overruled.push(now.name);
        }
    }
    let marked = |mark| labels.iter().filter(|(_, label)| label.mark == mark).count();
    let labelled = LabelCounts {
        pass: marked(Mark::Pass),
        fail: marked(Mark::Fail),
        skip: marked(Mark::Skip),
        stale: stale.len(),
        overruled: overruled.len(),
        left_out,
        inferred: 0,
    };
    NameList(stale).warn(observer, |runs| Warning::StaleLabels { runs });
    NameList(overruled).warn(observer, |runs| Warning::LabelsOverruled { runs });
    Ok(labelled)
}
