//! `label RUN`.

use serde_json::json;

use crate::support::Project;

#[test]
fn a_label_can_be_given_annotated_changed_and_removed_and_its_history_stays() {
    let project = Project::recorded_shop();
    project.ok("label 3 skip");
    project.ok("label 10 pass");
    project.ok("label 10 FAIL --by Ada");
    project.ok("label 10 --note 'no discount'").printed("10: fail (Ada): no discount");
    assert_eq!(project.labels(), "10=fail 12=null 3=null");
    assert_eq!(project.json("show 3")["skipped"], true);
    project.ok("label 10 --remove");
    let run = project.json("show 10");
    let history: Vec<_> =
        run["history"].as_array().unwrap().iter().map(|entry| &entry["label"]).collect();
    assert_eq!(json!([run["label"], history]), json!([null, ["pass", "fail", "fail", "removed"]]));
}

#[test]
fn a_label_goes_stale_when_the_behaviour_changes_and_the_others_stay() {
    let project = Project::recorded_shop();
    project.ok("label 10 fail");
    project.ok("label 12 pass");
    project.edit("shop.py", "> 10", ">= 10");
    project.ok("record --inputs cases -- python3 price.py {}").said("warning[stale-labels]");
    assert_eq!(project.labels(), "10=null 12=pass 3=null");
    assert_eq!(project.json("runs")[0]["stale"], "fail");
    project.ok("runs").printed("stale, was fail");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_persons_label_outlasts_the_frameworks() {
    let project = Project::python("mixed_outcomes");
    let test = "'test_halves.py::TestHalf::test_doubles_back[2]'";
    project.ok("record -- python3 -m pytest -q");
    project.ok(&format!("label {test} fail"));
    project.ok("record -- python3 -m pytest -q");
    assert_eq!(project.json(&format!("show {test}"))["label"], "fail");
}

#[test]
fn a_mistake_changes_nothing_and_says_what_to_do() {
    let project = Project::recorded_shop();
    project.run("label cases/10 fail").exited(2).said("did you mean \"10\"?");
    project.run("label 10").exited(2).said("add pass, fail or skip");
    project.run("label 10 --note why").exited(2).said("no label to annotate");
    project.run("label 10 fail --remove").exited(2);
    assert_eq!(project.labels(), "10=null 12=null 3=null");
}
