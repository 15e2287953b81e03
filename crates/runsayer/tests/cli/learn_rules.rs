//! `learn`, `judge` and `explain`, with rules.

use runsayer_trace::Digest;

use crate::judge_tree::verdicts;
use crate::support::two_bugs::{self, COUNT, RECORD, truth};
use crate::support::{Project, rows};

const NEW: &str = "--source postage.py --inputs new -- python3 main.py {}";

fn learned() -> Project {
    let project = two_bugs::labelled(70);
    project.ok("learn --out oracle.toml");
    project
}

#[test]
fn two_bugs_at_once_get_a_term_each_and_unlabelled_runs_get_right_verdicts() {
    let project = learned();
    let judged = project.run("judge --json").exited(1).json();
    let right = rows(&judged).skip(70).filter(|(run, row)| row["verdict"] == truth(run)).count();
    assert!(right >= 27, "{judged}");

    let elsewhere = Project::empty();
    elsewhere.write("oracle.toml", project.read("oracle.toml"));
    let explanation = elsewhere.json("explain --oracle oracle.toml");
    assert_eq!(explanation["rules"].as_array().unwrap().len(), 2, "{explanation}");
    let suspects = explanation["suspects"].as_array().unwrap();
    let lines: Vec<_> =
        suspects.iter().take(4).map(|suspect| suspect["line"].as_u64().unwrap()).collect();
    assert!(lines.contains(&6) && lines.contains(&13), "{lines:?}");
    (elsewhere.ok("explain --oracle oracle.toml").printed("`grams > 900` was true"))
        .printed("or when")
        .printed("postage.py:13  if zone == \"islands\":")
        .printed("of 100 runs");
}

#[test]
fn a_run_is_explained_by_the_term_that_holds_in_it_or_by_what_it_lacks() {
    let project = learned();
    project.ok("explain p03").printed("p03: fail").printed("`zone == \"islands\"` was true");
    project.ok("explain p00").printed("p00: pass").printed("`grams > 900` was never true");
    assert_eq!(project.json("explain p00")["because"].as_array().unwrap().len(), 2);
    project.run("explain p0").exited(2).said("no run is named");
}

#[test]
fn a_wrong_label_is_named_and_outvoted() {
    let project = two_bugs::labelled(70);
    assert_eq!(project.json("status")["doubted"], serde_json::json!([]));
    project.ok("label p20 fail");
    project.ok("learn").printed("Check the label of p20");
    assert_eq!(project.json("status")["doubted"], serde_json::json!(["p20"]));
    assert!(project.json("explain p20")["p_fail"].as_f64().unwrap() < 0.5);
}

#[test]
fn rules_that_go_against_many_labels_expect_no_more_than_they_score() {
    let project = two_bugs::recorded();
    let is_stray = |run: &str| Digest::of(run.as_bytes()).0.is_multiple_of(6);
    two_bugs::label(
        &project,
        COUNT,
        |run| if is_stray(run) { "fail" } else { two_bugs::truth(run) },
    );
    let status = project.json("status");
    assert!(status["doubted"].as_array().unwrap().len() > 4, "{status}");
    assert!(
        status["expected_f1"].as_f64().unwrap() < 0.93 && status["state"] == "learning",
        "{status}"
    );
}

#[test]
fn labels_that_are_noise_teach_nothing_and_every_verdict_is_unsure() {
    let project = two_bugs::recorded();
    let coin = |run: &str| ["fail", "pass", "pass"][(Digest::of(run.as_bytes()).0 % 3) as usize];
    two_bugs::label(&project, COUNT, coin);
    project.ok("learn").said("warning[poor-oracle]").printed("Nothing was learned");
    project.ok("explain").printed("Nothing was learned");
    assert_eq!(project.json("status")["enough_labels"], false);
    assert!(
        rows(&project.run("judge --json").json()).all(|(_, row)| row["doubt"] == "nothing-learned")
    );
}

#[test]
fn runs_that_do_not_differ_give_an_oracle_that_says_so() {
    let project = crate::tree_facts::labelled("def f(a):\n    pass\n", &["1"], &["1"]);
    project.ok("learn").printed("Nothing was learned");
    assert_eq!(
        verdicts(&project.run("judge --json").exited(1)),
        "fail0=nothing-learned pass0=nothing-learned"
    );
}

#[test]
fn few_labels_leave_rivals_and_runs_that_they_disagree_about() {
    let project = two_bugs::labelled(5);
    project.ok("learn").printed("not enough labels");
    project.ok("explain").printed("cannot yet tell it from these");
    let judged = project.run("judge --json").json();
    assert!(rows(&judged).any(|(_, row)| row["doubt"] == "rules-disagree"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_run_that_does_something_new_is_unsure_and_the_code_is_named() {
    let project = two_bugs::unrecorded();
    project.edit(
        "postage.py",
        "    return days",
        "    if zone == 'moon':\n        days = 0\n    return days",
    );
    project.ok(&format!("record {RECORD}"));
    two_bugs::label(&project, 70, truth);
    project.ok("learn");
    for (run, parcel) in [("broken", "many city 7"), ("moon", "50 moon 7"), ("plain", "50 city 7")]
    {
        project.write(&format!("new/{run}"), parcel);
    }
    let ran = project.run(&format!("judge --json {NEW}")).exited(1);
    assert_eq!(ran.json()[0]["finding"], "crashed");
    assert_eq!(verdicts(&ran), "broken=unfamiliar moon=unfamiliar plain=pass");
    project.ok("explain moon").printed("`zone == 'moon'` was true (postage.py:15)");
    project.edit("main.py", "miles)))\n", "miles)))\nsys.exit(3)\n");
    project.run(&format!("judge {NEW}")).exited(1).printed("it ended with exit status 3");
}

#[test]
fn after_a_fix_its_trigger_is_in_doubt_and_the_other_runs_still_pass() {
    let project = learned();
    project.write("new/heavy", "950 city 7");
    project.write("new/plain", "50 city 7");
    two_bugs::mend_weight(&project);
    let ran = project.run(&format!("judge --json {NEW}")).exited(1).said("`postage` in postage.py");
    assert_eq!(ran.json()[0]["finding"], "leans-failing");
    assert_eq!(verdicts(&ran), "heavy=changed-function plain=pass");
}

#[test]
fn a_clock_stays_out_of_the_rules_even_when_it_fits_the_labels() {
    let project = two_bugs::unrecorded();
    project.edit("postage.py", "    price = 1", "    started = time.time()\n    price = 1");
    project.edit("postage.py", "\n\ndef postage", "\nimport time\ndef postage");
    project.ok(&format!("record {RECORD}"));
    for run in (80..COUNT).map(two_bugs::name) {
        project.write(&format!("new/{run}"), project.read(&format!("cases/{run}")));
    }
    project.ok(&format!("record --force {NEW}"));
    two_bugs::label(&project, COUNT, |run| if run >= "p80" { "fail" } else { "pass" });
    project.ok("learn").printed("Nothing was learned");
    assert_eq!(project.json("runs").as_array().unwrap().len(), COUNT);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_same_labels_give_the_same_results_in_any_store_with_or_without_a_cache() {
    let results = |project: &Project| {
        let printed = ["next --count 5", "status", "learn --out oracle.toml"];
        (printed.map(|command| project.ok(command).stdout), project.read("oracle.toml"))
    };
    let (first, second) = (two_bugs::labelled(20), two_bugs::labelled(20));
    let cold = results(&first);
    assert_eq!(cold, results(&first));
    assert_eq!(cold, results(&second));
}
