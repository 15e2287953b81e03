//! Which classes `--source` stands for, and where their source is found.

use std::fs;

use crate::support::{Jdk, Project, Recording, default_jdk, oldest_jdk};

const TOTAL: &str = "shop.Cart.total(3) = 6";

fn project(debug: &str) -> Project<Jdk> {
    let project = Project::new("library_and_main", default_jdk());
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
#[ignore = "needs a JDK; run scripts/test"]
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
#[ignore = "needs a JDK; run scripts/test"]
fn a_jar_is_traced_with_the_sources_jar_beside_it_or_without_any_source() {
    let mut project = project("-g");
    project.prepare("jar cf shop-1.0.jar -C classes shop");
    project.prepare("jar cf shop-1.0-sources.jar -C src shop");
    ["src", "classes/shop"]
        .iter()
        .for_each(|folder| fs::remove_dir_all(project.path(folder)).unwrap());
    for has_source in [true, false] {
        let recording = record(&mut project, "shop-1.0.jar", "classes:shop-1.0.jar").clean();
        assert_eq!(recording.calls("main"), [TOTAL]);
        assert_eq!(unit(&recording), ("shop/Cart.java", has_source));
        let _ = fs::remove_file(project.path("shop-1.0-sources.jar"));
    }
}

fn site_texts(recording: &Recording) -> Vec<&str> {
    recording.units.iter().flat_map(|unit| &unit.sites).map(|site| site.text.as_str()).collect()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn variables_are_numbered_where_neither_the_class_nor_a_source_names_them() {
    let cases =
        [("-g", "qty", "sum"), ("-parameters", "qty", "local1"), ("-g:none", "arg0", "local1")];
    for (debug, argument, local) in cases {
        let mut project = project(debug);
        fs::remove_dir_all(project.path("src")).unwrap();
        let recording = record(&mut project, "classes/shop", "classes").clean();
        assert_eq!(recording.calls("main"), [TOTAL]);
        let texts = site_texts(&recording);
        assert!(
            texts.contains(&local) && texts.contains(&&*format!("{argument} > 10")),
            "{texts:?}"
        );
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jar_built_without_names_has_those_of_its_source_where_the_code_agrees() {
    // Another compiler than the one that reads the source.
    let mut project = Project::new("unnamed_variables", oldest_jdk());
    project.compile("src/Stock.java src/Orphan.java lost/Gone.java");
    project.prepare("jar cf stock.jar -C classes Stock.class -C classes Orphan.class");
    let source = project.read("src/Stock.java");
    let swapped = source.replace("low = Math.min", "high = Math.max").replacen(
        "high = Math.max(b",
        "low = Math.min(b",
        1,
    );
    project.write("src/Stock.java", swapped);
    (project.tool, project.setup.sources) = (default_jdk(), vec![project.path("stock.jar")]);

    let command = "java -cp stock.jar Stock";
    let recording = project.record(command).clean();
    project.assert_as_unrecorded(command, recording.run("main"));
    let texts = site_texts(&recording);
    for named in ["count < 0", "left", "missing", "step > 1", "label"] {
        assert!(texts.contains(&named), "no {named} in {texts:?}");
    }
    assert!(texts.contains(&"local2 == local3") && !texts.contains(&"low"), "{texts:?}");
}

/// With `shop.Cart` in the jar of `shop:cart:1.0`, and not among the classes.
fn project_with_a_dependency() -> Project<Jdk> {
    let project = project("-g");
    let properties = "groupId=shop\nartifactId=cart\nversion=1.0\n";
    project.write("classes/META-INF/maven/shop/cart/pom.properties", properties);
    project.write("lib/.keep", "");
    project.prepare("jar cf lib/cart-1.0.jar -C classes shop -C classes META-INF");
    project.prepare("jar cf lib/cart-1.0-sources.jar -C src shop");
    project.prepare("jar cf lib/all.jar -C classes .");
    ["src", "classes/shop"].iter().for_each(|gone| fs::remove_dir_all(project.path(gone)).unwrap());
    project
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_dependency_is_traced_by_its_name_in_a_folder_a_cache_or_a_merged_jar() {
    let mut project = project_with_a_dependency();
    let cached = "cache/files-2.1/shop/cart/1.0";
    for (folder, jar) in [("a1", "cart-1.0.jar"), ("b2", "cart-1.0-sources.jar")] {
        let content = fs::read(project.path("lib").join(jar)).unwrap();
        project.write(format!("{cached}/{folder}/{jar}"), content);
    }
    let cases = [
        ("shop:cart", "java -cp classes:lib/cart-1.0.jar Main"),
        ("cart", "sh -c 'java -cp classes:lib/cart-1.0.jar Main'"),
        ("shop:cart:1.0", &format!("java -cp classes:{cached}/a1/cart-1.0.jar Main")),
        ("shop:cart", "java -cp lib/all.jar Main"),
    ];
    for (name, command) in cases {
        project.setup.sources = vec![name.into()];
        let recording = project.record(command).clean();
        assert_eq!(recording.calls("main"), [TOTAL], "{command}");
        assert_eq!(unit(&recording), ("shop/Cart.java", true), "{command}");
    }

    project.setup.sources = vec!["shop:cart:2.0".into()];
    let recording = project.record(cases[0].1);
    assert!(recording.error.is_some() && recording.units.count() == 0);
    assert!(recording.warnings[0].to_string().contains("it is shop:cart:1.0"));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_dependency_whose_sources_cannot_be_had_is_traced_without_them() {
    let mut project = project("-g");
    project.prepare("jar cf cart.jar -C classes shop");
    project.setup.sources = vec!["cart".into()];
    let recording = project.record("java -cp cart.jar:classes Main");
    assert!(recording.warning().starts_with("sources-missing: cart is traced without"));
    assert_eq!(unit(&recording), ("shop/Cart.java", false));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn mavens_own_copy_of_a_library_is_neither_the_project_nor_its_dependency() {
    let mut project = Project::new("used_by_maven", default_jdk());
    project.hasten_build_tools();
    // Maven reads its own command line with a class of this name.
    project.setup.sources = vec![project.path("namesake")];
    let recording = project.record("mvn -B -q validate");
    recording.assert_traced_nothing_because("no class of --source");
    assert_eq!(recording.warnings, []);

    project.setup.sources = vec!["commons-cli:commons-cli".into()];
    let recording = project.record("mvn -B -q test").clean();
    assert_eq!(Vec::from_iter(recording.runs.keys()), ["OptionsTest.knowsAnOption"]);
    assert!(
        recording.units.iter().all(|unit| unit.source.contains("package org.apache.commons.cli;"))
    );
    let mut paths: Vec<_> = recording.units.iter().map(|unit| &unit.path).collect();
    paths.retain(|path| path.ends_with("/Options.java") || path.ends_with("Parser.java"));
    assert_eq!(paths, ["org/apache/commons/cli/Options.java"]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_source_that_the_command_generates_is_traced() {
    let project = Project::new("library_and_main", default_jdk());
    fs::rename(project.path("src/shop/Cart.java"), project.path("Cart.txt")).unwrap();
    let build = "cp Cart.txt src/shop/Cart.java && javac -g -d . Main.java src/shop/Cart.java";
    let recording = project.record(&format!("sh -c '{build} && java Main'")).clean();
    assert!(recording.calls("main").contains(&TOTAL.to_owned()));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_package_named_test_among_the_main_sources_is_traced() {
    let mut project = project("-g");
    let package = "src/main/java/com/test";
    project.write(
        format!("{package}/Till.java"),
        "package com.test; public class Till { public static void main(String[] words) {} }",
    );
    project.prepare(&format!("javac -g -d classes {package}/Till.java"));
    project.setup.sources = vec![project.path("src")];
    let recording = project.record("java -cp classes com.test.Till").clean();
    assert_eq!(unit(&recording).0, "main/java/com/test/Till.java");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_class_below_the_sources_that_runs_untraced_is_named() {
    let mut project = project("-g");
    fs::create_dir(project.path("src/main")).unwrap();
    fs::rename(project.path("src/shop"), project.path("src/main/test")).unwrap();
    let warning = record(&mut project, "", "classes").warning();
    assert!(warning.contains("src/main/test/Cart.java runs untraced: its folder"), "{warning}");

    fs::remove_dir_all(project.path("src")).unwrap();
    let warning = record(&mut project, "", "classes").warning();
    assert!(
        warning.contains("shop/Cart.class runs untraced: --source has no Cart.java"),
        "{warning}"
    );
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn an_edit_to_one_method_leaves_the_keys_of_the_others_alone() {
    let mut project = project("-g");
    let keys = |project: &mut Project<Jdk>| {
        let recording = record(project, "src", "classes").clean();
        let summaries = recording.run("main").trace.summaries.iter();
        let functions = recording.units.iter().flat_map(|unit| &unit.functions);
        let total = functions
            .filter(|function| function.name == "Cart.total")
            .map(|function| function.fingerprint);
        (
            summaries.map(|summary| recording.units.key(summary.site)).collect::<Vec<_>>(),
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
#[ignore = "needs a JDK; run scripts/test"]
fn a_source_that_matches_nothing_that_ran_is_an_error_that_names_the_cause() {
    let mut project = project("-g");
    project.write("other/Unused.java", "class Unused {}");
    project.write("empty/notes.txt", "");
    record(&mut project, "other", "classes").assert_traced_nothing_because("no class of --source");
    record(&mut project, "empty", "classes").assert_traced_nothing_because("holds no JVM code");
    record(&mut project, "src", "nowhere").assert_traced_nothing_because("ended with an error");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_source_that_was_edited_after_the_build_gives_a_warning() {
    let mut project = project("-g");
    project.write("src/shop/Cart.java", format!("\n{}", project.read("src/shop/Cart.java")));
    assert!(
        record(&mut project, "src", "classes").warning().starts_with("stale-classes: shop/Cart")
    );
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_program_that_cannot_start_is_quoted_by_its_exception_and_not_by_its_frames() {
    let mut project = project("-g");
    fs::remove_file(project.path("classes/shop/Cart.class")).unwrap();
    record(&mut project, "src", "classes").assert_traced_nothing_because("NoClassDefFoundError");
}
