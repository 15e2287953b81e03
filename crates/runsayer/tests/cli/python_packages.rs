//! A Python dependency is traced by its name.

use crate::support::Project;

fn harness() -> Project {
    let project = Project::empty();
    project.write(
        "run.py",
        "import sys, dateutil.parser\nprint(dateutil.parser.parse(sys.stdin.read()))\n",
    );
    project.write("cases/a", "2020-02-03");
    project.write("cases/b", "3 May 2021");
    project
}

const RUN: &str = "--inputs cases -- python3 run.py";

fn files(project: &Project) -> Vec<String> {
    project.json("show a")["lines"].as_object().unwrap().keys().cloned().collect()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_thin_harness_is_pointed_out_with_the_library_that_it_calls() {
    let project = harness();
    project
        .ok(&format!("record {RUN}"))
        .said("warning[thin-harness]")
        .said("give --source dateutil\n");

    let decisions = "for n in range(2):\n    if n: pass\n    if n > 1: pass\n    if n > 2: pass\n    if n > 3: pass\n";
    project.write("run.py", project.read("run.py") + decisions);
    assert_eq!(project.ok(&format!("record {RUN}")).stderr, "");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_package_is_named_as_it_is_imported_or_as_it_is_installed() {
    let project = harness();
    for name in ["dateutil", "python-dateutil", "dateutil.parser"] {
        assert_eq!(project.ok(&format!("record --source {name} {RUN}")).stderr, "", "{name}");
        assert!(files(&project).contains(&"dateutil/parser/_parser.py".into()), "{name}");
        assert!(files(&project).iter().all(|file| file.starts_with("dateutil/")), "{name}");
    }
    project.write("runsayer.toml", "sources = ['.', 'dateutil']\n");
    project.ok(&format!("record {RUN}"));
    assert!(files(&project).len() > 1 && files(&project).contains(&"run.py".into()));
}

#[test]
fn a_module_of_the_standard_library_can_be_named() {
    let project = harness();
    project.write("run.py", "import sys, textwrap\nprint(textwrap.wrap(sys.stdin.read(), 4))\n");
    project.ok(&format!("record --source textwrap {RUN}"));
    assert_eq!(files(&project), ["textwrap.py"]);
    project.ok("label a pass");
    project.ok("label b fail");
    project.run("check-fix").exited(1).printed("b");
}

#[test]
fn a_name_that_nothing_has_is_pointed_out() {
    let project = harness();
    project
        .run(&format!("record --source dateutils {RUN}"))
        .exited(2)
        .said("no dependency of that name");
    assert!(!project.path(".runsayer").exists());
    project.ok(&format!("record --source . dateutils {RUN}")).said("warning[source-unmatched]");
}
