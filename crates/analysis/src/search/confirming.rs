//! Makes each difference small, and repeats it on both sides before it is believed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use runsayer_edits::{call_reductions, earlier_calls};
use runsayer_execute::search::{CallPace, NEW, OLD};
use runsayer_job::Error;
use runsayer_trace::call_outcome::{ChangedObservation, DifferenceKind};

use super::comparing::{CallComparer, ComparedCall, Difference};

const MOST_SET_APART: usize = 3;
const MOST_TRIED: usize = 60;
const MOST_SHRINKING_ROUNDS: usize = 25;
const REDUCTIONS_IN_A_ROUND: usize = 300;
/// Each version makes the calls in so many new processes.
const REPEATS: u32 = 3;

/// One call for each change, and the functions whose calls ended now one way and now another.
/// Shrinking stops at the deadline.
pub(super) fn confirm(
    differences: BTreeMap<Difference, Vec<ComparedCall>>,
    deadline: Instant,
    comparer: &mut CallComparer,
) -> Result<(Vec<ComparedCall>, BTreeSet<String>), Error> {
    let all = BTreeSet::from_iter(differences.keys().cloned());
    let stands_for = |known: &ComparedCall, other: &Difference| stands_for(known, other, &all);
    let mut open = Vec::from_iter(differences);
    open.sort_by_key(|(own, calls)| {
        (own.set_apart, own.through.len(), own.kind, calls[0].call.size())
    });
    let (mut found, mut flaky, mut tried) = (Vec::<ComparedCall>::new(), BTreeSet::new(), 0);
    for (difference, calls) in open {
        let apart = found.iter().filter(|own| set_apart(own)).count();
        let has_room = difference.set_apart.is_none() || apart < MOST_SET_APART;
        if !has_room || tried == MOST_TRIED || found.iter().any(|own| stands_for(own, &difference))
        {
            continue;
        }
        tried += 1;
        // In a batch, an earlier call may have left something behind.
        let is_slow =
            matches!(difference.kind, DifferenceKind::NowEndless | DifferenceKind::NowEnds);
        let calls =
            calls.into_iter().take(if is_slow { 1 } else { usize::MAX }).map(|own| own.call);
        let alone = comparer.compare(calls.collect(), CallPace::Apart)?;
        let first = alone.into_iter().find(|own| is_like(own, &difference));
        tracing::debug!(?difference, holds_alone = first.is_some(), "confirming");
        let Some(first) = first else { continue };
        let smallest =
            if is_slow { first } else { shrink(earliest(first, comparer)?, deadline, comparer)? };
        let is_known = |own| {
            found.iter().any(|known| stands_for(known, own) || has_same_fields(known, &smallest))
        };
        if smallest.difference.as_ref().is_some_and(|own| !is_known(own)) {
            found.push(smallest);
        }
    }
    // One that does not end has had its time twice already.
    let is_quick = |own: &ComparedCall| {
        !own.difference.as_ref().is_some_and(|own| {
            matches!(own.kind, DifferenceKind::NowEndless | DifferenceKind::NowEnds)
        })
    };
    let mut repeated = Vec::from_iter(found.iter_mut().filter(|own| is_quick(own)));
    for (seed, side) in (1..=REPEATS).flat_map(|seed| [(seed, OLD), (seed, NEW)]) {
        let calls = Vec::from_iter(repeated.iter().map(|own| &own.call));
        let again = comparer.drivers.make(side, &calls, CallPace::Afresh(seed))?;
        for (own, again) in repeated.iter_mut().zip(again) {
            let is_steady = comparer.note_noise(&own.call, &own.made[side].outcome, &again.outcome);
            comparer.judge(own);
            if !is_steady {
                flaky.insert(own.call.step.function.clone());
                own.difference = None;
            }
        }
        repeated.retain(|own| own.difference.is_some());
    }
    found.retain(|own| own.difference.is_some());
    Ok((found, flaky))
}

