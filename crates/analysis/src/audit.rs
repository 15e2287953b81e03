//! An audit: a random sample of the runs that were judged passing, and the bound that its labels give.

use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{LabelQuestion, QuestionReason, most_failing};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, Verdict};
use serde::{Deserialize, Serialize};

use crate::labelling::SuggestedRun;
use crate::learners::rules;
use crate::pool::RunPool;
use crate::training::digest_of_labels;
use crate::{Hints, judge, oracle};

const MOST_DRAWN: usize = 10_000;

/// Whether a command goes on with the store's audit, or begins one in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AuditStart {
    Continued,
    Anew,
}

/// It is part of the store's format.
#[derive(Serialize, Deserialize)]
struct StoredAudit {
    population: usize,
    /// Each run's name, with the digests of its input and behaviour.
    drawn: Vec<(String, Digest, Digest)>,
}

/// An audit of runs that still behave as they did when it began.
pub struct Audit {
    population: usize,
    /// In the order of drawing, with the labels that they have now.
    drawn: Vec<Entry>,
}

/// What the labels of an audit show.
#[derive(Clone, Copy, Debug)]
pub struct AuditBound {
    /// The runs without a label that were judged passing when it began.
    pub population: usize,
    pub labels: usize,
    pub failing: usize,
    /// These may fail too, and the bound takes it that they do.
    pub skipped: usize,
    /// A share of the population, at 95% confidence.
    pub failing_at_most: f64,
}

impl Audit {
    /// `entries` are all the store's.
    pub fn of(store: &Store, entries: &[Entry]) -> Result<Option<Self>, Error> {
        let Some(text) = store.audit()? else { return Ok(None) };
        let StoredAudit { population, drawn } = serde_json::from_str(&text)
            .map_err(|cause| runsayer_store::Error::damaged("the audit", cause))?;
        let as_drawn = |(name, input, behaviour): &(String, _, _)| {
            let entry = runs::named(entries, name)?;
            ((entry.input, entry.behaviour) == (*input, *behaviour)).then(|| entry.clone())
        };
        let drawn = drawn.iter().map(as_drawn).collect::<Option<Vec<_>>>();
        Ok(drawn.filter(|own| own.len() <= population).map(|drawn| Self { population, drawn }))
    }

    /// A new one goes by the store's oracle, or if there is none by rules from today's labels.
    pub fn open(
        start: AuditStart,
        store: &Store,
        (hints, seed): (&Hints, u64),
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let entries = store.entries()?;
        if let (AuditStart::Continued, Some(audit)) = (start, Self::of(store, &entries)?) {
            return Ok(audit);
        }
        let oracle = match oracle::load_if_any(None, store.folder())? {
            Some(oracle) => oracle,
            None => {
                let pool = RunPool::new(store, entries.clone(), hints, observer)?;
                rules::from_pool(&pool, store, hints, seed)?.oracle
            }
        };
        let salt = format!("{seed} {}", digest_of_labels(&entries));
        let judged = judge::judge(&oracle, store, &entries, hints, observer)?.into_iter();
        let passed =
            judged.filter(|run| run.label.is_none() && run.verdict() == Some(Verdict::Pass));
        let mut drawn =
            Vec::from_iter(passed.map(|run| run.entry).filter(|own| !own.is_generated()));
        let population = drawn.len();
        drawn.sort_by_cached_key(|entry| Digest::of_parts([&salt, &entry.name]));
        drawn.truncate(MOST_DRAWN);
        if population > 0 {
            let stored = drawn.iter().map(|own| (own.name.clone(), own.input, own.behaviour));
            let stored = StoredAudit { population, drawn: stored.collect() };
            store.set_audit(&serde_json::to_string(&stored).expect("it is plain data"))?;
        }
        Ok(Self { population, drawn })
    }

    /// The runs that wait for a label, the next one first.
    pub fn open_runs(&self) -> impl Iterator<Item = &Entry> {
        self.drawn.iter().filter(|entry| entry.label.current().is_none())
    }

    pub fn questions(&self, count: usize, store: &Store) -> Result<Vec<SuggestedRun>, Error> {
        let question = LabelQuestion { row: 0, p_fail: 0.0, reason: QuestionReason::Audited };
        let about = |entry: &Entry| SuggestedRun::about(entry.clone(), question, store);
        self.open_runs().take(count).map(about).collect()
    }

    /// Only the runs before the first open one are a random sample, since a labeller may pass over
    /// those that look hard. None while there is no such run.
    pub fn bound(&self) -> Option<AuditBound> {
        let sample = self.drawn.iter().take_while(|entry| entry.label.current().is_some());
        let (verdicts, population) = (Vec::from_iter(sample.map(Entry::verdict)), self.population);
        let count = |wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count();
        let (labels, failing, skipped) = (verdicts.len(), count(Some(Verdict::Fail)), count(None));
        (labels > 0).then(|| {
            let most = most_failing(population, labels, failing + skipped);
            let failing_at_most = most as f64 / population as f64;
            AuditBound { population, labels, failing, skipped, failing_at_most }
        })
    }
}

/// That of the store's audit. `entries` are all the store's.
pub fn bound(store: &Store, entries: &[Entry]) -> Result<Option<AuditBound>, Error> {
    Ok(Audit::of(store, entries)?.and_then(|audit| audit.bound()))
}
