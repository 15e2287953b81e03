//! `record --each` on the JVM: calls of a method, and requests to a servlet container.

use std::process::Command;

use runsayer_store::Store;
use runsayer_test_support::{QUICK_START_JVM, jars, jvm_tools};
use serde_json::{Value, json};

use crate::support::{Project, Ran, rows};

const SOURCES: [&str; 5] = ["Cart", "Job", "Price", "RandomValues", "Values"];

fn compile(project: &Project) {
    let sources = SOURCES.map(|name| format!("src/shop/{name}.java")).join(" ");
    project.javac(&format!("--release 8 -encoding UTF-8 {sources}"));
}

fn shop() -> Project {
    let project = Project::jvm("each_call");
    compile(&project);
    project
}

fn java(project: &Project, arguments: &str) {
    let mut java = Command::new("java");
    java.args(QUICK_START_JVM.split(' ')).args(arguments.split(' '));
    Ran::of(java.current_dir(project.path(""))).exited(0);
}

/// Records into an empty store. Gives what `show` says of each run, with its input parsed.
fn record(project: &Project, arguments: &str) -> Vec<Value> {
    let _ = std::fs::remove_dir_all(project.path(".runsayer"));
    project.ok(&format!("record --each {arguments}"));
    let shown = |name: &str| {
        let mut run = Ran::of(project.command("show --json").arg(name)).exited(0).json();
        run["input"] = serde_json::from_str(run["input"].as_str().unwrap()).unwrap();
        run
    };
    let runs = project.json("runs");
    rows(&runs).map(|(name, _)| shown(name)).collect()
}

fn record_job(project: &Project, options: &str, job: &str) -> Vec<Value> {
    record(project, &format!("{options} -- java {QUICK_START_JVM} -cp classes shop.Job {job}"))
}

#[track_caller]
fn with<'r>(runs: &'r [Value], field: &str, value: Value) -> &'r Value {
    let found = Vec::from_iter(runs.iter().filter(|run| run["input"].get(field) == Some(&value)));
    assert_eq!(found.len(), 1, "runs with {field} = {value}");
    found[0]
}

