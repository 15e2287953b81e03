//! Which classes `--source` stands for, and where their source is found.

use std::fs;

use crate::support::{Jdk, Project, Recording, jdks};

const TOTAL: &str = "shop.Cart.total(3) = 6";

fn project(debug: &str) -> Project<Jdk> {
    let project = Project::new("library_and_main", &jdks()[0]);
    project.compile(&format!("{debug} Main.java src/shop/Cart.java"));
    project
}

fn record(project: &mut Project<Jdk>, source: &str, class_path: &str) -> Recording {
    project.setup.sources = vec![project.path(source)];
    project.record(&format!("java -cp {class_path} Main"))
}

/// The path of the only unit, and whether it has its source.
fn unit(recording: &Recording) -> (&str, bool) {
    let [unit] = recording.units.iter().collect::<Vec<_>>()[..] else { panic!("not one unit") };
    (&unit.path, unit.source.contains("class Cart"))
}

#[test]
fn a_source_folder_a_source_file_and_a_folder_of_classes_all_work() {
    let mut project = project("-g");
    let cases = [
        ("src", "shop/Cart.java"),
        ("src/shop/Cart.java", "Cart.java"),
        ("classes/shop", "shop/Cart.java"),
    ];
    for (source, path) in cases {
        let recording = record(&mut project, source, "classes").clean();
        assert_eq!(recording.calls("main"), [TOTAL], "{source}");
        assert_eq!(unit(&recording), (path, true), "{source}");
    }
}

#[test]
fn a_jar_is_traced_with_the_sources_jar_beside_it_or_without_any_source() {
    let mut project = project("-g");
    project.prepare("jar cf shop-1.0.jar -C classes shop");
    project.prepare("jar cf shop-1.0-sources.jar -C src shop");
    ["src", "classes/shop"].iter().for_each(|it| fs::remove_dir_all(project.path(it)).unwrap());
    for has_source in [true, false] {
        let recording = record(&mut project, "shop-1.0.jar", "classes:shop-1.0.jar").clean();
        assert_eq!(recording.calls("main"), [TOTAL]);
        assert_eq!(unit(&recording), ("shop/Cart.java", has_source));
        let _ = fs::remove_file(project.path("shop-1.0-sources.jar"));
    }
}

#[test]
fn variables_are_numbered_where_the_class_does_not_name_them() {
    let cases =
        [("-g", "qty", "sum"), ("-parameters", "qty", "local1"), ("-g:none", "arg0", "local1")];
    for (debug, argument, local) in cases {
        let recording = record(&mut project(debug), "src", "classes").clean();
        assert_eq!(recording.calls("main"), [TOTAL]);
        let texts: Vec<_> =
            recording.units.iter().flat_map(|it| &it.sites).map(|it| it.text.as_str()).collect();
        assert!(
            texts.contains(&local) && texts.contains(&&*format!("{argument} > 10")),
            "{texts:?}"
        );
    }
}

#[test]
fn an_edit_to_one_method_leaves_the_keys_of_the_others_alone() {
    let mut project = project("-g");
    let keys = |project: &mut Project<Jdk>| {
        let recording = record(project, "src", "classes").clean();
        let summaries = recording.run("main").trace.summaries.iter();
        let functions = recording.units.iter().flat_map(|unit| &unit.functions);
        let total = functions.filter(|it| it.name == "Cart.total").map(|it| it.fingerprint);
        (
            summaries.map(|it| recording.units.key(it.site)).collect::<Vec<_>>(),
            total.collect::<Vec<_>>(),
        )
    };
    let edit = |project: &Project<Jdk>, from: &str, to: &str| {
        project.write("src/shop/Cart.java", project.read("src/shop/Cart.java").replace(from, to));
        project.compile("-g src/shop/Cart.java");
    };
    let before = keys(&mut project);
    edit(&project, "class Cart {", "class Cart {\n\n String name() { return \"cart\" + 1e9; }\n");
    assert_eq!(keys(&mut project), before);
    edit(&project, "qty > 10", "qty >= 10");
    assert_ne!(keys(&mut project).1, before.1);
}

#[test]
fn a_source_that_matches_nothing_that_ran_is_an_error_that_names_the_cause() {
    let mut project = project("-g");
    project.write("other/Unused.java", "class Unused {}");
    project.write("empty/notes.txt", "");
    record(&mut project, "other", "classes").assert_traced_nothing_because("no class of --source");
    record(&mut project, "empty", "classes").assert_traced_nothing_because("holds no JVM code");
    record(&mut project, "src", "nowhere").assert_traced_nothing_because("ended with an error");
}

#[test]
fn a_source_that_was_edited_after_the_build_gives_a_warning() {
    let mut project = project("-g");
    project.write("src/shop/Cart.java", format!("\n{}", project.read("src/shop/Cart.java")));
    assert!(
        record(&mut project, "src", "classes").warning().starts_with("stale-classes: shop/Cart")
    );
}

#[test]
fn a_program_that_cannot_start_is_quoted_by_its_exception_and_not_by_its_frames() {
    let mut project = project("-g");
    fs::remove_file(project.path("classes/shop/Cart.class")).unwrap();
    record(&mut project, "src", "classes").assert_traced_nothing_because("NoClassDefFoundError");
}
