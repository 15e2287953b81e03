//! Builds that were written for gcc, or that go through a compiler cache.

use std::fs;

use crate::builds::{assert_prices, stderr};
use crate::support::Project;
use crate::toolchains::{Clang, NEWEST, OLDEST, RUNSAYER, has_probes};

const MAKEFILE: &str = "shop: main.o price.o\n\t$(CC) $(CFLAGS) -o $@ $^\n";

fn shop(clang: &'static Clang) -> Project<Clang> {
    let project = Project::new("many_inputs", clang);
    project.write("Makefile", MAKEFILE);
    project
}

fn built_with(project: &Project<Clang>, variables: &str, build: &str) {
    let output = project.run_unrecorded(&format!("env {variables} runsayer build -- {build}"));
    assert!(output.status.success() && output.stderr.is_empty(), "{build}: {}", stderr(&output));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_compiler_cache_gives_neither_build_the_objects_of_the_other() {
    let project = shop(&NEWEST);
    // With this check, ccache takes any two compilers for the same.
    let cache = format!("CCACHE_DIR={} CCACHE_COMPILERCHECK=none", project.path("cache").display());
    let links = format!("{cache} 'PATH=/usr/lib/ccache:{}'", std::env::var("PATH").unwrap());
    let ways = [
        (links.clone(), "make -sB"),
        (links, "make -sB CC=clang-19"),
        (format!("{cache} 'CC=ccache gcc'"), "make -sB"),
        (cache.clone(), "make -sB 'CC=ccache /usr/bin/gcc'"),
        (cache.clone(), "make -sB CC=/usr/lib/ccache/gcc"),
        (cache, "sh -c 'ccache gcc -c price.c && ccache gcc price.o main.c -o shop'"),
    ];
    for (variables, build) in ways {
        let plain = || {
            assert!(project.run_unrecorded(&format!("env {variables} {build}")).status.success());
            assert!(!has_probes(&project.path("shop")), "{build}");
        };
        plain();
        built_with(&project, &variables, build);
        assert_prices(&project, "./shop");
        plain();
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn cmake_may_have_a_launcher_and_a_compiler_of_its_own_and_a_build_may_be_inside_another() {
    let project = Project::new("many_inputs", &NEWEST);
    let options = "-DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_C_COMPILER=/usr/bin/gcc";
    let cache = format!("CCACHE_DIR={}", project.path("cache").display());
    built_with(&project, &cache, &format!("cmake -G Ninja -B out {options}"));
    built_with(&project, &cache, &format!("{RUNSAYER} build -- ninja -C out"));
    assert_prices(&project, "out/shop");
    assert!(
        project.read("out/CMakeCache.txt").contains("gcc-ar"),
        "CMake must know that it is gcc"
    );
}

#[test]
fn a_clang_that_calls_runsayer_ends_in_an_error() {
    let project = shop(&NEWEST);
    project.write("clang", format!("#!/bin/sh\nexec {RUNSAYER} cc \"$@\"\n"));
    project.run_unrecorded("chmod +x ./clang");
    let output = project.run_unrecorded("env RUNSAYER_CLANG=./clang runsayer cc -c price.c");
    assert!(stderr(&output).contains("calls runsayer, which calls it again"), "{output:?}");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn options_that_only_gcc_takes_leave_the_program_traced() {
    let flags = [
        "-O2 -Werror -Wlogical-op -Wno-maybe-uninitialized -fno-var-tracking-assignments \
         -fconserve-stack -flto=auto -fmax-errors=3 -mtune=intel -fanalyzer --param max-inline-insns-auto=9",
        "-g -gsplit-dwarf -ffile-prefix-map=$(CURDIR)=/src -fdebug-prefix-map=$(CURDIR)=. \
         -save-temps -MD -fstack-usage -Wa,-adhln=listing -fopenmp @options -include first.h",
    ];
    for (clang, flags) in [&OLDEST, &NEWEST].into_iter().flat_map(|one| flags.map(|all| (one, all)))
    {
        let project = shop(clang);
        project.write("options", "-fipa-pta '-DWORDS=a b'");
        project.write("first.h", "#include <stdio.h>\n");
        project.write("Makefile", format!("CC = gcc\nCFLAGS = {flags}\n{MAKEFILE}"));
        assert!(project.run_unrecorded("gcc -x c-header first.h").status.success());
        project.runsayer("build -- make -s");
        assert_prices(&project, "./shop");
        for file in ["price.d", "price.i", "price.su", "price.dwo"] {
            assert_eq!(project.path(file).exists(), flags.contains("-MD"), "{file}");
        }
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn coverage_and_sanitizers_still_work() {
    for clang in [&OLDEST, &NEWEST] {
        let project = shop(clang);
        project.runsayer("build -- make -s 'CFLAGS=--coverage -fsanitize=undefined'");
        assert_prices(&project, "./shop");
        project.runsayer("build -- gcc --coverage -fsanitize=undefined main.c price.o -o once");
        project.run_unrecorded("./once");
        for file in ["price.gcno", "price.gcda", "once-main.gcno", "once-main.gcda"] {
            assert!(project.path(file).exists(), "{file}");
        }
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_compiler_is_traced_under_any_of_its_names_and_keeps_its_options() {
    let project = shop(&OLDEST);
    let triple = String::from_utf8(project.run_unrecorded("gcc -dumpmachine").stdout).unwrap();
    project.write("needs.h", "#ifndef GIVEN\n#error\n#endif\n");
    for compiler in [&format!("{}-gcc", triple.trim()), "clang-19", "/usr/bin/gcc", "c99"] {
        let variables = format!("'CC={compiler} -DGIVEN -D_DEFAULT_SOURCE -include needs.h'");
        built_with(&project, &variables, "make -sB");
        assert_prices(&project, "./shop");
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_messages_and_the_exit_status_are_gccs_own() {
    let project = shop(&NEWEST);
    project.write("odd.c", "int f(int a) { return a > 1 && a < 1; }");
    project.write("plain.c", "int f(int a) { return \"ab\" + a != 0; }");
    let all = ["-Wlogical-op -Werror -c odd.c", "-Wlogical-op -c odd.c", "-c plain.c", "--version"];
    for arguments in all.into_iter().chain(["-fno-such -c odd.c", "main.c"]) {
        let ours = project.try_runsayer(&format!("build -- gcc {arguments}"));
        let plain = project.run_unrecorded(&format!("gcc {arguments}"));
        assert_eq!((ours.status, &ours.stdout), (plain.status, &plain.stdout));
        // The linker names a temporary file.
        let lines = |output| stderr(output).lines().last().map(String::from);
        assert!(arguments == "--version" || lines(&ours) == lines(&plain), "{ours:?}");
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_file_that_only_gcc_compiles_is_built_by_gcc_and_named() {
    let project = shop(&NEWEST);
    project.write("nested.c", "int f(int a) { int g(void) { return a; } return g(); }");
    project.write("empty.S", ".section .note.GNU-stack,\"\",%progbits\n");
    let builds = [
        "gcc -x c nested.c main.c -x none empty.S price.c -o shop",
        "sh -c 'gcc -c nested.c main.c empty.S price.c && gcc *.o -o shop'",
    ];
    for build in builds {
        let output = project.try_runsayer(&format!("build -- {build}"));
        let said = stderr(&output);
        assert!(output.status.success() && said.matches("runs untraced").count() == 1, "{said}");
        assert!(said.contains("nested.c runs untraced") && said.contains("clang cannot"), "{said}");
        let recording = project.record_inputs("./shop", &["11"]);
        assert!(recording.warning().starts_with("file-not-traced: nested.c runs untraced"));
        assert!(recording.calls("11").contains(&"price(11) = 99".into()));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_file_that_an_ordinary_build_has_compiled_again_is_named() {
    let project = shop(&NEWEST);
    project.runsayer("build -- make -s");
    fs::remove_file(project.path("price.o")).unwrap();
    project.run_unrecorded("make");
    let warning = project.record_inputs("./shop", &["11"]).warning();
    assert!(warning.starts_with("file-not-traced: price.c runs untraced"), "{warning}");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_recorded_make_builds_with_probes_and_the_next_ordinary_one_without() {
    let project = shop(&NEWEST);
    project.write("eleven", "11");
    project.write("Makefile", format!("{MAKEFILE}test: shop\n\t./shop eleven <eleven\n"));
    for _ in 0..2 {
        let calls = project.record("make test").clean().calls("main");
        assert!(calls.contains(&"price(11) = 99".into()), "{calls:?}");
    }
    assert!(project.run_unrecorded("make").status.success());
    assert!(!has_probes(&project.path("shop")));
    project.record("make test").assert_traced_nothing_because("`make clean`");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn the_next_ordinary_build_has_no_probes_though_it_looks_only_at_what_was_made_of_the_objects() {
    let project = shop(&NEWEST);
    project.write("eleven", "11");
    // The rule for `price.lo` does what libtool does.
    let rules = "shop: main.o price.lo\n\t$(CC) -o $@ main.o .libs/price.o\n\
        main.o: main.c\n\t$(CC) -c -o draft.o main.c && mv draft.o $@\n\
        price.lo: price.c\n\tmkdir -p .libs && $(CC) -c -o .libs/price.o price.c && touch $@\n\
        test: shop\n\t./shop eleven <eleven\n";
    project.write("Makefile", rules);
    assert!(project.record("make test").clean().calls("main").contains(&"price(11) = 99".into()));
    assert!(project.run_unrecorded("make").status.success());
    assert!(!has_probes(&project.path("shop")));
}
