//! What a sample of failing and passing runs shows of a rule: where it is, and the values around it.

use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{Code, Facts, Selection};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Run, SiteRef, Summary};

use super::plots::{self, Plot};
use super::sources::{self, SourceFile};
use crate::explain::{Condition, Explanation};
use crate::pool::shuffle_by_name;

/// Of each side.
const MOST_RUNS: usize = 150;
const MOST_TERMS: usize = 6;
const MOST_SUSPECTS: usize = 3;

#[derive(Debug, Default)]
pub struct Evidence {
    /// How many failing and passing runs were read.
    pub sample: [usize; 2],
    /// The rule's terms. Each condition comes with how many of those runs it holds in, if that is known.
    pub terms: Vec<Vec<(Condition, Option<[usize; 2]>)>>,
    pub plots: Vec<Plot>,
    pub sources: Vec<SourceFile>,
    /// For a diff: the runs that were read are those from before the change.
    pub is_of_the_base: bool,
}

/// A line to point at.
pub(super) struct Spot {
    pub path: String,
    pub line: u32,
    /// Or else it is only suspected.
    pub is_in_rule: bool,
}

/// One run of the sample.
pub(super) struct Witness {
    pub name: String,
    /// 0 if it fails, and 1 if it passes.
    pub side: usize,
    pub facts: Facts,
    pub summaries: Vec<Summary>,
    pub statements: Vec<SiteRef>,
}

impl Evidence {
    /// `sides` are the failing and the passing runs.
    pub(super) fn of_oracle(
        explanation: &Explanation,
        sides: [Vec<Entry>; 2],
        store: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let mut terms = explanation.terms();
        terms.truncate(MOST_TERMS);
        let spot = |path: &String, line, is_in_rule| Spot { path: path.clone(), line, is_in_rule };
        let sites = terms.iter().copied().flatten().flat_map(|condition| &condition.sites);
        let mut spots: Vec<_> = sites.map(|site| spot(&site.path, site.line, true)).collect();
        match explanation {
            Explanation::Rules(it) => spots.extend(
                it.suspects.iter().take(MOST_SUSPECTS).map(|it| spot(&it.path, it.line, false)),
            ),
            Explanation::Neural(it) => spots.extend(
                it.telling.iter().take(MOST_SUSPECTS).map(|it| spot(&it.path, it.line, false)),
            ),
            _ => {}
        }
        Self::gather(&terms, &spots, sides, store, observer)
    }

    pub(super) fn gather(
        terms: &[&[Condition]],
        spots: &[Spot],
        mut sides: [Vec<Entry>; 2],
        store: &Store,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        for entries in &mut sides {
            shuffle_by_name(entries);
            entries.sort_by_key(|entry| entry.verdict().is_none());
            entries.truncate(MOST_RUNS);
        }
        let (failures, entries) = (sides[0].len(), sides.concat());
        let conditions: Vec<_> = terms.iter().copied().flatten().collect();
        let selection = Selection::new(conditions.iter().map(|it| it.literal.fact));
        let (code, mut witnesses) = (Code::new(&store.units(&entries)?), Vec::new());
        let read = |entry: &Entry, run: &Run| {
            let statements = run.trace.statements(code.units()).into_keys().collect();
            let (name, facts) = (entry.name.clone(), selection.facts(run, &code));
            Ok(Witness { name, side: 0, facts, summaries: run.trace.summaries.clone(), statements })
        };
        let mut sides = (0..).map(|at| usize::from(at >= failures));
        observer.start("reading runs", Some(entries.len()));
        each_run(store, &entries, code.units(), observer, read, |_, witness| {
            witnesses.extend(witness.zip(sides.next()).map(|(it, side)| Witness { side, ..it }));
        })?;

        let count = |holds: &dyn Fn(&Witness) -> bool| {
            [0, 1].map(|side| witnesses.iter().filter(|it| it.side == side && holds(it)).count())
        };
        // Only running the user's own command would tell where their fact holds.
        let counted = |it: &Condition| {
            (it.clone(), (it.family != "user").then(|| count(&|run| it.literal.holds(&run.facts))))
        };
        Ok(Self {
            sample: count(&|_| true),
            terms: terms.iter().map(|term| term.iter().map(counted).collect()).collect(),
            plots: plots::telling(&conditions, spots, &witnesses, code.units()),
            sources: sources::around(spots, &witnesses, code.units()),
            is_of_the_base: false,
        })
    }
}
