//! Makes calls on both versions, and says how they differ and whether that counts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use runsayer_execute::search::{CallDrivers, CallPace, MadeCall, NEW, OLD, SetApart};
use runsayer_job::Error;
use runsayer_trace::SiteKey;
use runsayer_trace::call_outcome::{CallEnding, CallOutcome, DifferenceKind};
use runsayer_trace::term::{CallTerm, FunctionAccess, FunctionSignature, without_overload};

use super::patch::{Patch, Reach, ReachReader};

/// A call with what each version did.
#[derive(Clone)]
pub(super) struct ComparedCall {
    pub call: CallTerm,
    pub made: [MadeCall; 2],
    pub reach: Reach,
    pub difference: Option<Difference>,
}

/// Calls that differ alike show one change. Those that count come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Difference {
    pub set_apart: Option<SetApart>,
    pub kind: DifferenceKind,
    pub through: BTreeSet<String>,
}

/// Whether a function's calls may be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    /// It is the project's own affair, and a caller was edited with it.
    None,
    Private,
    Public,
}

pub(super) struct CallComparer<'c, 'd> {
    pub drivers: &'c mut CallDrivers<'d>,
    readers: [ReachReader<'c>; 2],
    trust: BTreeMap<String, Trust>,
    /// Pairs of a function and an expression, without its digits, that varies by itself.
    pub noise: BTreeSet<(String, String)>,
    /// The calls that the command itself made, whose arguments are beyond doubt.
    pub real: HashSet<CallTerm>,
    pub reached: HashSet<SiteKey>,
    pub compared: usize,
}

impl<'c, 'd> CallComparer<'c, 'd> {
    pub fn new(
        drivers: &'c mut CallDrivers<'d>,
        patch: &'c Patch,
        functions: &BTreeMap<String, FunctionSignature>,
    ) -> Self {
        let trust = |(name, signature): (&String, &FunctionSignature)| {
            let trust = match signature.access {
                FunctionAccess::Public => Trust::Public,
                _ if patch.has_edited_caller(without_overload(name)) => Trust::None,
                FunctionAccess::Inner => Trust::Public,
                FunctionAccess::Private => Trust::Private,
            };
            (name.clone(), trust)
        };
        let (readers, trust) = (
            [OLD, NEW].map(|side| ReachReader::new(patch, side)),
            functions.iter().map(trust).collect(),
        );
        Self {
            drivers,
            readers,
            trust,
            noise: BTreeSet::new(),
            real: HashSet::new(),
            reached: HashSet::new(),
            compared: 0,
        }
    }

    /// That of the least trusted function in it.
    pub fn trust(&self, call: &CallTerm) -> Trust {
        let steps = call.steps().into_iter().filter(|step| !step.function.is_empty());
        let trust = |function| match self.trust.get(function) {
            _ if self.drivers.stopped.contains(function) => Trust::None,
            known => known.copied().unwrap_or(Trust::Private),
        };
        steps.map(|step| trust(&step.function)).min().unwrap_or(Trust::None)
    }

    /// The base is asked only about the calls that reach the patch.
    pub fn compare(
        &mut self,
        calls: Vec<CallTerm>,
        pace: CallPace,
    ) -> Result<Vec<ComparedCall>, Error> {
        let now = self.drivers.make(NEW, &Vec::from_iter(&calls), pace)?;
        let mut compared = Vec::new();
        for (call, made) in calls.into_iter().zip(now) {
            let mut reach = Reach::default();
            self.readers[NEW].add(&mut reach, &made.trace, &self.drivers.units[NEW]);
            if made.was_made() && !reach.functions.is_empty() {
                self.reached.extend(&reach.statements);
                compared.push(ComparedCall {
                    call,
                    made: [MadeCall::default(), made],
                    reach,
                    difference: None,
                });
            }
        }
        let then =
            self.drivers.make(OLD, &Vec::from_iter(compared.iter().map(|own| &own.call)), pace)?;
        for (own, made) in compared.iter_mut().zip(then) {
            self.readers[OLD].add(&mut own.reach, &made.trace, &self.drivers.units[OLD]);
            own.made[OLD] = made;
            self.compared += usize::from(!matches!(
                own.made[OLD].outcome.ending,
                CallEnding::Skipped | CallEnding::Absent
            ));
            self.judge(own);
        }
        Ok(compared)
    }

    /// Takes the noise out of its outcomes, and finds its difference.
    pub fn judge(&self, compared: &mut ComparedCall) {
        let function = &compared.call.step.function;
        for made in compared.made.iter_mut().filter(|_| !self.noise.is_empty()) {
            made.outcome
                .seen
                .retain(|(expression, _)| !self.noise.contains(&noise_key(function, expression)));
        }
        let [old, new] = compared.made.each_ref().map(|made| &made.outcome);
        compared.difference = new.difference_from(old).and_then(|kind| {
            // Code that chooses to refuse a value has thought about its type.
            let is_meant = [old, new].iter().any(|side| side.ending == CallEnding::Raised)
                && [old, new].iter().any(|side| side.ending == CallEnding::Returned);
            let set_apart = match self.trust(&compared.call) {
                Trust::None => return None,
                Trust::Private if !self.real.contains(&compared.call) => Some(SetApart::Private),
                _ if old.uses_chance || new.uses_chance => Some(SetApart::Chance),
                _ if compared.call.has_unexpected_type() && !is_meant => {
                    Some(SetApart::UnexpectedType)
                }
                _ => None,
            };
            Some(Difference { set_apart, kind, through: compared.reach.functions.clone() })
        });
    }

    /// Notes what differs between two outcomes of one version. False if they end in different ways.
    pub fn note_noise(
        &mut self,
        call: &CallTerm,
        first: &CallOutcome,
        again: &CallOutcome,
    ) -> bool {
        if first.ending == again.ending {
            let varying = again.changes_from(first).into_iter();
            self.noise
                .extend(varying.map(|change| noise_key(&call.step.function, &change.expression)));
        }
        first.ending == again.ending
    }
}

fn noise_key(function: &str, expression: &str) -> (String, String) {
    (function.to_owned(), expression.replace(|own: char| own.is_ascii_digit(), ""))
}
