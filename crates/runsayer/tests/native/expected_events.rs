//! Each program states, line by line, what its trace must hold.

use runsayer_trace::Run;

use crate::support::claims::broken_claims;
use crate::support::{Project, Recording};
use crate::toolchains::{Cargo, Clang, NEWEST, OLDEST};

const PROGRAMS: [&str; 7] = [
    "control.c",
    "values.c",
    "threads.c",
    "bad_pointers.c",
    "classes.cc",
    "unwinding.cc",
    "coroutine.cc",
];

fn compiler(file: &str) -> [&str; 2] {
    if file.ends_with(".c") { ["cc", "clang"] } else { ["c++ -std=c++20", "clang++ -std=c++20"] }
}

/// The recorded program must behave as it does unrecorded, and as a plain build does.
fn faults(project: &Project<Clang>, file: &str, flags: &str) -> Vec<String> {
    let [ours, plain] = compiler(file);
    project.runsayer(&format!("{ours} {flags} -Wall -Werror {file} -o traced"));
    assert!(
        project
            .run_unrecorded(&format!("{plain} {flags} -Wall -Werror {file} -o plain"))
            .status
            .success()
    );
    let recording = project.record("./traced").clean();
    let run = recording.run("main");
    let differences =
        ["./traced", "./plain"].map(|program| project.difference_from_unrecorded(program, run));
    let faults = broken_claims(file, &run.trace, &recording.units).into_iter();
    faults
        .chain(differences.into_iter().flatten())
        .map(|fault| format!("{flags}: {fault}"))
        .collect()
}

fn check_all(clang: &'static Clang) {
    let project = Project::new("expected_events", clang);
    let builds = PROGRAMS.iter().flat_map(|file| [(file, "-O0 -g"), (file, "-O2")]);
    let faults: Vec<_> = builds.flat_map(|(file, flags)| faults(&project, file, flags)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn traces_hold_what_is_claimed_beside_each_line_on_the_oldest_clang() {
    check_all(&OLDEST);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn traces_hold_what_is_claimed_beside_each_line_on_the_newest_clang() {
    check_all(&NEWEST);
}

#[test]
fn rust_traces_hold_what_is_claimed_in_debug_and_release_builds() {
    let project = Project::new("expected_events", &Cargo);
    for command in ["cargo run -q", "cargo run -q --release"] {
        let recording = project.record(command).clean();
        let run = recording.run("main");
        let mut faults = broken_claims("src/main.rs", &run.trace, &recording.units);
        faults.extend(project.difference_from_unrecorded(command, run));
        assert!(faults.is_empty(), "{command}: {}", faults.join("\n"));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn sanitizers_stay_silent_and_the_trace_is_the_same() {
    let builds = [
        (&OLDEST, "address,undefined", "unwinding.cc"),
        (&NEWEST, "address,undefined", "values.c"),
        (&NEWEST, "thread", "threads.c"),
        (&NEWEST, "memory", "control.c"),
    ];
    for (clang, sanitizers, file) in builds {
        let project = Project::new("expected_events", clang);
        let faults = faults(&project, file, &format!("-O1 -fsanitize={sanitizers}"));
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_sanitizer_still_reports_the_programs_own_fault() {
    let project = Project::new("filtered", &NEWEST);
    let source = "#include <stdlib.h>\nint get(int *p) { return *p; }\n\
                  int main(void) { int *p = calloc(1, 4); free(p); return get(p); }\n";
    project.write("main.c", source);
    project.runsayer("cc -fsanitize=address main.c -o program");
    let recording = project.record("env ASAN_OPTIONS=symbolize=0 ./program").clean();
    assert!(recording.run("main").stderr.text().contains("heap-use-after-free"));
    assert_eq!(recording.calls("main"), ["get(unreadable) unfinished", "main() unfinished"]);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn unset_memory_and_addresses_leave_two_recordings_the_same() {
    for clang in [&OLDEST, &NEWEST] {
        let project = Project::built("garbage", clang);
        let [first, second]: [Recording; 2] = [(); 2].map(|()| project.record("./program").clean());
        let [one, other]: [&Run; 2] = [first.run("main"), second.run("main")];
        assert_eq!(first.calls("main"), second.calls("main"));
        assert!(one.trace == other.trace);
        let unset = "fill(record{tag=unreadable, count=unreadable, parts=array[unreadable, ";
        let fills: Vec<_> =
            first.calls("main").into_iter().filter(|call| call.starts_with("fill")).collect();
        assert!(fills.len() == 3 && fills[0].starts_with(unset), "{fills:#?}");
    }
}
