//! `check-fix`.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::two_bugs::{self, RECORD, truth};
use crate::support::{Project, names, rows};

const LABELLED: usize = 60;

/// The verdict with the reasons for it, as in `rejected: broken`.
fn outcome(project: &Project, flags: &str) -> (String, Value) {
    let ran = project.run(&format!("check-fix --json {flags}"));
    let check = ran.json();
    ran.exited(i32::from(check["verdict"] != "accepted"));
    let telling = rows(&check["findings"]).filter(|(run, _)| names(&check["runs"]).contains(run));
    let reasons = BTreeSet::from_iter(telling.map(|(_, row)| row["reason"].as_str().unwrap()));
    (
        format!("{}: {}", check["verdict"].as_str().unwrap(), Vec::from_iter(reasons).join(" ")),
        check,
    )
}

/// Makes `main.py` do something else for these inputs.
fn special_case(project: &Project, runs: impl Iterator<Item = String>, action: &str) {
    let inputs: Vec<_> = runs.map(|run| project.read(&format!("cases/{run}"))).collect();
    let case = format!("if open(sys.argv[1]).read() in {inputs:?}:\n    {action}\nprint(");
    project.edit("main.py", "\nprint(", &format!("\n{case}"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn only_the_whole_fix_is_accepted_and_the_store_stays_as_it_was() {
    let project = two_bugs::labelled(LABELLED);
    let state = || [project.ok("runs --json").stdout, project.ok("show p03 --json").stdout];
    let before = state();
    assert_eq!(outcome(&project, "").0, "rejected: still-fails");
    two_bugs::mend_weight(&project);
    assert_eq!(outcome(&project, "").0, "rejected: still-fails");
    project.edit("postage.py", "-= 1", "+= 3");
    fs::remove_dir_all(project.path("cases")).unwrap();
    let (accepted, check) = outcome(&project, "");
    assert_eq!(accepted, "accepted: changed mended");
    assert!(names(&check["runs"]).iter().all(|run| truth(run) == "fail"), "{check}");
    project.ok("check-fix").printed("rests on 60 labels").printed("not yet a right one");
    assert_eq!(state(), before);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_that_knows_the_labels_by_heart_is_doubted_and_one_more_label_rejects_it() {
    let project = two_bugs::labelled(LABELLED);
    let failing = (0..LABELLED).map(two_bugs::name).filter(|run| truth(run) == "fail");
    special_case(&project, failing, "print('mended'), sys.exit()");
    let (unsure, check) = outcome(&project, "");
    assert_eq!(unsure, "unsure: looks-unfixed");
    project.run("check-fix").exited(1).printed("Before and after").printed("runsayer label p");
    let first = names(&check["runs"])[0];
    project.ok(&format!("label {first} {}", truth(first)));
    assert_eq!(outcome(&project, "").0, "rejected: still-fails");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_that_changes_or_crashes_a_passing_run_is_not_accepted() {
    let project = two_bugs::labelled(LABELLED);
    two_bugs::mend_both(&project);
    let main = project.read("main.py");
    let passing = |from| (from..).map(two_bugs::name).filter(|run| truth(run) == "pass").take(1);
    for (from, action, wanted) in [
        (0, "print(0)", "rejected: broken"),
        (LABELLED, "sys.exit(1)", "rejected: new-crash"),
        (LABELLED, "print(0)", "unsure: looks-broken"),
    ] {
        project.write("main.py", &main);
        special_case(&project, passing(from), action);
        assert_eq!(outcome(&project, "").0, wanted);
    }
    project.ok(&format!("label {} fail", passing(LABELLED).next().unwrap()));
    assert!(outcome(&project, "").0.starts_with("accepted"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_reference_tells_a_changed_result_from_a_right_one() {
    let (project, reference) =
        (two_bugs::labelled(LABELLED), "--reference 'python3 trusted.py {}'");
    two_bugs::mend_both(&project);
    assert_eq!(outcome(&project, reference).0, "accepted: ");
    assert!(project.read("asked.log").lines().count() < 30);
    project.edit("postage.py", "+= 500", "+= 400");
    assert_eq!(outcome(&project, reference).0, "rejected: unlike-reference");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fresh_clone_with_the_exported_labels_learns_again_and_checks_a_fix() {
    let (first, clone) = (two_bugs::labelled(LABELLED), two_bugs::unrecorded());
    clone.write("labels.csv", first.ok("label --export -").stdout);
    clone.write(
        "runsayer.toml",
        "command = 'python3 main.py {}'\ninputs = 'cases'\nsources = 'postage.py'\n",
    );
    for command in ["record", "label --from labels.csv", "learn --out oracle.toml"] {
        clone.ok(command);
    }
    two_bugs::mend_both(&clone);
    assert_eq!(outcome(&clone, "--oracle oracle.toml").0, "accepted: changed mended");

    // A clone that is made after the fix has only the hashes of the old results.
    for command in ["record", "label --from labels.csv"] {
        clone.ok(&format!("--store later {command}"));
    }
    clone.ok("--store later check-fix").printed("on the labels alone");
    clone.edit("postage.py", "+= 500", "+= 0");
    assert_eq!(outcome(&clone, "--store later").0, "rejected: still-fails");
}

#[test]
fn the_fixed_program_may_be_another_command() {
    let project = Project::recorded_shop();
    project.run("check-fix").exited(2).said("no run is labelled as failing");
    ["3 pass", "10 fail", "12 pass"]
        .into_iter()
        .for_each(|label| _ = project.ok(&format!("label {label}")));
    project.write("other/wrong.py", "print(0)\n");
    let flags = RECORD.replace("postage.py", "other").replace("main.py", "other/wrong.py");
    assert_eq!(outcome(&project, &flags).0, "rejected: broken");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_failing_test_must_pass_and_deleting_it_is_no_fix() {
    let project = Project::empty();
    project.write("shop.py", "def total(qty):\n    return qty + 3\n");
    let test =
        |name, qty| format!("def test_{name}():\n    assert shop.total({qty}) == {qty} * 2\n");
    project.write("test_shop.py", format!("import shop\n{}{}", test("three", 3), test("four", 4)));
    project.ok("record -- python3 -m pytest -q -p no:cacheprovider");
    project.edit("shop.py", "+ 3", "* 2");
    assert_eq!(outcome(&project, "").0, "accepted: mended");
    project.edit("test_shop.py", "test_four", "four");
    assert_eq!(outcome(&project, "").0, "rejected: gone");
}
