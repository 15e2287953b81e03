//! Reports as Surefire, Gradle, ctest, pytest and nextest write them.

use proptest::prelude::*;
use runsayer_store::Recording;
use runsayer_trace::{Behaviour, Exit, Provenance, Repetition, Run, TestAlias, TestOutcome};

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
  <testcase name="" classname="com.shop.CartTest"><error/></testcase>
  <testcase name="Off" classname="Off" status="disabled"/>
  <testcase name="last" classname="com.shop.CartTest"/>
  <error message="of the suite, not of the last case"/>
</testsuite>"#;

fn read(xml: &str) -> Result<Vec<ReportedTest>, Error> {
    parse(Path::new("r.xml"), xml)
}

#[test]
fn each_test_case_has_its_own_outcome() {
    let cases = read(REPORT).unwrap();
    let cases = cases.iter().map(|case| (case.name.as_str(), case.mark, case.failed_attempts));
    let (pass, fail) = (Some(Mark::Pass), Some(Mark::Fail));
    let wanted = [
        ("adds", pass, 0),
        ("rounds[1 < 2]", fail, 0),
        ("flaky", pass, 1),
        ("later", None, 0),
        ("tears", fail, 1),
        ("", fail, 0),
        ("Off", None, 0),
        ("last", pass, 0),
    ];
    assert_eq!(Vec::from_iter(cases), wanted);
}

/// The runs of a new store. Each is `NAME | passed, failed or exited | CLASS | ALIAS`, up to any point.
fn stored(runs: &[&str]) -> Vec<Entry> {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open_or_create(folder.path()).unwrap();
    let recording = store.add_recording(&Recording::default()).unwrap();
    for run in runs {
        let fields = Vec::from_iter(run.split('|').map(str::trim));
        let exit = match fields.get(1) {
            Some(&"failed") => Exit::Test(TestOutcome::Failed),
            Some(&"exited") => Exit::Code(0),
            _ => Exit::Test(TestOutcome::Passed),
        };
        let aliases = fields.get(2..).unwrap_or_default().chunks(2);
        let attempt = fields[0].rsplit_once('#').filter(|(_, number)| number.len() == 1);
        let run = Run {
            name: fields[0].into(),
            input: Vec::new(),
            behaviour: Behaviour { stdout: Default::default(), file: None, result: None, exit },
            stderr: Default::default(),
            complete: true,
            is_split: false,
            trace: Default::default(),
            provenance: attempt.map_or(Provenance::Given, |(first, _)| {
                Provenance::Repeated(Repetition::Attempt, first.into())
            }),
            aliases: aliases
                .map(|alias| TestAlias { class: alias[0].into(), name: alias[1].into() })
                .collect(),
        };
        store.add_run(recording, &run, None).unwrap();
    }
    store.entries().unwrap()
}

fn case(class: &str, name: &str, content: &str) -> String {
    format!("<testcase classname='{class}' name='{name}'>{content}</testcase>")
}

fn passing(class: &str, name: &str) -> String {
    case(class, name, "")
}

fn failing(class: &str, name: &str) -> String {
    case(class, name, "<failure/>")
}

/// The labels, and then what gave none.
fn labels(entries: &[Entry], cases: &[String]) -> Vec<String> {
    let cases = read(&format!("<testsuite>{}</testsuite>", cases.concat())).unwrap();
    let ReportedVerdicts { marks, contradicted, unknown, ambiguous, .. } =
        ReportedVerdicts::of(&cases, entries);
    let marks = marks.iter().map(|(run, mark)| format!("{} {}", run.name, mark.name()));
    let contradicted = contradicted.iter().map(|(run, _)| format!("{} contradicted", run.name));
    let unknown = unknown.iter().map(|case| format!("{} unknown", case.dotted()));
    let ambiguous = ambiguous.iter().map(|case| format!("{} ambiguous", case.dotted()));
    marks.chain(contradicted).chain(unknown).chain(ambiguous).collect()
}

