//! Labels from a command that is sent each question, and from an agent that says what it is.

use serde_json::json;

use crate::support::{Project, two_bugs};

/// It answers every seventh question wrongly, and keeps them all.
const LABELLER: &str = r#"
import json, sys
question = sys.stdin.read()
print(question, end="", file=open("questions", "a"), flush=True)
grams, zone, _ = json.loads(question)["input"].split()
slips = len(open("questions").readlines()) % 7 == 0
fails = (int(grams) > 900 or zone == "islands") != slips
print(json.dumps({"verdict": "fail" if fails else "pass", "reason": zone}))
"#;

#[test]
fn a_labeller_that_errs_is_asked_again_within_its_budget_and_sees_no_guess() {
    let project = two_bugs::recorded();
    project.write("labeller.py", LABELLER);
    let labelled = project.json("label --ask 'python3 labeller.py' --ask-in-json --budget 60");
    let questions = project.read("questions");
    assert!(questions.lines().count() == 60 && !questions.contains("fail"), "{questions}");
    assert!(labelled["labelled"].as_u64().unwrap() < 60, "{labelled}");
    assert!(project.json("status")["model_error_rate"].as_f64().unwrap() < 0.1);
    project.ok("learn");
    for row in project.run("judge --json").json().as_array().unwrap() {
        let fails = two_bugs::truth(row["run"].as_str().unwrap()) == "fail";
        assert_eq!(row["p_fail"].as_f64().unwrap() >= 0.5, fails, "{row}");
    }
    let next = &project.json("next")[0];
    assert!(next.get("p_fail").is_none() && project.json("next --guess")[0]["p_fail"].is_number());
}

#[test]
fn a_question_has_no_secret_and_a_run_that_a_model_is_unsure_of_is_left_for_a_person() {
    let project = Project::empty();
    project.write("main.py", "import sys\nprint(len(open(sys.argv[1]).read()))\n");
    project.write("cases/a.json", r#"{"user": "ada", "password": "hunter2hunter2"}"#);
    project.ok("record --inputs cases -- python3 main.py {}");
    project.ok("label --ask 'sh -c \"cat > question; echo unsure\"'").printed("1 skipped");
    let question = project.read("question");
    assert!(question.contains("ada") && !question.contains("hunter2"), "{question}");
    assert_eq!(project.json("next")[0]["run"], "a.json");
    project.run("label --ask 'echo it may pass'").exited(2).said("no single verdict");
}

#[test]
fn a_model_neither_outranks_a_person_nor_approves_a_change() {
    let project = Project::empty();
    project.write("main.py", "print(1)\n");
    project.write("cases/a", "");
    project.commit();
    project.edit("main.py", "1", "2");
    let command = "--inputs cases -- python3 main.py {}";
    project.ok(&format!("record {command}"));
    project.ok("label a pass --model tiny").printed("pass (model: tiny)");
    project.run(&format!("diff --base HEAD {command}")).exited(1);
    project.run("approve all --model tiny").exited(2).said("ask a person");

    project.ok("label a fail");
    let row = project.json("label a pass --model tiny");
    assert_eq!(json!([row["label"], row["origin"]]), json!(["fail", "person"]));
    project.run("label a --remove --model tiny").exited(2);
}
