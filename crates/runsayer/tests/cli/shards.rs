//! `--shard` and `merge`.

use serde_json::json;

use crate::support::two_bugs::{self, COUNT, RECORD};
use crate::support::{Project, rows};

fn sharded() -> Project {
    let project = two_bugs::unrecorded();
    for shard in 1..=3 {
        project.ok(&format!("--store s{shard} record --shard {shard}/3 {RECORD}"));
    }
    project
}

#[test]
#[ignore = "slow; run scripts/test"]
fn merged_shards_are_the_whole_recording_in_any_order_and_any_number_of_times() {
    let project = sharded();
    let merged = project.json("merge s1 s2 s3");
    let counts =
        merged["stores"].as_array().unwrap().iter().map(|store| store["runs"].as_u64().unwrap());
    assert!(
        counts.clone().all(|runs| runs > 15) && counts.sum::<u64>() == COUNT as u64,
        "{merged}"
    );
    project.ok("merge s2 .runsayer").printed("s2: 0 new runs").printed("has 100 runs");
    assert_eq!(project.json(&format!("record {RECORD}"))["reused"], COUNT);
    project.ok("--store backwards merge s3 s2 s1 s3");
    project.ok(&format!("--store whole record {RECORD}"));

    two_bugs::label(&project, 40, two_bugs::truth);
    let result = |store: &str| {
        project.ok(&format!("--store {store} label --from labels.csv"));
        project.ok(&format!("--store {store} learn"));
        project.run(&format!("--store {store} judge --json")).exited(1).stdout
    };
    let expected = result("whole");
    assert_eq!([result(".runsayer"), result("backwards")], [&*expected, &*expected]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_shards_of_judge_have_every_verdict_once() {
    let project = two_bugs::labelled(40);
    project.ok("learn --out oracle.toml");
    let verdicts = |arguments: &str| {
        let judged = project.run(&format!("--json {arguments}")).json();
        Vec::from_iter(rows(&judged).map(|(run, row)| format!("{run} {}", row["p_fail"])))
    };
    for rest in ["", &format!("--store fresh --oracle oracle.toml {RECORD}")] {
        let mut both =
            [1, 2].map(|shard| verdicts(&format!("judge --shard {shard}/2 {rest}"))).concat();
        both.sort();
        assert_eq!(both, verdicts("judge"));
    }
}

#[test]
fn a_shard_may_be_empty_but_needs_inputs() {
    let project = Project::recorded_shop();
    let record = "--store none record --shard 7/1000 --inputs cases -- python3 price.py {}";
    project.ok(record).printed("No input is in this shard");
    assert_eq!(project.json("merge none")["runs"], 3);
    project.run("record --shard 1/2 -- python3 price.py").exited(2).said("splits --inputs");
    for label in ["label 10 fail", "label 3 pass", "learn --out oracle.toml"] {
        project.ok(label);
    }
    project.run("judge --shard 7/1000").exited(3).said("no run to judge");
    project.run("--store none judge --oracle oracle.toml").exited(3).said("no run to judge");
    project.ok("--store none export --format csv --out tables --oracle oracle.toml");
    project.run("merge none/store.sqlite").exited(2).said("name the folder");
    project.run("record --shard 0/2").exited(2).said("K from 1 to N");
    project.run("--store new merge none cases").exited(2).said("cases: this is no store");
    assert!(!project.path("new").exists());
}

#[test]
fn labels_that_disagree_are_reported_and_the_same_one_counts_in_either_order() {
    let project = Project::recorded_shop();
    for store in ["ada", "bo"] {
        project.ok(&format!("--store {store} merge .runsayer"));
    }
    for label in ["ada label 10 pass", "ada label 3 pass", "bo label 10 fail", "bo label 12 pass"] {
        project.ok(&format!("--store {label}"));
    }
    let merged = project.ok("--json merge ada bo").said("warning[labels-conflict]").json();
    let conflict = &merged["conflicts"][0];
    assert_eq!(
        json!([conflict["run"], conflict["kept"]["verdict"], conflict["overruled"]["verdict"]]),
        json!(["10", "fail", "pass"])
    );
    assert_eq!(project.labels(), "10=fail 12=pass 3=pass");
    project.ok("--store other merge bo ada").printed("10: kept fail");
    assert_eq!(project.json("--store other runs"), project.json("runs"));
}

#[test]
fn a_name_that_two_stores_gave_to_different_inputs_is_reported_in_either_order() {
    let project = Project::recorded_shop();
    project.write("cases/10", "11");
    project.ok("--store later record --inputs cases -- python3 price.py {}");
    for merge in ["--store a merge .runsayer later", "--store b merge later .runsayer"] {
        project.ok(merge).said("warning[runs-replaced]").said("inputs: 10;");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn shards_from_folders_that_are_gone_run_again_in_this_one() {
    let project = two_bugs::unrecorded();
    for shard in 1..=2 {
        let (machine, store) = (two_bugs::unrecorded(), project.path(&format!("s{shard}")));
        machine.ok(&format!("--store {} record --shard {shard}/2 {RECORD}", store.display()));
    }
    project.ok("merge s1 s2");
    two_bugs::label(&project, COUNT, two_bugs::truth);
    project.run("check-fix").exited(1).printed("rejected");
    two_bugs::mend_both(&project);
    project.ok("check-fix").printed("accepted");
    project.run("refine --shrink p07").exited(2).said("the program has changed");
    project.write("postage.py", Project::python("two_bugs").read("postage.py"));
    project.ok("refine --shrink p07");
}