#[test]
fn a_test_case_does_not_take_the_run_of_a_namesake() {
    let runs = stored(&[
        "test_a.py::test_x",
        "test_b.py::test_x",
        "a.json | exited",
        "test_a.py::test_p[f]",
        "adds | exited",
        "one/test_c.py::test_z",
        "two/test_c.py::test_z",
    ]);
    let of = |cases: &[String]| labels(&runs, cases);
    assert_eq!(of(&[passing("judge", "old/a.json")]), ["judge.old/a.json unknown"]);
    assert_eq!(of(&[passing("test_a", "test_p[f(1)]")]), ["test_a.test_p[f(1)] unknown"]);
    assert_eq!(of(&[passing("test_c", "test_z")]), ["test_c.test_z ambiguous"]);
    // The first case shows that its suite was run in the recording's folder.
    let (here, elsewhere) = (passing("test_a", "test_x"), passing("old.test_b", "test_x"));
    let wanted = ["test_a.py::test_x pass", "old.test_b.test_x unknown"];
    assert_eq!(of(&[here.clone(), elsewhere.clone()]), wanted);
    let wanted = ["test_a.py::test_x pass", "test_b.py::test_x pass"];
    assert_eq!(of(&[here, "</testsuite><testsuite>".into(), elsewhere]), wanted);
    let wanted = ["one.test_a.test_x unknown", "two.test_b.test_x unknown"];
    assert_eq!(of(&[passing("one.test_a", "test_x"), passing("two.test_b", "test_x")]), wanted);
    let wanted = ["Cart.adds ambiguous", "Till.adds ambiguous"];
    assert_eq!(of(&[passing("Cart", "adds"), failing("Till", "adds")]), wanted);
}

#[test]
fn test_cases_find_their_runs_in_every_spelling() {
    let spellings = [
        ("tests/test_a.py::TestX::test_y[a/b.c::d]", "tests.test_a.TestX", "test_y[a/b.c::d]"),
        ("tests.test_b.TestX.test_y", "test_b.TestX", "test_y"),
        ("tests.test_c.TestX.test_y", "repo.tests.test_c.TestX", "test_y"),
        ("tests.test_d.TestX.test_y", "tests.test_d.TestX", "test_y (count=1)"),
        ("test_e.py::test_y[[secret:abcdefg]-1]", "test_e", "test_y[hunter2-1]"),
        ("tests/test_f.py", "", "tests.test_f"),
        ("com.shop.CartTest#adds", "com.shop.CartTest", "adds"),
        ("com.shop.CartTest.sums[1]", "com.shop.CartTest", "sums(int, String[])[1]"),
        ("cases/7.json", "corpus", "cases/7.json"),
        ("my_shop::checks::adds", "my-shop", "checks::adds"),
        ("my_shop::tests::adds", "my-shop::bin/my-shop", "tests::adds"),
        ("my-shop::my_tool::adds", "my-shop::bin/my-tool", "adds"),
        ("my-shop::outside::adds", "my-shop::outside", "adds"),
        ("shop-core::shop::tests::adds", "shop-core", "tests::adds"),
        ("Some/Till.Counts/0", "Some/Till", "Counts/0"),
    ];
    let runs = stored(&spellings.map(|(run, ..)| run));
    for (run, class, name) in spellings {
        assert_eq!(labels(&runs, &[passing(class, name)]), [format!("{run} pass")]);
    }
}

#[test]
fn aliases_come_before_names_and_those_that_tests_share_need_counts_that_agree() {
    let runs = stored(&[
        "C.bulk | failed | C | small() | C | bulk",
        "C.small | passed | C | is  cheap",
        "C.each[1] | failed | C | [1] 2",
        "C.other[1] | passed | C | [1] 2",
    ]);
    let cases = [failing("C", "small()"), passing("C", "is&#10;cheap")];
    assert_eq!(labels(&runs, &cases), ["C.bulk fail", "C.small pass"]);
    let shared = [passing("C", "[1] 2"), failing("C", "[1] 2")];
    assert_eq!(labels(&runs, &shared), ["C.each[1] fail", "C.other[1] pass"]);
    assert_eq!(labels(&runs, &shared[..1]), ["C.[1] 2 ambiguous"]);
}

