//! The search, on functions whose relations are known.

use std::ops::RangeInclusive;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;

use super::custom::CustomRelation;
use super::finding::{CallOutcome, FunctionCaller, OrSkip, RelationFinding};
use super::formula::RelationFormula;
use super::function::{ArgumentForm, CallVariant, ElementType, SubjectFunction, SubjectParameter};
use super::inputs::{InputDomain, InputShape, NumberSpread};
use super::known::{KnownFindings, check_known};
use super::value::PlainValue;
use crate::options::SearchOptions;

const SEARCH: SearchOptions =
    SearchOptions { trials: 100, size: 10, tolerance: 1e-6, timeout: Duration::MAX, seed: 0 };

/// It gets the numbers of each argument, and the width of the first.
struct NumericFn(fn(&[Vec<f64>], usize) -> Option<f64>);

impl FunctionCaller for NumericFn {
    fn call(&mut self, _: &CallVariant, arguments: &[PlainValue]) -> OrSkip<CallOutcome> {
        let numbers = |value: &PlainValue| {
            value.leaves().into_iter().filter_map(PlainValue::number).collect()
        };
        let result =
            self.0(&arguments.iter().map(numbers).collect::<Vec<_>>(), arguments[0].width());
        let result = result.map(PlainValue::Number);
        Ok(result.map_or(CallOutcome::Raised("no".into()), CallOutcome::Returned))
    }
}

fn function(ranks: &[u8]) -> SubjectFunction {
    let parameter = |&rank| SubjectParameter {
        forms: vec![ArgumentForm { rank, element: ElementType::Number }],
    };
    let parameters = ranks.iter().map(parameter).collect();
    SubjectFunction { name: "m.g".into(), parameters, ..Default::default() }
}

fn findings(ranks: &[u8], mut body: NumericFn) -> KnownFindings {
    check_known((0, &function(ranks)), &SEARCH, &mut body).unwrap()
}

fn holding(ranks: &[u8], body: NumericFn) -> String {
    let found = findings(ranks, body).into_iter();
    let holding = found.filter(|(_, finding)| finding.holds());
    holding.map(|(relation, _)| relation.alias).collect::<Vec<_>>().join(" ")
}

fn first_arguments(finding: &RelationFinding) -> Vec<String> {
    let calls = &finding.counterexample().unwrap().calls;
    calls.iter().map(|call| call.arguments[0].to_string()).collect()
}

fn numbers_in(range: RangeInclusive<f64>) -> InputDomain {
    InputDomain { shape: InputShape::Scalar, is_integer: false, range, lengths: 1..=1 }
}

fn sum(numbers: &[f64]) -> f64 {
    numbers.iter().sum()
}

#[test]
fn functions_of_sequences_have_the_relations_that_arithmetic_says() {
    assert_eq!(holding(&[1], NumericFn(|xs, _| Some(sum(&xs[0])))), "per add mul inc exc inv");
    let mean = NumericFn(|xs, _| Some(sum(&xs[0]) / xs[0].len() as f64));
    assert_eq!(holding(&[1], mean), "per add mul inv");
    assert_eq!(holding(&[1], NumericFn(|xs, _| Some(xs[0][0]))), "add mul inv");
    assert_eq!(holding(&[1], NumericFn(|xs, _| Some(-sum(&xs[0])))), "per");
    let dot = NumericFn(|xs, _| Some(xs[0].iter().zip(&xs[1]).map(|(a, b)| a * b).sum()));
    assert_eq!(holding(&[1, 1], dot), "per add mul inc exc inv");
}

#[test]
fn functions_of_matrices_have_the_relations_that_arithmetic_says() {
    assert_eq!(holding(&[2], NumericFn(|xs, _| Some(sum(&xs[0])))).split(' ').count(), 10);
    let trace = NumericFn(|xs, width| {
        (xs[0].len() == width * width).then(|| xs[0].iter().step_by(width + 1).sum())
    });
    assert_eq!(holding(&[2], trace), "MR1 MR2 MR3 MR4 MR5 MR6 MR7");
    let first_row = NumericFn(|xs, width| Some(sum(&xs[0][..width])));
    assert_eq!(holding(&[2], first_row), "MR1 MR2 MR3 MR4 MR6 MR7 MR8");
}

#[test]
fn a_counterexample_shrinks_to_the_least_that_shows_the_fault() {
    let loses_the_fourth = NumericFn(|xs, _| Some(sum(&xs[0]) - xs[0].get(3).unwrap_or(&0.0)));
    let found = findings(&[1], loses_the_fourth);
    let source = &found[0].1.counterexample().unwrap().calls[0].arguments[0];
    let mut numbers: Vec<_> = source.items().iter().map(PlainValue::to_string).collect();
    numbers.sort();
    assert_eq!(numbers, ["1.0", "1.0", "1.0", "2.0"]);
}