fn set_apart(compared: &ComparedCall) -> bool {
    compared.difference.as_ref().is_some_and(|own| own.set_apart.is_some())
}

/// A difference that goes through more functions is taken for the same change, seen from further
/// away, unless those others show one without it. One that counts also stands for any that does not.
fn stands_for(known: &ComparedCall, other: &Difference, all: &BTreeSet<Difference>) -> bool {
    known.difference.as_ref().is_some_and(|own| {
        let is_another = |some: &Difference| {
            some.kind == other.kind
                && some.through.is_subset(&other.through)
                && some.through.is_disjoint(&own.through)
        };
        own.through.is_subset(&other.through)
            && !all.iter().any(is_another)
            && (own.kind == other.kind || other.set_apart.is_some())
    })
}

fn is_like(compared: &ComparedCall, other: &Difference) -> bool {
    compared.difference.as_ref().is_some_and(|own| {
        own.kind == other.kind
            && own.set_apart <= other.set_apart
            && own.through.is_subset(&other.through)
    })
}

/// One field of one class shows in every call that has such an object.
fn has_same_fields(known: &ComparedCall, other: &ComparedCall) -> bool {
    let fields = |own: &ComparedCall| {
        let changes = own.made[NEW].outcome.changes_from(&own.made[OLD].outcome).into_iter();
        let field = |own: ChangedObservation| {
            Some((own.expression.rsplit_once('.')?.1.to_owned(), own.values))
        };
        changes.map(field).collect::<Option<BTreeSet<_>>>().filter(|fields| !fields.is_empty())
    };
    fields(other).zip(fields(known)).is_some_and(|(other, known)| other.is_subset(&known))
}

/// If its receiver or an argument differs already, the call that made that is the one to show.
fn earliest(compared: ComparedCall, comparer: &mut CallComparer) -> Result<ComparedCall, Error> {
    let mut calls = earlier_calls(&compared.call);
    calls.retain(|call| comparer.trust(call) >= comparer.trust(&compared.call));
    calls.truncate(REDUCTIONS_IN_A_ROUND);
    let counts_as_much = |own: &ComparedCall| {
        let pair = own.difference.as_ref().zip(compared.difference.as_ref());
        pair.is_some_and(|(own, whole)| own.set_apart <= whole.set_apart)
    };
    let earlier = comparer.compare(calls, CallPace::Together)?.into_iter().find(counts_as_much);
    let alone = comparer.compare(Vec::from_iter(earlier.map(|own| own.call)), CallPace::Apart)?;
    Ok(alone.into_iter().find(counts_as_much).unwrap_or(compared))
}

fn shrink(
    first: ComparedCall,
    deadline: Instant,
    comparer: &mut CallComparer,
) -> Result<ComparedCall, Error> {
    let endings = |own: &ComparedCall| own.made.each_ref().map(|made| made.outcome.ending);
    let (mut best, mut passed_over) = (first.clone(), 0);
    for _ in (0..MOST_SHRINKING_ROUNDS).take_while(|_| Instant::now() < deadline) {
        let smaller =
            call_reductions(&best.call).into_iter().skip(passed_over).take(REDUCTIONS_IN_A_ROUND);
        let (smaller, Some(difference)) = (Vec::from_iter(smaller), best.difference.clone()) else {
            break;
        };
        if smaller.is_empty() {
            break;
        }
        let mut compared = comparer.compare(smaller, CallPace::Together)?.into_iter();
        match compared.find(|own| {
            is_like(own, &difference)
                && endings(own) == endings(&best)
                && comparer.trust(&own.call) >= comparer.trust(&best.call)
        }) {
            Some(better) => (best, passed_over) = (better, 0),
            None => passed_over += REDUCTIONS_IN_A_ROUND,
        }
    }
    let Some(difference) = best.difference else { return Ok(first) };
    let alone = comparer.compare(vec![best.call], CallPace::Apart)?;
    Ok(alone.into_iter().find(|own| is_like(own, &difference)).unwrap_or(first))
}
