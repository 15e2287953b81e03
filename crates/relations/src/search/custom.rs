//! Checks a relation that the user wrote as a formula.

use super::finding::{
    CallOutcome, FunctionCaller, ObservedCall, OrSkip, RelationFinding, RelationTrial, SkipReason,
    TestTerm,
};
use super::formula::{FormulaNode, RelationFormula};
use super::function::{CallVariant, SubjectFunction, SubjectParameter};
use super::inputs::{InputDomain, NumberSpread};
use super::shrink::shrink;
use super::value::{PlainValue, listed};
use crate::options::SearchOptions;

#[derive(Clone, Debug)]
pub struct CustomRelation {
    pub name: String,
    pub formula: RelationFormula,
    /// In the order that the formula was parsed with.
    pub inputs: Vec<InputDomain>,
    pub tolerance: Option<f64>,
}

impl CustomRelation {
    /// `f` stands for the functions named `subject`. The user has said what the inputs may be, so
    /// an error or NaN on one of them is a violation.
    pub fn check(
        &self,
        (functions, subject): (&[SubjectFunction], &str),
        search: &SearchOptions,
        caller: &mut dyn FunctionCaller,
    ) -> OrSkip<RelationFinding> {
        let mut trial_on = |inputs: &[PlainValue], seed| -> OrSkip<RelationTrial> {
            let (calls, random) = (Vec::new(), fastrand::Rng::with_seed(seed));
            let mut evaluator =
                FormulaEvaluator { functions, subject, inputs, caller, calls, random };
            let sides = evaluator.sides(&self.formula)?;
            let (calls, comparison) = (evaluator.calls, self.formula.comparison);
            let called = calls.iter().map(|call| &functions[call.variant.function]);
            let needed = called.map(|function| search.tolerance_for(function));
            let tolerance = self.tolerance.unwrap_or(needed.fold(search.tolerance, f64::max));
            Ok(RelationTrial { calls, comparison, tolerance, sides })
        };
        let (mut random, mut held) = (search.random(&self.name), Vec::new());
        for _ in 0..search.trials {
            let (inputs, seed) = (self.draw(&mut random), random.u64(..));
            let trial = trial_on(&inputs, seed)?;
            if !trial.holds() {
                let refute = |inputs: &[PlainValue]| {
                    Ok(Some(trial_on(inputs, seed)?).filter(|found| found.fails_like(&trial)))
                };
                let smallest = shrink(&self.inputs, (inputs, trial.clone()), refute);
                return Ok(RelationFinding::Violated(smallest));
            }
            held.push(trial);
        }
        Ok(RelationFinding::holding(held))
    }

    /// Inputs with the same range of lengths get the same length.
    fn draw(&self, random: &mut fastrand::Rng) -> Vec<PlainValue> {
        let (shares, spread) = ([random.f64(), random.f64()], NumberSpread::draw(random));
        let draw = |domain: &InputDomain| {
            domain.draw(shares.map(|share| domain.length(share)), spread, random)
        };
        self.inputs.iter().map(draw).collect()
    }
}

/// Evaluates a formula on one set of inputs.
struct FormulaEvaluator<'a> {
    functions: &'a [SubjectFunction],
    subject: &'a str,
    inputs: &'a [PlainValue],
    caller: &'a mut dyn FunctionCaller,
    calls: Vec<ObservedCall>,
    random: fastrand::Rng,
}

/// None if a call failed, or a result did not fit an operation.
type Evaluated<T> = OrSkip<Option<T>>;

