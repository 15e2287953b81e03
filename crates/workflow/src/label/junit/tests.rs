//! Reports as pytest, Surefire and nextest write them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const REPORT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="com.shop.CartTest">
  <properties><property name="a" value="b"/></properties>
  <testcase name="adds" classname="com.shop.CartTest" time="0.1"/>
  <testcase name="rounds[1 &lt; 2]" classname="com.shop.CartTest">
    <failure message="no"><![CDATA[<testcase name="not one"/>]]></failure>
  </testcase>
  <testcase name="flaky" classname="com.shop.CartTest"><flakyFailure/></testcase>
  <testcase name="later" classname="com.shop.CartTest"><skipped/></testcase>
  <testcase name="tears" classname="com.shop.CartTest"><error/><rerunFailure/><skipped/></testcase>
  <testcase name="last" classname="com.shop.CartTest"/>
  <error message="of the suite, not of the last case"/>
</testsuite>"#;

fn read(xml: &str) -> Result<Vec<TestCase>, Error> {
    test_cases(Path::new("r.xml"), xml)
}

#[test]
fn each_test_case_has_its_line_and_its_own_outcome() {
    let cases = read(REPORT).unwrap();
    let cases: Vec<_> = cases.iter().map(|it| (it.line, it.name.as_str(), it.mark)).collect();
    let (pass, fail) = (Some(Mark::Pass), Some(Mark::Fail));
    let wanted = [
        (4, "adds", pass),
        (5, "rounds[1 < 2]", fail),
        (8, "flaky", pass),
        (9, "later", None),
        (10, "tears", fail),
        (11, "last", pass),
    ];
    assert_eq!(cases, wanted);
}

fn case(suite: usize, class: &str, name: &str, mark: Mark) -> TestCase {
    TestCase { line: 1, suite, class: class.into(), name: name.into(), mark: Some(mark) }
}

#[test]
fn a_test_case_does_not_take_the_run_of_a_namesake() {
    let runs =
        ["test_a.py::test_x", "test_b.py::test_x", "a.json", "test_a.py::test_p[f]", "adds", "C.f"];
    let index = RunIndex::new(runs);
    let failing = |suite, class, name| case(suite, class, name, Mark::Fail);
    for unknown in [failing(1, "all.judge", "old/a.json"), failing(1, "test_a", "test_p[f(1)]")] {
        assert_eq!(index.runs_of(&[unknown]), Ok(vec![None]));
    }
    // The first case shows that its suite was run in the recording's folder.
    let in_suite = |suite| [failing(1, "test_a", "test_x"), failing(suite, "old.test_b", "test_x")];
    assert_eq!(index.runs_of(&in_suite(1)), Ok(vec![Some(runs[0]), None]));
    assert_eq!(index.runs_of(&in_suite(2)), Ok(vec![Some(runs[0]), Some(runs[1])]));
    for cases in [
        [failing(1, "one.test_a", "test_x"), failing(1, "two.test_b", "test_x")],
        [failing(1, "Cart", "adds"), TestCase { mark: None, ..failing(1, "Till", "adds") }],
        [failing(1, "C", "f(int)"), case(1, "C", "f(long)", Mark::Pass)],
    ] {
        assert!(index.runs_of(&cases).is_err(), "{cases:?}");
    }
}

#[test]
fn test_cases_find_their_runs_in_every_spelling() {
    let runs = [
        "tests/test_a.py::TestX::test_y[a/b.c::d]",
        "tests.test_b.TestX.test_y",
        "com.shop.CartTest#adds",
        "one/test_c.py::test_z",
        "two/test_c.py::test_z",
        "cases/7.json",
        "my_shop::checks::adds",
        "my_shop::outside::adds",
    ];
    let tests = RunIndex::new(runs);
    let find = |class: &str, name: &str| {
        Vec::from_iter(tests.runs_of(&[case(1, class, name, Mark::Pass)]).unwrap()[0])
    };
    assert_eq!(find("tests.test_a.TestX", "test_y[a/b.c::d]"), runs[..1]);
    assert_eq!(find("test_b.TestX", "test_y"), runs[1..2]);
    assert_eq!(find("repo.tests.test_b.TestX", "test_y"), runs[1..2]);
    assert_eq!(find("com.shop.CartTest", "adds"), runs[2..3]);
    assert_eq!(find("my-shop", "checks::adds"), runs[6..7]);
    assert_eq!(find("my-shop::bin/my_shop", "checks::adds"), runs[6..7]);
    assert_eq!(find("my-shop::outside", "adds"), runs[7..8]);
    assert_eq!(find("com.shop.CartTest", "adds(int, String[])"), runs[2..3]);
    let (_, doubt) = tests.runs_of(&[case(1, "test_c", "test_z", Mark::Pass)]).unwrap_err();
    assert!(runs[3..5].iter().all(|run| doubt.contains(run)), "{doubt}");
    assert_eq!(find("corpus", "cases/7.json"), runs[5..6]);
    assert!(find("tests.test_other.TestX", "test_y").is_empty());
}

#[test]
fn deep_nesting_is_refused() {
    assert!(read(&"<a>".repeat(1000)).unwrap_err().to_string().contains("nest over 100 deep"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_report_that_is_cut_anywhere_is_refused(length in 0..REPORT.len()) {
        prop_assert!(read(&REPORT[..length]).is_err());
    }
}
