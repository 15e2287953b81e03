//! `doctor`, `completions` and `man`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{Project, Ran};

#[test]
#[ignore = "needs a JDK and clang; run scripts/test"]
fn doctor_finds_the_toolchains_and_says_what_to_do_about_a_missing_or_old_one() {
    let project = Project::empty();
    project.ok("doctor").printed("Everything is there");
    project.write("bin/python3", "#!/bin/sh\necho Python 3.6.9\n");
    std::fs::set_permissions(project.path("bin/python3"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut bare = project.command("doctor --json");
    let findings =
        Ran::of(bare.env("PATH", project.path("bin")).env_remove("JAVA_HOME")).exited(0).json();
    let problem = |at: usize| findings[at]["problem"].as_str().unwrap();
    assert!(problem(0).contains("3.6.9") && problem(0).contains("install CPython"), "{findings}");
    assert!(
        (1..6).all(|at| problem(at).contains("install")) && findings[6]["ok"] == true,
        "{findings}"
    );
}

#[test]
fn bash_completes_a_command_and_an_option() {
    let project = Project::empty();
    project.write("script", project.ok("completions bash").stdout);
    let complete = |words: &str, last: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=({words} {last}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _runsayer runsayer {last} x; echo ${{COMPREPLY[@]}}"
        );
        Ran::of(Command::new("bash").args(["-c", &script]).current_dir(project.path(""))).stdout
    };
    assert_eq!(
        [complete("runsayer", "tri"), complete("runsayer record", "--sha")],
        ["triage\n", "--shard\n"]
    );
    project.ok("completions zsh").printed("#compdef runsayer");
}

#[test]
fn every_command_has_a_man_page() {
    let project = Project::empty();
    project.ok("man").printed(".TH runsayer 1");
    project.ok("man --out man1");
    assert!(project.read("man1/runsayer-record.1").contains(r"\-\-shard"));
    assert!(project.read("man1/runsayer-relations-check.1").contains("Example"));
}
