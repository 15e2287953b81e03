//! The search of `diff` on JVM programs.

use runsayer_test_support::{QUICK_START_JVM, jars, jvm_tools};
use serde_json::{Value, json};

use crate::support::{Project, Ran};

const CART: &str = "src/main/java/shop/Cart.java";
const LABELS: &str = "src/main/java/shop/Labels.java";
const TESTS: &str = "src/test/java/shop/CartTest.java";
const FOUND: &str = "src/test/java/shop/FoundTest.java";
/// It ends once each change has shown, so a busy machine only makes it slower.
const UNTIL_FOUND: &str = "--search 120";

fn committed_shop() -> Project {
    let project = Project::jvm("searched");
    project.write(".gitignore", "classes\ntarget\nbuild\n.gradle\n.home\n");
    project.write(".mvn/jvm.config", QUICK_START_JVM);
    project.write("gradle.properties", format!("org.gradle.jvmargs={QUICK_START_JVM}"));
    project.commit();
    project
}

/// A script for `sh`.
fn build(jdk: &str) -> String {
    let (tools, jars) = (jvm_tools(), jars("junit"));
    let quick = "-J-XX:TieredStopAtLevel=1";
    format!(
        "mkdir -p classes; {tools}/{jdk}/bin/javac {quick} -g -cp '{jars}' -d classes src/*/java/shop/*.java"
    )
}

fn java(jdk: &str) -> String {
    format!("{}/{jdk}/bin/java {QUICK_START_JVM} -cp classes:{}", jvm_tools(), jars("junit"))
}

#[track_caller]
fn shell(project: &Project, script: &str) -> Ran {
    Ran::of(project.program("sh").args(["-c", script]))
}

/// Builds the working tree, and compares it with the commit.
#[track_caller]
fn diff(project: &Project, jdk: &str, options: &str, command: &str) -> Ran {
    shell(project, &build(jdk)).exited(0);
    project.run(&format!("diff --base HEAD --build \"{}\" {options} -- {command}", build(jdk)))
}

fn junit_4(jdk: &str, class: &str) -> String {
    format!("{} org.junit.runner.JUnitCore shop.{class}", java(jdk))
}

