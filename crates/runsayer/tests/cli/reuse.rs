//! A stored run stands for a new one only while nothing that it depends on has changed.

use crate::support::{Project, Ran};

const RECORD: &str = "--json record --inputs cases -- python3 app.py {}";

/// Its program prints the expression.
fn printing(expression: &str) -> Project {
    let project = Project::empty();
    project.write("app.py", format!("import os, sqlite3, subprocess, sys\ndef work(path):\n    return {expression}\nprint(work(sys.argv[1]))\n"));
    ["a", "b", "c", "d", "e"].iter().for_each(|case| project.write(&format!("cases/{case}"), case));
    project
}

fn recorded(project: &Project, arguments: &str) -> u64 {
    project.ok(arguments).json()["recorded"].as_u64().unwrap()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn whatever_the_program_read_started_listed_or_missed_counts() {
    let elsewhere = tempfile::Builder::new().prefix("elsewhere").tempdir().unwrap();
    let outside = elsewhere.path().join("rate").display().to_string();
    for (expression, file) in [
        ("open('rate').read()", "rate"),
        (&format!("open({outside:?}).read()"), &outside),
        ("subprocess.check_output(['sh', 'child.sh'])", "child.sh"),
        ("subprocess.check_output(['sh', 'child.sh'])", "rate"),
        ("os.path.exists('switch')", "switch"),
        ("os.listdir('rules')", "rules/new"),
        ("open(os.path.dirname(path) + '/.settings').read()", "cases/.settings"),
    ] {
        let project = printing(expression);
        for (file, text) in [
            ("rate", "1"),
            (&outside, "1"),
            ("child.sh", "cat rate"),
            ("rules/old", ""),
            ("cases/.settings", ""),
        ] {
            project.write(file, text);
        }
        assert_eq!(recorded(&project, RECORD), 5);
        project.write("README.md", "It reads no such file.");
        assert_eq!(recorded(&project, RECORD), 0, "{expression}");
        project.write(file, "echo 2");
        assert_eq!(recorded(&project, RECORD), 5, "{expression}");
    }
}

#[test]
fn a_black_box_is_reused_by_the_same_rule_and_so_is_every_variable() {
    let project = printing("0");
    project.write("rate", "1");
    let record = "--json record --black-box --inputs cases -- cat {} rate";
    assert_eq!([recorded(&project, record), recorded(&project, record)], [5, 0]);
    project.write("cases/b", "edited");
    assert_eq!(recorded(&project, record), 1);
    project.write("rate", "2");
    assert_eq!(recorded(&project, record), 5);
    assert_eq!(Ran::of(project.command(record).env("RATE", "3")).json()["recorded"], 5);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_run_that_asked_a_server_is_never_reused_and_one_that_only_wrote_is() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let asks =
        printing(&format!("__import__('socket').create_connection(('127.0.0.1', {port})).close()"));
    assert_eq!([recorded(&asks, RECORD), recorded(&asks, RECORD)], [5, 5]);
    let writes = printing("open('result', 'w').write(open(path).read())");
    assert_eq!([recorded(&writes, RECORD), recorded(&writes, RECORD)], [5, 0]);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_diff_sees_a_data_file_change_after_a_record_and_after_another_diff() {
    let project = printing("open('rate').read()");
    project.write("rate", "1");
    project.commit();
    project.ok(RECORD);
    let diff = "diff --base HEAD --inputs cases -- python3 app.py {}";
    project.ok(diff).printed("0 of 5");
    project.write("rate", "2");
    project.run(diff).exited(1).printed("5 of 5");
    project.write("rate", "1");
    project.ok(diff).printed("0 of 5");
}

#[test]
fn a_copy_of_a_project_checks_its_own_code() {
    let original = Project::recorded_shop();
    for label in ["label 10 fail", "label 3 pass", "label 12 pass"] {
        original.ok(label);
    }
    let copy = Project::empty();
    let mut cp = std::process::Command::new("cp");
    Ran::of(cp.arg("-a").arg(original.path(".")).arg(copy.path(""))).exited(0);
    original.edit("shop.py", "> 10", ">= 10");
    copy.run("check-fix").exited(1).printed("still so");
    original.ok("check-fix");
}

#[test]
fn a_link_that_leads_elsewhere_counts() {
    let project = printing("os.readlink('current')");
    for (target, runs) in [("one", 5), ("one", 0), ("two", 5)] {
        let _ = std::fs::remove_file(project.path("current"));
        std::os::unix::fs::symlink(target, project.path("current")).unwrap();
        assert_eq!(recorded(&project, RECORD), runs);
    }
}
