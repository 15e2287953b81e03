//! The search, on functions whose relations are known.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const SEARCH: Search = Search { trials: 100, size: 10, tolerance: 1e-6, seed: 0 };

/// It gets the numbers of each argument, and the width of the first.
struct Numeric(fn(&[Vec<f64>], usize) -> Option<f64>);

impl Caller for Numeric {
    fn call(&mut self, _: &Way, arguments: &[Value]) -> Result<Outcome, Halt> {
        let numbers = |it: &Value| it.leaves().into_iter().filter_map(Value::number).collect();
        let result =
            self.0(&arguments.iter().map(numbers).collect::<Vec<_>>(), arguments[0].width());
        Ok(result.map_or(Outcome::Raised("no".into()), |it| Outcome::Returned(Value::Number(it))))
    }
}

fn function(ranks: &[u8]) -> Function {
    let parameter = |&rank| Parameter { forms: vec![Form { rank, element: Element::Number }] };
    let (name, signature, code) = ("m.g".into(), String::new(), String::new());
    let parameters = ranks.iter().map(parameter).collect();
    Function { name, signature, place: None, code, parameters, single: false, obstacle: None }
}

fn findings(ranks: &[u8], mut body: Numeric) -> Vec<(&'static Relation, Finding)> {
    check_known((0, &function(ranks)), &SEARCH, &mut body).unwrap()
}

fn holding(ranks: &[u8], body: Numeric) -> String {
    let found = findings(ranks, body).into_iter().filter(|it| it.1.counterexample().is_none());
    found.map(|it| it.0.alias).collect::<Vec<_>>().join(" ")
}

fn first_arguments(finding: &Finding) -> Vec<String> {
    finding.counterexample().unwrap().calls.iter().map(|it| it.arguments[0].to_string()).collect()
}

fn sum(numbers: &[f64]) -> f64 {
    numbers.iter().sum()
}

#[test]
fn functions_of_sequences_have_the_relations_that_arithmetic_says() {
    assert_eq!(holding(&[1], Numeric(|it, _| Some(sum(&it[0])))), "per add mul inc exc inv");
    assert_eq!(
        holding(&[1], Numeric(|it, _| Some(sum(&it[0]) / it[0].len() as f64))),
        "per add mul inv"
    );
    assert_eq!(holding(&[1], Numeric(|it, _| Some(it[0][0]))), "add mul inv");
    assert_eq!(holding(&[1], Numeric(|it, _| Some(-sum(&it[0])))), "per");
    let dot = Numeric(|it, _| Some(it[0].iter().zip(&it[1]).map(|(a, b)| a * b).sum()));
    assert_eq!(holding(&[1, 1], dot), "per add mul inc exc inv");
}

#[test]
fn functions_of_matrices_have_the_relations_that_arithmetic_says() {
    assert_eq!(holding(&[2], Numeric(|it, _| Some(sum(&it[0])))).split(' ').count(), 10);
    let trace = Numeric(|it, width| {
        (it[0].len() == width * width).then(|| it[0].iter().step_by(width + 1).sum())
    });
    assert_eq!(holding(&[2], trace), "MR1 MR2 MR3 MR4 MR5 MR6 MR7");
    let first_row = Numeric(|it, width| Some(sum(&it[0][..width])));
    assert_eq!(holding(&[2], first_row), "MR1 MR2 MR3 MR4 MR6 MR7 MR8");
}

#[test]
fn a_counterexample_shrinks_to_the_least_that_shows_the_fault() {
    let loses_the_fourth = Numeric(|it, _| Some(sum(&it[0]) - it[0].get(3).unwrap_or(&0.0)));
    let found = findings(&[1], loses_the_fourth);
    let source = &found[0].1.counterexample().unwrap().calls[0].arguments[0];
    let mut numbers: Vec<_> = source.items().iter().map(Value::to_string).collect();
    numbers.sort();
    assert_eq!(numbers, ["1.0", "1.0", "1.0", "2.0"]);
}

