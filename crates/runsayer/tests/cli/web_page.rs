//! `report`, `review --web` and `export --format csv`. The scripts in `tests/browser` drive
//! Chromium.

use std::path::Path;

use crate::support::{Project, RUNSAYER, Ran};

const RECORD: &str = "--inputs cases -- python3 card.py";

/// A hundred runs, whose names, inputs and outputs would all do harm if they were not kept as text.
fn cards() -> Project {
    let project = Project::python("hostile_output");
    for times in 0..100 {
        let input = format!("{times} </script><img src=x onerror=alert(1)><!--<script>");
        project.write(&format!("cases/n{times:02} <i id=injected>"), input);
    }
    project.ok(&format!("record {RECORD}"));
    project
}

fn label_all(project: &Project) {
    let row = |times| {
        format!("n{times:02} <i id=injected>,{}\n", if times > 70 { "fail" } else { "pass" })
    };
    project.write(
        "all.csv",
        format!("run,verdict\n{}", (0..100).map(|index| row(index * 37 % 100)).collect::<String>()),
    );
    project.ok("label --from all.csv");
}

fn drive(project: &Project, script: &str) {
    let mut node = project.program("node");
    node.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser").join(script));
    let ran = Ran::of(node.env("RUNSAYER", RUNSAYER));
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn keys_in_a_browser_lead_from_no_label_to_a_saved_oracle() {
    drive(&cards(), "review.mjs");
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn no_click_or_key_in_a_browser_labels_an_unseen_run_or_erases_a_label_of_others() {
    drive(&cards(), "concurrent_review.mjs");
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn a_question_in_a_browser_has_arguments_tables_and_values() {
    let project = Project::empty();
    let code = "def f(name, qty):\n    a = b = c = d = e = g = h = qty % 3\n    \
                total = a * 2 if qty > 7 else b\n    print(f'name,qty\\n{name},{qty}')\n    \
                return total\n";
    project.write("lib.py", code);
    let row = |qty| format!("{{\"name\": \"<i id=injected>\", \"qty\": {qty}}}\n");
    project.write("rows.jsonl", String::from_iter((0..12).map(row)));
    project.ok("record --source lib.py --inputs rows.jsonl --call lib:f");
    project.ok("report --out report.html");
    drive(&project, "question.mjs");
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn a_page_says_how_sure_its_own_oracle_is_and_repeats_the_warnings() {
    let project = cards();
    project.ok("label 'n90 <i id=injected>' fail");
    project.ok("label 'n10 <i id=injected>' pass");
    project.ok("report --out labels.html");
    project.ok("learn --out early.toml").said("oracle-untested");
    label_all(&project);
    project.ok("report --fact input:absent --out behind.html").said("idle-fact");
    project.ok("learn");
    project.ok("report --oracle early.toml --fact input:absent --out file.html");
    project.ok("learn --learner tree");
    project.ok("report --out tree.html");
    project.commit();
    project.ok(&format!("diff --base HEAD {RECORD}"));
    project.ok("report --diff --out same.html");
    project.edit("card.py", "times > 70", "times > 80");
    project.ok(&format!("record {RECORD}"));
    project.ok("report --out stale.html").said("stale-labels");
    drive(&project, "confidence.mjs");
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn the_server_answers_only_its_own_page_and_saves_the_oracle_on_ctrl_c() {
    drive(&Project::recorded_shop(), "server_access.mjs");
}

#[test]
#[ignore = "needs Chromium; run scripts/test"]
fn a_report_shows_every_view_of_a_store_and_of_a_diff() {
    let project = cards();
    project.ok("report --out unlabelled.html").printed("every run in full");
    project.run("report --diff").exited(2).said("no diff");
    label_all(&project);
    project.ok("learn");
    project.ok("eval --splits 2 --budgets 4,10");
    project.ok("report --out store.html");
    project.commit();
    project.edit("card.py", "name[:-1]", "name");
    project.run(&format!("diff --base HEAD {RECORD}")).exited(1);
    project.ok("approve 1");
    project.ok("report --diff --out diff.html");
    drive(&project, "report.mjs");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_report_of_huge_outputs_stays_small_and_says_what_it_left_out() {
    let project = Project::empty();
    (0..400).for_each(|number| {
        project.write(&format!("cases/{number}"), format!("{number}{}", "<".repeat(9000)))
    });
    project.ok("record --black-box --inputs cases -- cat");
    let report = project.json("report --out deep/report.html");
    assert!(
        report["listed"] == 400 && (20..400).contains(&report["detailed"].as_u64().unwrap()),
        "{report}"
    );
    assert!(project.read("deep/report.html").len() < 20_000_000);
    project.ok("report").printed("most telling in full");
    project.run("report --out deep").exited(2).said("cannot write");
}

#[test]
fn tables_have_a_row_for_each_run_and_no_formula() {
    let project = cards();
    project.ok("export --format csv --out tables").printed("no oracle");
    label_all(&project);
    project.ok("learn");
    project.ok("export --format csv --out tables --most-facts 5");
    let check = r#"
import csv
facts, labels, verdicts = (list(csv.DictReader(open(f"tables/{name}.csv"))) for name in ("facts", "labels", "verdicts"))
rule = list(facts[0])[1]
assert len(facts) == 100 and len(facts[0]) == 6 and "card.py:" in rule, facts[0]
for fact, label, verdict in zip(facts, labels, verdicts):
    assert fact["run"] == label["run"] == verdict["run"]
    assert (fact[rule] == "1") == (label["verdict"] == "fail") == (float(verdict["p_fail"]) > 0.5)
    assert verdict["output"].startswith("'=cmd") and "\\x1b[31m" in verdict["output"], verdict
"#;
    Ran::of(project.program("python3").args(["-c", check])).exited(0);
    project.ok("label --from tables/labels.csv");
    project.run("label --from tables/verdicts.csv").exited(2).said("an oracle's, and no labels");
    project.run("report --out card.py").exited(2).said("would be lost");
    project.run("export --format csv").exited(2).said("--out");
}
