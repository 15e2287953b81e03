//! `record` and `runs`.

use serde_json::json;

use crate::support::Project;

const RECORD: &str = "record --inputs cases -- python3 price.py {}";

/// How many runs were recorded, and how many reused.
fn counts(project: &Project, arguments: &str) -> [u64; 2] {
    let report = project.json(arguments);
    ["recorded", "reused"].map(|field| report[field].as_u64().unwrap())
}

#[test]
fn one_command_is_one_run_whatever_its_status_and_the_user_is_told_what_is_next() {
    let project = Project::python("wrong_discount");
    project.write("bad", "-1");
    project.ok("--store s record -- python3 price.py bad").printed("runsayer --store s show main");
    let run = project.json("--store s show main");
    assert_eq!(
        (&run["exit"], &run["complete"], &run["label"]),
        (&json!(1), &json!(true), &json!(null))
    );
    assert!(run["stderr"].as_str().unwrap().contains("negative quantity"));
}

#[test]
fn a_grown_corpus_runs_only_what_is_new_or_changed() {
    let project = Project::recorded_shop();
    assert_eq!(counts(&project, RECORD), [0, 3]);
    project.write("cases/more/-with space", "7");
    project.write("cases/3", "4");
    assert_eq!(counts(&project, RECORD), [2, 2]);
    assert_eq!(project.json("show 3")["stdout"], "8\n");
    assert_eq!(project.json("show 'more/-with space'")["stdout"], "14\n");
    assert_eq!(counts(&project, &RECORD.replace("record", "record --force")), [4, 0]);
}

#[test]
fn a_change_to_code_runs_everything_again_even_if_that_code_is_not_traced() {
    let project = Project::recorded_shop();
    let record = RECORD.replace("record", "record --source shop.py");
    assert_eq!(counts(&project, &record), [3, 0]);
    project.edit("price.py", "print(result)", "print(result, 'euros')");
    assert_eq!(counts(&project, &record), [3, 0]);
    project.edit("shop.py", "return 5", "return 6");
    assert_eq!(counts(&project, &record), [3, 0]);
    assert_eq!(project.json("show 12")["stdout"], "18 euros\n");
}

#[test]
fn rows_go_to_a_function_as_keyword_arguments() {
    let project = Project::python("wrong_discount");
    project.write("rows.csv", "Order;quantity;price\n007;4;2,5\nb;12;1\n");
    project.ok("record --inputs rows.csv --id order --call shop:total");
    assert_eq!(project.labels(), "007=null b=null");
    assert_eq!(project.json("show 007")["result"].as_f64(), Some(10.0));
    assert_eq!(project.json("show b")["input"], r#"{"Order":"b","quantity":12,"price":1}"#);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn outcomes_of_tests_become_labels_as_far_as_asked() {
    for (outcomes, [even, odd]) in
        [("all", ["pass", "fail"]), ("failures", ["null", "fail"]), ("none", ["null", "null"])]
    {
        let project = Project::python("mixed_outcomes");
        project.ok(&format!("record --outcomes {outcomes} -- python3 -m pytest -q"));
        let test = "test_halves.py::TestHalf::test_doubles_back";
        let wanted = format!("{test}[2]={even} {test}[3]={odd} test_halves.py::test_later=null");
        assert_eq!(project.labels(), wanted);
    }
}

#[test]
fn a_request_that_cannot_be_met_makes_no_store() {
    let project = Project::python("wrong_discount");
    project.write("rows.jsonl", "{\"quantity\": 1}\n{\"quantity\":\n");
    for (arguments, code, cause) in [
        ("runs", 2, "there is no store"),
        ("label main pass", 2, "there is no store"),
        ("record", 2, "nothing to record"),
        ("record --bogus", 2, "unexpected argument"),
        ("record --source nowhere -- python3 price.py", 2, "nowhere"),
        ("record --inputs nowhere -- python3 price.py", 2, "nowhere"),
        ("record --inputs rows.jsonl --call shop:total", 2, "line 2"),
        ("record --inputs rows.jsonl --call shop.total", 2, "MODULE:FUNCTION"),
        ("record --call shop:total", 2, "--inputs"),
        ("record --scrub '(' -- python3 price.py", 2, "not a regular expression"),
        ("record --timeout nan -- python3 price.py", 2, "timeout cannot be"),
        ("record --jobs 0 -- python3 price.py", 2, "jobs cannot be"),
        ("record -- python3 -c pass", 3, "nothing was traced"),
    ] {
        let error = project.run(&format!("--json {arguments}")).exited(code).said(cause).json();
        assert!(error["error"].as_str().unwrap().contains(cause), "{arguments}: {error}");
        assert!(!project.path(".runsayer").exists(), "{arguments}");
    }
}

#[test]
fn a_command_that_crashes_on_every_input_is_pointed_out() {
    let project = Project::python("wrong_discount");
    project.write("cases/a", "x");
    project.write("cases/b", "y");
    project.ok(RECORD).said("warning[every-run-crashed]").said("invalid literal");
}
