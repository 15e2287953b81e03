//! Makes a counterexample smaller: fewer elements first, then simpler ones.

use super::finding::{OrSkip, RelationTrial};
use super::inputs::InputDomain;
use super::value::PlainValue;

/// The most candidates that are tried.
const BUDGET: usize = 400;

/// `refute` gives a counterexample on those inputs, if it finds one.
pub fn shrink(
    domains: &[InputDomain],
    (mut inputs, mut trial): (Vec<PlainValue>, RelationTrial),
    mut refute: impl FnMut(&[PlainValue]) -> OrSkip<Option<RelationTrial>>,
) -> RelationTrial {
    let mut budget = BUDGET;
    // A step that failed will likely fail again, so each search goes on from the last success.
    let (mut next, mut has_shrunk) = (0, false);
    while budget > 0 {
        let Some(step) = steps(&inputs).nth(next) else {
            if !has_shrunk {
                break;
            }
            (next, has_shrunk) = (0, false);
            continue;
        };
        next += 1;
        let Some(smaller) = step.apply(domains, &inputs) else { continue };
        budget -= 1;
        let Ok(found) = refute(&smaller) else { break };
        if let Some(found) = found {
            (inputs, trial, next, has_shrunk) = (smaller, found, next - 1, true);
        }
    }
    trial
}

#[derive(Clone, Copy)]
enum ShrinkStep {
    /// Drops a position from the rows or columns of every input that is long enough.
    Drop { at: usize, rows: bool, columns: bool },
    /// Moves one element, or with none all those of an input.
    Simplify { input: usize, element: Option<usize>, how: Simplification },
}

#[derive(Clone, Copy)]
enum Simplification {
    Simplest,
    OneAway,
    Whole,
    Halfway,
}

fn steps(inputs: &[PlainValue]) -> impl Iterator<Item = ShrinkStep> {
    use Simplification::*;
    let longest =
        inputs.iter().map(|input| input.items().len().max(input.width())).max().unwrap_or(0);
    let drops = [(true, true), (true, false), (false, true)].into_iter();
    let drops = drops.take(if inputs.iter().any(|input| input.rank() > 1) { 3 } else { 1 });
    let drops = drops.flat_map(move |(rows, columns)| {
        (0..longest).map(move |at| ShrinkStep::Drop { at, rows, columns })
    });
    let moves = inputs.iter().enumerate().flat_map(|(input, value)| {
        let elements = [None].into_iter().chain((0..value.leaves().len()).map(Some));
        elements.flat_map(move |element| {
            let step = |how| ShrinkStep::Simplify { input, element, how };
            [Simplest, OneAway, Whole, Halfway].map(step)
        })
    });
    drops.chain(moves)
}

impl ShrinkStep {
    /// None if it changes nothing, or leaves a domain.
    fn apply(self, domains: &[InputDomain], inputs: &[PlainValue]) -> Option<Vec<PlainValue>> {
        let mut smaller = inputs.to_vec();
        match self {
            Self::Drop { at, rows, columns } => {
                for (input, domain) in smaller.iter_mut().zip(domains) {
                    let mut shorter = input.clone();
                    if let (true, PlainValue::List(all)) = (columns, &mut shorter) {
                        all.iter_mut().for_each(|row| drop_item(row, at));
                    }
                    if rows {
                        drop_item(&mut shorter, at);
                    }
                    if domain.admits_lengths(&shorter) {
                        *input = shorter;
                    }
                }
            }
            Self::Simplify { input, element, how } => {
                let mut positions = 0..;
                smaller[input] = inputs[input].map(&mut |leaf| {
                    let is_chosen = element.is_none() || element == positions.next();
                    let simpler = how.apply(&domains[input], leaf).filter(|_| is_chosen);
                    simpler.unwrap_or_else(|| leaf.clone())
                });
            }
        }
        (smaller != inputs).then_some(smaller)
    }
}

fn drop_item(list: &mut PlainValue, at: usize) {
    match list {
        PlainValue::List(items) if at < items.len() => drop(items.remove(at)),
        _ => {}
    }
}

impl Simplification {
    /// Whole numbers are simpler than others, and then those nearer to the simplest.
    fn apply(self, domain: &InputDomain, leaf: &PlainValue) -> Option<PlainValue> {
        let (number, simplest) = (leaf.number()?, domain.simplest());
        let simpler = match self {
            Self::Simplest => simplest,
            Self::OneAway => (simplest + (number - simplest).signum()).trunc(),
            Self::Whole => number.round(),
            Self::Halfway => (simplest + (number - simplest) / 2.0).trunc(),
        };
        let cost = |n: f64| (n != simplest && n.fract() != 0.0, (n - simplest).abs());
        let is_simpler = cost(simpler) < cost(number) && domain.range.contains(&simpler);
        is_simpler.then(|| domain.element(simpler))
    }
}
