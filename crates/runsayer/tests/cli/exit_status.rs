//! Exit 0 means that today's code was checked and nothing was found, and every report says the
//! same.

use serde_json::json;

use crate::support::{Project, Ran};

const PRICE: &str = "import sys\ndef price(qty):\n    total = qty * int(open('rate').read())\n    if qty > 30:\n        total -= 7\n    return total\nprint(price(int(open(sys.argv[1]).read())))\n";
const NEW: &str = "--inputs new -- python3 app.py {}";

/// An oracle that knows that orders above 30 fail, and three new orders that are fine.
fn learned() -> Project {
    let project = Project::empty();
    project.write("app.py", PRICE);
    project.write("rate", "10");
    project.write("right.py", "import sys\nprint(int(open(sys.argv[1]).read()) * 10)\n");
    for quantity in [1, 2, 3, 5, 8, 13, 21, 30, 31, 34, 37, 40] {
        project.write(&format!("cases/{quantity}"), quantity.to_string());
    }
    ["4", "6", "7"].iter().for_each(|quantity| project.write(&format!("new/{quantity}"), quantity));
    project.ok("record --inputs cases -- python3 app.py {}");
    project.ok("label --reference 'python3 right.py {}'");
    project.ok("learn --out oracle.toml");
    project
}

/// Asserts the exit status of a check, and that its files say the same.
#[track_caller]
fn check(project: &Project, command: &str, options: &str, code: i32) -> Ran {
    let ran =
        project.run(&format!("{command} --junit out.xml --markdown out.md {options}")).exited(code);
    assert_eq!(
        project.read("out.xml").contains("<failure"),
        code != 0,
        "{}",
        project.read("out.xml")
    );
    let word = match code {
        0 => "**Passed.**",
        1 => "**Failed.**",
        _ => "**Error.**",
    };
    assert!(project.read("out.md").contains(word), "{}", project.read("out.md"));
    ran
}

const IN_CI: &str = "--store ci judge --oracle oracle.toml";

#[test]
#[ignore = "slow; run scripts/test"]
fn a_crash_is_a_finding_until_a_passing_label_covers_its_kind() {
    let project = learned();
    check(&project, IN_CI, NEW, 0);
    project.write("new/word", "many");
    check(&project, IN_CI, NEW, 1).printed("Found 1 run crashed");
    project.write("cases/word", "few");
    for command in
        ["record --inputs cases -- python3 app.py {}", "label word pass", "learn --out oracle.toml"]
    {
        project.ok(command);
    }
    check(&project, IN_CI, NEW, 0);
    project.edit("app.py", "import sys", "import sys, no_such_module");
    check(&project, IN_CI, NEW, 1).printed("Found 4 runs crashed");
}

