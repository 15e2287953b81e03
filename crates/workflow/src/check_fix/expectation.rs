//! Which of the store's runs a fix is expected to change.

use std::collections::HashMap;
use std::path::Path;

use runsayer_job::{Error, Observer};
use runsayer_oracle::{Doubt, Oracle, Ruling};
use runsayer_store::{Entry, Mark, Store};
use runsayer_trace::Verdict;

use super::Request;
use crate::pool::Pool;
use crate::{judge, oracle};

/// What speaks for the runs that have no label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// Rules, learned from so many labels.
    Labels(usize),
    Oracle,
    /// The failing runs that were labelled are no longer the store's, and there is no oracle.
    Nothing,
}

pub(super) struct Expectation {
    pub basis: Basis,
    pub p_fail: HashMap<String, f64>,
}

impl Expectation {
    pub fn of(
        request: &Request,
        store: &Store,
        entries: &[Entry],
        path: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let by_oracle = |oracle: &Oracle| {
            let judged = judge::judge(oracle, store, entries, &request.hints, observer)?;
            let has_a_view = |ruling: &Ruling| {
                use Doubt::*;
                !matches!(
                    ruling,
                    Ruling::Unsure(
                        Damaged
                            | OtherCode
                            | NotTraced
                            | OtherCapture { .. }
                            | CommandNotRun { .. }
                    )
                )
            };
            let viewed = judged.into_iter().filter(|it| has_a_view(&it.judgement.ruling));
            let p_fail: HashMap<_, _> =
                viewed.map(|it| (it.entry.name, it.judgement.p_fail)).collect();
            if p_fail.is_empty() {
                return Err(Error::usage(
                    "the oracle can judge none of the store's runs; `runsayer judge` says why",
                ));
            }
            Ok(Self { basis: Basis::Oracle, p_fail })
        };
        if let Some(oracle) = &request.oracle {
            return by_oracle(oracle);
        }
        if entries.iter().any(|entry| entry.verdict() == Some(Verdict::Fail)) {
            let basis = Basis::Labels(entries.iter().filter_map(Entry::verdict).count());
            if entries.iter().all(|entry| entry.verdict().is_some()) {
                return Ok(Self { basis, p_fail: HashMap::new() });
            }
            let pool = Pool::new(store, entries.to_vec(), &request.hints, observer)?;
            let (posterior, names) =
                (pool.posterior(request.seed), pool.gist.reach.names.iter().cloned());
            return Ok(Self {
                basis,
                p_fail: names.zip(posterior.p_fail().iter().copied()).collect(),
            });
        }
        if let Some(oracle) = oracle::load_if_any(None, path)? {
            return by_oracle(&oracle);
        }
        if entries.iter().any(|entry| entry.label.any().is_some_and(|it| it.mark == Mark::Fail)) {
            return Ok(Self { basis: Basis::Nothing, p_fail: HashMap::new() });
        }
        Err(Error::usage(
            "no run is labelled as failing, so nothing says what a fix must change; label one with \
`runsayer label RUN fail`, or see what the change did with `runsayer diff --base REV`",
        ))
    }
}