#[test]
fn a_name_that_two_tests_have_goes_to_the_one_that_the_suite_has_under_no_other() {
    let runs = stored(&[
        "C.small | passed | C | small | C | is cheap",
        "C.bulk | failed | C | bulk | C | small",
    ]);
    let by_method = [passing("C", "small"), failing("C", "bulk")];
    let by_display_name = [passing("C", "is cheap"), failing("C", "small")];
    let next_suite = ["</testsuite><testsuite>".to_owned()];
    let both = [&by_method[..], &next_suite, &by_display_name].concat();
    for cases in [&by_method[..], &by_display_name, &both] {
        assert_eq!(labels(&runs, cases), ["C.bulk fail", "C.small pass"]);
    }
}

#[test]
fn a_long_display_name_fits_the_alias_that_was_cut_from_it() {
    let name = "[1] ".to_owned() + &"long ".repeat(400);
    let runs = stored(&[&format!("C.each[1] | passed | C | {}", &name[..1000])]);
    assert_eq!(labels(&runs, &[passing("C", &name)]), ["C.each[1] pass"]);
}

#[test]
fn one_failure_in_the_set_up_of_a_class_labels_all_the_tests_that_it_failed() {
    let runs = stored(&["C.a | failed | C |", "C.b | failed | C |"]);
    assert_eq!(labels(&runs, &[case("C", "", "<error/>")]), ["C.a fail", "C.b fail"]);
}

#[test]
fn each_attempt_gets_its_own_outcome_and_no_run_one_that_it_did_not_have() {
    let runs = stored(&["C.flaky | failed", "C.flaky#2", "C.wrong | failed", "C.wrong#2 | failed"]);
    let flaky = [
        vec![case("C", "flaky", "<flakyError/>")],
        vec![failing("C", "flaky()"), passing("C", "flaky()")],
        vec![passing("C", "flaky"), passing("C", "flaky")],
    ];
    for cases in flaky {
        assert_eq!(labels(&runs, &cases), ["C.flaky fail", "C.flaky#2 pass"]);
    }
    let wrong = [
        vec![case("C", "wrong", "<failure/><rerunFailure/>")],
        vec![passing("C", "wrong"), failing("C", "wrong")],
    ];
    for cases in wrong {
        assert_eq!(labels(&runs, &cases), ["C.wrong fail", "C.wrong#2 fail"]);
    }
    assert_eq!(labels(&runs, &[passing("C", "flaky")]), ["C.flaky#2 pass"]);
    assert_eq!(labels(&runs, &[passing("C", "wrong")]), ["C.wrong contradicted"]);
}

#[test]
fn a_number_in_a_name_of_ctest_is_never_taken_for_an_index() {
    let of_ctest = |name: &str, status: &str, output: &str| {
        let names = format!("name='{name}' classname='{name}'");
        format!("<testcase {names} status='{status}'><system-out>{output}</system-out></testcase>")
    };
    let runs = stored(&["Q/P.Is/0", "Q/P.Is/1", "Cart.Adds", "a.cc::adds up | passed | | adds up"]);
    let of = |name, status, output| labels(&runs, &[of_ctest(name, status, output)]);
    assert_eq!(of("Q/P.Is/1", "run", ""), ["Q/P.Is/1 unknown"]);
    assert_eq!(of("Q/P.Is/1", "run", "[ RUN      ] Q/P.Is/0\n"), ["Q/P.Is/0 pass"]);
    assert_eq!(of("Cart.Adds", "run", ""), ["Cart.Adds pass"]);
    assert_eq!(of("unit.adds up", "run", ""), ["a.cc::adds up pass"]);
    assert_eq!(of("Cart.Adds", "notrun", ""), [""; 0]);
    let two = "[ RUN      ] Cart.Adds\n[       OK ] Cart.Adds (0 ms)\n[ RUN      ] Q/P.Is/0\n";
    assert_eq!(of("all", "fail", two), ["Cart.Adds pass", "Q/P.Is/0 contradicted"]);
}

#[test]
fn deep_nesting_is_refused() {
    assert!(read(&"<a>".repeat(1000)).unwrap_err().to_string().contains("nest over 100 deep"));
}

#[test]
fn a_malformed_report_names_its_line() {
    let error = read("<testsuite>\n<testcase name='a'>\n</testsuite>\n\n").unwrap_err();
    assert!(error.to_string().starts_with("r.xml, line 3: "), "{error}");
}

proptest! {
    #[test]
    fn a_report_that_is_cut_anywhere_is_refused(length in 0..REPORT.len()) {
        prop_assert!(read(&REPORT[..length]).is_err());
    }
}
