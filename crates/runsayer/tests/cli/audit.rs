//! An audit draws passed runs at random, and `status` bounds how many of all of them fail.

use serde_json::Value;

use crate::support::terminal::Terminal;
use crate::support::{Project, two_bugs};

/// Its oracle passes the islands, where the second bug is.
fn misled() -> Project {
    let project = two_bugs::recorded();
    two_bugs::label(&project, 45, |run| if is_heavy(run) { "fail" } else { "pass" });
    project.ok("learn");
    project
}

fn is_heavy(run: &str) -> bool {
    10 + run[1..].parse::<usize>().unwrap() * 379 % 1013 > 900
}

fn passed(project: &Project) -> Vec<String> {
    let judged = project.run("judge --json").json();
    let passed = judged.as_array().unwrap().iter().filter(|row| row["verdict"] == "pass");
    let names = passed.map(|row| row["run"].as_str().unwrap().to_owned());
    names.filter(|run| *run >= two_bugs::name(45)).collect()
}

fn drawn(project: &Project, flags: &str) -> Vec<String> {
    let rows = project.json(&format!("next {flags}"));
    rows.as_array().unwrap().iter().map(|row| row["run"].as_str().unwrap().into()).collect()
}

fn audit(project: &Project) -> Value {
    project.json("status")["audit"].take()
}

#[test]
fn the_bound_covers_the_failures_and_is_exact_once_all_are_labelled() {
    let project = misled();
    let (passed, order) = (passed(&project), drawn(&project, "--audit --count 100"));
    let failing = passed.iter().filter(|run| two_bugs::truth(run) == "fail").count();
    assert!(failing > 0 && order != passed && order.len() == passed.len(), "{order:?}");
    let label = |runs: &[String]| {
        let rows = runs.iter().map(|run| format!("{run},{}\n", two_bugs::truth(run)));
        project.write("audited.csv", String::from_iter(rows));
        project.ok("label --from audited.csv");
    };
    // A run that is passed over leaves those after it out of the sample.
    label(&order[1..10]);
    assert!(audit(&project).is_null());
    label(&order[..1]);
    let (share, first) = (failing as f64 / passed.len() as f64, audit(&project));
    assert!(first["labels"] == 10 && first["failing_at_most"].as_f64().unwrap() > share, "{first}");
    assert_eq!(drawn(&project, "--audit"), order[10..11]);

    label(&order[10..]);
    assert_eq!(audit(&project)["failing_at_most"].as_f64(), Some(share));
    project.ok("status").printed("Audit: at most");
    project.ok("report --out report.html");
    assert!(project.read("report.html").contains("Audit: at most"));
    assert!(drawn(&project, "--audit").is_empty());
}

#[test]
fn review_asks_about_the_same_runs_and_shows_the_bound() {
    let project = misled();
    let order = drawn(&project, "--audit --count 2");
    let mut terminal = Terminal::start(project.command("review --audit"));
    assert_eq!(terminal.run(), order[0]);
    assert!(terminal.press("f").contains("Of 1 drawn at random, 1 failed"), "{}", terminal.screen);
    assert_eq!(terminal.run(), order[1]);
}

#[test]
fn a_checker_audits_within_its_budget_and_other_behaviour_ends_the_audit() {
    let project = misled();
    project
        .ok("label --check true --audit --budget 5")
        .printed("Of 5 drawn at random, none failed");
    project.ok("label --check true --new-audit --budget 2").printed("Of 2 drawn");
    project.edit("main.py", "print(", "print('to pay', ");
    project.ok(&format!("record {}", two_bugs::RECORD));
    assert!(audit(&project).is_null());
}

#[test]
fn code_that_no_passing_label_ran_is_not_passed() {
    let project = two_bugs::recorded();
    let is_island = |run: &str| run[1..].parse::<usize>().unwrap() * 5 % 8 == 7;
    two_bugs::label(&project, 60, |run| if is_island(run) { "" } else { two_bugs::truth(run) });
    project.ok("learn");
    let judged = project.run("judge --json").json();
    let mut islands =
        judged.as_array().unwrap().iter().filter(|row| is_island(row["run"].as_str().unwrap()));
    assert!(islands.all(|row| row["verdict"] != "pass"), "{judged}");
}
