//! An oracle file with rules.

use proptest::prelude::*;
use runsayer_analysis::coverage::{CoveragePoint, KnownCoverage, Unfamiliarity};
use runsayer_analysis::learners::rules::RuleModel;
use runsayer_analysis::oracle::from_text;
use runsayer_learn::{Literal, RuleEnsemble, UserFact, WeightedRule};
use runsayer_oracle::{Oracle, PoolCounts, Ruling};
use runsayer_trace::{Capture, Exit, TestOutcome};

use crate::scenario::{FAILING, Scenario, assert_refused_or_working, edited, ruling};

const FILE: &str = include_str!("format-1-rules.toml");
const PASSING: Scenario = Scenario { bulk: 0, ..FAILING };

fn with(old: &str, new: &str) -> String {
    assert!(FILE.contains(old));
    FILE.replacen(old, new, 1)
}

fn outcome(file: &str, scenario: Scenario) -> String {
    match ruling(&from_text(file).unwrap(), scenario) {
        Ruling::Sure(verdict) => format!("{verdict:?}"),
        Ruling::Unsure(doubt) => doubt.slug().to_owned(),
    }
}

#[test]
fn a_file_that_is_cut_off_after_any_line_is_refused() {
    let whole = from_text(FILE).unwrap().to_text().unwrap();
    for (end, _) in whole.trim_end().match_indices('\n') {
        assert!(from_text(&whole[..end]).is_err(), "{}", &whole[..end]);
    }
}

#[test]
fn a_verdict_is_given_where_the_rules_agree_and_each_doubt_withholds_it() {
    assert_eq!(outcome(FILE, FAILING), "Fail");
    assert_eq!(outcome(FILE, PASSING), "Pass");
    assert_eq!(outcome(FILE, Scenario { calls: 2, ..FAILING }), "rules-disagree");
    assert_eq!(outcome(FILE, Scenario { fingerprint: 0xf2, ..FAILING }), "changed-function");
    assert_eq!(outcome(FILE, Scenario { complete: false, ..PASSING }), "incomplete");
    assert_eq!(outcome(FILE, Scenario { exit: Exit::Code(2), ..PASSING }), "unfamiliar");
    assert_eq!(outcome(&with("explained = true", "explained = false"), FAILING), "nothing-learned");
}

#[test]
fn a_command_that_was_not_run_counts_only_in_rules_that_carry_weight() {
    assert_eq!(outcome(FILE, PASSING), "Pass");
    let heavy = with("weight = 1.0", "weight = 50.0");
    assert_eq!(outcome(&heavy, PASSING), "command-not-run");
    assert_eq!(outcome(&heavy, FAILING), "Fail");
}

#[test]
fn a_run_is_unfamiliar_by_its_ending_by_one_unreached_place_or_by_many_unlabelled_ones() {
    let known = KnownCoverage::new(
        [Exit::Code(0)],
        [0..20, 0..18].map(|own| own.map(CoveragePoint).collect()),
        (0..40).map(CoveragePoint),
    );
    let unfamiliarity = |exit, places: std::ops::Range<u32>| {
        known.unfamiliarity((exit, None), &places.map(CoveragePoint).collect::<Vec<_>>())
    };
    assert_eq!(unfamiliarity(Exit::Test(TestOutcome::Failed), 0..21), None);
    let to_pass = |last| {
        let points = Vec::from_iter((0..last).map(CoveragePoint));
        known.unfamiliarity((Exit::Code(0), Some(runsayer_trace::Verdict::Pass)), &points)
    };
    assert_eq!(
        [to_pass(18), to_pass(19)],
        [None, Some(Unfamiliarity::Unvouched(CoveragePoint(18)))]
    );
    assert_eq!(unfamiliarity(Exit::TimedOut, 0..20), Some(Unfamiliarity::Ending));
    assert_eq!(
        unfamiliarity(Exit::Code(0), 19..40),
        Some(Unfamiliarity::Unlabelled(CoveragePoint(20)))
    );
    assert_eq!(
        unfamiliarity(Exit::Code(0), 0..41),
        Some(Unfamiliarity::Unreached(CoveragePoint(40)))
    );
}

#[test]
fn a_refusal_names_its_cause() {
    let long = format!("[{}]", "\"bulk\",".repeat(1000));
    for (old, new, cause) in [
        ("weight = 60.0", "weight = -1.0", "weights"),
        ("weight = 60.0", "weight = nan", "weights"),
        ("weight = 60.0", "weight = inf", "weights"),
        ("inside = 0.98", "inside = 1.5", "from 0 to 1"),
        ("score = 0.9", "score = nan", "score"),
        ("[\"bulk\"]", "[\"\"]", "is not of the form"),
        ("[\"bulk\"]", "[\"bulk or lint\"]", "is not of the form"),
        ("[\"bulk\"]", &long, "more than 256 conditions"),
        ("unlabelled = []", "unlabelled = [\"xyz\"]", "not a hash"),
        ("path = \"command\"", "path = \"shell\"", "input:REGEX"),
        (
            "\"command\"\npredicate = \"lint {}\"",
            "\"input\"\npredicate = \"(\"",
            "regular expression",
        ),
    ] {
        let refusal = from_text(&with(old, new)).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{new}: {refusal}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_rules_and_coverage_points_survive_the_file(
        shapes in prop::collection::vec(prop::collection::vec(prop::collection::vec((0..2_usize, any::<bool>()), 1..4), 0..4), 1..4),
        command in "[a-z][ -~]{0,12}",
        weight in 1e-9..1e9,
        inside in 0.0..=1.0,
        points in prop::collection::vec(any::<u32>(), 0..30),
    ) {
        let facts = [format!("command:{command}"), "input: and ".to_owned()];
        let facts = facts.map(|text| text.parse::<UserFact>().unwrap());
        let term = |term: Vec<(usize, bool)>| {
            term.into_iter().map(|(fact, holds)| Literal::of(facts[fact].id(), holds)).collect()
        };
        let rule = |terms: Vec<_>| {
            let terms = terms.into_iter().map(term).collect();
            WeightedRule { terms, weight, inside, outside: 0.01, failing: 1, passing: 2, covered: 3 }
        };
        let points = points.into_iter().map(CoveragePoint);
        let model = RuleModel {
            rules: RuleEnsemble(shapes.into_iter().map(rule).collect()),
            preconditions: vec![Literal::of(facts[0].id(), true)],
            pool: PoolCounts { runs: 9, failing: 1, passing: 2, explained: true, narrowed: false, withholds_passes: false },
            coverage: KnownCoverage::new([Exit::Signal(9)], [2, 4].map(|step| points.clone().step_by(step).collect()), points),
            suspects: Vec::new(),
        };
        let descriptions = facts.iter().map(UserFact::description).collect();
        let oracle = Oracle::new("rules", model, descriptions, Capture::default(), [].into()).unwrap();
        prop_assert_eq!(from_text(&oracle.to_text().unwrap()).unwrap(), oracle);
    }

    #[test]
    fn an_edited_file_is_refused_or_works(text in edited(FILE)) {
        assert_refused_or_working(&text);
    }
}
