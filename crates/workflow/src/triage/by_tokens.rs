//! Triage by clustering the tokens of inputs and outputs, which needs no trace and uses no label.

use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{Linkage, TokenBags};
use runsayer_store::Store;

use super::{Apart, Group, Triage};

/// There are `share` times as many clusters as runs, and the smallest come first.
pub fn by_tokens(
    store: &Store,
    linkage: Linkage,
    share: f64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let (all, most) = (store.entries()?, TokenBags::MOST_RUNS);
    if all.len() > most {
        return Err(Error::usage(format!(
            "this method compares every pair of runs, so it takes at most {most}, and there are \
             {}; drop --method, --linkage and --clusters",
            all.len()
        )));
    }
    let (mut bags, mut entries) = (TokenBags::default(), Vec::new());
    observer.start("reading runs", Some(all.len()));
    for entry in &all {
        match store.input(entry).and_then(|input| Ok((input, store.behaviour(entry)?))) {
            Ok((input, behaviour)) => {
                bags.push(&input, &behaviour.output().start);
                entries.push(entry.clone());
            }
            Err(cause) => observer.warn(&Warning::DamagedRun { cause: cause.to_string() }),
        }
        observer.advance();
    }
    let clusters = bags.clusters(linkage, ((share * entries.len() as f64).round() as usize).max(2));
    let group = |(rows, (typical, mark)): (&Vec<usize>, (usize, Option<_>))| Group {
        size: rows.len(),
        typical: entries[typical].name.clone(),
        apart: mark.map_or(Apart::Nothing, Apart::Token),
        related: Vec::new(),
    };
    let groups = clusters.iter().zip(bags.portraits(&clusters)).map(group).collect();
    Ok(Triage::new(&entries, groups, &clusters, &clusters.concat()).completed(all))
}
