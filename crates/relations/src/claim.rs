//! One instance of a relation: what was called, and what was compared.

use crate::operation::{Binary, Unary};
use crate::{Comparison, Function, Value, Way};

/// Reaches the user's functions.
pub trait Caller {
    fn call(&mut self, way: &Way, arguments: &[Value]) -> Result<Outcome, Halt>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Returned(Value),
    /// With what, or how else it failed.
    Raised(String),
    /// Why its result is no plain value.
    Unreadable(String),
}

/// Why there is no going on with a function, as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Halt(pub String);

/// How hard to look for a counterexample.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// Inputs for each relation.
    pub trials: usize,
    /// The longest sequence. A matrix has up to half as many rows and columns.
    pub size: usize,
    pub tolerance: f64,
    pub seed: u64,
}

impl Search {
    /// The tolerance that 32-bit floats need.
    const FOR_SINGLE: f64 = 1e-3;

    pub(crate) fn tolerance_for(&self, function: &Function) -> f64 {
        if function.single { self.tolerance.max(Self::FOR_SINGLE) } else { self.tolerance }
    }

    /// A name gets the same numbers whatever else is checked.
    pub(crate) fn random(&self, name: &str) -> fastrand::Rng {
        let mix = |seed, byte| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
        fastrand::Rng::with_seed(name.bytes().fold(self.seed, mix))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub way: Way,
    pub arguments: Vec<Value>,
    pub outcome: Outcome,
}

/// An expression whose inputs have been filled in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Literal(Value),
    Call(Way, Vec<Term>),
    Unary(Unary, Box<Term>),
    Binary(Binary, Box<[Term; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    /// In the order that they were made. For a known relation: the source, then the follow-up.
    pub calls: Vec<Call>,
    pub comparison: Comparison,
    pub tolerance: f64,
    /// None if a call failed, or its result did not fit an operation.
    pub(crate) sides: Option<[(Term, Value); 2]>,
}

impl Claim {
    /// The two values that were compared.
    pub fn compared(&self) -> Option<[&Value; 2]> {
        Some(self.sides.as_ref()?.each_ref().map(|side| &side.1))
    }

    pub(crate) fn is_defined(&self) -> bool {
        self.compared().is_some_and(|sides| !sides.into_iter().any(Value::has_nan))
    }

    pub(crate) fn holds(&self) -> bool {
        self.compared().is_some_and(|[a, b]| self.comparison.holds(a, b, self.tolerance))
    }

    /// `<` for `<=` where two numbers are clearly apart. Else a constant would pass every test.
    pub(crate) fn strictest_symbol(&self) -> &'static str {
        let are_apart = |[a, b]: [&Value; 2]| {
            [a, b].iter().all(|it| it.number().is_some())
                && !Comparison::Equal.holds(a, b, self.tolerance.sqrt())
        };
        let symbol = self.comparison.symbol();
        match self.comparison != Comparison::Equal && self.compared().is_some_and(are_apart) {
            true => &symbol[..1],
            false => symbol,
        }
    }

    /// How many numbers its first call takes.
    fn size(&self) -> usize {
        self.calls.iter().take(1).flat_map(|it| &it.arguments).map(|it| it.leaves().len()).sum()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    Holds {
        trials: usize,
        /// A few of them, to make a test from.
        examples: Vec<Claim>,
    },
    /// With the smallest counterexample found.
    Violated(Claim),
    /// The function rejects too many follow-up inputs, such as this.
    Rejected(Claim),
}

impl Finding {
    const EXAMPLES: usize = 5;
    /// A test with more numbers in a call is hard to read.
    const LARGEST_EXAMPLE: usize = 40;

    /// The examples are spread over the sizes, since a fault may show in only some.
    pub(crate) fn holding(mut claims: Vec<Claim>) -> Self {
        let trials = claims.len();
        claims.sort_by_key(Claim::size);
        claims.dedup();
        let readable = claims.partition_point(|it| it.size() <= Self::LARGEST_EXAMPLE).max(1);
        let count = readable.min(Self::EXAMPLES);
        let examples = (1..=count).map(|nth| claims[nth * readable / count - 1].clone()).collect();
        Self::Holds { trials, examples }
    }

    /// The examples, or else the counterexample.
    pub fn claims(&self) -> &[Claim] {
        match self {
            Self::Holds { examples, .. } => examples,
            Self::Violated(claim) | Self::Rejected(claim) => std::slice::from_ref(claim),
        }
    }

    /// The function of each call in its claims.
    pub fn called(&self) -> impl Iterator<Item = usize> {
        self.claims().iter().flat_map(|claim| &claim.calls).map(|call| call.way.function)
    }

    pub fn counterexample(&self) -> Option<&Claim> {
        match self {
            Self::Holds { .. } => None,
            Self::Violated(claim) | Self::Rejected(claim) => Some(claim),
        }
    }
}
