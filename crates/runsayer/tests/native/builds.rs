//! `runsayer cc` as a compiler, and `runsayer build` around real build tools.

use serde_json::Value;

use crate::support::Project;
use crate::toolchains::{Clang, NEWEST, OLDEST};

pub fn assert_prices(project: &Project<Clang>, program: &str) {
    let recording = project.record_inputs(program, &["11"]).clean();
    assert!(
        recording.calls("11").contains(&"price(11) = 99".into()),
        "{:?}",
        recording.calls("11")
    );
}

pub fn stderr(output: &std::process::Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn make_is_traced_though_it_names_gcc_and_its_dependencies_hold() {
    let project = Project::new("many_inputs", &OLDEST);
    project.runsayer("build -- make");
    assert_prices(&project, "./shop");
    assert_eq!(project.read("price.d"), "price.o: price.c price.h\n");
    let again = project.try_runsayer("build -- make --question");
    assert!(again.status.success() && stderr(&again).contains("Nothing was compiled"));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn cmake_and_ninja_build_a_shared_library_that_is_traced() {
    let project = Project::new("many_inputs", &NEWEST);
    project.runsayer("build -- cmake -G Ninja -B out -DCMAKE_BUILD_TYPE=Release");
    project.runsayer("build -- ninja -C out");
    assert_prices(&project, "out/shop");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_compiler_takes_clangs_ways_of_naming_inputs_and_outputs() {
    let project = Project::new("many_inputs", &NEWEST);
    project.write("a b/price.txt", project.read("price.c"));
    project.write("options", "-I . -x c 'a b/price.txt' -x none");
    project.runsayer("cc -c @options main.c -Werror -pedantic -std=c11 -D _DEFAULT_SOURCE");
    project.runsayer("cc price.h -o price.pch");
    project.runsayer("cc main.o price.o -oshop");
    assert_prices(&project, "./shop");
    let has_debug_info = |file: &str| {
        std::fs::read(project.path(file)).unwrap().windows(11).any(|bytes| bytes == b".debug_info")
    };
    project.runsayer("cc -g -c price.c -o debug.o");
    assert!(has_debug_info("debug.o") && !has_debug_info("price.o"));
    assert_eq!(
        project.runsayer("cc -E price.c").as_bytes(),
        project.run_unrecorded("clang -E price.c").stdout
    );
    assert!(project.runsayer("cc --version").contains("clang version 19"));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn errors_and_warnings_are_clangs_own() {
    let project = Project::new("filtered", &OLDEST);
    project.write("warns.c", "int f(void) { int unused; return 0; }");
    project.write("wrong.c", "int f(void) { return x; }");
    for arguments in ["-Wall -c warns.c", "-c wrong.c", "-c missing.c", "main.c -lmissing"] {
        let ours = project.try_runsayer(&format!("cc {arguments}"));
        let plain = project.run_unrecorded(&format!("clang {arguments}"));
        assert_eq!((ours.status, stderr(&ours)), (plain.status, stderr(&plain)));
        assert!(!plain.stderr.is_empty());
    }
}

#[test]
fn without_clang_the_error_says_what_to_install() {
    let project = Project::new("filtered", &OLDEST);
    for command in ["cc main.c", "build -- make"] {
        let output = project
            .run_unrecorded(&format!("env -u RUNSAYER_CLANG PATH=/nowhere runsayer {command}"));
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr(&output).contains("apt install clang"), "{}", stderr(&output));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_fuzzers_output_is_a_corpus_and_an_old_build_is_noticed() {
    let project = Project::new("many_inputs", &NEWEST);
    project.runsayer("cc main.c price.c -o shop");
    let files = [
        "queue/id:000000,orig:a",
        "queue/.state/auto_extras/x",
        "crashes/README.txt",
        "crashes/id:000000,sig:06",
        "fuzzer_stats",
        "plot_data",
        "cmdline",
    ];
    files.iter().for_each(|file| project.write(format!("out/default/{file}"), "4"));
    let record = |corpus: &str| {
        let output = project.try_runsayer(&format!("record --inputs {corpus} -- ./shop @@"));
        let runs: Value = serde_json::from_str(&project.runsayer("runs --json")).unwrap();
        std::fs::remove_dir_all(project.path(".runsayer")).unwrap();
        let names = runs.as_array().unwrap().iter().map(|run| run["run"].as_str().unwrap());
        (names.collect::<Vec<_>>().join(" "), stderr(&output))
    };
    assert_eq!(record("out").0, "default/crashes/id:000000,sig:06 default/queue/id:000000,orig:a");
    project.write("price.c", project.read("price.c") + "\n");
    let (names, said) = record("out/default/crashes");
    assert!(names == "id:000000,sig:06" && said.contains("price.c has changed"), "{names} {said}");
}
