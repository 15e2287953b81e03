//! Each program in `transparency` prints something that a careless tracer would change.

use crate::support::{Project, default_jdk, newest_jdk, on_oldest_and_newest_jdk};

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn stdout_stderr_and_exit_are_those_of_an_unrecorded_run() {
    on_oldest_and_newest_jdk("transparency", |project| {
        for name in project.programs() {
            let command = format!("java -cp classes {name}");
            let recording = project.record(&command).clean();
            // A program that broke down early would be the same without showing anything.
            assert!(recording.stdout("main").contains("done\n"), "{:?}", recording.run("main"));
            project.assert_as_unrecorded(&command, recording.run("main"));
        }
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_method_with_no_room_for_probes_runs_and_a_warning_says_what_is_lost() {
    let project = Project::new("transparency", default_jdk());
    // Each of these statements takes six bytes, and the limit is 65,535.
    let method = |name: &str, statements: usize| {
        let body = "x = x * 3 + 1;\n".repeat(statements);
        format!("static int {name}(int x) {{\n{body}return x;\n}}\n")
    };
    let main = "public static void main(String[] a) { System.out.println(full(1) + large(1)); }";
    project.write(
        "Big.java",
        format!("class Big {{ {main}\n{}{}}}", method("full", 10_922), method("large", 6_000)),
    );
    project.compile("-g Big.java");
    let recording = project.record("java -cp classes Big");
    project.assert_as_unrecorded("java -cp classes Big", recording.run("main"));
    let warnings: Vec<_> = recording.warnings.iter().map(ToString::to_string).collect();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].starts_with("Big.full ") && warnings[0].contains("runs untraced"));
    assert!(warnings[1].starts_with("Big.large ") && warnings[1].contains("values within it"));
    let calls = recording.calls("main");
    assert!(calls.len() == 2 && calls[0].starts_with("Big.large(1) = "), "{calls:?}");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_named_module_and_a_jvm_that_only_interprets_are_traced() {
    let project = Project::new("named_module", newest_jdk());
    project.compile("-g module-info.java shop/Main.java");
    let command = "java -Xint -p classes -m shop/shop.Main";
    let recording = project.record(command).clean();
    project.assert_as_unrecorded(command, recording.run("main"));
    assert_eq!(recording.calls("main")[1], "shop.Main.total(Main{price=3}) = 6");
}
