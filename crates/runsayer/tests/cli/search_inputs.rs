//! The search near a corpus's inputs, in `diff` and `check-fix`, and the tests that `--emit` writes.

use runsayer_test_support::jars;
use serde_json::Value;

use crate::support::{Project, RUNSAYER, Ran, names, two_bugs};

const SHOP: &str = r#"
def total(qty, price, note=""):
    amount = qty * price
    if qty > 40:
        amount -= 5
    return amount
"#;
const MAIN: &str = "
import json, sys
from shop import total
print(sys.argv[1], total(**json.load(open(sys.argv[1]))))
";
const COMMAND: &str = "--inputs cases -- python3 main.py {}";

/// No order is of 40 items. Each has a note that would end a careless literal.
fn shop() -> Project {
    let (project, mut rows) = (Project::empty(), String::new());
    project.write("shop.py", SHOP);
    project.write("main.py", MAIN);
    for qty in [1, 3, 7, 12, 55, 80] {
        let order = format!(r#"{{"qty": {qty}, "price": 4, "note": "\"\"\"'\\u000a*/\n"}}"#);
        project.write(&format!("cases/{qty}.json"), &order);
        rows += &(order + "\n");
    }
    project.write("rows.jsonl", rows);
    project.commit();
    project
}

fn pytest(project: &Project) -> Ran {
    let arguments = ["-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"];
    Ran::of(project.program("python3").args(arguments))
}

fn junit(project: &Project, class: &str) -> Ran {
    let class_path = format!("classes:{}", jars("junit"));
    project.javac(&format!("-cp {class_path} {}.java", class.replace('.', "/")));
    let launcher = "org.junit.platform.console.ConsoleLauncher";
    Ran::of(project.program("java").args(["-cp", &class_path, launcher, "execute", "-c", class]))
}

#[track_caller]
fn only_example(diff: &Value) -> &Value {
    let [example] = &diff["search"]["examples"].as_array().unwrap()[..] else { panic!("{diff}") };
    example
}

fn quantity(example: &Value) -> Value {
    serde_json::from_str::<Value>(example["code"].as_str().unwrap()).unwrap()["qty"].clone()
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_change_that_no_input_shows_is_found_written_as_a_test_and_approved() {
    let project = shop();
    project.edit("shop.py", "qty > 40", "qty >= 40");
    project.ok(&format!("diff --base HEAD --search 0 {COMMAND}"));
    let search =
        format!("diff --base HEAD --search 60 --json --emit tests/test_found.py {COMMAND}");
    project.write("tests/conftest.py", "");
    let diff = project.run(&search).exited(1).json();
    assert_eq!(quantity(only_example(&diff)), 40);
    assert_eq!(names(&diff["changed"]), ["total/result"]);
    assert!(diff["groups"][0]["rule"].as_str().unwrap().contains("40"), "{diff}");
    pytest(&project).exited(0).printed("1 passed");

    project.ok("approve 1");
    project.ok(&format!("diff --base HEAD --search 60 --seed 5 {COMMAND}")).printed("approved");
    project.edit("shop.py", "qty >= 40", "qty > 40");
    pytest(&project).exited(1).printed("1 failed");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_refactoring_raises_no_alarm_though_it_fails_otherwise_on_bad_input() {
    let project = shop();
    project.edit(
        "shop.py",
        "    amount = qty * price\n    if qty > 40:\n        amount -= 5\n    return amount",
        "    off = 5 if 40 < qty else 0\n    return price * qty - off",
    );
    let diff = project.ok(&format!("diff --base HEAD --search 3 --json {COMMAND}")).json();
    assert_eq!(diff["search"]["searched"], true, "{diff}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn there_is_no_search_when_the_corpus_shows_the_change() {
    let project = shop();
    project.edit("shop.py", "-= 5", "-= 6");
    let diff =
        project.run(&format!("diff --base HEAD --search 15 --json {COMMAND}")).exited(1).json();
    assert_eq!(diff["search"]["searched"], false);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_result_that_varies_is_set_aside_and_its_line_counts_as_reached() {
    let project = shop();
    let chance =
        "    if qty == 40:\n        return __import__('os').urandom(8).hex()\n    return amount";
    project.edit("shop.py", "    return amount", chance);
    let diff = project.ok(&format!("diff --base HEAD --search 60 --json {COMMAND}")).json();
    assert_eq!(names(&diff["search"]["flaky"]), ["shop.total"]);
    assert!(diff["search"]["unreached"].as_object().unwrap().is_empty(), "{diff}");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn rows_and_recorded_calls_are_searched_and_written_as_direct_calls() {
    let project = shop();
    project.write("job.py", "import shop\nfor qty in [2, 9, 70]:\n    shop.total(qty, 4)\n");
    project.commit();
    project.edit("shop.py", "    return amount", "    assert qty != 33\n    return amount");
    for program in ["--inputs rows.jsonl --call shop:total", "--each shop:total -- python3 job.py"]
    {
        let search = format!("diff --base HEAD --search 60 --json --emit test_found.py {program}");
        let diff = project.run(&search).exited(1).json();
        assert_eq!(quantity(only_example(&diff)), 33);
        assert_eq!(only_example(&diff)["kind"], "now-raises");
        assert!(project.read("test_found.py").contains("shop.total(**{"));
        pytest(&project).exited(0).printed("1 passed");
    }
}

#[test]
#[ignore = "needs a JDK and clang; run scripts/test"]
fn compiled_code_is_searched_and_junit_runs_its_example() {
    let project = Project::empty();
    let source = "#include <stdio.h>\nint fee(int grams) {\n  if (grams > 500)\n    return 9;\n  \
                  return 2;\n}\nint main(void) {\n  int grams;\n  if (scanf(\"%d\", &grams) != 1)\n    \
                  return 2;\n  printf(\"\\\"%d\\\\u000a\\n\", fee(grams));\n}\n";
    project.write("fee.c", source);
    project.write(".gitignore", "fee\n");
    [3, 80, 900]
        .into_iter()
        .for_each(|grams| project.write(&format!("cases/{grams}"), format!("{grams}\n")));
    project.commit();
    project.edit("fee.c", "> 500", ">= 500");
    project.ok("cc fee.c -o fee");
    let base = format!("--base HEAD --build '{RUNSAYER} cc fee.c -o fee'");
    let search = format!("diff {base} --search 60 --emit FeeTest.java --inputs cases -- ./fee");
    project.run(&search).exited(1).printed("found by the search").printed("  500\n");
    junit(&project, "FeeTest").exited(0).printed("1 tests successful");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_java_method_is_searched_and_written_as_a_direct_call() {
    let project = Project::empty();
    let source = "package shop;\npublic class Fee {\n  static long of(int grams) {\n    return grams > \
                  500 ? 9 : 2;\n  }\n  public static void main(String[] words) {\n    of(3);\n    \
                  of(900);\n  }\n}\n";
    project.write("shop/Fee.java", source);
    project.write(".gitignore", "classes\n");
    project.commit();
    project.edit("shop/Fee.java", "> 500", ">= 500");
    project.javac("shop/Fee.java");
    let base = "--base HEAD --build 'javac -g -d classes shop/Fee.java' --search 60";
    let program = "--each shop.Fee:of -- java -cp classes shop.Fee";
    project.run(&format!("diff {base} --emit shop/FeeTest.java {program}")).exited(1);
    assert!(project.read("shop/FeeTest.java").contains("shop.Fee.of(500)"));
    junit(&project, "shop.FeeTest").exited(0).printed("1 tests successful");
}

/// The verdict, with the reason and the name of the first finding.
fn check_fix(project: &Project, flags: &str) -> (String, String) {
    check_fix_within(60, project, flags)
}

fn check_fix_within(seconds: u32, project: &Project, flags: &str) -> (String, String) {
    let check = project.run(&format!("check-fix --json --search {seconds} {flags}")).json();
    let [verdict, reason, run] =
        [&check["verdict"], &check["findings"][0]["reason"], &check["findings"][0]["run"]]
            .map(|text| text.as_str().unwrap_or_else(|| panic!("{check}")));
    assert!(check["search_obstacle"].is_null(), "{check}");
    (format!("{verdict}: {reason}"), run.to_owned())
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_fix_that_is_too_narrow_is_doubted_and_a_label_rejects_it() {
    let project = two_bugs::labelled(60);
    two_bugs::mend_both(&project);
    project.edit("postage.py", "price += 500", "price += 500 if grams < 5000 else 0");
    project.ok("check-fix --search 0");
    let runs = project.ok("runs --json").stdout;
    let (verdict, run) = check_fix(&project, "--emit test_fix.py");
    assert_eq!(verdict, "unsure: too-narrow");
    assert_eq!(project.ok("runs --json").stdout, runs);
    pytest(&project).exited(1).printed("1 failed");

    project.ok(&format!("label {run} fail"));
    assert_eq!(check_fix(&project, ""), ("rejected: still-fails".into(), run));
    project.edit("postage.py", " if grams < 5000 else 0", "");
    assert!(check_fix_within(5, &project, "").0.starts_with("accepted"));
    pytest(&project).exited(0);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_that_is_too_wide_is_doubted_until_a_label_bears_it_out() {
    let project = two_bugs::labelled(60);
    two_bugs::mend_both(&project);
    project.edit("postage.py", "zone == \"islands\"", "zone == \"islands\" or zone == \"moon\"");
    let (verdict, run) = check_fix(&project, "");
    assert_eq!(verdict, "unsure: too-wide");
    project.ok(&format!("label {run} fail"));
    assert!(check_fix_within(5, &project, "").0.starts_with("accepted"));
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_reference_decides_and_its_results_are_what_the_tests_expect() {
    let project = shop();
    project
        .write("right.py", MAIN.replace("from shop import total", &SHOP.replace("-= 5", "-= 7")));
    project.ok(&format!("record {COMMAND}"));
    let reference = "--reference 'python3 right.py {}'";
    project.ok(&format!("label {reference}"));
    project.ok(&format!("refine {reference} --budget 3 --emit test_refined.py"));
    pytest(&project).exited(1);
    project.edit("shop.py", "-= 5", "-= 7 if qty != 4321 else 5");
    let flags = format!("{reference} --emit test_fix.py");
    assert_eq!(check_fix(&project, &flags).0, "rejected: unlike-nearby");
    pytest(&project).exited(1).printed("1 failed");
    project.edit("shop.py", " if qty != 4321 else 5", "");
    pytest(&project).exited(0);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_old_program_may_come_from_git_and_without_it_there_is_no_search() {
    let project = two_bugs::labelled(60);
    let main = project.read("main.py");
    two_bugs::mend_both(&project);
    project.write("main.py", format!("{main}pass\n"));
    project
        .ok("check-fix --search 5")
        .printed("No new inputs were tried, since neither the store nor git has the old main.py");
    project.write("main.py", &main);
    project.write(".gitignore", ".runsayer\n");
    project.commit();
    project.write("main.py", format!("{main}pass\n"));
    project.ok("check-fix --search 1").printed("were tried too");
    project.ok("check-fix --search 5 --base HEAD").printed("does not behave as it was recorded");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_old_program_is_searched_though_an_absolute_search_path_leads_to_the_new() {
    let project = shop();
    std::fs::remove_file(project.path("shop.py")).unwrap();
    project.write("library/shop.py", SHOP);
    let run =
        |words: &str| Ran::of(project.command(words).env("PYTHONPATH", project.path("library")));
    run(&format!("record --source library {COMMAND}")).exited(0);
    project.write(
        "labels.csv",
        "1.json,pass\n3.json,pass\n7.json,pass\n12.json,pass\n55.json,fail\n80.json,fail\n",
    );
    project.ok("label --from labels.csv");
    project.edit("library/shop.py", "-= 5", "-= 7");
    run("check-fix --search 1").printed("were tried too");
}
