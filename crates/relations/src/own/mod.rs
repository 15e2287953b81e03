//! Checks a relation of the user's own.

mod evaluation;
mod formula;

pub use formula::{BadFormula, Formula};

use evaluation::Evaluation;

use crate::domain::Texture;
use crate::shrink::shrink;
use crate::{Caller, Claim, Domain, Finding, Function, Halt, Search, Value};

#[derive(Clone, Debug)]
pub struct OwnRelation {
    pub name: String,
    pub formula: Formula,
    /// In the order that the formula was parsed with.
    pub inputs: Vec<Domain>,
    pub tolerance: Option<f64>,
}

impl OwnRelation {
    /// `f` stands for the functions named `subject`. The user has said what the inputs may be, so
    /// an error or NaN on one of them is a violation.
    pub fn check(
        &self,
        (functions, subject): (&[Function], &str),
        search: &Search,
        caller: &mut dyn Caller,
    ) -> Result<Finding, Halt> {
        let mut claim_on = |inputs: &[Value], twist| -> Result<Claim, Halt> {
            let (calls, random) = (Vec::new(), fastrand::Rng::with_seed(twist));
            let mut evaluation = Evaluation { functions, subject, inputs, caller, calls, random };
            let sides = evaluation.sides(&self.formula)?;
            let needed =
                evaluation.calls.iter().map(|it| search.tolerance_for(&functions[it.way.function]));
            let tolerance = self.tolerance.unwrap_or(needed.fold(search.tolerance, f64::max));
            Ok(Claim {
                calls: evaluation.calls,
                comparison: self.formula.comparison,
                tolerance,
                sides,
            })
        };
        let (mut random, mut held) = (search.random(&self.name), Vec::new());
        for _ in 0..search.trials {
            let (inputs, twist) = (self.draw(&mut random), random.u64(..));
            let claim = claim_on(&inputs, twist)?;
            if !claim.holds() {
                let is_defined = claim.is_defined();
                let fails_alike = |it: &Claim| !it.holds() && it.is_defined() == is_defined;
                let refute =
                    |inputs: &[Value]| Ok(Some(claim_on(inputs, twist)?).filter(fails_alike));
                return Ok(Finding::Violated(shrink(&self.inputs, (inputs, claim), refute)));
            }
            held.push(claim);
        }
        Ok(Finding::holding(held))
    }

    /// Inputs with the same range of lengths get the same length.
    fn draw(&self, random: &mut fastrand::Rng) -> Vec<Value> {
        let (shares, texture) = ([random.f64(), random.f64()], Texture::draw(random));
        let draw = |it: &Domain| it.draw(shares.map(|share| it.length(share)), texture, random);
        self.inputs.iter().map(draw).collect()
    }
}
