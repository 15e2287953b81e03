//! cargo under the user's own settings, below make and scripts, and with dependencies to trace.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::builds::stderr;
use crate::support::Project;
use crate::toolchains::{Cargo, has_probes};

const CALL: &str = "shop::total(11) = 99";

fn shop() -> Project<Cargo> {
    let project = Project::new("program_and_library", &Cargo);
    project.write("wrapper", "#!/bin/sh\necho \"$CARGO_CRATE_NAME\" >>\"$0.log\"\nexec \"$@\"\n");
    succeed(&project, "chmod +x wrapper");
    project
}

#[track_caller]
fn succeed(project: &Project<Cargo>, command: &str) -> String {
    let output = project.run_unrecorded(command);
    assert!(output.status.success(), "{command}: {}", stderr(&output));
    stderr(&output)
}

#[track_caller]
fn assert_totals(project: &Project<Cargo>, command: &str) {
    let calls = project.record(command).clean().calls("main");
    assert!(calls.contains(&CALL.into()), "{command}: {calls:?}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_users_own_wrappers_are_still_called() {
    let ways = [
        ("RUSTC_WRAPPER", "", "cargo run"),
        ("RUSTC_WORKSPACE_WRAPPER", "", "cargo run"),
        ("UNUSED", "[build]\nrustc-wrapper = './wrapper'", "cargo run"),
        ("UNUSED", "", "sh -c 'RUSTC_WRAPPER=./wrapper cargo run'"),
    ];
    for (variable, config, command) in ways {
        let mut project = shop();
        project.write(".cargo/config.toml", config);
        project.setup.environment = vec![(variable.into(), project.path("wrapper").into())];
        assert_totals(&project, command);
        assert!(project.read("wrapper.log").contains("shop"), "{variable} {config} {command}");
    }
}

#[test]
#[ignore = "needs gcc; run scripts/test"]
fn flags_profiles_and_aliases_leave_the_program_traced() {
    let project = shop();
    let (folder, target) =
        (project.path(""), format!("{}-unknown-linux-gnu", std::env::consts::ARCH));
    project.write(
        ".cargo/config.toml",
        format!(
            "build.rustflags = ['--cap-lints=warn', '-Dwarnings', '--remap-path-prefix={}=/build', \
             '-Ctarget-cpu=native', '-Clinker=gcc', '-Cinstrument-coverage']
             alias.go = 'r --profile small --target {target}'
             [profile.small]
             inherits = 'release'
             lto = true
             panic = 'abort'
             strip = true
             codegen-units = 4
             split-debuginfo = 'packed'",
            folder.display()
        ),
    );
    assert_totals(&project, "cargo go --manifest-path ./Cargo.toml");
    assert!(project.path(format!("target/runsayer/{target}/small/shop")).exists());
    let mut names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.any(|name| name.to_string_lossy().ends_with(".profraw")));
}

#[test]
#[ignore = "needs make; run scripts/test"]
fn cargo_below_make_or_a_script_runs_todays_code_and_leaves_the_ordinary_build_as_it_was() {
    let project = shop();
    let program = project.path("target/debug/shop");
    // One is named by its path, as an xtask does.
    let rules = format!("try:\n\t{} build\n\ttarget/debug/shop\n", env!("CARGO"));
    project.write("Makefile", rules + "test:\n\tcargo test\n");
    succeed(&project, "cargo build");
    let ordinary = fs::read(&program).unwrap();
    assert_totals(&project, "make try");
    assert!(project.record("make test").clean().runs.contains_key("shop::tests::small"));
    assert!(fs::read(&program).unwrap() == ordinary);
    assert!(!succeed(&project, "cargo build").contains("Compiling"));

    project.write("src/lib.rs", project.read("src/lib.rs").replace("{ 9 }", "{ 8 }"));
    assert!(project.record("make -s try").clean().stdout("main").contains("88"));
    succeed(&project, "runsayer build -- make try");
    assert!(has_probes(&program));
    succeed(&project, "cargo build");
    assert!(!has_probes(&program));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_test_finds_the_program_in_its_usual_place_and_its_own_cargo_works_as_usual() {
    let project = shop();
    project.write("other/Cargo.toml", "[workspace]\n[package]\nname = 'other'\nedition = '2021'");
    project.write("other/src/main.rs", "fn main() {}");
    project.write(
        "tests/outside.rs",
        r#"use std::process::Command;
           #[test] fn usual() { Command::new("target/debug/shop").status().unwrap(); }
           #[test] fn nested() {
               Command::new(env!("CARGO")).arg("build").current_dir("other").status().unwrap();
               Command::new("other/target/debug/other").status().unwrap();
           }"#,
    );
    let recording = project.record("cargo test --test outside").clean();
    assert!(recording.calls("shop::outside::usual").contains(&CALL.into()));
    assert_eq!(recording.calls("shop::outside::nested"), ["other::main() = null"]);
    assert!(!project.path("target/debug").exists());
}

