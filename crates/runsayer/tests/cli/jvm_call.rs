//! `--call` of a JVM method.

use std::process::Command;

use runsayer_test_support::{QUICK_START_JVM, jvm_tools};
use serde_json::{Value, json};

use crate::support::{Project, Ran};

const ORDERS: &str = "--inputs orders.csv --id Order --call shop.Price:total";

fn shop() -> Project {
    let project = Project::jvm("called_methods");
    project.javac("src/shop/Price.java");
    project
}

fn run(project: &Project, program: &str, arguments: &str) {
    let mut command = Command::new(program);
    command.args(arguments.split(' ')).current_dir(project.path(""));
    Ran::of(command.env("MAVEN_OPTS", QUICK_START_JVM)).exited(0);
}

fn result(project: &Project, run: &str) -> Value {
    project.json(&format!("show {run}"))["result"].clone()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_method_gets_its_columns_by_name_and_is_labelled_learned_and_checked() {
    let project = shop();
    assert_eq!(project.ok(&format!("record {ORDERS}")).stderr, "");
    // Static fields start afresh for each row.
    assert_eq!(["a", "c", "f"].map(|run| result(&project, run)), [json!(15), json!(48), json!(14)]);
    let raised = json!({"raised": "IllegalArgumentException", "message": "negative: -1"});
    assert_eq!(result(&project, "d"), raised);

    project.ok("label --reference shop.Price#rightTotal");
    assert_eq!(project.labels(), "a=pass b=fail c=pass d=pass e=pass f=pass");
    project.ok("learn");
    project.run(&format!("judge {ORDERS}")).exited(1);

    project.edit("src/shop/Price.java", "qty > 10", "qty >= 10");
    project.javac("src/shop/Price.java");
    assert_eq!(project.json("check-fix")["verdict"], "accepted");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn cells_become_the_types_of_their_parameters_and_are_checked_first() {
    let project = shop();
    let row = r#"007,A,yes,GOLD,1.10,31.01.2024,,"[1, 2.5e-7]","{""2"": [""b"", ""a""]}","{""lines"": [{""qty"": 2, ""name"": ""é""}]}""#;
    project.write(
        "all.csv",
        format!("code,grade,member,tier,amount,day,limit,rates,tags,basket\n{row}\n"),
    );
    let record = "record --inputs all.csv --call shop.Price:echo";
    project.ok(record);
    let expected = r#"["007", "A", true, "Tier.GOLD", "1.10", "2024-01-31", null, [1.0, 2.5e-07],
        {"2": ["a", "b"]}, {"lines": [{"name": "é", "qty": 2}]}]"#;
    assert_eq!(result(&project, "1"), serde_json::from_str::<Value>(expected).unwrap());
    // Making the basket is no part of the call.
    assert!(!project.ok("show 1").stdout.contains("setLines"));

    project.edit("all.csv", ",A,", ",AB,");
    project.run(record).exited(2).said("line 2").said("one character");
    project.edit("orders.csv", "c,5,12", "c,5,3000000000");
    project.run(&format!("record {ORDERS}")).exited(2).said("line 4").said("to 2147483647");
    project.edit("orders.csv", "qty", "count");
    project.run(&format!("record {ORDERS}")).exited(2).said("total(int qty, int unitPrice)");
    project.run(&format!("record {ORDERS}s")).exited(2).said("shop.Price has no method totals");
    project
        .run("record --inputs all.csv --call shop.Prices:echo")
        .exited(2)
        .said("class was not found");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_fields_choose_an_overload_and_a_result_is_whole_or_uncomparable() {
    let project = shop();
    let rows =
        [r#"{"x": 1}"#, r#"{"x": 1.5}"#, r#"{"x": "1"}"#, r#"{"y": 1, "x": 2}"#, r#"{"x": []}"#];
    project.write("rows.jsonl", rows.join("\n"));
    project.ok("record --inputs rows.jsonl --call shop.Price:kind");
    assert_eq!(
        ["1", "2", "3", "4"].map(|run| result(&project, run)),
        ["int", "double", "text", "two"]
    );
    assert!(result(&project, "5")["$uncomparable"].as_str().unwrap().contains("`x` does not fit"));

    project.write("one/first", rows[0]);
    project.ok("record --inputs one --call 'shop.Price:kind(double)'");
    assert_eq!(result(&project, "first"), "double");
    project.ok("record --inputs one --call shop.Price:later");
    assert_eq!(result(&project, "first"), json!({"$uncomparable": "a lambda"}));
    project.write("one/first", r#"{"values": [2, 1]}"#);
    project.ok("record --inputs one --call shop.Price:sort");
    assert_eq!(result(&project, "first"), json!({"values": [1, 2]}));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_jar_without_names_takes_them_from_its_source_or_else_takes_fields_in_order() {
    let project = Project::jvm("called_methods");
    project.write("orders.csv", "Order,unit_price,qty\na,5,10\nb,11,2\n");
    for jar in ["old", "new"] {
        run(&project, "javac", "-d classes src/shop/Price.java");
        run(&project, "jar", &format!("cf {jar}.jar -C classes shop"));
        project.write(
            "src/shop/Price.java",
            project.read("src/shop/Price.java").replace("qty > 10", "qty >= 10"),
        );
    }
    project.ok(&format!("record --source new.jar {ORDERS}"));
    project.ok("show a").printed("total(qty=10, unitPrice=5)");
    project.ok("label --reference old.jar");
    assert_eq!(project.labels(), "a=fail b=pass");

    std::fs::remove_dir_all(project.path("src")).unwrap();
    std::fs::remove_dir_all(project.path("classes")).unwrap();
    project.run(&format!("record {ORDERS}")).exited(2).said("old.jar have its class");
    project.ok(&format!("--store other record --source new.jar {ORDERS}"));
    project.ok("--store other show a").printed("total(arg0=5, arg1=10)");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn java_that_is_not_built_is_compiled_aside_for_both_sides_of_a_diff() {
    let project = Project::jvm("called_methods");
    project.commit();
    project.edit("src/shop/Price.java", "qty > 10", "qty >= 10");
    let diff = project.run(&format!("--json diff --base HEAD {ORDERS}")).exited(1).json();
    assert_eq!(diff["changed"], json!(["b"]));
    assert_eq!(project.git("status --short"), " M src/shop/Price.java\n");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_kotlin_function_is_found_by_its_package_and_keeps_its_defaults() {
    let project = Project::jvm("called_kotlin");
    let jars = format!("{}/jars/kotlin", jvm_tools());
    let library = format!("{jars}/kotlin-stdlib.jar");
    let compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib -no-reflect";
    run(
        &project,
        "java",
        &format!("{QUICK_START_JVM} -cp {jars}/* {compiler} -cp {library} -d classes Price.kt"),
    );
    project.write("rows.jsonl", r#"{"line": {"qty": 2}}"#);
    project.ok(&format!("record --inputs rows.jsonl --class-path {library} --call shop:total"));
    assert_eq!(result(&project, "1"), json!({"qty": 2, "price": 4}));
}

const TILL: &str = "public class Till {
    public static boolean knows(String name) {
        return new org.apache.commons.cli.Options().addOption(\"v\", \"\").hasOption(name);
    }
}";

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn maven_gives_the_class_path_of_a_project_and_of_a_dependency_by_itself() {
    let project = Project::jvm("used_by_maven");
    project.write(".mvn/jvm.config", QUICK_START_JVM);
    project.write("src/main/java/Till.java", TILL);
    project.write("rows.csv", "name\nv\n");
    run(&project, "mvn", "-B -q compile");
    project.ok("record --source src/main --inputs rows.csv --call Till:knows");
    assert_eq!(result(&project, "1"), true);

    let empty = Project::empty();
    empty.write("rows.csv", "opt\n--v\n");
    let call = "--inputs rows.csv --call org.apache.commons.cli.Options:hasOption";
    empty.ok(&format!("record --source commons-cli:commons-cli:1.10.0 {call}"));
    empty.ok("show 1").printed("stripLeadingHyphens");
    assert_eq!(result(&empty, "1"), false);
}
