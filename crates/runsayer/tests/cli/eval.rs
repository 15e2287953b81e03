//! `eval`.

use serde_json::Value;

use crate::support::two_bugs::{self, COUNT};

fn mcc(evaluation: &Value, budget: usize, judge: &str) -> f64 {
    evaluation["budgets"][budget][judge]["mcc"].as_f64().unwrap()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn rules_beat_the_trivial_baselines_and_the_same_seed_gives_the_same_figures() {
    let project = two_bugs::labelled(COUNT);
    let command = "eval --splits 3 --budgets 25,2,999 --stopping";
    let evaluation = project.json(command);
    assert!(
        mcc(&evaluation, 1, "learner") > 0.9 && mcc(&evaluation, 0, "learner") < 0.9,
        "{evaluation}"
    );
    assert!(
        mcc(&evaluation, 2, "tree") > 0.9 && mcc(&evaluation, 2, "input_size") < 0.8,
        "{evaluation}"
    );
    assert_eq!(mcc(&evaluation, 2, "crashed"), 0.0);
    for split in evaluation["splits"].as_array().unwrap() {
        assert!((50..=51).contains(&split["budgets"][2]["labels"].as_u64().unwrap()));
        assert!(split["stop"]["labels"].as_u64().unwrap() >= 7, "{split}");
    }
    assert_eq!(project.json(command), evaluation);
    assert_ne!(project.json(&format!("{command} --seed 1"))["splits"], evaluation["splits"]);
    project.ok("eval --splits 1 --learner tree --ask random").printed("tree, with random labels");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn shuffled_labels_score_nothing_on_the_unseen_half_and_wrong_ones_lower_the_score() {
    let project = two_bugs::labelled(COUNT);
    let shuffled = project.json("eval --splits 6 --budgets 50 --ask random --shuffle-labels");
    assert!(mcc(&shuffled, 0, "learner") < 0.3 && mcc(&shuffled, 0, "tree") < 0.3, "{shuffled}");
    assert_eq!(shuffled["budgets"][0]["enough"], 0.0);
    let [right, wrong] = [0, 12].map(|wrong| {
        let command = format!("eval --splits 3 --budgets 30 --ask random --wrong-labels {wrong}");
        mcc(&project.json(&command), 0, "learner")
    });
    assert!(wrong < right - 0.2, "{wrong} against {right}");
}

#[test]
fn a_store_with_few_labels_or_a_senseless_protocol_is_refused() {
    let project = two_bugs::labelled(20);
    project.run("eval").exited(2).said("80 of 100 runs have no label");
    project.run("eval --budgets 1,10").exited(2).said("2 or more");
    project.run("eval --budgets 10 --wrong-labels 9").exited(2).said("fewer --wrong-labels");
    project.run("eval --learner tree --stopping").exited(2).said("only rules");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_whole_job_can_be_measured_from_no_label() {
    let project = two_bugs::labelled(two_bugs::COUNT);
    let scores = project.json("eval --from-nothing --budgets 2,30 --splits 6");
    let starts =
        scores["splits"].as_array().unwrap().iter().map(|split| &split["budgets"][0]["state"]);
    assert!(starts.clone().any(|state| state == "one-sided"), "{:?}", Vec::from_iter(starts));
    assert!(scores["budgets"][1]["learner"]["mcc"].as_f64().unwrap() > 0.9, "{scores}");
}