#[test]
#[ignore = "slow; run scripts/test"]
fn what_pip_builds_gets_no_probes() {
    let project = shop();
    project.record("sh -c 'PIP_BUILD_TRACKER=/tmp cargo build && cp target/debug/shop installed'");
    assert!(!has_probes(&project.path("installed")));
    assert_totals(&project, "sh -c 'cargo run'");
}

/// The shop, which now gets its prices from a git repository. cargo's home is in the other folder.
fn with_a_dependency() -> (Project<Cargo>, TempDir) {
    let (mut project, outside) = (shop(), tempfile::tempdir().unwrap());
    let repository = outside.path().join("prices");
    let manifest = "[package]\nname = 'unit-prices'\nversion = '1.2.0'\nedition = '2021'";
    project.write(repository.join("Cargo.toml"), manifest);
    let code = "pub fn each(count: i32) -> i32 { 20 - count }\npub fn same<T>(one: T) -> T { one }";
    project.write(repository.join("src/lib.rs"), code);
    let git = format!("git -C {} -c user.name=a -c user.email=a@example.org", repository.display());
    for command in ["init", "add .", "commit -m prices"] {
        succeed(&project, &format!("{git} {command}"));
    }
    let line = format!("dependencies.unit-prices.git = 'file://{}'\n", repository.display());
    project.write("Cargo.toml", line + &project.read("Cargo.toml"));
    let code =
        "pub fn total(count: i32) -> i32 { unit_prices::same(count) * unit_prices::each(count) }";
    project.write("src/lib.rs", code);
    project.setup.environment = vec![("CARGO_HOME".into(), outside.path().join("home").into())];
    (project, outside)
}

fn traced_files(project: &Project<Cargo>, command: &str) -> Vec<String> {
    let recording = project.record(command).clean();
    let calls = recording.run("main").trace.calls(&recording.units);
    let file =
        |call: &runsayer_trace::Call| recording.units.get(call.callee.unit).unwrap().path.clone();
    calls.iter().map(file).collect()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_dependency_is_traced_by_its_name_for_as_long_as_it_is_named() {
    let (mut project, _outside) = with_a_dependency();
    let all = [["unit-prices/src/lib.rs"; 2], ["src/lib.rs", "src/main.rs"]].concat();
    project.setup.sources = vec![project.path(""), "unit-prices@1.3".into()];
    assert!(project.record("cargo run").units.iter().all(|unit| !unit.path.contains("prices")));
    project.setup.sources[1] = "unit_prices@1.2".into();
    assert_eq!(traced_files(&project, "cargo run"), all);
    project.setup.sources.pop();
    project.record("cargo run");
    let libraries = fs::read_dir(project.path("target/runsayer/debug/deps")).unwrap();
    let is_theirs = |file: &Path| file.to_string_lossy().contains("libunit_prices");
    let files = libraries.map(|entry| entry.unwrap().path()).filter(|file| is_theirs(file));
    assert_eq!(files.map(|file| has_probes(&file)).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn build_gives_probes_to_a_dependency_that_it_is_told_of() {
    let (mut project, outside) = with_a_dependency();
    let home = outside.path().join("home");
    let build = "runsayer build --source unit-prices -- cargo build";
    succeed(&project, &format!("env CARGO_HOME={} {build}", home.display()));
    project.setup.sources = vec!["unit-prices".into()];
    assert_eq!(traced_files(&project, "target/runsayer/debug/shop"), ["unit-prices/src/lib.rs"; 2]);
}
