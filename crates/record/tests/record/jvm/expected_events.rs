//! Each program states, line by line, what its trace must hold.

use runsayer_test_support::jars;

use crate::support::claims::broken_claims;
use crate::support::{Jdk, Project, default_jdk, on_oldest_and_newest_jdk};

fn faults(project: &Project<Jdk>, command: &str, file: &str) -> Vec<String> {
    let recording = project.record(command).clean();
    let run = recording.run("main");
    assert_eq!(run.stderr.text(), "", "{command}");
    let broken = broken_claims(file, &run.trace, &recording.units);
    broken.into_iter().chain(project.difference_from_unrecorded(command, run)).collect()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn traces_hold_what_is_claimed_beside_each_line() {
    on_oldest_and_newest_jdk("expected_events", |project| {
        let check = |name: &String| {
            faults(&project, &format!("java -cp classes {name}"), &format!("{name}.java"))
        };
        let faults: Vec<_> = project.programs().iter().flat_map(check).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    });
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn kotlin_and_scala_are_traced_like_java() {
    let compilers = [
        (
            "kotlin",
            "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib -no-reflect",
            "Shop.kt",
            "shop.ShopKt",
        ),
        ("scala", "scala.tools.nsc.Main -usejavacp", "Shop.scala", "shop.Shop"),
    ];
    for (language, compiler, file, main) in compilers {
        let (project, jars) = (Project::new("other_languages", default_jdk()), jars(language));
        let library = jars.replace('*', "kotlin-stdlib.jar");
        project.write("classes/keep", "");
        project.prepare(&format!(
            "java -XX:TieredStopAtLevel=1 -cp {jars} {compiler} -cp {library} -d classes {file}"
        ));
        let faults = faults(&project, &format!("java -cp classes:{jars} {main}"), file);
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_class_from_before_stack_maps_with_subroutines_is_traced() {
    let project = Project::new("old_compiler", default_jdk());
    let compiler = format!("java -cp {} org.eclipse.jdt.internal.compiler.batch.Main", jars("ecj"));
    let library = jars("").replace("jars//*", "oldest/jre/lib/rt.jar");
    project.prepare(&format!(
        "{compiler} -1.3 -g -nowarn -bootclasspath {library} -d classes Old.java"
    ));
    let faults = faults(&project, "java -cp classes Old", "Old.java");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
