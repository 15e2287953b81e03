//! What `diff` and `check-fix` take for noise or layout, and how they show what is left.

use serde_json::{Value, json};

use crate::support::{Project, Ran, names};

const CASES: &str = "--inputs cases -- python3 app.py {}";
const STAMPED: &str = "\
print(json.dumps({'id': str(uuid.uuid4()), 'at': time.strftime('%F %T'), 'total': total(qty)}))";

/// Its base is committed. It ends with this code, and has the inputs 1 to 4.
fn printing(code: &str) -> Project {
    let project = Project::empty();
    let start = "import json, os, random, sys, time, uuid\n\
                 def total(qty):\n    return qty * 3\n\
                 qty = int(open(sys.argv[1]).read())\ntotal(qty)\n";
    project.write("app.py", format!("{start}{code}\n"));
    project.write(".gitignore", ".runsayer\nlog\n");
    ["1", "2", "3", "4"].into_iter().for_each(|qty| project.write(&format!("cases/{qty}"), qty));
    project.commit();
    project
}

fn change_the_total_of_two(project: &Project) {
    project.edit("app.py", "qty * 3", "7 if qty == 2 else qty * 3");
}

fn diff(project: &Project, flags: &str, exit: i32) -> Value {
    project.run(&format!("diff --json --base HEAD {flags} {CASES}")).exited(exit).json()
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn fields_that_vary_are_ignored_and_an_approval_outlasts_them() {
    let project = printing(STAMPED);
    assert_eq!(keys(&diff(&project, "", 0)["ignored"]), ["$.at", "$.id"]);
    assert_eq!(names(&diff(&project, "--no-recheck", 1)["changed"]).len(), 4);

    change_the_total_of_two(&project);
    let shown = project.run(&format!("diff --base HEAD --markdown diff.md {CASES}")).exited(1);
    shown.printed("1 of 4 results changed").printed("2: $.total: 6 → 7").printed("$.id (3 runs)");
    assert!(project.read("diff.md").contains("```diff\n@@ $.total @@\n- 6\n+ 7\n```"));
    project.ok("approve all");
    assert_eq!(diff(&project, "", 0)["approved"], json!(["2"]));
    project.edit("app.py", "7 if", "8 if");
    assert_eq!(diff(&project, "", 1)["approved"], json!([]));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn nothing_is_compared_if_everything_varies() {
    let project = printing("print(uuid.uuid4())");
    project.run(&format!("diff --base HEAD {CASES}")).exited(3).said("all of its output varies");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn repeats_have_no_side_effects() {
    let project = printing(
        "print(total(qty))\ntry: open(os.environ['LOG'], 'a').write('x')\nexcept OSError: pass",
    );
    change_the_total_of_two(&project);
    let elsewhere = Project::empty();
    let mut command = project.command(&format!("diff --base HEAD {CASES}"));
    Ran::of(command.env("LOG", elsewhere.path("log"))).exited(1).printed("6 → 7");
    assert_eq!(elsewhere.read("log").len(), 8);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_flaky_test_is_set_aside_by_name_and_a_broken_one_is_not() {
    let project = Project::empty();
    project.write("shop.py", "def total(qty):\n    return qty * 3\n");
    // It fails only the first time, which is in the new version.
    let tests = "import os, shop\n\
        def test_total():\n    assert shop.total(1) == 3\n\
        def test_cold():\n    shop.total(0)\n    was_warm = os.path.exists(os.environ['WARM'])\n    \
        was_warm or open(os.environ['WARM'], 'w')\n    assert was_warm\n";
    project.write("test_shop.py", tests);
    project.write("pytest.ini", "");
    project.commit();
    let diff = |exit| {
        let elsewhere = Project::empty();
        let mut command = project.command(
            "diff --json --base HEAD --junit diff.xml -- python3 -m pytest -q -p no:cacheprovider --rootdir .",
        );
        Ran::of(command.env("WARM", elsewhere.path("warm"))).exited(exit).json()
    };
    let flaky = json!({"test_shop.py::test_cold": "how it ends varies in the new version"});
    assert_eq!(diff(0)["flaky"], flaky);
    assert!(project.read("diff.xml").contains("flaky: how it ends"));
    project.edit("shop.py", "* 3", "* 4");
    let broken = diff(1);
    assert_eq!(
        (&broken["changed"], &broken["flaky"]),
        (&json!(["test_shop.py::test_total"]), &flaky)
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn layout_does_not_count_unless_asked_and_order_does_unless_asked() {
    let project = printing("print(json.dumps({'qty': qty, 'sizes': [qty, 10]}))");
    project.edit(
        "app.py",
        "{'qty': qty, 'sizes': [qty, 10]}",
        "{'sizes': [qty, 10], 'qty': qty}, indent=1",
    );
    project.ok(&format!("diff --base HEAD {CASES}")).printed("differ only in layout or order: 4");
    assert_eq!(names(&diff(&project, "--strict-layout", 1)["changed"]).len(), 4);
    project.edit("app.py", "[qty, 10]", "[10, qty]");
    assert_eq!(names(&diff(&project, "", 1)["changed"]).len(), 4);
    assert_eq!(names(&diff(&project, "--unordered", 0)["layout_only"]).len(), 4);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_noise_of_calls_and_of_rows_is_ignored_too() {
    let project = printing(
        "\
def quote(qty):\n    return {'id': uuid.uuid4().hex + 'x', 'total': total(qty)}\n\
print('key,id,total')\nprint(qty, *quote(qty).values(), sep=',')",
    );
    change_the_total_of_two(&project);
    let calls = diff(&project, "--each app:quote", 1);
    assert_eq!((names(&calls["changed"]).len(), keys(&calls["ignored"])), (1, vec!["$.id"]));
    project.write("job.py", "import uuid\nprint('key,id,total')\ndef row(key):\n    print(key, uuid.uuid4(), key * 3, sep=',')\nfor key in range(4):\n    row(key)\n");
    project.commit();
    project.edit("job.py", "key * 3", "7 if key == 2 else key * 3");
    let rows = project.run("diff --json --base HEAD --rows key -- python3 job.py").exited(1).json();
    assert_eq!(rows["rows"]["columns"], json!({"total": 1}));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_fix_is_neither_accepted_nor_rejected_for_its_noise() {
    let project = printing(STAMPED);
    project.ok(&format!("record {CASES}"));
    for (run, verdict) in [("1", "pass"), ("2", "fail"), ("3", "pass"), ("4", "pass")] {
        project.ok(&format!("label {run} {verdict}"));
    }
    let unfixed = project.run("check-fix --json").exited(1).json();
    assert_eq!(
        (&unfixed["runs"], &unfixed["findings"][0]["reason"]),
        (&json!(["2"]), &json!("still-fails"))
    );
    change_the_total_of_two(&project);
    project.ok("check-fix").printed("2: $.total: 6 → 7").printed("Ignored, since it varies");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_rule_quotes_the_whole_of_the_edited_condition() {
    let project = printing("print(total(qty))");
    (5..40).for_each(|qty| project.write(&format!("cases/{qty}"), qty.to_string()));
    let condition = format!("qty in {:?}", [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37].repeat(3));
    project.edit(
        "app.py",
        "    return",
        &format!("    if {condition}:\n        return 0\n    return"),
    );
    assert_eq!(diff(&project, "", 1)["groups"][0]["rule"], format!("`{condition}` was true"));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_packages_that_two_environments_differ_in_are_traced() {
    let project = printing("import tax\nprint(tax.rate(qty))");
    (5..30).for_each(|qty| project.write(&format!("cases/{qty}"), qty.to_string()));
    let bulk = "    if qty % 4 == 1:\n        return 5\n";
    for (environment, version, code) in [("old", "1.0", ""), ("new", "1.1", bulk)] {
        let mut venv = project.program("python3");
        Ran::of(venv.args(["-m", "venv", "--without-pip", environment])).exited(0);
        let lib =
            project.path(environment).join("lib").read_dir().unwrap().next().unwrap().unwrap();
        let site = format!("{environment}/lib/{}/site-packages", lib.file_name().display());
        for (name, hash) in [("tax", version), ("unused", version), ("same", "0")] {
            project.write(
                &format!("{site}/{name}.py"),
                format!("def rate(qty):\n{code}    return 7\n"),
            );
            project.write(
                &format!("{site}/{name}-{hash}.dist-info/RECORD"),
                format!("{name}.py,sha256={hash},1\n"),
            );
        }
    }
    let diff =
        "diff --base-command 'old/bin/python app.py {}' --inputs cases -- new/bin/python app.py {}";
    let ran = project.run(diff).exited(1).printed("tax.py:2   if qty % 4 == 1:");
    assert!(!ran.stderr.contains("source-unmatched"), "{ran:?}");
    ran.printed("were traced: tax 1.0 → 1.1, unused 1.0 → 1.1.");
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn the_jars_that_two_class_paths_differ_in_are_traced() {
    let project = Project::empty();
    (1..30).for_each(|qty| project.write(&format!("app/cases/{qty}"), qty.to_string()));
    for (version, code) in [("1.0", ""), ("1.1", "if (qty % 4 == 1) return 5;")] {
        let source = format!(
            "package tax;\npublic class Tax {{\npublic static int rate(int qty) {{\n{code}\nreturn 7; }} }}"
        );
        project.write("tax/Tax.java", source);
        project.javac("tax/Tax.java");
        for files in
            [format!("tax-{version}.jar -C classes tax"), format!("tax-{version}-sources.jar tax")]
        {
            Ran::of(project.program("jar").arg("cf").args(files.split(' '))).exited(0);
        }
    }
    let main = "public class Main { public static void main(String[] words) {\n\
                System.out.println(tax.Tax.rate(new java.util.Scanner(System.in).nextInt())); } }";
    project.write("app/Main.java", main);
    project.javac("-cp tax-1.0.jar app/Main.java");
    std::fs::remove_dir_all(project.path("classes/tax")).unwrap();
    let diff = "diff --source app --keep-alive --base-command 'java -cp classes:tax-1.0.jar Main' \
                --inputs app/cases -- java -cp classes:tax-1.1.jar Main";
    project.run(diff).exited(1).printed("Tax.java:4").printed("were traced: tax 1.0 → 1.1.");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_that_breaks_only_after_another_is_not_taken_for_flaky() {
    let project = Project::empty();
    project.write("shop.py", "sold = []\ndef sell():\n    sold.append(1)\n    return 3\n");
    let tests = "import shop\n\
        def test_first():\n    shop.sell()\n\
        def test_second():\n    assert shop.sell() == 3\n";
    project.write("test_shop.py", tests);
    project.commit();
    project.edit("shop.py", "return 3", "return 2 + len(sold)");
    let pytest = "python3 -m pytest -q -p no:cacheprovider --rootdir .";
    let diff = project.run(&format!("diff --json --base HEAD -- {pytest}")).exited(1).json();
    assert_eq!(diff["changed"], json!(["test_shop.py::test_second"]));
}
