//! The families on traces that are laid out by hand, for cases that a real program rarely gives.

use std::collections::BTreeSet;

use runsayer_trace::{Exit, Outcome, SiteKind, TestOutcome, Value};

use crate::fixture::{TraceBuilder, ids};
use crate::{
    Cut, FactDescription, FactFamily, FactKey, FactSelection, FactSentence, Literal, RunFacts,
    describe,
};

/// `x = 1; y = 2; x = 3; use(x)`, with the statement's leader last.
fn assignments() -> TraceBuilder {
    let mut builder = TraceBuilder::default();
    builder.value(SiteKind::Local, 1, "x", Value::Int(1));
    builder.value(SiteKind::Local, 2, "y", Value::Int(2));
    builder.value(SiteKind::Local, 3, "x", Value::Int(3));
    builder.statement(4, &["x"]);
    builder
}

#[test]
fn families_have_distinct_names() {
    let ids: BTreeSet<_> = FactFamily::all().iter().map(|family| family.id).collect();
    assert_eq!(ids.len(), FactFamily::all().len());
}

#[test]
fn every_fact_is_described_under_a_key_that_gives_its_id_back() {
    let mut builder = assignments();
    builder.event(SiteKind::Branch, 5, "x > y", Outcome::TRUE, None);
    builder.exit = Some(Exit::Signal(11));
    let (run, code) = builder.finish();
    let facts = RunFacts::of(&run, &code, FactFamily::all());
    let ids = ids(&facts);
    let described: Vec<_> =
        describe(&run, &code, &ids).iter().map(|described| described.key.id()).collect();
    assert!(FactFamily::needed_for(ids.clone()).len() >= 8);
    assert_eq!(BTreeSet::from_iter(described), BTreeSet::from_iter(ids));
}

#[test]
fn each_fact_is_found_when_it_alone_is_asked_for() {
    let mut builder = assignments();
    let items = vec![Value::text("Ab@1"), Value::text("Ab@1"), Value::Float(0.5), Value::Null];
    let list = Value::Sequence { type_name: "list".to_owned(), length: 4, items, last: None };
    builder.value(SiteKind::Local, 5, "items", list);
    let (run, code) = builder.finish();
    let all = RunFacts::of(&run, &code, FactFamily::all());
    let alone = |fact| {
        let key = &describe(&run, &code, &[fact])[0].key;
        [FactSelection::new([fact].into_iter()), FactSelection::of_keys([key].into_iter())]
            .map(|selection| selection.facts(&run, &code))
    };
    assert!(FactFamily::needed_for(all.holding()).len() >= 15);
    for fact in all.holding() {
        assert!(alone(fact).iter().all(|found| found.holding().eq([fact])));
    }
    for measure in all.measures() {
        assert!(alone(measure.0).iter().all(|found| found.measures().eq([measure])));
    }
}

#[test]
fn a_use_is_paired_with_the_last_definition_only() {
    assert_eq!(assignments().said("def-use"), ["the `x` of line 3 was used on line 4"]);
}

#[test]
fn a_name_is_not_trusted_once_one_of_its_definitions_is_sampled() {
    let mut builder = assignments();
    builder.trace.summaries[0].sampled_from = Some(1);
    assert_eq!(builder.said("def-use"), [""; 0]);
    assert_eq!(builder.said("pair"), ["`x` was greater than `y`"]);
}

#[test]
fn a_field_that_another_call_assigned_is_not_paired() {
    let mut builder = TraceBuilder::default();
    builder.value(SiteKind::Field, 1, "self.n", Value::Int(1));
    builder.statement(2, &["self.n"]);
    builder.frame = 1;
    builder.value(SiteKind::Field, 9, "self.n", Value::Int(2));
    builder.frame = 0;
    builder.statement(3, &["self.n"]);
    assert_eq!(builder.said("def-use"), ["the `self.n` of line 1 was used on line 2"]);
}

#[test]
fn integers_are_compared_exactly_and_cut_texts_are_not_called_equal() {
    let mut builder = TraceBuilder::default();
    let cut = Value::Text { start: "ab".to_owned(), length: 900 };
    builder.value(SiteKind::Local, 1, "a", Value::Int(i64::MAX));
    builder.value(SiteKind::Local, 2, "b", Value::Int(i64::MAX - 1));
    builder.value(SiteKind::Local, 3, "s", cut.clone());
    builder.value(SiteKind::Local, 4, "t", cut);
    assert_eq!(builder.said("pair"), ["`b` was less than `a`"]);
}

