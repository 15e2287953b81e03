//! What a check gives: the calls that were made, the values that were compared, and the verdict.

use super::function::CallVariant;
use super::value::{NumberOp, PlainValue, RelationOp, UnaryOp};

/// Reaches the user's functions.
pub trait FunctionCaller {
    fn call(&mut self, variant: &CallVariant, arguments: &[PlainValue]) -> OrSkip<CallOutcome>;

    fn observe(&mut self, variant: &CallVariant, inputs: Vec<PlainValue>) -> OrSkip<ObservedCall> {
        let outcome = self.call(variant, &inputs)?;
        Ok(ObservedCall { variant: variant.clone(), arguments: inputs, outcome })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallOutcome {
    Returned(PlainValue),
    /// With what, or how else it failed.
    Raised(String),
    /// Why its result is no plain value.
    Unreadable(String),
}

/// Why a function cannot be checked, as a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkipReason(pub String);

pub type OrSkip<T> = Result<T, SkipReason>;

#[derive(Clone, Debug, PartialEq)]
pub struct ObservedCall {
    pub variant: CallVariant,
    pub arguments: Vec<PlainValue>,
    pub outcome: CallOutcome,
}

/// An expression whose inputs have been filled in.
#[derive(Clone, Debug, PartialEq)]
pub enum TestTerm {
    Literal(PlainValue),
    Call(CallVariant, Vec<TestTerm>),
    Unary(UnaryOp, Box<TestTerm>),
    Binary(NumberOp, Box<[TestTerm; 2]>),
}

/// One test of a relation: what was called, and what was compared.
#[derive(Clone, Debug, PartialEq)]
pub struct RelationTrial {
    /// In the order that they were made. For a known relation: the source, then the follow-up.
    pub calls: Vec<ObservedCall>,
    pub comparison: RelationOp,
    pub tolerance: f64,
    /// None if a call failed, or its result did not fit an operation.
    pub sides: Option<[(TestTerm, PlainValue); 2]>,
}

impl RelationTrial {
    /// The two values that were compared.
    pub fn compared(&self) -> Option<[&PlainValue; 2]> {
        Some(self.sides.as_ref()?.each_ref().map(|side| &side.1))
    }

    pub fn is_defined(&self) -> bool {
        self.compared().is_some_and(|sides| !sides.into_iter().any(PlainValue::has_nan))
    }

    pub fn holds(&self) -> bool {
        self.compared().is_some_and(|[a, b]| self.comparison.holds(a, b, self.tolerance))
    }

    /// Both on the comparison, or both on an error or NaN.
    pub fn fails_like(&self, other: &Self) -> bool {
        !self.holds() && self.is_defined() == other.is_defined()
    }

    /// `<` for `<=` where two numbers are clearly apart. Else a constant would pass every test.
    pub fn strictest_symbol(&self) -> &'static str {
        let are_apart = |[a, b]: [&PlainValue; 2]| {
            [a, b].iter().all(|side| side.number().is_some())
                && !RelationOp::Equal.holds(a, b, self.tolerance.sqrt())
        };
        let symbol = self.comparison.symbol();
        match self.comparison != RelationOp::Equal && self.compared().is_some_and(are_apart) {
            true => &symbol[..1],
            false => symbol,
        }
    }

    /// How many numbers its first call takes.
    fn size(&self) -> usize {
        let arguments = self.calls.iter().take(1).flat_map(|call| &call.arguments);
        arguments.map(|value| value.leaves().len()).sum()
    }
}

/// Whether a relation holds for a function.
#[derive(Clone, Debug, PartialEq)]
pub enum RelationFinding {
    Holds {
        trials: usize,
        /// A few of them, to make a test from.
        examples: Vec<RelationTrial>,
    },
    /// With the smallest counterexample found.
    Violated(RelationTrial),
    /// The function rejects too many follow-up inputs, such as this.
    Rejected(RelationTrial),
}

impl RelationFinding {
    const EXAMPLES: usize = 5;
    /// A test with more numbers in a call is hard to read.
    const LARGEST_EXAMPLE: usize = 40;

    /// The examples are spread over the sizes, since a fault may show in only some.
    pub fn holding(mut held: Vec<RelationTrial>) -> Self {
        let trials = held.len();
        held.sort_by_key(RelationTrial::size);
        held.dedup();
        let readable = held.partition_point(|one| one.size() <= Self::LARGEST_EXAMPLE).max(1);
        let count = readable.min(Self::EXAMPLES);
        let examples = (1..=count).map(|nth| held[nth * readable / count - 1].clone()).collect();
        Self::Holds { trials, examples }
    }

    /// The examples, or else the counterexample.
    pub fn shown_trials(&self) -> &[RelationTrial] {
        match self {
            Self::Holds { examples, .. } => examples,
            Self::Violated(trial) | Self::Rejected(trial) => std::slice::from_ref(trial),
        }
    }

    /// The function of each call in its trials.
    pub fn called(&self) -> impl Iterator<Item = usize> {
        let calls = self.shown_trials().iter().flat_map(|trial| &trial.calls);
        calls.map(|call| call.variant.function)
    }

    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds { .. })
    }

    pub fn counterexample(&self) -> Option<&RelationTrial> {
        if let Self::Violated(trial) | Self::Rejected(trial) = self { Some(trial) } else { None }
    }
}
