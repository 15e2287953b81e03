//! A command that fails says so first, in its own words, and old runs do not stand in for it.

use crate::support::Project;

const PYTEST: &str = "env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest";

fn tested_shop() -> Project {
    let project = Project::empty();
    project.write("shop.py", "def total(qty):\n    return qty * (9 if qty > 10 else 10)\n");
    let test = "import pytest, shop\n@pytest.mark.parametrize('qty', range(30))\n\
                def test_total(qty):\n    assert shop.total(qty) >= 0\n";
    project.write("test_shop.py", test);
    project
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_collection_error_is_said_first_and_the_earlier_passes_no_longer_count() {
    let project = tested_shop();
    project.ok(&format!("record -- {PYTEST}"));
    project.ok("learn --learner novelty");
    project.ok("judge");

    project.write("test_other.py", "import no_such_module\n");
    let ran = project.run(&format!("record -- {PYTEST}")).exited(3);
    assert!(first_line(&ran.stderr).contains("No module named 'no_such_module'"), "{}", ran.stderr);
    let runs = project.ok("runs").said("warning[runs-unreached]").printed("not reached");
    assert!(!runs.stdout.contains("test passed"), "{}", runs.stdout);
    project.ok("status").said("warning[runs-unreached]").printed("failed before 30 of them");

    // Now nothing is left of the cause, and still no test has run since.
    std::fs::remove_file(project.path("test_other.py")).unwrap();
    project
        .run("judge")
        .exited(1)
        .said("warning[runs-unreached]")
        .printed("30 runs: 30 out of date.");
    project.ok(&format!("record -- {PYTEST}"));
    project.ok("judge");
    assert_eq!(project.ok("runs").stderr, "");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_collection_error_among_tests_that_ran_is_said_first() {
    let project = tested_shop();
    project.write("test_other.py", "import no_such_module\n");
    let ran = project.ok(&format!("record -- {PYTEST} --continue-on-collection-errors"));
    let first = first_line(&ran.stdout);
    assert!(first.contains("test_other.py") && first.contains("'no_such_module'"), "{first}");
}

#[test]
#[ignore = "needs make; run scripts/test"]
fn a_step_that_fails_after_the_tests_is_said_first_until_it_is_mended() {
    let project = tested_shop();
    project.write("Makefile", format!("check:\n\t-{PYTEST}\n\tcc -c broken.c\n"));
    project.write("broken.c", "int main(void) { return missing; }\n");
    let ran = project.ok("record -- make check");
    assert!(first_line(&ran.stdout).contains("broken.c:1:25: error:"), "{}", ran.stdout);
    assert_eq!(project.json("record -- make check")["failure"]["run"], "main");
    project.ok("learn --learner novelty");
    project.run("judge -- make check").exited(1).said("warning[command-failed]").said("missing");

    project.edit("broken.c", "missing", "0");
    project.edit("shop.py", "9 if", "-9 if");
    let ran = project.ok("record -- make check");
    assert!(ran.stdout.starts_with("Recorded 30 runs"), "{}", ran.stdout);
    assert!(!project.labels().contains("main="));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn tests_after_the_first_failure_are_not_shown_as_passing() {
    let project = tested_shop();
    project.ok(&format!("record -- {PYTEST} -x"));
    project.edit("shop.py", "9 if", "-9 if");
    project.ok(&format!("record -- {PYTEST} -x"));
    let runs = project.json("runs");
    let count =
        |ended: &str| runs.as_array().unwrap().iter().filter(|run| run["ended"] == ended).count();
    assert_eq!(["test passed", "test failed", "not reached"].map(count), [11, 1, 18]);
}

#[test]
fn a_compile_error_is_said_first_and_the_earlier_passes_no_longer_count() {
    let project = Project::empty();
    project.write(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"1.0.0\"\nedition = \"2021\"\n[workspace]\n",
    );
    project.write("src/lib.rs", "pub fn total() -> u8 { 10 }\n#[test] fn ten() { total(); }\n");
    let record = "record -- cargo test --offline --quiet --lib";
    project.ok(record);
    project.edit("src/lib.rs", "10", "\"ten\"");
    let ran = project.run(record).exited(3).said("src/lib.rs:1");
    assert_eq!(first_line(&ran.stderr), "error[E0308]: mismatched types");
    assert_eq!(project.json("runs")[0]["ended"], "not reached");
}

#[test]
fn the_store_has_no_empty_file_while_a_command_runs() {
    let project = tested_shop();
    project
        .write("check.sh", "python3 -c 'import shop; shop.total(1)'\nfind \"$1\" -type f -empty\n");
    project.commit();
    let command = format!("-- sh check.sh {}", project.path(".runsayer").display());
    project.ok(&format!("record {command}"));
    project.ok(&format!("diff --base HEAD {command}"));
    project.ok(&format!("record {command}"));
    let run = project.json("show main");
    assert_eq!((run["stdout"].as_str(), run["exit"].as_i64()), (Some(""), Some(0)));
}