#[test]
fn a_result_is_the_union_of_the_returns_and_an_unreadable_value_says_nothing() {
    let mut builder = TraceBuilder::default();
    builder.event(SiteKind::Function, 1, "f", Outcome::CALLED, None);
    builder.value(SiteKind::Argument, 1, "p", Value::Unreadable);
    builder.value(SiteKind::Return, 2, "None", Value::Null);
    builder.value(SiteKind::Return, 3, "n", Value::Int(0));
    assert_eq!(
        builder.said("null"),
        ["the result of `f` was null", "the result of `f` was other than null"]
    );
}

#[test]
fn the_outcome_of_a_test_is_never_a_fact() {
    let facts = |outcome| {
        let (run, code) =
            TraceBuilder { exit: Some(Exit::Test(outcome)), ..TraceBuilder::default() }.finish();
        let facts = RunFacts::of(&run, &code, FactFamily::all());
        (facts.holding().collect::<Vec<_>>(), facts.measures().collect::<Vec<_>>())
    };
    for outcome in [TestOutcome::Failed, TestOutcome::Crashed] {
        assert_eq!(facts(outcome), facts(TestOutcome::Passed));
    }
}

#[test]
fn a_negation_that_rests_on_the_sample_says_never_seen() {
    let negation = |family| {
        let description = &assignments().described(family)[0];
        Literal::of(description.key.id(), false).sentence(description)
    };
    assert_eq!(negation("sign"), "`x` was never a positive number");
    assert_eq!(negation("pair"), "`y` was never seen to be a number greater than `x`");
}

#[test]
fn a_count_is_cut_at_a_threshold_and_is_zero_where_the_site_never_ran() {
    let mut builder = TraceBuilder::default();
    for _ in 0..3 {
        builder.event(SiteKind::Branch, 1, "a < b", Outcome::TRUE, None);
    }
    let description = &builder.described("hits")[0];
    let (run, code) = builder.finish();
    let facts = RunFacts::of(&run, &code, FactFamily::all());
    let literal = |cut| Literal { cut: Some(cut), ..Literal::of(description.key.id(), true) };
    assert!(literal(Cut::Above(2.5)).holds(&facts));
    assert!(!literal(Cut::Above(3.0)).holds(&facts));
    assert!(literal(Cut::Below(0.5)).holds(&RunFacts::default()));
    let cuts = [Cut::Above(2.5), Cut::Above(3.0), Cut::Below(0.5), Cut::Below(3.0)];
    for (cut, end) in cuts.into_iter().zip(["3 or more", "4 or more", "0", "2 or less"]) {
        let wanted = format!("the number of times that `a < b` was true was {end}");
        assert_eq!(literal(cut).sentence(description), wanted);
    }
    for (cut, end) in cuts.into_iter().zip(["2 or less", "3 or less", "1 or more", "3 or more"]) {
        let wanted = format!("the number of times that `a < b` was true was {end}");
        assert_eq!(literal(cut).opposite().sentence(description), wanted);
    }
}

#[test]
fn a_measure_from_an_older_oracle_file_is_said_in_true_words() {
    let key =
        FactKey { family: "ends".to_owned(), ..assignments().described("sign").remove(0).key };
    let literal = Literal { fact: key.id(), cut: Some(Cut::Below(1600.0)), negated: true };
    let sentence = FactSentence::Quantity("the first time, `x`".to_owned());
    assert_eq!(
        literal.sentence(&FactDescription { key, sentence, example: None }),
        "the first numeric value of `x`, if there was one, was at least 1600"
    );
}

#[test]
fn broken_text_is_told_from_text_that_was_only_cut() {
    let flaws = |start: &[u8], length| {
        let mut builder = TraceBuilder::default();
        builder.value(SiteKind::Local, 1, "s", Value::Bytes { start: start.to_vec(), length });
        builder.said("encoding").join("; ")
    };
    assert_eq!(flaws(b"a\xe2\x82", 9), "");
    assert!(flaws(b"a\xe2\x82", 3).contains("an unfinished character"));
    let both = flaws(b"\x82a\xff", 3);
    assert!(both.contains("a start inside a character") && both.contains("a forbidden byte"));
}
