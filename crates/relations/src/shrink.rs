//! Makes a counterexample smaller: fewer elements first, then simpler ones.

use crate::{Claim, Domain, Halt, Value};

/// The most candidates that are tried.
const BUDGET: usize = 400;

/// `refute` gives a counterexample on those inputs, if it finds one.
pub(crate) fn shrink(
    domains: &[Domain],
    (mut inputs, mut claim): (Vec<Value>, Claim),
    mut refute: impl FnMut(&[Value]) -> Result<Option<Claim>, Halt>,
) -> Claim {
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
            (inputs, claim, next, has_shrunk) = (smaller, found, next - 1, true);
        }
    }
    claim
}

#[derive(Clone, Copy)]
enum Step {
    /// Drops a position from the rows or columns of every input that is long enough.
    Drop { at: usize, rows: bool, columns: bool },
    /// Moves one element, or with none all those of an input.
    Simplify { input: usize, element: Option<usize>, how: Simpler },
}

#[derive(Clone, Copy)]
enum Simpler {
    Simplest,
    OneAway,
    Whole,
    Halfway,
}

fn steps(inputs: &[Value]) -> impl Iterator<Item = Step> {
    use Simpler::*;
    let longest = inputs.iter().map(|it| it.items().len().max(it.width())).max().unwrap_or(0);
    let drops = [(true, true), (true, false), (false, true)].into_iter();
    let drops = drops.take(if inputs.iter().any(|it| it.rank() > 1) { 3 } else { 1 });
    let drops = drops.flat_map(move |(rows, columns)| {
        (0..longest).map(move |at| Step::Drop { at, rows, columns })
    });
    let moves = inputs.iter().enumerate().flat_map(|(input, value)| {
        let elements = [None].into_iter().chain((0..value.leaves().len()).map(Some));
        elements.flat_map(move |element| {
            [Simplest, OneAway, Whole, Halfway].map(|how| Step::Simplify { input, element, how })
        })
    });
    drops.chain(moves)
}

impl Step {
    /// None if it changes nothing, or leaves a domain.
    fn apply(self, domains: &[Domain], inputs: &[Value]) -> Option<Vec<Value>> {
        let mut smaller = inputs.to_vec();
        match self {
            Self::Drop { at, rows, columns } => {
                for (input, domain) in smaller.iter_mut().zip(domains) {
                    let mut shorter = input.clone();
                    if let (true, Value::List(all)) = (columns, &mut shorter) {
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

fn drop_item(list: &mut Value, at: usize) {
    match list {
        Value::List(items) if at < items.len() => drop(items.remove(at)),
        _ => {}
    }
}

impl Simpler {
    /// Whole numbers are simpler than others, and then those nearer to the simplest.
    fn apply(self, domain: &Domain, leaf: &Value) -> Option<Value> {
        let (number, simplest) = (leaf.number()?, domain.simplest());
        let simpler = match self {
            Self::Simplest => simplest,
            Self::OneAway => (simplest + (number - simplest).signum()).trunc(),
            Self::Whole => number.round(),
            Self::Halfway => (simplest + (number - simplest) / 2.0).trunc(),
        };
        let cost = |it: f64| (it != simplest && it.fract() != 0.0, (it - simplest).abs());
        let is_simpler = cost(simpler) < cost(number) && domain.range.contains(&simpler);
        is_simpler.then(|| domain.element(simpler))
    }
}
