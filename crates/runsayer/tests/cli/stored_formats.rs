//! Every release opens the stores and oracles in `testdata/formats`, which are never rewritten.

use std::fs;

use runsayer_test_support::repository;
use serde_json::{Value, json};

use crate::support::{Project, two_bugs};

fn formats() -> impl Iterator<Item = Project> {
    let folders = fs::read_dir(repository().join("testdata/formats")).unwrap().map(Result::unwrap);
    let names = folders.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name());
    let names = Vec::from_iter(names);
    assert!(!names.is_empty());
    names.into_iter().map(|name| Project::copy_of(&format!("formats/{}", name.display())))
}

/// Later releases may add fields.
fn assert_has(found: &Value, expected: &Value) {
    match expected {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_has(&found[name], field))
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()));
            items.iter().enumerate().for_each(|(at, item)| assert_has(&found[at], item));
        }
        _ => assert_eq!(found, expected),
    }
}

#[test]
fn a_kept_store_opens_whole_and_each_learners_oracle_judges_as_it_did() {
    let mut count = 0;
    for project in formats() {
        let expected: Value = serde_json::from_str(&project.read("expected.json")).unwrap();
        for (command, expected) in expected.as_object().unwrap() {
            let ran = project.run(&format!("--store store --json {command}"));
            assert!(!ran.stderr.contains("damaged"), "{ran:#?}");
            assert_has(&ran.json(), expected);
            count += 1;
        }
        project.ok("merge store");
        project.ok("gc");
        assert_has(&project.json("runs"), &expected["runs"]);
        project.ok("learn");
    }
    assert!(count >= 7);
}

#[test]
fn a_kept_oracle_judges_a_new_recording_of_its_program() {
    let now = two_bugs::recorded();
    for project in formats() {
        let expected: Value = serde_json::from_str(&project.read("expected.json")).unwrap();
        for learner in ["rules", "tree", "novelty", "neural"] {
            let (file, command) =
                (format!("{learner}.toml"), format!("judge --oracle {learner}.toml"));
            now.write(&file, project.read(&file));
            let judged = now.run(&format!("--json {command}")).json();
            let kept = expected[&command].as_array().unwrap();
            assert_has(&json!(judged.as_array().unwrap()[..kept.len()]), &expected[&command]);
        }
    }
}
