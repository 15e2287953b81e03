//! Finds out how a function can be called, and inputs that it accepts.

use fastrand::Rng;

use crate::arguments::Arguments;
use crate::operation::Unary;
use crate::{Call, Caller, Comparison, Element, Form, Function, Halt, Outcome, Search, Value, Way};

const MOST_WAYS: usize = 40;
/// Inputs that the first ways are tried on, and how many of them one must accept. A function of
/// one length, or with several indices, accepts few.
const ATTEMPTS: usize = 150;
const ATTEMPTS_FOR_UNLIKELY_WAYS: usize = 30;
const ATTEMPTS_FOR_EACH_INDEX: usize = 40;
const ENOUGH_ACCEPTED: usize = 2;
const ATTEMPTS_FOR_EACH_SOURCE: usize = 30;

pub(crate) struct Sources {
    pub arguments: Arguments,
    /// Each returned numbers, none of them NaN.
    pub calls: Vec<Call>,
}

pub(crate) fn sources(
    (index, function): (usize, &Function),
    search: &Search,
    caller: &mut dyn Caller,
) -> Result<Sources, Halt> {
    let random = search.random(&format!("{}{}", function.name, function.signature));
    let mut trial = Trial { caller, random, rejection: None, uselessness: None };
    for forms in combinations(function) {
        let way = Way { function: index, forms };
        let Some(arguments) = trial.suitable(&way, &function.forms(&way), search.size)? else {
            continue;
        };
        let attempts = search.trials * ATTEMPTS_FOR_EACH_SOURCE;
        let calls = trial.accepted(&way, &arguments, attempts, search.trials)?;
        for call in calls.iter().take(10) {
            let again = trial.caller.call(&way, &call.arguments)?;
            if !agree(&call.outcome, &again, search.tolerance_for(function)) {
                return Err(Halt("it gives different results for the same input".into()));
            }
        }
        if !calls.is_empty() {
            return Ok(Sources { arguments, calls });
        }
    }
    Err(Halt(trial.uselessness.or(trial.rejection).unwrap_or_else(|| NO_DATA.into())))
}

pub(crate) const NO_DATA: &str = "it takes no sequence or matrix of numbers, or it takes text";

/// The sum of a result that is numbers.
pub(crate) fn sum(outcome: &Outcome) -> Option<Value> {
    let Outcome::Returned(value) = outcome else { return None };
    Unary::Sum.apply(value).filter(|sum| !sum.has_nan())
}

fn agree(first: &Outcome, again: &Outcome, tolerance: f64) -> bool {
    sum(first).zip(sum(again)).is_some_and(|(a, b)| Comparison::Equal.holds(&a, &b, tolerance))
}

/// The forms of all parameters, those with the likelier ones first.
fn combinations(function: &Function) -> Vec<Vec<usize>> {
    function.parameters.iter().fold(vec![Vec::new()], |starts, parameter| {
        let longer =
            |start: Vec<_>| (0..parameter.forms.len()).map(move |it| [&start[..], &[it]].concat());
        let mut all: Vec<Vec<usize>> = starts.into_iter().flat_map(longer).collect();
        all.sort_by_key(|forms| forms.iter().sum::<usize>());
        all.truncate(MOST_WAYS);
        all
    })
}

struct Trial<'c> {
    caller: &'c mut dyn Caller,
    random: Rng,
    /// The first error, and what was wrong with the first result that had no sum.
    rejection: Option<String>,
    uselessness: Option<String>,
}

impl Trial<'_> {
    fn suitable(
        &mut self,
        way: &Way,
        forms: &[Form],
        size: usize,
    ) -> Result<Option<Arguments>, Halt> {
        let scalars = |element| forms.iter().filter(|it| **it == Form { rank: 0, element }).count();
        let is_likely = way.forms.iter().sum::<usize>() <= 1;
        let attempts = if is_likely { ATTEMPTS } else { ATTEMPTS_FOR_UNLIKELY_WAYS };
        let attempts = attempts + ATTEMPTS_FOR_EACH_INDEX * scalars(Element::Integer);
        let wanted = if scalars(Element::Number) > 0 { attempts } else { ENOUGH_ACCEPTED };
        let mut best = (ENOUGH_ACCEPTED, None);
        for shares in [false, true].into_iter().take(1 + scalars(Element::Number)) {
            let Some(arguments) = Arguments::new(forms, size, shares) else { continue };
            let accepted = self.accepted(way, &arguments, attempts, wanted)?.len();
            if accepted >= best.0 {
                best = (2 * accepted, Some(arguments));
            }
        }
        Ok(best.1)
    }

    fn accepted(
        &mut self,
        way: &Way,
        arguments: &Arguments,
        attempts: usize,
        wanted: usize,
    ) -> Result<Vec<Call>, Halt> {
        let mut calls = Vec::new();
        for _ in 0..attempts {
            let arguments = arguments.draw(&mut self.random);
            let outcome = self.caller.call(way, &arguments)?;
            if sum(&outcome).is_some() {
                calls.push(Call { way: way.clone(), arguments, outcome });
                if calls.len() == wanted {
                    break;
                }
                continue;
            }
            match outcome {
                Outcome::Raised(cause) => {
                    self.rejection.get_or_insert(format!("it rejects the inputs: {cause}"))
                }
                Outcome::Unreadable(cause) => self.uselessness.get_or_insert(cause),
                Outcome::Returned(_) => {
                    self.uselessness.get_or_insert("it returns text or NaN".into())
                }
            };
        }
        Ok(calls)
    }
}
