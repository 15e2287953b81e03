//! The commands for setting up, and the command line as a whole.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::project::Project;

/// Every command, with `relations check` and the like in place of `relations`.
fn commands(project: &Project, parent: &str) -> Vec<String> {
    let help = project.prepare(&format!("runsayer {parent} -h"));
    let lists = help.split("\nOptions:").next().unwrap();
    let row = Regex::new(r"(?m)^  ([a-z][a-z+-]*)  +\S").unwrap();
    let names = row.captures_iter(lists).map(|row| row[1].to_owned()).filter(|name| name != "help");
    let below = names.flat_map(|name| commands(project, format!("{parent} {name}").trim()));
    let below: Vec<_> = below.collect();
    if below.is_empty() { vec![parent.to_owned()] } else { below }
}

#[test]
fn every_command_has_a_transcript_in_text_and_in_json() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/transcripts");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let stored = files.filter(|file| file.extension().is_some_and(|ending| ending == "snap"));
    let transcripts: String = stored.map(|file| fs::read_to_string(file).unwrap()).collect();
    let commands = commands(&Project::new("maths"), "");
    assert!(commands.contains(&"relations check".to_owned()), "{commands:?}");
    for command in commands {
        for start in [format!("$ runsayer {command} "), format!("$ runsayer --json {command} ")] {
            let is_there = transcripts.lines().any(|line| format!("{line} ").starts_with(&start));
            assert!(is_there, "no transcript has `{}`", start.trim_end());
        }
    }
}

#[test]
fn every_command_keeps_its_arguments() {
    let mut project = Project::new("maths");
    let argument =
        Regex::new(r"(?m)^ {2,6}((?:-\w, )?--\S+(?: [<\[]\S+)?|[<\[]\S+)(?:  |$)").unwrap();
    for command in commands(&project, "") {
        let help = project.prepare(&format!("runsayer {command} -h"));
        let mut arguments: Vec<_> =
            argument.captures_iter(&help).map(|row| format!("  {}\n", &row[1])).collect();
        arguments.sort();
        project.add(&command, &arguments.concat());
    }
    project.snapshot("arguments");
}

#[test]
fn the_demo_does_the_whole_job() {
    let mut project = Project::new("maths");
    project.run_both("runsayer demo");
    project.snapshot("demo");
}

#[test]
fn doctor_lists_the_toolchains() {
    let mut project = Project::without_toolchains();
    project.mask(r"3\.\d+\.\d+\S* \(", "[version] (");
    project.run_both("runsayer doctor");
    project.snapshot("doctor");
}

#[test]
fn a_build_passes_on_its_status() {
    let mut project = Project::without_toolchains();
    project.run("runsayer build -- make");
    for line in [
        "runsayer build -- python3 -c 'raise SystemExit(5)'",
        "runsayer --json build -- python3 -c 'print(\"built\")'",
    ] {
        // These builds compile nothing, so any program may be named as the compiler.
        let output = project.command(line).env("RUNSAYER_CLANG", "python3").output().unwrap();
        project.add_output(line, &output);
    }
    project.run_both("runsayer cc a.c");
    project.run_both("runsayer c++ a.cc");
    project.snapshot("build");
}

#[test]
fn completions_and_man_pages_are_written() {
    let mut project = Project::new("maths");
    // The rest is the wording of the help.
    project.mask(r"(?s)\A(#compdef runsayer|\.ie ).*", "$1…\n");
    project.mask(r##"\A(\{"script":"#compdef runsayer|\{"page":"\.ie ).*"\}"##, r#"$1…"}"#);
    project.run_both("runsayer completions zsh");
    project.run_both("runsayer man");
    project.run_both("runsayer man --out pages");
    assert!(
        project.read("pages/runsayer-relations-check.1").contains(".TH runsayer-relations-check")
    );
    project.snapshot("completions_and_man");
}
