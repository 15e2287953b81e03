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
#[ignore = "needs Python packages; run scripts/test"]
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

/// The shop, with further runs of these names.
fn shop_with(names: &[&str]) -> Project {
    let project = Project::recorded_shop();
    for (quantity, name) in names.iter().enumerate() {
        project.write(&format!("cases/{name}"), quantity.to_string());
    }
    project.ok("record --inputs cases -- python3 price.py {}");
    project
}

#[test]
fn an_id_that_a_spreadsheet_rewrote_never_labels_another_run() {
    let project = shop_with(&["003"]);
    project.write("l.csv", "run,verdict\n3,fail\n");
    project.run("label --from l.csv").exited(2).said("line 2: \"3\" may be the run \"003\"");
    project.write("l.csv", "run,verdict\n3,pass\n003,fail\n");
    project.ok("label --from l.csv");
    project.ok("label --export l.csv");
    project.edit("l.csv", "003,", "3,");
    let clone = shop_with(&["003"]);
    clone.write("l.csv", project.read("l.csv"));
    clone.ok("label --from l.csv");
    assert_eq!(clone.labels(), "003=fail 10=null 12=null 3=pass");
    clone.ok("label --export l.csv");
}

#[test]
fn two_columns_that_could_both_name_the_runs_are_refused() {
    let project = Project::recorded_shop();
    project.write("l.csv", "id,input,result\n3,10,fail\n10,12,pass\n");
    project.run("label --from l.csv").exited(2).said("both \"id\" and \"input\"");
    project.edit("l.csv", "input", "run");
    project.ok("label --from l.csv");
    assert_eq!(project.labels(), "10=fail 12=pass 3=null");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn the_verdict_of_a_test_that_was_tried_again_goes_to_the_attempt_that_had_it() {
    let project = Project::python("test_suites");
    project.ok(
        "record --outcomes none -- python3 -m pytest --reruns 5 --junitxml r.xml test_rerun.py",
    );
    project.ok("label --from r.xml");
    let labels = project.labels().replace("test_rerun.py::test_passes_later", "");
    assert_eq!(labels, "=null #2=null #3=pass");
}

#[test]
fn an_export_replaces_no_file_that_says_anything_which_the_store_does_not() {
    let project = Project::recorded_shop();
    project.ok("label --reference 'python3 trusted.py {}'");
    let export = project.ok("label --export -").stdout;
    let more = "it holds more than labels";
    let other = "labels that this store never had";
    for (text, cause) in [
        (export.replace("3,pass", "3,fail"), other),
        (export.replace("3,pass,reference", "3,pass,person"), other),
        (export.replace("{},,", "{},look at this,"), other),
        (format!("{export}3,pass,reference,,,h1,h2\n"), other),
        (format!("{export}gone,fail\n"), other),
        (format!("{export}later,,,,ask Ada\n"), "line 5: this row has no verdict"),
        (format!("{export}4,maybe\n"), "line 5: the verdict is"),
        (format!("Checked in May\n{export}"), "text above the header"),
        (export.replace("behaviour_hash", "behaviour_hash,ticket"), "\"ticket\""),
        ("id,qty\na,1\n".into(), more),
        ("id,status\n".into(), more),
        ("<testsuite/>".into(), more),
    ] {
        project.write("labels.csv", &text);
        project.run("label --export labels.csv").exited(2).said(cause).said("another file");
        assert_eq!(project.read("labels.csv"), text);
    }
    project.write("labels.csv", b"caf\xe9");
    project.run("export --format csv --out .").exited(2).said(more);
}

#[test]
fn an_export_replaces_an_earlier_one_even_as_a_spreadsheet_saved_it() {
    let project = Project::recorded_shop();
    project.write("l.csv", "run,verdict,note\n3,pass,1.50\n10,fail,\n10,fail,too dear\n");
    project.ok("label --from l.csv");
    project.ok("label --export l.csv");
    let saved =
        project.read("l.csv").replace(',', ";").replace('\n', ";\r\n").replace("1.50", "1.5");
    project.write("l.csv", format!("\u{feff}{saved};;;;;;;\r\n"));
    project.edit("shop.py", "> 10", ">= 10");
    project.ok("record --inputs cases -- python3 price.py {}");
    project.ok("label 10 pass");
    project.ok("label --export l.csv");
    let export = project.read("l.csv");
    assert!(
        export.contains("\n10,pass,person,") && export.contains("\n3,pass,file,,1.50,h"),
        "{export}"
    );
}

#[test]
fn control_characters_are_spelled_out_in_an_export_and_come_back() {
    let [project, clone] = [(); 2].map(|()| shop_with(&["a\x1b[2J"]));
    project.ok("label 'a\x1b[2J' fail --note '\x1b[31m C:\\new\n'");
    let export = project.ok("label --export -").stdout;
    assert!(export.contains(r"'a\x1b[2J,fail,person,,'\x1b[31m C:\\new\n,h"), "{export}");
    clone.write("l.csv", export);
    clone.ok("label --from l.csv");
    assert_eq!(clone.json("show 'a\x1b[2J'")["note"], "\x1b[31m C:\\new\n");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_report_of_pytest_with_errors_doctests_and_a_prefix_gives_the_same_labels_too() {
    let [direct, reported] = ["reported_errors"; 2].map(Project::python);
    let pytest = "python3 -m pytest --doctest-modules --continue-on-collection-errors --reruns 1";
    direct.run(&format!("record -- {pytest}"));
    reported.run(&format!("record --outcomes none -- {pytest} --junitxml r.xml --junit-prefix ci"));
    reported.ok("label --from r.xml");
    let of_tests = |project: &Project| {
        let labels = project.labels();
        Vec::from_iter(labels.split(' ').filter(|run| run.contains("::")).map(str::to_owned))
    };
    assert_eq!(of_tests(&reported), of_tests(&direct));
    for run in ["shop.total=pass", "test_wrong#2=fail", "test_unready=fail", "test_untidy=fail"] {
        assert!(reported.labels().contains(run), "{}", reported.labels());
    }
}

#[test]
fn reports_may_be_several_or_in_a_folder_and_one_that_fits_nothing_is_an_error() {
    let project = Project::recorded_shop();
    let report = |cases: &str| format!("<?xml version='1.0'?><testsuite>{cases}</testsuite>");
    project.write("out/TEST-a.xml", report("<testcase name='3'/>"));
    project.write("out/more/TEST-b.xml", report("<testcase name='10'><error/></testcase>"));
    project.write("out/TEST-gone.xml", report("<testcase classname='Gone' name='adds'/>"));
    project.write("out/TEST-empty.xml", report(""));
    project.write("out/summary.xml", "<summary><testcase name='12'/></summary>");
    project.write("out/a.txt", "Tests run: 1");
    project.run("label --from out/TEST-gone.xml").exited(2).said("such as \"Gone.adds\"");
    project.run("label --from out/TEST-a.xml out/a.txt").exited(2).said("a.txt: it is no JUnit");
    project.run("label --from out/TEST-a.xml lost.xml").exited(2).said("cannot read lost.xml");
    project.run("label --from cases").exited(2).said("no report here");
    assert_eq!(project.labels(), "10=null 12=null 3=null");
    project.ok("label --from out/TEST-a.xml out/TEST-gone.xml").said("no label for Gone.adds");
    assert_eq!(project.labels(), "10=null 12=null 3=pass");
    project.ok("label --from out");
    assert_eq!(project.labels(), "10=fail 12=null 3=pass");
}