impl FormulaEvaluator<'_> {
    fn sides(&mut self, formula: &RelationFormula) -> Evaluated<[(TestTerm, PlainValue); 2]> {
        let Some(sides) = self.each(&formula.sides)? else { return Ok(None) };
        Ok(sides.try_into().ok())
    }

    fn each(&mut self, expressions: &[FormulaNode]) -> Evaluated<Vec<(TestTerm, PlainValue)>> {
        let values = expressions.iter().map(|node| self.evaluate(node).transpose());
        values.collect::<Option<_>>().transpose()
    }

    fn evaluate(&mut self, expression: &FormulaNode) -> Evaluated<(TestTerm, PlainValue)> {
        let operands = match expression {
            FormulaNode::Literal(_) | FormulaNode::Input(_) => &[][..],
            FormulaNode::Call(_, arguments) => arguments,
            FormulaNode::Shuffle(inner) | FormulaNode::Unary(_, inner) => {
                std::slice::from_ref(&**inner)
            }
            FormulaNode::Binary(_, operands) => &operands[..],
        };
        let Some(operands) = self.each(operands)? else { return Ok(None) };
        let (terms, values): (Vec<_>, Vec<_>) = operands.into_iter().unzip();
        let (term, value) = match expression {
            FormulaNode::Call(name, _) => return self.call(name, terms, values),
            FormulaNode::Literal(value) => (None, Some(value.clone())),
            FormulaNode::Input(input) => (None, Some(self.inputs[*input].clone())),
            FormulaNode::Shuffle(_) => {
                let mut items = values[0].items().to_vec();
                self.random.shuffle(&mut items);
                (None, (values[0].rank() > 0).then_some(PlainValue::List(items)))
            }
            FormulaNode::Unary(unary, _) => {
                (Some(TestTerm::Unary(*unary, Box::new(terms[0].clone()))), unary.apply(&values[0]))
            }
            FormulaNode::Binary(binary, _) => {
                let term =
                    TestTerm::Binary(*binary, Box::new([terms[0].clone(), terms[1].clone()]));
                (Some(term), binary.apply(&values[0], &values[1]))
            }
        };
        // What is done to inputs alone is done here, and a test gets the outcome.
        let has_call = terms.iter().any(|operand| !matches!(operand, TestTerm::Literal(_)));
        if value.is_none() && !has_call {
            return Err(SkipReason(format!("an operation does not fit {}", listed(&values))));
        }
        let term = term.filter(|_| has_call);
        Ok(value.map(|value| (term.unwrap_or_else(|| TestTerm::Literal(value.clone())), value)))
    }

    fn call(
        &mut self,
        name: &str,
        terms: Vec<TestTerm>,
        arguments: Vec<PlainValue>,
    ) -> Evaluated<(TestTerm, PlainValue)> {
        let name = if name == "f" { self.subject } else { name };
        let variant = self.nearest_variant(name, &arguments);
        let variant = variant
            .ok_or_else(|| SkipReason(format!("{name} cannot take ({})", listed(&arguments))))?;
        let call = self.caller.observe(&variant, arguments)?;
        self.calls.push(call.clone());
        match call.outcome {
            CallOutcome::Returned(value) => Ok(Some((TestTerm::Call(variant, terms), value))),
            CallOutcome::Raised(_) => Ok(None),
            CallOutcome::Unreadable(cause) => {
                Err(SkipReason(format!("{name} gives no plain value: {cause}")))
            }
        }
    }

    /// The overload and the forms that need the least converting.
    fn nearest_variant(&self, name: &str, arguments: &[PlainValue]) -> Option<CallVariant> {
        let nearest_form = |(parameter, argument): (&SubjectParameter, _)| {
            let forms = parameter.forms.iter().zip(0..);
            forms.filter_map(|(form, at)| Some((u32::from(form.distance(argument)?), at))).min()
        };
        let variant = |(index, function): (usize, &SubjectFunction)| {
            let fits = function.is_named(name)
                && function.obstacle.is_none()
                && function.parameters.len() == arguments.len();
            let nearest =
                fits.then_some(&function.parameters)?.iter().zip(arguments).map(nearest_form);
            let (distances, forms): (Vec<u32>, _) = nearest.collect::<Option<_>>()?;
            Some((distances.iter().sum::<u32>(), CallVariant { function: index, forms }))
        };
        self.functions.iter().enumerate().filter_map(variant).min().map(|(_, nearest)| nearest)
    }
}
