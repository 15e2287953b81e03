//! `judge`, with the tree.

use crate::learn_tree::{ORDERS, labelled_orders};
use crate::support::{Project, Ran};
use crate::tree_facts::labelled;

const NEW: &str = "--source lib.py --inputs new -- python3 main.py {}";

/// Every run with the oracle's doubt or else its verdict, as in `a=pass b=incomplete`.
pub fn verdicts(ran: &Ran) -> String {
    let rows = ran.json();
    let rows = rows.as_array().unwrap().iter().map(|row| {
        assert_eq!(row["oracle"] == "unsure", row["doubt"].is_string());
        assert!((0.0..=1.0).contains(&row["p_fail"].as_f64().unwrap()));
        let verdict = row["doubt"].as_str().or(row["oracle"].as_str());
        format!("{}={}", row["run"].as_str().unwrap(), verdict.unwrap())
    });
    rows.collect::<Vec<_>>().join(" ")
}

/// An oracle for the orders, and two inputs that it has not seen.
fn learned() -> Project {
    let project = labelled_orders();
    project.ok("learn --learner tree --out oracle.toml");
    project.write("new/large", "40");
    project.write("new/small", "4");
    project
}

#[test]
fn an_oracle_file_judges_another_store_where_the_lines_have_moved() {
    let (first, second) = (learned(), Project::empty());
    for file in ["oracle.toml", "main.py", "new/large", "new/small"] {
        second.write(file, first.read(file));
    }
    second.write("lib.py", format!("def unrelated():\n    pass\n\n# A comment.\n{ORDERS}"));
    second.ok(&format!("record {NEW}"));
    let ran = second.run("judge --oracle oracle.toml --json").exited(1);
    assert_eq!(verdicts(&ran), "large=fail small=pass");
}

#[test]
fn recording_through_judge_traces_the_sources_of_the_labelled_runs_unless_told_otherwise() {
    let project = Project::empty();
    project.write("src/lib.py", ORDERS);
    let main = labelled_orders().read("main.py");
    project.write("main.py", format!("import sys\nsys.path.insert(0, 'src')\n{main}"));
    for (name, input) in [("old/a", "1"), ("old/b", "30"), ("new/large", "40")] {
        project.write(name, input);
    }
    project.ok("record --source src --inputs old -- python3 main.py {}");
    for command in ["label a pass", "label b fail", "learn --learner tree"] {
        project.ok(command);
    }
    let judge =
        |flags| project.run(&format!("judge --json {flags} --inputs new -- python3 main.py {{}}"));
    assert_eq!(verdicts(&judge("").exited(1)), "large=fail");
    assert_eq!(project.json("show large")["lines"].as_object().unwrap().len(), 1);
    assert_eq!(verdicts(&judge("--source .").exited(1)), "large=fail");
    assert!(project.json("show large")["lines"]["src/lib.py"].is_array());
}

#[test]
fn recording_through_judge_reports_only_the_new_runs_and_exits_by_them() {
    let project = learned();
    let ran = project.run(&format!("judge {NEW}")).exited(1);
    ran.printed("large  `qty > 10` was true (lib.py:2)").printed("Judged 2 runs: 1 fail, 1 pass.");
    project.write("new/large", "5");
    assert_eq!(verdicts(&project.ok(&format!("judge --json {NEW}"))), "large=pass small=pass");
}

#[test]
fn a_run_needs_the_oracles_capture_and_judge_records_with_it() {
    let project = labelled_orders();
    project.ok("record --source lib.py --inputs cases --imports -- python3 main.py {}");
    project.ok("learn --learner tree --out oracle.toml");
    project.write("new/small", "4");
    project.ok(&format!("--store other record {NEW}"));
    let judge = "--store other judge --oracle oracle.toml --json";
    assert_eq!(verdicts(&project.run(judge).exited(1)), "small=other-capture");
    assert_eq!(verdicts(&project.ok(&format!("{judge} {NEW}"))), "small=pass");
}

#[test]
fn a_changed_function_makes_it_unsure_and_no_verdict_at_all_is_a_finding() {
    let project = learned();
    project.edit("lib.py", "qty > 10", "qty > 11");
    let ran = project.run(&format!("judge --json --max-unsure 2 {NEW}")).exited(1);
    assert_eq!(verdicts(&ran), "large=changed-function small=changed-function");
    project
        .run(&format!("judge --max-unsure 1 {NEW}"))
        .exited(1)
        .printed("`f` in lib.py has changed");
}

#[test]
fn a_run_of_other_code_is_not_called_passing() {
    let project = learned();
    project.write("other.py", "print(1)\n");
    let ran = project.run("judge --json --source other.py -- python3 other.py").exited(1);
    assert_eq!(verdicts(&ran), "main=other-code");
    ran.said("warning[mostly-unsure]");
}

#[test]
fn a_run_that_was_cut_short_is_judged_only_by_what_it_did() {
    let project = learned();
    project.edit("main.py", "]'))\n", "]'))\nimport os\nos.kill(os.getpid(), 9)\n");
    let ran = project.run(&format!("judge --json {NEW}")).exited(1);
    assert_eq!(verdicts(&ran), "large=fail small=incomplete");
}

#[test]
fn labels_that_no_fact_separates_make_it_unsure() {
    let project = labelled(ORDERS, &["11", "12"], &["13", "1"]);
    project.ok("learn --learner tree");
    project.ok("explain").printed("A run may fail (2 failing and 1 passing labels) when");
    let expected = "fail0=mixed-labels fail1=mixed-labels pass0=mixed-labels pass1=pass";
    assert_eq!(verdicts(&project.run("judge --json").exited(1)), expected);
}

#[test]
fn a_bad_oracle_file_is_refused_before_anything_is_recorded() {
    let project = learned();
    let judge = |file: &str| project.run(&format!("--store other judge --oracle {file} {NEW}"));
    judge("missing.toml").exited(2).said("cannot read missing.toml");
    judge("lib.py").exited(2).said("lib.py: it is not an oracle");
    project.edit("oracle.toml", "runsayer_oracle = 1", "runsayer_oracle = 2");
    judge("oracle.toml").exited(2).said("update runsayer");
    assert!(!project.path("other").exists());
}

#[test]
fn a_run_that_crashes_before_it_enters_the_loaded_code_is_judged() {
    let project = Project::python("wrong_discount");
    project.write("call.py", "import shop\nprint(shop.total(**{input(): 3}))\n");
    for (name, keyword) in [("a", "quantity"), ("b", "quantity\n"), ("c", "qty"), ("d", "count")] {
        project.write(&format!("cases/{name}"), keyword);
    }
    project.ok("record --source shop.py --inputs cases -- python3 call.py");
    project.write("labels.csv", "run,verdict\na,pass\nb,pass\nc,fail\n");
    project.ok("label --from labels.csv");
    project.ok("learn --learner tree");
    assert!(project.run("judge --json").json()[3]["p_fail"].as_f64() > Some(0.5));
}
