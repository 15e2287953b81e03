//! `next`, `status` and `label --budget`.

use std::collections::BTreeSet;

use crate::support::two_bugs::{self, COUNT, truth};
use crate::support::{Project, rows};

#[test]
fn next_needs_no_label_and_goes_on_until_every_run_is_labelled_or_skipped() {
    let project = Project::recorded_shop();
    let asked = project.json("next --count 9");
    assert_eq!(rows(&asked).map(|(run, _)| run).collect::<BTreeSet<_>>(), ["10", "12", "3"].into());
    for (run, row) in rows(&asked) {
        assert_eq!(row["input"], run);
        assert_eq!(row["output"], project.json(&format!("show {run}"))["stdout"]);
        assert!(row["why"].as_str().unwrap().contains("no failing run is known"));
    }
    project.ok("label 3 skip");
    project.ok("label 10 fail");
    assert_eq!(
        rows(&project.json("next --count 9")).map(|(run, _)| run).collect::<Vec<_>>(),
        ["12"]
    );
    project.ok("next").printed("runsayer label 12 pass|fail|skip");
    project.ok("label 12 pass");
    assert_eq!(project.json("next"), serde_json::json!([]));
    let status = project.json("status");
    assert_eq!((&status["runs"], &status["labels"]), (&3.into(), &2.into()));
}

#[test]
fn escape_codes_in_a_question_stay_text() {
    let project = Project::empty();
    project.write("echo.py", "print(input())\n");
    project.write("cases/a\x1b[2J", "\x1b[2J");
    project.ok("record --source echo.py --inputs cases -- python3 echo.py");
    assert!(!project.ok("next").printed(r"\x1b[2J").stdout.contains('\x1b'));
}

#[test]
fn a_question_shows_the_whole_of_a_long_line_or_says_where_it_is() {
    let project = Project::empty();
    project.write("echo.py", "print(input() * 10)\n");
    project.write("cases/a", "x".repeat(500) + "end");
    project.ok("record --source echo.py --inputs cases -- python3 echo.py");
    project.ok("next").printed("xend\n  Output").printed("`show --all` has the whole");
}

#[test]
fn a_run_recorded_later_joins_the_pool() {
    let project = Project::recorded_shop();
    assert_eq!(rows(&project.json("next --count 9")).count(), 3);
    project.write("cases/40", "40");
    project.ok("record --inputs cases -- python3 price.py {}");
    assert_eq!(rows(&project.json("next --count 9")).count(), 4);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_budget_bounds_the_references_runs_and_is_enough_for_two_bugs() {
    let project = two_bugs::recorded();
    assert_eq!(project.json("status")["state"], "one-sided");
    let first = project.json("next")[0]["run"].as_str().unwrap().to_owned();
    project.ok("label --reference 'python3 trusted.py {}' --budget 35").printed("Labelled 35 runs");
    let asked = project.read("asked.log");
    assert!(asked.lines().next().unwrap().ends_with(&format!("/cases/{first}")));
    assert_eq!((asked.lines().count(), asked.lines().collect::<BTreeSet<_>>().len()), (35, 35));
    assert_eq!(project.json("status")["enough_labels"], true);
    project.ok("learn").printed("5 of the last 5").printed("There are enough labels");
    let judged = project.run("judge --json").exited(1).json();
    let right = rows(&judged).filter(|(run, row)| row["verdict"] == truth(run)).count();
    assert!(right >= COUNT - 5, "{judged}");
}

#[test]
fn a_budget_is_refused_without_a_labeller_and_spends_nothing_on_a_labelled_run() {
    let project = Project::recorded_shop();
    project.run("label 3 pass --budget 2").exited(2).said("--budget");
    project.run("label 3 pass --ignore x").exited(2).said("--ignore");
    project.ok("label 3 pass");
    let spend = "label --reference 'python3 trusted.py {}' --budget 9";
    project.ok(spend).printed("Labelled 2 runs");
    project.ok(spend).printed("Labelled 0 runs");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_pool_past_the_sample_learns_from_a_failure_and_judges_the_runs_outside_it() {
    let project = Project::empty();
    project.write("lib.py", "def f(n):\n    if n % 10 == 7:\n        return 0\n    return 1\n");
    let cases: String = (1..=1100).map(|n| format!("{{\"n\": {n}}}\n")).collect();
    project.write("cases.jsonl", cases);
    project.ok("record --source lib.py --inputs cases.jsonl --id n --call lib:f");
    let verdict = |n: u32| if n % 10 == 7 { "fail" } else { "pass" };
    let labels: String = (1..=60).map(|n| format!("{n},{}\n", verdict(n))).collect();
    project.write("labels.csv", format!("run,verdict\n{labels}"));
    project.ok("label --from labels.csv");
    project.ok("learn");
    project.ok("explain").printed("That covers 110 of 1100 runs");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn labels_are_not_enough_while_the_oracle_is_untested() {
    let project = Project::empty();
    project.write("lib.py", "def f(n):\n    return 100 // n\n");
    project.write("cases.jsonl", (0..40).map(|n| format!("{{\"n\": {n}}}\n")).collect::<String>());
    project.ok("record --source lib.py --inputs cases.jsonl --id n --call lib:f");
    project.ok("label 0 fail");
    project.write(
        "labels.csv",
        (1..40).fold("run,verdict\n".to_owned(), |rows, n| rows + &format!("{n},pass\n")),
    );
    project.ok("label --from labels.csv");
    project.ok("learn").said("oracle-untested").printed("There are not enough labels");
    assert_eq!(project.json("status")["enough_labels"], false);
}

/// Runs the command after "Next:", and gives its words.
#[track_caller]
fn follow_the_advice_of(project: &Project, command: &str) -> Option<String> {
    let printed = project.ok(command).stdout;
    let advice = printed.split_once("Next: runsayer ")?.1.split(['#', '\n']).next()?.trim();
    project.ok(advice);
    Some(advice.to_owned())
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_next_step_can_be_taken_whatever_the_labels() {
    let advice = |project: &Project| {
        ["next", "triage", "status"].map(|command| follow_the_advice_of(project, command))
    };
    let status = || Some("status".to_owned());
    let project = Project::recorded_shop();
    assert_eq!(follow_the_advice_of(&project, "status").unwrap(), "next");
    for mark in ["skip", "fail", "pass"] {
        for run in ["3", "10", "12"] {
            project.ok(&format!("label {run} {mark}"));
        }
        assert_eq!(advice(&project), [status(), status(), None], "{mark}");
        project.ok("status").printed("record more");
    }
    project.run("triage --failing").exited(2).said("record more");
    project.run("learn --learner novelty").exited(2).said("record more");
    project.ok("label 10 fail");
    assert_eq!(advice(&project)[2].as_deref(), Some("learn"));

    let project = two_bugs::recorded();
    two_bugs::label(&project, COUNT, |_| "pass");
    assert_eq!(advice(&project)[2].as_deref(), Some("learn --learner novelty"));
}

#[test]
fn advice_in_an_error_or_a_warning_names_the_store_that_was_given() {
    let project = Project::recorded_shop();
    std::fs::rename(project.path(".runsayer"), project.path("other")).unwrap();
    project.run("--store other explain").exited(2).said("`runsayer --store other ");
    project.write("broken.py", "print(1 // 0)\n");
    let recorded = project.ok("--store other record --inputs cases -- python3 broken.py");
    recorded.said("`runsayer --store other show`");
}
