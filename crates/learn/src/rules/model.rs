//! Rules as an oracle keeps them, apart from any pool.

use crate::Literal;

/// The first is the one to read. The probability of failure is the weighted mean over all.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules(pub Vec<Rule>);

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// It holds when all the literals of any one term do.
    pub terms: Vec<Vec<Literal>>,
    pub weight: f64,
    /// The chance of failure where it holds, and where it does not.
    pub inside: f64,
    pub outside: f64,
    /// The labels of the runs that it covers.
    pub failing: u32,
    pub passing: u32,
    /// How many runs of the pool it covers.
    pub covered: u32,
}

impl Rule {
    /// The first term that holds.
    pub fn cause(&self, holds: &impl Fn(&Literal) -> bool) -> Option<&[Literal]> {
        self.terms.iter().find(|term| term.iter().all(holds)).map(Vec::as_slice)
    }
}

impl Rules {
    pub fn p_fail(&self, holds: impl Fn(&Literal) -> bool) -> f64 {
        let chance =
            |rule: &Rule| if rule.cause(&holds).is_some() { rule.inside } else { rule.outside };
        let total: f64 = self.0.iter().map(|rule| rule.weight).sum();
        self.0.iter().map(|rule| rule.weight * chance(rule)).sum::<f64>() / total
    }

    pub fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.0.iter().flat_map(|rule| rule.terms.iter().flatten())
    }
}