#[test]
fn a_fault_that_needs_a_tie_is_found() {
    let drops_repeats =
        NumericFn(|xs, _| Some(xs[0].chunk_by(|a, b| a == b).map(|run| run[0]).sum()));
    assert!(!holding(&[1], drops_repeats).contains("per"));
}

#[test]
fn a_follow_up_that_is_always_refused_is_told_from_a_violation() {
    let found = findings(&[1], NumericFn(|xs, _| (xs[0].len() == 3).then(|| sum(&xs[0]))));
    assert_eq!(found[3].0.name, "inclusive");
    assert!(matches!(found[3].1, RelationFinding::Rejected(_)));
    assert_eq!(first_arguments(&found[3].1), ["[1.0, 1.0, 1.0]", "[1.0, 1.0, 1.0, 1.0]"]);
}

#[test]
fn a_function_that_fails_on_some_orders_is_not_permutative() {
    let raises = NumericFn(|xs, _| (xs[0].first() <= xs[0].last()).then(|| sum(&xs[0])));
    let gives_nan =
        NumericFn(|xs, _| Some(if xs[0].first() <= xs[0].last() { sum(&xs[0]) } else { f64::NAN }));
    for function in [raises, gives_nan] {
        let holding = holding(&[1], function);
        assert!(!holding.contains("per") && holding.contains("add"), "{holding}");
    }
}

#[test]
fn a_number_that_must_be_a_share_gets_one() {
    let blend = NumericFn(|xs, _| {
        (xs[1][0] <= 1.0).then(|| xs[1][0] * sum(&xs[0]) + (1.0 - xs[1][0]) * xs[0][0])
    });
    assert!(!holding(&[1, 0], blend).contains("per"));
}

#[test]
fn a_custom_relation_is_checked_within_its_range_and_shrinks_towards_zero() {
    let check = |text, low: f64| {
        let domain = InputDomain { is_integer: true, ..numbers_in(low..=1e6) };
        let formula = RelationFormula::parse(text, &["x"]).unwrap();
        let relation =
            CustomRelation { name: "r".into(), formula, inputs: vec![domain], tolerance: None };
        let mut clipped = NumericFn(|xs, _| Some(xs[0][0].max(-7.0)));
        relation.check((&[function(&[0])], "m.g"), &SEARCH, &mut clipped).unwrap()
    };
    assert!(check("f(2 * x) == 2 * g(x)", 0.0).holds());
    assert!(check("f(x - 1 - 1) <= f(x) - 4 / 2", 0.0).holds());
    let found = check("f(-x) == -f(x)", -1e6);
    let shrunk = found.counterexample().unwrap().calls[1].arguments[0].number().unwrap();
    assert!((8.0..16.0).contains(&shrunk.abs()), "{shrunk}");
}

fn values() -> impl Strategy<Value = PlainValue> {
    let numbers = prop::num::f64::ANY.prop_map(PlainValue::Number);
    let integers = any::<i64>().prop_map(PlainValue::Integer);
    let leaves = prop_oneof![integers, numbers, ".{0,5}".prop_map(PlainValue::Text)];
    leaves.prop_recursive(3, 12, 4, |inner| vec(inner, 0..4).prop_map(PlainValue::List))
}

proptest! {
    #[test]
    fn a_value_reads_back_from_its_json(value in values()) {
        let json = serde_json::from_str(&value.to_json().to_string()).unwrap();
        prop_assert_eq!(PlainValue::from_json(&json).unwrap().to_string(), value.to_string());
    }

    #[test]
    fn any_text_is_a_formula_that_calls_something_or_is_refused(text in "(f\\(|sum\\(|[-+*/(),=<x1e.é ]|==){0,24}") {
        if let Ok(formula) = RelationFormula::parse(&text, &["x"]) {
            prop_assert!(!formula.calls().is_empty());
        }
    }

    #[test]
    fn drawn_numbers_stay_in_their_range(ends in [prop::num::f64::NORMAL; 2], seed: u64) {
        let range = ends[0].min(ends[1])..=ends[0].max(ends[1]);
        let domain = numbers_in(range.clone());
        let random = &mut fastrand::Rng::with_seed(seed);
        let drawn = domain.draw_element(NumberSpread::draw(random), random);
        prop_assert!(range.contains(&drawn.number().unwrap()));
    }
}
