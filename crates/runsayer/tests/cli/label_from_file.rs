//! `label --from` and `label --export`.

use crate::support::Project;

#[test]
fn a_table_labels_its_rows_and_leaves_blank_verdicts_alone() {
    let project = Project::recorded_shop();
    project.write("l.csv", "\u{feff}Run;Verdict;Note\r\n3;Pass;\r\n10;FAIL;too dear\r\n12;;\r\n");
    project.ok("label --from l.csv").printed("Labelled 2 runs: 1 pass, 1 fail");
    assert_eq!(project.labels(), "10=fail 12=null 3=pass");
    assert_eq!(project.json("show 10")["note"], "too dear");
}

#[test]
fn one_bad_row_names_its_line_and_nothing_is_labelled() {
    let project = Project::recorded_shop();
    for (row, cause) in [
        ("100,fail", "line 3: no run is named \"100\"; did you mean \"10\"?"),
        ("3,fail", "line 3: \"3\" is fail here and pass on line 2"),
        ("10,maybe", "line 3: the verdict is \"maybe\""),
    ] {
        project.write("l.csv", format!("run,verdict\n3,pass\n{row}\n"));
        project.run("label --from l.csv").exited(2).said(cause);
        assert_eq!(project.labels(), "10=null 12=null 3=null");
    }
}

#[test]
fn the_report_that_pytest_writes_gives_the_labels_that_its_outcomes_do() {
    let [direct, reported] = ["mixed_outcomes"; 2].map(Project::python);
    direct.ok("record -- python3 -m pytest -q");
    reported.ok("record --outcomes none -- python3 -m pytest -q --junitxml report.xml");
    reported.ok("label --from report.xml").printed("1 pass, 1 fail");
    assert_eq!(reported.labels(), direct.labels());
}

#[test]
fn an_export_restores_labels_in_another_store_but_not_for_another_behaviour() {
    let project = Project::recorded_shop();
    project.ok("label 10 fail --note '=1+1' --by Ada");
    project.ok("label 12 pass");
    project.ok("label 3 skip");
    project.ok("label --export l.csv");
    assert!(project.read("l.csv").contains("\n10,fail,person,Ada,'=1+1,h"));

    let fixed = Project::recorded_shop();
    fixed.edit("shop.py", "> 10", ">= 10");
    fixed.ok("record --inputs cases -- python3 price.py {}");
    fixed.write("l.csv", project.read("l.csv"));
    fixed.run("label --export l.csv").exited(2).said("labels that this store never had");
    fixed.ok("label --from l.csv").said("warning[stale-labels]");
    assert_eq!(fixed.labels(), "10=null 12=pass 3=null");
    fixed.ok("label --export l.csv");
    assert_eq!(fixed.read("l.csv"), project.read("l.csv"));
    assert_eq!(fixed.ok("label --export -").stdout, project.read("l.csv"));
}

#[test]
fn an_export_holds_for_runs_that_differ_only_in_what_is_scrubbed() {
    let project = Project::python("noisy_output");
    project.write("cases/a", "1");
    let record = r"record --scrub 'at \d+' --inputs cases -- python3 third.py";
    project.ok(&format!("--store first {record}"));
    project.ok("--store first label a pass");
    project.ok("--store first label --export l.csv");
    project.ok(record);
    project.ok("label --from l.csv");
    assert_eq!(project.labels(), "a=pass");
}