#[test]
fn a_label_on_the_same_input_and_behaviour_outranks_the_oracle_under_any_name() {
    let project = learned();
    project.ok("label 5 fail");
    project.ok("label 31 pass");
    project.write("new/again", "31");
    check(&project, "judge", NEW, 0);
    project.write("new/again", "5");
    let judged = check(&project, "judge --json", NEW, 1).json();
    assert_eq!(
        json!([judged[3]["verdict"], judged[3]["oracle"], judged[3]["finding"]]),
        json!(["fail", "pass", "labelled-failing"])
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_edit_that_mends_nothing_does_not_turn_failures_green() {
    for (from, to) in [("total -= 7", "total = total - 7"), ("qty > 30", "30 < qty")] {
        let project = learned();
        project.write("new/35", "35");
        project.edit("app.py", from, to);
        check(&project, IN_CI, NEW, 1);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_bare_judge_finds_runs_that_are_out_of_date_and_records_them_if_the_project_says_how() {
    let project = learned();
    let record = format!("--store ci record {NEW}");
    let page_says = |status: &str| {
        project.ok("--store ci report --oracle oracle.toml --out out.html");
        assert!(
            project.read("out.html").contains(&format!(r#""conclusion":{{"status":"{status}""#))
        );
    };
    let edits = [
        ("rate", "10\n".to_owned()),
        ("new/4", "9".into()),
        ("new/more", "2".into()),
        ("app.py", format!("{PRICE}# More.\n")),
    ];
    for (file, text) in edits {
        project.ok(&record);
        check(&project, IN_CI, "", 0);
        project.write(file, text);
        check(&project, IN_CI, "", 1).printed("record again");
    }
    page_says("findings");
    project.write("runsayer.toml", "command = 'python3 app.py {}'\ninputs = 'new'\n");
    check(&project, IN_CI, "", 0);
    page_says("clear");
    project.write("new/4", "35");
    check(&project, IN_CI, "", 1).printed("1 fail");
    std::fs::remove_file(project.path("new/4")).unwrap();
    check(&project, IN_CI, "", 0).printed("Judged 3 runs");
}

#[test]
fn a_bare_judge_finds_a_table_that_has_changed_or_was_recorded_in_part() {
    let project = learned();
    project.write("rows.jsonl", "{\"n\": 4}\n{\"n\": 6}\n{\"n\": 7}\n{\"n\": 9}\n");
    project.write("row.sh", "echo $1 | python3 app.py /dev/stdin");
    let record = |options: &str| {
        project.ok(&format!(
            "--store ci record {options} --source app.py --inputs rows.jsonl -- sh row.sh {{n}}"
        ))
    };
    record("--shard 1/2");
    check(&project, IN_CI, "", 1).printed("some rows of rows.jsonl");
    check(&project, IN_CI, "--shard 1/2", 0);
    record("");
    check(&project, IN_CI, "", 0);
    project.edit("rows.jsonl", "9", "8");
    check(&project, IN_CI, "", 1).printed("rows.jsonl is not as it was");
    record("");
    check(&project, IN_CI, "", 0);
}

#[test]
fn a_deleted_input_fails_no_build_and_its_label_still_teaches() {
    let project = learned();
    ["31", "34", "37", "40"]
        .iter()
        .for_each(|name| std::fs::remove_file(project.path(&format!("cases/{name}"))).unwrap());
    project.ok("record --inputs cases -- python3 app.py {}");
    check(&project, "judge", "", 0).printed("Judged 8 runs");
    project.ok("learn").printed("4 failing");
}

#[test]
fn an_error_takes_the_place_of_an_earlier_green_report() {
    let project = learned();
    check(&project, IN_CI, NEW, 0);
    check(&project, IN_CI, "--inputs new -- no-such-program {}", 3);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_program_that_is_older_than_its_source_passes_no_check() {
    let project = Project::empty();
    project.write("Half.java", "public class Half { public static void main(String[] words) {\n int n = new java.util.Scanner(System.in).nextInt();\n System.out.println(n > 5 ? 0 : n / 2); } }");
    project.javac("Half.java");
    for (name, number) in [("cases/a", "2"), ("cases/b", "8"), ("new/a", "2")] {
        project.write(name, number);
    }
    let program = "-- java -cp classes Half";
    for command in
        [&format!("record --inputs cases {program}"), "label a pass", "label b fail", "learn"]
    {
        project.ok(command);
    }
    check(&project, "judge", &format!("--inputs new {program}"), 0);
    project.edit("Half.java", "n / 2", "n / 3");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    std::fs::File::options()
        .append(true)
        .open(project.path("Half.java"))
        .unwrap()
        .set_modified(later)
        .unwrap();
    check(&project, "judge", &format!("--inputs new {program}"), 3).said("build it");
}

#[test]
fn runs_that_break_down_on_both_sides_compare_nothing() {
    let project = learned();
    std::fs::remove_file(project.path("rate")).unwrap();
    project.commit();
    check(&project, "diff --base HEAD", NEW, 3).said("FileNotFoundError");
    project.ok("report --diff --out out.html");
    assert!(project.read("out.html").contains(r#""conclusion":{"status":"unchecked""#));
    check(
        &project,
        "diff --base-command 'sleep 9' --timeout 0.1 --black-box",
        "--inputs new -- sleep 9",
        3,
    );
    // A linter's exit status is its result.
    project.write("lint.sh", "echo found $(cat); exit 1");
    check(
        &project,
        "diff --base-command 'sh lint.sh' --black-box",
        "--inputs new -- sh lint.sh",
        0,
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_lost_test_and_a_new_failure_are_findings_until_they_are_approved() {
    let project = Project::empty();
    project.write("lib.py", "def one():\n    return 1\n");
    let suite = "import unittest, lib\nclass A(unittest.TestCase):\n    def test_a(self): lib.one()\nclass B(unittest.TestCase):\n    def test_b(self): lib.one()\n";
    project.write("test_lib.py", suite);
    project.commit();
    let (diff, tests) = ("diff --base HEAD --json", "-- python3 -m unittest");
    project.write("test_lib.py", format!("{suite}    def test_new(self): lib.one()\n"));
    check(&project, diff, tests, 0);
    project.write("test_lib.py", format!("{suite}    def test_new(self): assert not lib.one()\n"));
    assert_eq!(
        check(&project, diff, tests, 1).json()["new_failures"],
        json!(["test_lib.B.test_new"])
    );
    project
        .write("test_lib.py", format!("{suite}    @classmethod\n    def setUpClass(cls): 1 / 0\n"));
    let broken = check(&project, diff, tests, 1).json();
    assert_eq!(
        [&broken["vanished"], &broken["new_failures"]],
        [&json!(["test_lib.B.test_b"]), &json!(["setUpClass (test_lib.B)"])]
    );

    project.write("test_lib.py", suite.replace("test_b", "test_renamed"));
    check(&project, diff, tests, 1);
    project.ok("approve --run test_lib.B.test_b");
    project.ok("label --export labels.csv");
    project.ok(&format!("--store ci record {tests}"));
    project.ok("--store ci label --from labels.csv");
    check(&project, &format!("--store ci {diff}"), tests, 0);
    project.ok("--store ci label --export labels.csv");
}

#[test]
fn a_row_without_hashes_approves_no_change() {
    let project = learned();
    project.commit();
    project.edit("app.py", "return total", "return 0");
    project.write("labels.csv", "run,verdict,origin\n4,pass,person\n6,pass,\n7,pass,\n");
    project.ok(&format!("record {NEW}"));
    project.ok("label --from labels.csv");
    check(&project, "diff --base HEAD", NEW, 1);
    project.ok("approve all");
    check(&project, "diff --base HEAD", NEW, 0);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn long_outputs_are_compared_whole_and_an_opaque_result_is_never_unchanged() {
    let project = Project::empty();
    let long = "import time\ndef text():\n    return 'x' * 2_000_000\nprint(text(), 'took', time.time_ns(), 'END')\n";
    project.write("long.py", long);
    project.write("other.py", long.replace("END", "FIN"));
    project.write("cases/a", "");
    project.ok("record --inputs cases -- python3 long.py");
    project.ok(r"label --scrub 'took \d+' --reference 'python3 long.py'").printed("1 pass");
    project.ok(r"label --scrub 'took \d+' --reference 'python3 other.py'").printed("1 fail");

    project.write(
        "lib.py",
        "import socket\ndef make(n):\n    return [n, socket.socket() if n else 0]\n",
    );
    project.write("rows.csv", "n\n0\n1\n");
    let diff = check(
        &project,
        "diff --json --base-command lib:make",
        "--inputs rows.csv --call lib:make",
        1,
    )
    .json();
    assert_eq!((diff["compared"].as_u64(), diff["not_compared"]["2"].is_string()), (Some(1), true));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn no_fix_is_accepted_that_changed_nothing_and_no_relation_holds_that_was_not_tried() {
    let project = learned();
    project.ok(&format!("--store ci record {NEW}"));
    check(&project, "--store ci check-fix --oracle oracle.toml", "", 3).said("no fix was checked");
    project.write("stats.py", "def mean(xs):\n    return sum(xs) / len(x)\n");
    project.run("relations check stats.py").exited(3).said("NameError");
}

#[test]
fn an_unknown_field_and_empty_inputs_are_refused() {
    let project = Project::empty();
    project.write("rows.jsonl", "{\"qty\": 1, \"name\": \"a\"}\n{\"qty\": 2}\n");
    let record = |command: &str| {
        project.run(&format!("record --black-box --inputs rows.jsonl -- {command}"))
    };
    record("echo {qty} {nmae}").exited(2).said("did you mean {name}?");
    record("echo {name}").exited(2).said("row 2 has no such field");
    record("sh -c 'echo {qyt}'").exited(2);
    record("awk {print}").exited(0);
    project.write("runsayer.toml", "command = 'cat {}'\ninputs = ''\n");
    project.run("record").exited(2).said("`inputs` is empty");
}

const TESTS: &str = "import pytest, shop\n@pytest.mark.parametrize('n', range(8))\ndef test_price(n):\n    assert shop.price(n) == 10 * n\n";
const PYTEST: &str = "python3 -m pytest -q -p no:cacheprovider";

/// A recorded suite, in which three tests fail.
fn suite() -> Project {
    let project = Project::empty();
    project.write(
        "shop.py",
        "def price(n):\n    if n > 4:\n        return 0\n    return n * int(open('rate').read())\n",
    );
    project.write("rate", "10");
    project.write("pytest.ini", "");
    project.write("tests/test_shop.py", TESTS);
    project.ok(&format!("record -- {PYTEST}"));
    project
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_bare_judge_of_tests_finds_changed_data_and_new_tests_and_no_other_new_file() {
    let project = suite();
    project.ok("learn --out oracle.toml");
    project.write("reports/notes.txt", "");
    project.write("tool.py", "");
    check(&project, "judge --baseline", "", 0);
    for (file, text) in
        [("tests/test_new.py", "def test_new(): pass"), ("conftest.py", ""), ("rate", "11")]
    {
        project.ok(&format!("record -- {PYTEST}"));
        project.write(file, text);
        check(&project, "judge --baseline", "", 1).printed("record again");
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn skipping_a_failing_test_is_no_fix() {
    let project = suite();
    project.edit("tests/test_shop.py", "    assert", "    if n > 4: pytest.skip()\n    assert");
    assert_eq!(check(&project, "check-fix --json", "", 1).json()["findings"][0]["reason"], "gone");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_persons_label_on_a_test_goes_stale_with_the_test_itself() {
    let project = suite();
    project.ok("label 'tests/test_shop.py::test_price[1]' fail");
    project.ok(&format!("record -- {PYTEST}"));
    assert!(project.labels().contains("test_price[1]=fail"));
    project.edit("tests/test_shop.py", "10 * n", "n * 10");
    project.ok(&format!("record -- {PYTEST}"));
    assert!(project.labels().contains("test_price[1]=pass"));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn tests_that_cannot_start_are_new_failures_beside_old_ones() {
    let project = suite();
    project.write("test_unit.py", "import shop, unittest\nclass Old(unittest.TestCase):\n    def test_a(self): shop.price(1)\n    def test_b(self): self.fail()\n");
    project.commit();
    project.write("tests/test_new.py", "import no_such_module\n");
    project.edit("test_unit.py", "class Old", "class New(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls): raise OSError\n    def test_c(self): pass\nclass Old");
    for (command, failure) in [
        (&*format!("{PYTEST} --continue-on-collection-errors tests"), "tests/test_new.py"),
        ("python3 -m unittest test_unit", "setUpClass (test_unit.New)"),
    ] {
        let diff = check(&project, "diff --json --base HEAD", &format!("-- {command}"), 1).json();
        assert_eq!(diff["new_failures"], json!([failure]));
    }
}

#[test]
fn a_baseline_excuses_neither_another_input_nor_a_new_crash() {
    let project = learned();
    project.write("new/big", "35");
    project.write("known.json", check(&project, &format!("{IN_CI} --json"), NEW, 1).stdout);
    let options = format!("--baseline known.json {NEW}");
    check(&project, IN_CI, &options, 0);
    project.write("new/big", "36");
    check(&project, IN_CI, &options, 1);
    project.write("new/big", "35");
    project.edit("app.py", "total -= 7", "total -= 7; raise SystemError");
    check(&project, IN_CI, &options, 1);
}

#[test]
fn a_bare_judge_follows_the_environment_and_misses_no_deleted_folder() {
    let project = learned();
    project.edit("app.py", "import sys", "import os, sys; assert 'BROKEN' not in os.environ");
    project.ok(&format!("--store ci record {NEW}"));
    project.write("runsayer.toml", "command = 'python3 app.py {}'\ninputs = 'new'\n");
    Ran::of(project.command(IN_CI).env("BROKEN", "1")).exited(1).printed("crashed");
    check(&project, IN_CI, "", 0);
    std::fs::remove_dir_all(project.path("new")).unwrap();
    check(&project, IN_CI, "", 2).said("new");
    std::fs::remove_file(project.path("runsayer.toml")).unwrap();
    check(&project, IN_CI, "", 1).printed("record again");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn generated_inputs_are_recorded_again_with_the_users_own_and_their_labels_import_anywhere() {
    let project = learned();
    project.ok("refine --reference 'python3 right.py {}' --budget 10");
    project.ok("label --export labels.csv");
    project.ok("--store fresh record --inputs cases -- python3 app.py {}");
    project.ok("--store fresh label --from labels.csv").said("refined/").printed("4 fail");

    project.edit("app.py", "qty > 30", "qty > 30 and qty not in (31, 34, 37, 40)");
    for command in
        ["record --inputs cases -- python3 app.py {}", "label --reference 'python3 right.py {}'"]
    {
        project.ok(command);
    }
    let judged = check(&project, "judge --json", "", 1).json();
    let findings = judged.as_array().unwrap().iter().filter(|run| !run["finding"].is_null());
    for run in findings {
        assert_eq!(run["finding"], "labelled-failing");
        assert!(run["run"].as_str().unwrap().starts_with("refined/"));
    }
}

#[test]
fn a_diff_sees_another_error_and_a_rewritten_input_and_never_only_a_usage_line() {
    let project = Project::empty();
    project.write("app.py", "import sys\ndef work(path):\n    text = open(path).read()\n    if text == 'bad':\n        raise ValueError(text)\n    open(path, 'w').write(text.upper())\nif len(sys.argv) > 2:\n    print('usage'); sys.exit(2)\nwork(sys.argv[1])\n");
    ["ab", "bad"].iter().for_each(|case| project.write(&format!("cases/{case}"), case));
    project.commit();
    let (diff, cases) = ("diff --json --base HEAD", "--inputs cases -- python3 app.py {}");
    check(&project, diff, cases, 0);
    project.run("diff --base no-such-branch --inputs cases -- python3 app.py {}").exited(2);
    project.run("report --diff").exited(2).said("no diff");
    check(&project, diff, &format!("{cases} surplus"), 3);
    project.edit("app.py", "ValueError", "ValueErorr");
    project.edit("app.py", "upper", "title");
    let diff = check(&project, diff, cases, 1).json();
    assert_eq!(diff["changed"], json!(["ab"]));
    assert!(diff["not_compared"]["bad"].as_str().unwrap().contains("NameError"));
    assert_eq!(project.read("cases/ab"), "ab");
}
