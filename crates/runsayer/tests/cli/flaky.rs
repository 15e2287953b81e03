//! `record --repeat`, and `explain` on tests whose runs do not all end alike.

use serde_json::json;

use crate::support::Project;

const SUITE: &str = "python3 -m unittest test_rota";

#[test]
#[ignore = "slow; run scripts/test"]
fn the_first_difference_between_attempts_is_the_cause_and_not_what_follows_from_it() {
    let project = Project::python("flaky_turns");
    project.ok(&format!("record --repeat 9 -- {SUITE}")).printed("failing attempts apart");
    project
        .ok("explain")
        .printed("test_flaky is flaky: it failed in 3 of 9")
        .printed("may be chance");
    let flaky = &project.json("explain")["flaky"];
    let name = |attempt| format!("test_rota.Rota.test_flaky#{attempt}");
    assert_eq!(flaky.as_array().unwrap().len(), 1);
    assert_eq!(flaky[0]["failing"], json!([3, 6, 9].map(name)));
    let differences = &flaky[0]["differences"];
    assert_eq!(differences[0]["when"][0]["sites"][0]["line"], 8, "{differences:#}");
    assert_eq!(json!([differences[0]["failing"], differences[0]["passing"]]), json!([3, 0]));

    project.run("check-fix").exited(1);
    project.edit("rota.py", "% 3", "% 2");
    project.ok("check-fix");
    project.ok(&format!("record -- {SUITE}"));
    assert_eq!(project.labels(), "test_rota.Rota.test_flaky=pass test_rota.Rota.test_steady=pass");
    project.run("explain").exited(2).said("no oracle");
}

#[test]
fn attempts_at_an_input_are_contrasted_by_how_they_end_and_nothing_in_them_is_noise() {
    let project = Project::python("flaky_turns");
    project.write("cases/team", "ada bo cy");
    let recorded = project.ok("record --repeat 6 -j 1 --inputs cases -- python3 main.py");
    assert!(!recorded.stderr.contains("behaviour-varies"), "{recorded:?}");
    project.ok("explain 'team#2'").printed("it failed in 2 of 6").printed("rota.py:8");
    project.run("record --repeat 0 -- true").exited(2).said("give 1 to");
}

#[test]
fn every_attempt_at_a_command_gets_the_same_stdin() {
    let project = Project::python("flaky_turns");
    project.write("team", "ada bo cy");
    let mut command = project.command("record --repeat 3 -- python3 main.py");
    assert!(
        command
            .stdin(std::fs::File::open(project.path("team")).unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    let last = project.json("show 'main#3'");
    assert_eq!(json!([last["input"], last["exit"], last["stderr"]]), json!(["ada bo cy", 1, ""]));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_property_is_explained_by_its_arguments_and_its_fix_is_checked_on_the_whole_test() {
    let project = Project::python("flaky_turns");
    project.ok("record -- env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest test_clamp.py");
    let property = &project.json("explain")["properties"][0];
    let says = |rule: &str| property[rule]["rules"][0]["when"][0]["says"].as_str().unwrap();
    assert!(
        says("input").contains(r#"input["value"]"#) && says("input").contains("above 70"),
        "{property:#}"
    );
    assert_eq!(says("code"), "`value > limit` was true");
    project.ok("explain").printed(r#"The shortest that fails: {"note": "", "value": 701}"#);
    project.edit("rota.py", "limit + 1", "limit");
    project.ok("check-fix");
}
