//! Checks the known relations on one function.

use fastrand::Rng;

use super::catalogue::KnownRelation;
use super::finding::{
    CallOutcome, FunctionCaller, ObservedCall, OrSkip, RelationFinding, RelationTrial, SkipReason,
    TestTerm,
};
use super::function::{ArgumentForm, CallVariant, ElementType, SubjectFunction};
use super::inputs::ArgumentGenerator;
use super::shrink::shrink;
use super::value::{PlainValue, RelationOp, UnaryOp};
use crate::options::SearchOptions;

/// A relation holds only if the function accepts at least one follow-up input in so many.
const FOLLOW_UPS_FOR_ONE_ACCEPTED: usize = 10;

/// A finding for each relation that fits the function's input.
pub type KnownFindings = Vec<(&'static KnownRelation, RelationFinding)>;

pub fn check_known(
    (index, function): (usize, &SubjectFunction),
    search: &SearchOptions,
    caller: &mut dyn FunctionCaller,
) -> OrSkip<KnownFindings> {
    if let Some(obstacle) = &function.obstacle {
        return Err(SkipReason(obstacle.clone()));
    }
    // `x * 2` accepts a list too, though it is not meant to.
    function.likely_kind().ok_or_else(|| SkipReason(NO_DATA.into()))?;
    let sources = &source_calls((index, function), search, caller)?;
    let (mut findings, tolerance) = (Vec::new(), search.tolerance_for(function));
    for relation in KnownRelation::of_kind(sources.generator.kind) {
        let mut check = KnownRelationCheck { relation, sources, tolerance, caller };
        findings.extend(check.run(search)?.map(|finding| (relation, finding)));
    }
    Ok(findings)
}

struct KnownRelationCheck<'a> {
    relation: &'static KnownRelation,
    sources: &'a SourceCalls,
    tolerance: f64,
    caller: &'a mut dyn FunctionCaller,
}

impl KnownRelationCheck<'_> {
    /// None if the relation fits no source.
    fn run(&mut self, search: &SearchOptions) -> OrSkip<Option<RelationFinding>> {
        let mut random = search.random(self.relation.name);
        let (mut held, mut undefined) = (Vec::new(), Vec::new());
        for source in &self.sources.calls {
            let seed = random.u64(..);
            match self.trial(source, seed)? {
                None => {}
                Some(trial) if !trial.is_defined() => undefined.push((trial, seed)),
                Some(trial) if trial.holds() => held.push(trial),
                Some(trial) => {
                    return Ok(Some(RelationFinding::Violated(self.shrunk(&trial, seed)?)));
                }
            }
        }
        // The same elements in another order lie in no other range, so each must be accepted.
        let is_reordered = self.relation.comparison == RelationOp::Equal;
        let most_for_one = if is_reordered { 1 } else { FOLLOW_UPS_FOR_ONE_ACCEPTED };
        if held.len() * most_for_one < held.len() + undefined.len() {
            let (trial, seed) = undefined.swap_remove(0);
            return Ok(Some(RelationFinding::Rejected(self.shrunk(&trial, seed)?)));
        }
        Ok((!held.is_empty()).then(|| RelationFinding::holding(held)))
    }

    /// None if the relation does not fit the source, or leaves it as it is.
    fn trial(&mut self, source: &ObservedCall, seed: u64) -> OrSkip<Option<RelationTrial>> {
        let is_data = self.sources.generator.is_data(&source.arguments);
        let arguments = self.relation.follow_up(&source.arguments, &is_data, seed);
        let Some(arguments) = arguments.filter(|changed| *changed != source.arguments) else {
            return Ok(None);
        };
        let calls = vec![source.clone(), self.caller.observe(&source.variant, arguments)?];
        let side = |call: &ObservedCall| {
            let literals = call.arguments.iter().cloned().map(TestTerm::Literal).collect();
            let result = Box::new(TestTerm::Call(call.variant.clone(), literals));
            Some((TestTerm::Unary(UnaryOp::Sum, result), result_sum(&call.outcome)?))
        };
        let sides = side(&calls[0]).zip(side(&calls[1])).map(Into::into);
        let (comparison, tolerance) = (self.relation.comparison, self.tolerance);
        Ok(Some(RelationTrial { calls, comparison, tolerance, sides }))
    }

    /// The smaller counterexample fails in the same manner.
    fn shrunk(&mut self, trial: &RelationTrial, seed: u64) -> OrSkip<RelationTrial> {
        let (source, domains) = (&trial.calls[0], &self.sources.generator.domains);
        let mut refute = |arguments: &[PlainValue]| {
            let source = self.caller.observe(&source.variant, arguments.to_vec())?;
            if result_sum(&source.outcome).is_none() {
                return Ok(None);
            }
            for seed in [0, seed] {
                let found = self.trial(&source, seed)?.filter(|found| found.fails_like(trial));
                if found.is_some() {
                    return Ok(found);
                }
            }
            Ok(None)
        };
        let start = refute(&source.arguments)?.unwrap_or_else(|| trial.clone());
        Ok(shrink(domains, (source.arguments.clone(), start), refute))
    }
}

