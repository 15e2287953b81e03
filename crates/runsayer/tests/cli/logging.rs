//! `-v` and `RUNSAYER_LOG`.

use crate::support::{Project, Ran};

const RECORD: &str = "record --inputs cases -- python3 price.py {}";

#[test]
fn the_log_says_which_file_kept_runs_from_being_reused() {
    let project = Project::recorded_shop();
    project.edit("shop.py", "> 10", "> 9");
    let log = project.ok(&format!("-v {RECORD}")).stderr;
    assert!(
        log.lines().any(|line| line.contains("not reused") && line.contains("shop.py")),
        "{log}"
    );
    assert!(!log.contains("TRACE"), "{log}");
}

#[test]
fn the_variable_picks_the_parts_that_log_and_results_stay_the_same() {
    let project = Project::recorded_shop();
    let with = |filter| Ran::of(project.command("--json runs").env("RUNSAYER_LOG", filter));
    let (quiet, logged) =
        (with("runsayer_record=debug").exited(0), with("debug").said("opened a store"));
    assert_eq!((quiet.stderr.as_str(), quiet.stdout), ("", logged.stdout));
    with("a=b=c").exited(2).said("RUNSAYER_LOG");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_compiler_gets_its_own_verbose_options() {
    for option in ["-v", "--verbose"] {
        Project::empty().ok(&format!("cc {option}")).said("clang version");
    }
}