fn found_functions(search: &Value) -> Vec<&str> {
    let examples = search["examples"].as_array().unwrap().iter();
    let mut functions = Vec::from_iter(examples.map(|own| own["function"].as_str().unwrap()));
    functions.sort_unstable();
    functions
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn changes_that_the_tests_miss_are_found_and_become_tests_that_tell_the_versions_apart() {
    let project = committed_shop();
    project.edit(CART, "name.trim()", "name");
    project.edit(CART, "no items", "none");
    project.edit(LABELS, "text.length() > 0", "text.length() > 1");
    project.edit(LABELS, "(name, 0)", "(name, 1)");
    // No test calls this one.
    project.edit(LABELS, "number > 9", "number > 10");
    let options = format!("{UNTIL_FOUND} --emit {FOUND}");
    diff(&project, "oldest", &options, &junit_4("oldest", "CartTest"))
        .exited(1)
        .printed("`Labels.digits` returns something else")
        .printed("`Labels.join` returns something else")
        .printed("`Labels.share` returns something else")
        .printed("`Cart.add(String, long)` raises another error")
        .printed("result.getLines().get(0)).getName(): \"");

    let tests = project.read(FOUND).matches("@Test").count();
    let script = format!("{} && {}", build("oldest"), junit_4("oldest", "FoundTest"));
    shell(&project, &script).exited(0).printed(&format!("OK ({tests} tests)"));
    project.git("checkout -q src/main");
    shell(&project, &script).exited(1).printed(&format!("Failures: {tests}"));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_change_in_a_constructor_or_a_lambda_is_found() {
    let project = committed_shop();
    let class = "package shop; public class Tag {\n private final String text;\n\
        public Tag(String text) {\n this.text = text.trim();\n }\n\
        public String getText() { return text; }\n\
        public static long longOnes(java.util.List<String> all) {\n\
        return all.stream().filter(own -> own.length() > 3).count();\n } }";
    project.write("src/main/java/shop/Tag.java", class);
    let test =
        "public void labels() { new Tag(\"a\"); Tag.longOnes(Arrays.asList(\"a\", \"coffee\"));";
    project.edit(TESTS, "public void labels() {", test);
    project.commit();
    project.edit("src/main/java/shop/Tag.java", "text.trim()", "text");
    project.edit("src/main/java/shop/Tag.java", "> 3", ">= 3");
    diff(&project, "oldest", "--search 15", &junit_4("oldest", "CartTest"))
        .exited(1)
        .printed("new Tag(\"")
        .printed("`Tag.longOnes` returns something else");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_refactoring_of_fields_private_methods_and_classes_raises_no_alarm() {
    let project = committed_shop();
    project.edit(CART, "lines = new ArrayList<>()", "lines = new java.util.LinkedList<>()");
    project.edit(CART, "new ArrayList<>(lines)", "new java.util.LinkedList<>(lines)");
    project.edit(CART, "sum += price(line.getQty())", "sum += line.qty * price(line.qty)");
    project.edit(CART, "qty * 4 : qty * 5", "4 : 5");
    project.edit(LABELS, "text.length() > 0", "text.length() != 0");
    let console = format!(
        "{} org.junit.platform.console.ConsoleLauncher execute -cp classes -c shop.CartTest",
        java("newest").replace("classes:", "")
    );
    let search =
        &diff(&project, "newest", "--search 4 --json", &console).exited(0).json()["search"];
    assert_eq!(json!([search["examples"], search["set_apart"]]), json!([[], []]));
    assert_eq!(search["searched"], true, "{search}");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_call_that_no_longer_ends_is_found_from_a_main_method_and_chance_is_set_apart() {
    let project = committed_shop();
    let body = "System.out.println(Labels.digits(50) + new Cart(Cart.Tier.PLAIN).total());";
    let main =
        format!("package shop; class Main {{ public static void main(String[] a) {{ {body} }} }}");
    project.write("src/main/java/shop/Main.java", main);
    project.commit();
    project.edit(LABELS, "number /= 10", "number /= number > 999 ? 1 : 10");
    project.edit(CART, "sum / 2 : sum", "new java.util.Random(1).nextInt() : sum");
    let main = format!("{} shop.Main", java("newest"));
    diff(&project, "newest", "--search 15", &main)
        .exited(1)
        .printed("`Labels.digits` no longer ends")
        .printed("Set apart, since it draws random numbers: `Cart.total`");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn under_maven_new_tests_run_on_the_base_and_unreached_lines_are_named() {
    let project = committed_shop();
    project.edit(CART, "qty >= 100", "qty > 100");
    let guard = "if (names instanceof java.util.Stack) {\n return \"\";\n}\nStringBuilder text";
    project.edit(LABELS, "StringBuilder text", guard);
    project.write("src/main/java/shop/package-info.java", "package shop;");
    project.write("src/main/java/shop/Unused.java", "package shop; class Unused {}");
    let tests = "@org.junit.jupiter.api.Test public void sellsMany() {\n\
        assertEquals(500, new Cart(Cart.Tier.PLAIN).add(\"tea\", 100).total()); }\n\
        @Test public void startsEmpty() { assertEquals(0, new Cart(Cart.Tier.GOLD).total()); }\n\
        @Test\n    public void labels";
    project.edit(TESTS, "@Test\n    public void labels", tests);
    let options = format!("--build 'mvn -B -q test-compile' --search 3 --json --emit {FOUND}");
    let ran = project.run(&format!("diff --base HEAD {options} -- mvn -B -q test"));
    let search = &ran.exited(1).json()["search"];
    assert!(found_functions(search).contains(&"shop.Cart.total"), "{search}");
    assert_eq!(search["new_tests_failing_on_base"], json!(["shop.CartTest.sellsMany"]));
    assert_eq!(search["new_tests_passing_on_base"], json!(["shop.CartTest.startsEmpty"]));
    assert_eq!(search["unreached"], json!({LABELS: [9], "src/main/java/shop/Unused.java": []}));
    assert!(project.read(FOUND).contains("import org.junit.jupiter.api.Test;"));
    shell(&project, "mvn -B -q test -Dtest=FoundTest").exited(0);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn under_gradle_the_search_needs_no_build_of_its_own() {
    let (project, tools) = (committed_shop(), jvm_tools());
    project.edit(LABELS, "text.length() > 0", "text.length() > 1");
    let options = format!("--no-daemon --offline -q -g .home -Pjars={tools}/jars/junit");
    let command = format!("{tools}/newest/bin/gradle {options} test");
    let ran = project.run(&format!("diff --base HEAD {UNTIL_FOUND} --json -- {command}"));
    assert_eq!(found_functions(&ran.exited(1).json()["search"]), ["shop.Labels.join"]);
}