const MOST_VARIANTS: usize = 40;
/// Inputs that the first variants are tried on, and how many of them one must accept. A function of
/// one length, or with several indices, accepts few.
const ATTEMPTS: usize = 150;
const ATTEMPTS_FOR_UNLIKELY_VARIANTS: usize = 30;
const ATTEMPTS_FOR_EACH_INDEX: usize = 40;
const ENOUGH_ACCEPTED: usize = 2;
const ATTEMPTS_FOR_EACH_SOURCE: usize = 30;

struct SourceCalls {
    generator: ArgumentGenerator,
    /// Each returned numbers, none of them NaN.
    calls: Vec<ObservedCall>,
}

/// Finds out how the function can be called, and inputs that it accepts.
fn source_calls(
    (index, function): (usize, &SubjectFunction),
    search: &SearchOptions,
    caller: &mut dyn FunctionCaller,
) -> OrSkip<SourceCalls> {
    let random = search.random(&function.title());
    let mut finder = InputFinder { caller, random, first_error: None, bad_result: None };
    for forms in combinations(function) {
        let variant = CallVariant { function: index, forms };
        let Some(generator) = finder.suitable(&variant, &function.forms(&variant), search.size)?
        else {
            continue;
        };
        let attempts = search.trials * ATTEMPTS_FOR_EACH_SOURCE;
        let calls = finder.accepted(&variant, &generator, attempts, search.trials)?;
        for call in calls.iter().take(10) {
            let again = finder.caller.call(&variant, &call.arguments)?;
            if !agree(&call.outcome, &again, search.tolerance_for(function)) {
                return Err(SkipReason("it gives different results for the same input".into()));
            }
        }
        if !calls.is_empty() {
            return Ok(SourceCalls { generator, calls });
        }
    }
    let rejection = finder.first_error.map(|cause| format!("it rejects the inputs: {cause}"));
    Err(SkipReason(finder.bad_result.or(rejection).unwrap_or_else(|| NO_DATA.into())))
}

const NO_DATA: &str = "it takes no sequence or matrix of numbers, or it takes text";
const NO_NUMBERS: &str = "it returns text or NaN";

/// The sum of a result that is numbers.
fn result_sum(outcome: &CallOutcome) -> Option<PlainValue> {
    let CallOutcome::Returned(value) = outcome else { return None };
    UnaryOp::Sum.apply(value).filter(|sum| !sum.has_nan())
}

fn agree(first: &CallOutcome, again: &CallOutcome, tolerance: f64) -> bool {
    let sums = result_sum(first).zip(result_sum(again));
    sums.is_some_and(|(a, b)| RelationOp::Equal.holds(&a, &b, tolerance))
}

/// The forms of all parameters, those with the likelier ones first.
fn combinations(function: &SubjectFunction) -> Vec<Vec<usize>> {
    function.parameters.iter().fold(vec![Vec::new()], |starts, parameter| {
        let longer = |start: Vec<_>| {
            (0..parameter.forms.len()).map(move |form| [&start[..], &[form]].concat())
        };
        let mut all: Vec<Vec<usize>> = starts.into_iter().flat_map(longer).collect();
        all.sort_by_key(|forms| forms.iter().sum::<usize>());
        all.truncate(MOST_VARIANTS);
        all
    })
}

struct InputFinder<'c> {
    caller: &'c mut dyn FunctionCaller,
    random: Rng,
    /// The first error, and what was wrong with the first result that had no sum.
    first_error: Option<String>,
    bad_result: Option<String>,
}

impl InputFinder<'_> {
    fn suitable(
        &mut self,
        variant: &CallVariant,
        forms: &[ArgumentForm],
        size: usize,
    ) -> OrSkip<Option<ArgumentGenerator>> {
        let scalars = |element| {
            forms.iter().filter(|form| **form == ArgumentForm { rank: 0, element }).count()
        };
        let is_likely = variant.forms.iter().sum::<usize>() <= 1;
        let attempts = if is_likely { ATTEMPTS } else { ATTEMPTS_FOR_UNLIKELY_VARIANTS };
        let attempts = attempts + ATTEMPTS_FOR_EACH_INDEX * scalars(ElementType::Integer);
        let wanted = if scalars(ElementType::Number) > 0 { attempts } else { ENOUGH_ACCEPTED };
        let mut best = (ENOUGH_ACCEPTED, None);
        for shares in [false, true].into_iter().take(1 + scalars(ElementType::Number)) {
            let Some(generator) = ArgumentGenerator::new(forms, size, shares) else { continue };
            let accepted = self.accepted(variant, &generator, attempts, wanted)?.len();
            if accepted >= best.0 {
                best = (2 * accepted, Some(generator));
            }
        }
        Ok(best.1)
    }

    fn accepted(
        &mut self,
        variant: &CallVariant,
        generator: &ArgumentGenerator,
        attempts: usize,
        wanted: usize,
    ) -> OrSkip<Vec<ObservedCall>> {
        let mut calls = Vec::new();
        for _ in 0..attempts {
            let call = self.caller.observe(variant, generator.draw(&mut self.random))?;
            match call.outcome {
                _ if result_sum(&call.outcome).is_some() => calls.push(call),
                CallOutcome::Raised(cause) => _ = self.first_error.get_or_insert(cause),
                CallOutcome::Unreadable(cause) => _ = self.bad_result.get_or_insert(cause),
                CallOutcome::Returned(_) => _ = self.bad_result.get_or_insert(NO_NUMBERS.into()),
            }
            if calls.len() == wanted {
                break;
            }
        }
        Ok(calls)
    }
}
