//! Checks the known relations on one function.

use crate::claim::Term;
use crate::operation::Unary;
use crate::shrink::shrink;
use crate::trial::{self, NO_DATA, Sources};
use crate::{Call, Caller, Claim, Comparison, Finding, Function, Halt, Relation, Search, Value};

/// A relation holds only if the function accepts at least one follow-up input in so many.
const FOLLOW_UPS_FOR_ONE_ACCEPTED: usize = 10;

/// A finding for each relation that fits the function's input.
pub fn check_known(
    (index, function): (usize, &Function),
    search: &Search,
    caller: &mut dyn Caller,
) -> Result<Vec<(&'static Relation, Finding)>, Halt> {
    if let Some(obstacle) = &function.obstacle {
        return Err(Halt(obstacle.clone()));
    }
    // `x * 2` accepts a list too, though it is not meant to.
    function.likely_family().ok_or_else(|| Halt(NO_DATA.into()))?;
    let sources = &trial::sources((index, function), search, caller)?;
    let mut findings = Vec::new();
    for relation in sources.arguments.family.relations() {
        let mut check =
            Check { relation, sources, tolerance: search.tolerance_for(function), caller };
        findings.extend(check.run(search)?.map(|finding| (relation, finding)));
    }
    Ok(findings)
}

struct Check<'a> {
    relation: &'static Relation,
    sources: &'a Sources,
    tolerance: f64,
    caller: &'a mut dyn Caller,
}

impl Check<'_> {
    /// None if the relation fits no source.
    fn run(&mut self, search: &Search) -> Result<Option<Finding>, Halt> {
        let mut random = search.random(self.relation.name);
        let (mut held, mut undefined) = (Vec::new(), Vec::new());
        for source in &self.sources.calls {
            let twist = random.u64(..);
            match self.claim(source, twist)? {
                None => {}
                Some(claim) if !claim.is_defined() => undefined.push((claim, twist)),
                Some(claim) if claim.holds() => held.push(claim),
                Some(claim) => return Ok(Some(Finding::Violated(self.shrunk(claim, twist)?))),
            }
        }
        // The same elements in another order lie in no other range, so each must be accepted.
        let is_rearranged = self.relation.comparison == Comparison::Equal;
        let most_for_one = if is_rearranged { 1 } else { FOLLOW_UPS_FOR_ONE_ACCEPTED };
        if held.len() * most_for_one < held.len() + undefined.len() {
            let (claim, twist) = undefined.swap_remove(0);
            return Ok(Some(Finding::Rejected(self.shrunk(claim, twist)?)));
        }
        Ok((!held.is_empty()).then(|| Finding::holding(held)))
    }

    /// None if the relation does not fit the source, or leaves it as it is.
    fn claim(&mut self, source: &Call, twist: u64) -> Result<Option<Claim>, Halt> {
        let is_data = self.sources.arguments.is_data(&source.arguments);
        let arguments = self.relation.follow_up(&source.arguments, &is_data, twist);
        let Some(arguments) = arguments.filter(|it| *it != source.arguments) else {
            return Ok(None);
        };
        let outcome = self.caller.call(&source.way, &arguments)?;
        let calls = vec![source.clone(), Call { way: source.way.clone(), arguments, outcome }];
        let side = |call: &Call| {
            let literals = call.arguments.iter().cloned().map(Term::Literal).collect();
            let term = Term::Unary(Unary::Sum, Box::new(Term::Call(call.way.clone(), literals)));
            Some((term, trial::sum(&call.outcome)?))
        };
        let sides = side(&calls[0]).zip(side(&calls[1])).map(Into::into);
        let (comparison, tolerance) = (self.relation.comparison, self.tolerance);
        Ok(Some(Claim { calls, comparison, tolerance, sides }))
    }

    /// The smaller counterexample fails in the same manner.
    fn shrunk(&mut self, claim: Claim, twist: u64) -> Result<Claim, Halt> {
        let (source, is_defined) = (claim.calls[0].clone(), claim.is_defined());
        let domains = &self.sources.arguments.domains;
        let mut refute = |arguments: &[Value]| {
            let outcome = self.caller.call(&source.way, arguments)?;
            if trial::sum(&outcome).is_none() {
                return Ok(None);
            }
            let source = Call { way: source.way.clone(), arguments: arguments.to_vec(), outcome };
            for twist in [0, twist] {
                let claim = self.claim(&source, twist)?;
                if claim.as_ref().is_some_and(|it| it.is_defined() == is_defined && !it.holds()) {
                    return Ok(claim);
                }
            }
            Ok(None)
        };
        let claim = refute(&source.arguments)?.unwrap_or(claim);
        Ok(shrink(domains, (source.arguments.clone(), claim), refute))
    }
}
