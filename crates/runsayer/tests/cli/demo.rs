//! `demo`.

use runsayer_test_support::files_below;

use crate::support::{Project, Ran};

#[test]
fn the_demo_finds_the_bug_from_twenty_labels_and_leaves_nothing_behind() {
    let project = Project::empty();
    let ran = Ran::of(project.command("demo --json").env("TMPDIR", project.path("")));
    let outcome = ran.exited(0).said("$ runsayer next").said("`worked` was negative").json();
    assert_eq!((&outcome["labels"], &outcome["unlabelled"]), (&20.into(), &280.into()));
    assert!(outcome["right"].as_u64().unwrap() >= 260, "{outcome}");
    assert!(outcome["wrong"].as_u64().unwrap() <= 2, "{outcome}");
    assert!(outcome["caught"].as_u64().unwrap() >= 30, "{outcome}");
    assert_eq!(files_below(&project.path("")), [""; 0].map(std::path::PathBuf::from));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_kept_demo_can_be_carried_on_by_hand_whatever_project_is_around_it() {
    let project = Project::empty();
    project.write("runsayer.toml", "command = 'false'\nexact = true\n");
    project.ok("demo --keep payroll").printed("$ runsayer judge\nfail ");
    assert!(!project.path(".runsayer").exists());
    let record = Ran::of(project.command("record").current_dir(project.path("payroll")));
    record.exited(0).printed("reused 300");
    project.run("demo --keep payroll").exited(2).said("not empty");
}
