//! The families that only rules use, each on a real program with every other family ignored.

use crate::tree_facts::{IDLE, labelled};

/// The first sentence of the best rule, when `family` is the only one.
#[track_caller]
fn learns(family: &str, source: &str, failing: &[&str], passing: &[&str]) -> String {
    // Each run is there twice, since one label alone hardly moves the rules.
    let project = labelled(source, &failing.repeat(2), &passing.repeat(2));
    let names = runsayer_learn::FactFamily::all().iter().map(|known| known.name);
    let others: Vec<_> = names.filter(|&name| name != family).collect();
    project.ok(&format!("learn --ignore '^({})$'", others.join("|")));
    for run in project.run("judge --json").json().as_array().unwrap() {
        assert_eq!(run["p_fail"].as_f64().unwrap() >= 0.5, run["label"] == "fail", "{run}");
    }
    let fact = &project.json("explain")["rules"][0]["when"][0];
    assert_eq!(fact["family"], family);
    fact["says"].as_str().unwrap().to_owned()
}

#[test]
fn a_comparison_at_its_edge_is_a_fact_even_between_huge_integers() {
    let source = "def f(a, b):\n    return a + 2**70 < b + 2**70\n";
    let said = learns("boundary", source, &["4, 5", "70, 71"], &["4, 9", "5, 5", "9, 2"]);
    assert!(said.ends_with("the left side was just below the right"), "{said}");
}

#[test]
fn the_sign_of_a_remainder_is_a_fact() {
    let source = "def f(days):\n    return days // 7\n";
    let said = learns("state", source, &["-1", "-20"], &["-14", "-7", "3", "21"]);
    assert_eq!(said, "the remainder of `days // 7` was negative");
}

#[test]
fn the_parts_of_a_date_are_facts() {
    let source = "import datetime\ndef f(*parts):\n    day = datetime.date(*parts)\n";
    let ends = ["2023, 2, 28", "2024, 4, 30"];
    let said = learns("state", source, &ends, &["2024, 2, 28", "2024, 5, 30"]);
    assert_eq!(said, "the days left in the month of `day` was 0");
}

#[test]
fn a_float_just_short_of_whole_is_a_fact() {
    let source = "def f(share):\n    return int(share * 100)\n";
    let said = learns("fraction", source, &["0.29", "0.57"], &["0.25", "0.07", "0.4496"]);
    assert_eq!(said, "`share * 100` was just short of a whole number");
}

#[test]
fn a_repeat_among_elements_is_a_fact() {
    let failing = ["(1,5,1,7)", "(8,3,9,3)"];
    let said = learns("elements", IDLE, &failing, &["(1,5,2,7)", "(8,3,9,4)"]);
    assert_eq!(said, "`a` was a sequence with a repeat, as far as seen");
}

#[test]
fn a_class_of_characters_is_a_fact() {
    let said = learns("characters", IDLE, &[r"'a\x01b'", r"'c\x1bd'"], &["'a-b'", "'c+d'"]);
    assert_eq!(said, "`a` was text with a control character");
}

const TWO_CHOICES: &str = "\
def g(b):
    if b:
        pass
def f(*pairs):
    for a, b in pairs:
        if a:
            pass
        g(b)
";

#[test]
fn two_things_at_one_moment_are_a_fact_though_each_happens_in_every_run() {
    let failing = ["(1, 1), (0, 0), (0, 1), (1, 0)"];
    let passing = ["(0, 0), (0, 1), (1, 0)", "(1, 0), (0, 1), (0, 0), (0, 1)"];
    let said = learns("caller", TWO_CHOICES, &failing, &passing);
    assert_eq!(said, "`b` was true when, in the caller, `a` was true");
    assert!(learns("moment", TWO_CHOICES, &failing, &passing).contains(" while `"));
}

#[test]
fn a_function_that_gives_infinity_too_early_shows_in_the_size_of_its_argument() {
    let source = "def f(x):\n    return x * 1e300\n";
    let said = learns("brink", source, &["2e8", "-3e8"], &["5.0", "1e20", "-1e30"]);
    assert!(
        said.starts_with("where `f` gave NaN or infinity, the least size seen for `x` was below"),
        "{said}"
    );
}

#[test]
fn a_threshold_is_a_round_number_in_the_gap() {
    let source = "def f(x):\n    y = x * 2\n";
    let said = learns("ends", source, &["900", "870"], &["120", "131", "140"]);
    assert!(said.ends_with("was above 1000") || said.ends_with("was above 500"), "{said}");
}

#[test]
fn the_last_way_of_a_decision_is_a_fact() {
    let source = "def f(*items):\n    for a in items:\n        if a:\n            pass\n";
    let said = learns("finale", source, &["0, 1, 0, 1", "1, 0, 1"], &["0, 1, 0", "1, 1, 0"]);
    assert!(said.starts_with("`a` was true the last time in "), "{said}");
}

#[test]
fn a_key_is_followed_from_one_call_to_another() {
    let source = "\
def put(key):
    pass
def drop(key, quietly):
    if quietly:
        pass
def f(a, b):
    put(a)
    drop(b, True)
";
    let said = learns("history", source, &["'x', 'x'", "'y', 'y'"], &["'x', 'y'", "'y', 'x'"]);
    assert_eq!(
        said,
        "`quietly` was true for an argument that an earlier call of `put` had as `key`"
    );
}

#[test]
fn an_index_at_the_length_of_a_container_is_a_fact() {
    let source = "def f(text, digit):\n    at = int(digit, 8)\n";
    let failing = ["'abc', '3'", "'ab', '2'"];
    let said = learns("within", source, &failing, &["'abc', '2'", "'ab', '3'", "'abcd', '2'"]);
    assert_eq!(said, "`at` was the length of `text` as last set, sign aside");
}

#[test]
fn a_change_from_one_time_to_the_next_is_a_fact() {
    let source = "def f(*items):\n    for a in items:\n        size = abs(a)\n";
    let said = learns("change", source, &["-40, -70, -50", "90, -60"], &["-40, -70", "50, -60"]);
    assert_eq!(said, "`size` fell from one time to the next, as far as seen");
}

#[test]
fn what_comes_before_a_mark_in_a_text_is_a_fact() {
    let said = learns("order", IDLE, &["'Al@x'", "'boB@y'"], &["'al@X'", "'bob@y'", "'Bob'"]);
    assert_eq!(said, "`a` was text with a capital before its first \"@\"");
}

#[test]
fn no_number_is_just_below_infinity() {
    let source = "def f(a, b):\n    return a < float(b)\n";
    let said =
        learns("boundary", source, &["4.0, '4.001'", "7.0, '7.002'"], &["4.0, 'inf'", "9.0, '20'"]);
    assert!(said.contains("just below"), "{said}");
}

#[test]
fn a_threshold_that_is_denied_allows_for_the_runs_that_never_reach_its_line() {
    let source = "def f(text):\n    if text.isdigit():\n        days = int(text)\n";
    let failing = ["'a'", "'ab'", "'abc'", "'abcd'", "'2000'", "'3000'"];
    let passing = ["'7'", "'17'", "'543'", "'1000'", "'1200'"];
    let said = learns("ends", source, &failing, &passing);
    assert!(said.ends_with("value of `days`, if there was one, was at least 1600"), "{said}");
}