#[test]
fn a_fault_that_needs_a_tie_is_found() {
    let drops_repeats =
        Numeric(|it, _| Some(it[0].chunk_by(|a, b| a == b).map(|run| run[0]).sum()));
    assert!(!holding(&[1], drops_repeats).contains("per"));
}

#[test]
fn a_follow_up_that_is_always_refused_is_told_from_a_violation() {
    let found = findings(&[1], Numeric(|it, _| (it[0].len() == 3).then(|| sum(&it[0]))));
    assert!(matches!(found[3], (Relation { name: "inclusive", .. }, Finding::Rejected(_))));
    assert_eq!(first_arguments(&found[3].1), ["[1.0, 1.0, 1.0]", "[1.0, 1.0, 1.0, 1.0]"]);
}

#[test]
fn a_function_that_fails_on_some_orders_is_not_permutative() {
    let raises = Numeric(|it, _| (it[0].first() <= it[0].last()).then(|| sum(&it[0])));
    let gives_nan =
        Numeric(|it, _| Some(if it[0].first() <= it[0].last() { sum(&it[0]) } else { f64::NAN }));
    for function in [raises, gives_nan] {
        let holding = holding(&[1], function);
        assert!(!holding.contains("per") && holding.contains("add"), "{holding}");
    }
}

#[test]
fn a_number_that_must_be_a_share_gets_one() {
    let blend = Numeric(|it, _| {
        (it[1][0] <= 1.0).then(|| it[1][0] * sum(&it[0]) + (1.0 - it[1][0]) * it[0][0])
    });
    assert!(!holding(&[1, 0], blend).contains("per"));
}

#[test]
fn an_own_relation_is_checked_within_its_range_and_shrinks_towards_zero() {
    let check = |text, low: f64| {
        let domain =
            Domain { shape: Shape::Scalar, is_integer: true, range: low..=1e6, lengths: 1..=1 };
        let formula = Formula::parse(text, &["x"]).unwrap();
        let relation =
            OwnRelation { name: "r".into(), formula, inputs: vec![domain], tolerance: None };
        let mut clipped = Numeric(|it, _| Some(it[0][0].max(-7.0)));
        relation.check((&[function(&[0])], "m.g"), &SEARCH, &mut clipped).unwrap()
    };
    assert!(check("f(2 * x) == 2 * g(x)", 0.0).counterexample().is_none());
    assert!(check("f(x - 1 - 1) <= f(x) - 4 / 2", 0.0).counterexample().is_none());
    let found = check("f(-x) == -f(x)", -1e6);
    let shrunk = found.counterexample().unwrap().calls[1].arguments[0].number().unwrap();
    assert!((8.0..16.0).contains(&shrunk.abs()), "{shrunk}");
}

fn values() -> impl Strategy<Value = Value> {
    let numbers = prop::num::f64::ANY.prop_map(Value::Number);
    let leaves =
        prop_oneof![any::<i64>().prop_map(Value::Integer), numbers, ".{0,5}".prop_map(Value::Text)];
    leaves.prop_recursive(3, 12, 4, |inner| vec(inner, 0..4).prop_map(Value::List))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_value_reads_back_from_its_json(value in values()) {
        let json = serde_json::from_str(&value.to_json().to_string()).unwrap();
        prop_assert_eq!(Value::from_json(&json).unwrap().to_string(), value.to_string());
    }

    #[test]
    fn any_text_is_a_formula_that_calls_something_or_is_refused(text in "(f\\(|sum\\(|[-+*/(),=<x1e.é ]|==){0,24}") {
        if let Ok(formula) = Formula::parse(&text, &["x"]) {
            prop_assert!(!formula.calls().is_empty());
        }
    }

    #[test]
    fn drawn_numbers_stay_in_their_range(ends in [prop::num::f64::NORMAL; 2], seed: u64) {
        let range = ends[0].min(ends[1])..=ends[0].max(ends[1]);
        let domain = Domain { shape: Shape::Scalar, is_integer: false, range: range.clone(), lengths: 1..=1 };
        let random = &mut fastrand::Rng::with_seed(seed);
        let drawn = domain.draw_element(domain::Texture::draw(random), random);
        prop_assert!(range.contains(&drawn.number().unwrap()));
    }
}