/// Whether each run behaved as recorded when it was made again from its input alone.
fn repeatable(project: &Project) -> Vec<bool> {
    let entries = Store::open(&project.path(".runsayer")).unwrap().entries().unwrap();
    entries.iter().map(|entry| entry.provenance.part().unwrap().is_repeatable).collect()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn each_outermost_call_of_any_overload_is_a_run() {
    let project = shop();
    let runs = record_job(&project, "shop.Price:total", "prices");
    // One call is made twice, one by the static initialiser, and one by another overload.
    assert_eq!(runs.len(), 5);
    let bulk = with(&runs, "qty", json!(12));
    assert_eq!(
        (&bulk["input"], &bulk["result"]),
        (&json!({"qty": 12, "unitPrice": 5}), &json!(48))
    );
    assert_eq!(bulk["lines"], json!({"src/shop/Price.java": [12, 15, 16]}));
    let raised = json!({"raised": "IllegalArgumentException", "message": "negative: -1"});
    assert_eq!(with(&runs, "qty", json!(-1))["result"], raised);
    assert_eq!(with(&runs, "weight", json!(1.5))["calls"].as_array().unwrap().len(), 2);
    assert_eq!(repeatable(&project), [true; 5]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_receiver_is_kept_as_it_was_on_entry_with_what_changed_and_what_was_printed() {
    let project = shop();
    let [run] = &record_job(&project, "Cart.add", "carts")[..] else { panic!("one call is made") };
    let cart = json!({"$type": "Cart", "lines": [], "owner": "Ann", "sum": 0});
    let line = json!({"$type": "Line", "qty": 2});
    assert_eq!(run["input"], json!({"this": cart, "line": line}));
    assert_eq!(run["result"]["$changed"]["this"], json!({"lines": [line], "sum": 2}));
    assert_eq!(json!([run["stdout"], run["stderr"]]), json!(["added 2\n", "Ann\n"]));
    assert_eq!(repeatable(&project), [true]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_constructor_gives_its_object_or_what_the_one_that_it_called_threw() {
    let project = shop();
    let runs = record_job(&project, "shop:Cart", "carts");
    assert_eq!(with(&runs, "owner", json!(" Ann "))["result"]["owner"], "Ann");
    assert_eq!(with(&runs, "owner", Value::Null)["result"]["raised"], "NullPointerException");

    let runs = record_job(&project, "Shelf:Shelf", "carts");
    assert_eq!(with(&runs, "room", json!(1))["result"], json!({"$type": "Shelf", "$value": []}));
    let failed = with(&runs, "room", json!(-1));
    assert_eq!((&failed["exit"], failed["calls"].as_array().unwrap().len()), (&json!(1), 1));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn values_are_read_whole_and_alike_on_each_jdk_without_running_the_program_s_code() {
    let project = shop();
    let expected: Value = serde_json::from_str(&project.read("values.json")).unwrap();
    let unread = json!([{"$uncomparable": "a lambda"}, {"$uncomparable": "Thread"}]);
    for jdk in ["oldest", "newest"] {
        let java = format!("{}/{jdk}/bin/java", jvm_tools());
        let runs = record(&project, &format!("echo -- {java} -cp classes shop.Job values"));
        // Two of the calls differ only in the hashes of their objects.
        assert_eq!(runs.len(), 2, "{jdk}");
        with(&runs, "value", expected.clone());
        with(&runs, "value", unread.clone());
        let expected = Vec::from_iter(runs.iter().map(|run| run["input"]["value"] != unread));
        assert_eq!(repeatable(&project), expected, "{jdk}");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn random_values_are_rebuilt_as_they_were_read() {
    let project = shop();
    project.ok("record --each echo -- java -cp classes shop.Job random");
    let repeatable = repeatable(&project);
    assert!(repeatable.len() > 150 && !repeatable.contains(&false), "{repeatable:?}");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn calls_that_overlap_have_traces_and_samples_of_their_own() {
    let project = shop();
    let runs = record_job(&project, "together", "threads");
    for id in 1..=3 {
        let run = with(&runs, "id", json!(id));
        let notes = run["calls"].as_array().unwrap().iter();
        let notes = Vec::from_iter(notes.filter(|call| call["callee"] == "shop.Price.note"));
        let is_own = |call: &&Value| call["result"].as_i64().unwrap().abs() == id;
        assert!(notes.len() > 1900 && notes.iter().all(is_own));
        // The call itself, its loop's 5000, two on the thread that it starts, and 209 in its tasks.
        assert_eq!(json!([run["calls_made"], run["stdout"]]), json!([5212, format!("-{id}\n")]));
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn past_the_limit_calls_are_counted_and_a_rare_one_is_kept_with_its_trace() {
    let project = shop();
    let many = "--each classify --max-runs 40 -- java -cp classes shop.Job many 100000";
    project.ok(&format!("record {many}")).printed("from 100000 calls");
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entries = store.entries().unwrap();
    assert!((41..80).contains(&entries.len()), "{}", entries.len());
    let units = store.units(&entries).unwrap();
    let mut runs = entries.iter().map(|entry| store.run(entry, &units).unwrap());
    let rare = runs.find(|run| run.input == br#"{"number":54321}"#).unwrap();
    assert_eq!(rare.trace.calls(&units).len(), 1);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_call_in_which_the_jvm_dies_is_an_incomplete_run_in_a_jvm_that_is_kept_alive_too() {
    let project = shop();
    for how in ["0", "1", "3", "4", "5"] {
        project.write(&format!("cases/{how}"), how);
    }
    let runs = record_job(&project, "fail --inputs cases --keep-alive", "fail {}");
    assert_eq!(runs.len(), 5);
    let died = with(&runs, "how", json!(1));
    assert_eq!(json!([died["complete"], died["exit"]]), json!([false, 3]));
    assert_eq!(died["lines"], json!({"src/shop/Price.java": [28, 56, 57, 58]}));
    assert_eq!(with(&runs, "how", json!(5))["complete"], true);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_fix_is_checked_by_making_the_calls_again() {
    let project = shop();
    let runs = record_job(&project, "shop.Price:total", "prices");
    for run in &runs {
        let verdict = if run["input"]["qty"] == 10 { "fail" } else { "pass" };
        project.ok(&format!("label {} {verdict}", run["run"].as_str().unwrap()));
    }
    project.edit("src/shop/Price.java", "qty > 10", "qty >= 3");
    compile(&project);
    assert_eq!(project.run("check-fix --json").exited(1).json()["verdict"], "rejected");
    project.edit("src/shop/Price.java", "qty >= 3", "qty >= 10");
    compile(&project);
    // The command could not make them.
    std::fs::remove_file(project.path("classes/shop/Job.class")).unwrap();
    assert_eq!(project.json("check-fix")["verdict"], "accepted");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn kotlin_functions_have_the_names_of_their_source_and_a_suspending_one_is_one_call() {
    let project = Project::jvm("each_kotlin");
    let folder = format!("{}/jars/kotlin", jvm_tools());
    let path = format!("{folder}/kotlin-stdlib.jar:{folder}/kotlinx-coroutines-core-jvm.jar");
    let compiler = "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler -no-stdlib -no-reflect";
    java(&project, &format!("-cp {folder}/* {compiler} -cp {path} -d classes Price.kt"));
    let each = |name| record(&project, &format!("{name} -- java -cp classes:{path} shop.PriceKt"));

    let line = json!({"$type": "Line", "qty": 2, "tags": []});
    assert_eq!(each("shop.Price:total")[0]["input"], json!({"this": line, "unitPrice": 5}));
    assert_eq!(with(&each("shop.Till:total"), "qty", json!(7))["result"], 8);
    let runs = each("shop:fetch");
    assert_eq!(runs.len(), 3);
    let run = with(&runs, "id", json!(2));
    assert_eq!(json!([run["result"], run["stdout"]]), json!([4, "resumed 2\n"]));
}

/// `set` is one of `scripts/test-jars.xml`.
fn requests_become_runs(set: &str, launcher: &str, api: &str) {
    let project = Project::jvm("each_request");
    project.write("src/Shop.java", project.read("src/Shop.java").replace("jakarta", api));
    if set == "jetty9" {
        project.edit(launcher, "ee10.", "");
    }
    let jars = jars(set);
    project.javac(&format!("-cp {jars} src/Shop.java Client.java {launcher}"));
    let command = format!("-cp classes:{jars} Launcher");
    let answers = || {
        let answers = std::fs::read(project.path("answers")).unwrap();
        let lines = answers.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"Date:"));
        let lines = Vec::from_iter(lines.map(String::from_utf8_lossy)).join("\n");
        // Error pages hold stack traces and hashes.
        lines[..lines.find("HTTP/1.1 500").unwrap()].to_owned()
    };
    java(&project, &command);
    let plain = answers();
    let runs =
        record(&project, &format!("request --source src -- java {QUICK_START_JVM} {command}"));
    assert_eq!((runs.len(), answers()), (8, plain));

    let total = |total: u32| json!({"status": 200, "body": {"total": total}});
    let asked = with(&runs, "query", json!("qty=3"));
    assert_eq!(asked["input"]["headers"]["x-tier"], "gold, new");
    assert_eq!(asked["result"], total(15));
    assert_eq!(with(&runs, "body", json!("qty=12"))["result"], total(48));
    assert_eq!(
        with(&runs, "body", json!([1, 2]))["result"],
        json!({"status": 201, "body": [1, 2]})
    );
    let bytes = json!({"$type": "bytes", "$value": "ÿ\0"});
    assert_eq!(with(&runs, "body", bytes.clone())["result"]["body"], bytes);
    let moved = json!({"status": 204, "headers": {"location": "{origin}/next"}});
    assert_eq!(with(&runs, "body", json!([7]))["result"], moved);
    let later = with(&runs, "query", json!("qty=20"));
    assert_eq!(later["result"], total(80));
    assert_eq!(later["lines"], json!({"Shop.java": [9, 15, 17, 18, 19, 29, 30, 36]}));
    let failed = with(&runs, "query", json!("qty=many"));
    assert_eq!(json!([failed["exit"], failed["result"]["status"]]), json!([1, 500]));
    assert_eq!(with(&runs, "path", json!("/no%20where"))["result"]["status"], 404);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn each_request_to_tomcat_is_a_run_and_is_answered_as_without_the_recorder() {
    requests_become_runs("tomcat9", "tomcat/Launcher.java", "javax");
    requests_become_runs("tomcat11", "tomcat/Launcher.java", "jakarta");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn each_request_to_jetty_is_a_run_and_is_answered_as_without_the_recorder() {
    requests_become_runs("jetty9", "jetty/Launcher.java", "javax");
    requests_become_runs("jetty12", "jetty/Launcher.java", "jakarta");
}
