//! `diff` and `approve`.

use std::fs;

use serde_json::{Value, json};

use crate::support::terminal::Terminal;
use crate::support::two_bugs::{self, COUNT, RECORD, truth};
use crate::support::{Project, Ran, names};

const SHOP: &str = "--inputs cases -- python3 price.py {}";

fn mended_parcels() -> Project {
    let project = two_bugs::unrecorded();
    project.commit();
    two_bugs::mend_both(&project);
    project
}

/// The base has a package in `src`, and the working tree another answer for an input of 2.
fn packaged() -> Project {
    let project = Project::empty();
    project.write("src/shop.py", "def total(qty):\n    return qty * 3\n");
    project.write(".gitignore", "env/\n");
    project.commit();
    project.edit("src/shop.py", "qty * 3", "7 if qty == 2 else qty * 3");
    project.write(
        "price.py",
        "import sys, shop\nprint(sys.argv[1], shop.total(int(open(sys.argv[1]).read())))\n",
    );
    ["1", "2", "3"].into_iter().for_each(|qty| project.write(&format!("cases/{qty}"), qty));
    project
}

fn changed(ran: Ran) -> Value {
    ran.exited(1).json()["changed"].take()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn each_edit_gets_a_rule_about_the_input_and_the_repository_is_left_alone() {
    let project = mended_parcels();
    let state = || {
        [project.git("status --porcelain"), project.git("worktree list"), project.git("stash list")]
    };
    let before = state();
    let diff = project.run(&format!("diff --json --base HEAD {RECORD}")).exited(1).json();
    let failing: Vec<_> =
        (0..COUNT).map(two_bugs::name).filter(|run| truth(run) == "fail").collect();
    assert_eq!(diff["changed"], json!(failing));
    let mut rules: Vec<_> = diff["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| group["rule"].as_str().unwrap())
        .collect();
    rules.sort();
    assert_eq!(rules, ["`grams > 900` was true", "`zone == \"islands\"` was true"]);
    assert_eq!((&diff["unexplained"], &diff["base"]["cached"]), (&json!([]), &json!(false)));
    assert_eq!((state(), project.labels()), (before, String::new()));

    let again =
        project.run(&format!("diff --json --hold-out 30% --base HEAD {RECORD}")).exited(1).json();
    assert_eq!(again["base"]["cached"], true);
    assert!((15..45).contains(&names(&again["held_out"]).len()), "{again}");
    assert_eq!((&again["changed"], &again["unexplained"]), (&diff["changed"], &json!([])));
    let text = project.run(&format!("diff --base HEAD {RECORD}")).exited(1);
    text.printed(&format!("{} of 100 results changed", failing.len()))
        .printed("postage.py:6   if grams > 900:")
        .printed(" → ");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn an_approval_becomes_labels_and_holds_only_for_the_results_that_were_shown() {
    let (project, diff) = (mended_parcels(), format!("diff --json --base HEAD {RECORD}"));
    project.run("approve 1").exited(2).said("there is no diff");
    let first = project.run(&diff).exited(1).json();
    project.run("approve 3").exited(2).said("no group 3");
    project.run("approve --run p00").exited(2).said("not among");
    assert_eq!(project.json("approve 1")["pass"], names(&first["groups"][0]["runs"]).len());
    assert_eq!(project.run(&diff).exited(1).json()["approved"], first["groups"][0]["runs"]);
    project.ok("approve all --note mended");
    project.ok(&diff);
    let export = project.ok("label --export -").stdout;
    assert_eq!(export.matches(",pass,person,,mended,").count(), names(&first["changed"]).len());

    project.edit("postage.py", "+= 500", "+= 501");
    let later = project.run(&diff).exited(1).json();
    assert!(names(&later["approved"]).len() < names(&later["changed"]).len());
}

#[test]
#[ignore = "slow; run scripts/test"]
fn approving_runs_that_were_labelled_as_failing_is_pointed_out() {
    let project = two_bugs::labelled(10);
    project.commit();
    two_bugs::mend_weight(&project);
    project.run(&format!("diff --base HEAD {RECORD}")).exited(1).printed("labelled failing before");
    project.ok("approve all").said("failures-approved").said("p08");
}

#[test]
fn three_dots_compare_with_the_commit_where_the_branch_left() {
    let project = packaged();
    project.git("branch left");
    project.commit();
    project.git("branch later");
    project.git("checkout --quiet left");
    project.git("checkout later -- price.py cases");
    let diff = |base| {
        let mut command = project.command(&format!("diff --base {base} --source src {SHOP}"));
        Ran::of(command.env("PYTHONPATH", "src"))
    };
    diff("later").exited(1);
    diff("later...").exited(0);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn no_change_is_not_believed_of_a_program_that_was_not_built_again() {
    let project = Project::copy_of("native/tidied_later");
    project.write("cases/20", "20");
    project.ok("cc src/main.c -o program");
    fs::copy(project.path("program"), project.path("old")).unwrap();
    project.edit("src/shop.h", "qty > 10", "qty > 30");
    let diff = "diff --base-command ./old --inputs cases -- ./program";
    (0..2).for_each(|_| _ = project.run(diff).exited(3).said("was edited after"));
    project.ok("cc src/main.c -o program");
    project.run(diff).exited(1);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn one_key_approves_or_rejects_a_group() {
    let project = mended_parcels();
    let mut terminal = Terminal::start(project.command(&format!("diff --base HEAD {RECORD}")));
    assert!(terminal.screen.contains("Before (-) and after (+)"), "{}", terminal.screen);
    terminal.press("a");
    assert!(terminal.press("r").contains("rejected"));
    assert_eq!(terminal.close(), Some(1));
    let labels = project.labels();
    assert!(labels.contains("=pass") && labels.contains("=fail"), "{labels}");
}

#[test]
fn a_new_driver_and_new_inputs_run_on_the_bases_code_and_printed_paths_are_no_change() {
    let project = packaged();
    for path in [project.path("src"), "src".into()] {
        let mut command = project.command(&format!("diff --json --base HEAD --source src {SHOP}"));
        assert_eq!(changed(Ran::of(command.env("PYTHONPATH", path))), json!(["2"]));
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_base_that_loads_the_working_tree_is_refused_and_not_cached() {
    let project = packaged();
    let load =
        format!("import runpy, sys\nshop = runpy.run_path({:?})\n", project.path("src/shop.py"));
    project.write("price.py", load + "print(shop['total'](int(open(sys.argv[1]).read())))\n");
    let diff = format!("diff --json --base HEAD --black-box {SHOP}");
    project.run(&diff).exited(3).said("loaded src/shop.py from the working tree");
    project.edit("price.py", project.path("src").to_str().unwrap(), "src");
    assert_eq!(changed(project.run(&diff)), json!(["2"]));
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_compiled_base_is_built_once_and_is_refused_without_a_build() {
    let project = Project::jvm("wrong_total");
    project.write(".gitignore", "classes/\n");
    project.commit();
    project.edit("Till.java", "qty * 3", "qty * 4");
    project.javac("Till.java");
    ["5", "500"].into_iter().for_each(|qty| project.write(&format!("cases/{qty}"), qty));
    let diff = |flags: &str| {
        project.run(&format!(
            "diff --json --base HEAD {flags} --keep-alive --inputs cases -- java -cp classes Till"
        ))
    };
    diff("").exited(3).said("Till.java").said("--build");
    diff("--build 'echo no compiler; exit 4'").exited(3).said("no compiler");
    let build = format!(
        "--build 'javac -g -d classes Till.java; echo >> {}'",
        project.path("log").display()
    );
    assert_eq!([changed(diff(&build)), changed(diff(&build))], [json!(["5"]), json!(["5"])]);
    assert_eq!(project.read("log"), "\n");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn two_commands_stand_in_for_two_revisions() {
    let project = packaged();
    project.write("src/old.py", "def total(qty):\n    return qty * 3\n");
    project.write("rows.csv", "qty\n1\n2\n");
    let mut call =
        project.command("diff --json --base-command old:total --inputs rows.csv --call shop:total");
    assert_eq!(changed(Ran::of(call.env("PYTHONPATH", "src"))), json!(["2"]));
    let command = format!("diff --json --base-command \"sh -c 'echo $0 3' {{}}\" {SHOP}");
    assert_eq!(
        changed(Ran::of(project.command(&command).env("PYTHONPATH", "src"))),
        json!(["2", "3"])
    );
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_test_suite_is_compared_test_by_test() {
    let project = Project::empty();
    project.write("shop.py", "def total(qty):\n    return qty * 3\n");
    project.write("test_shop.py", "import shop\ndef test_one():\n    assert shop.total(1) == 3\n");
    project.write("pytest.ini", ""); // Or pytest reads the folders above, which other tests change.
    project.commit();
    project.edit("shop.py", "* 3", "* 4");
    project.edit(
        "test_shop.py",
        "== 3\n",
        "== 3\ndef test_none():\n    assert shop.total(0) == 0\n",
    );
    let diff = "diff --json --base HEAD -- python3 -m pytest -q -p no:cacheprovider --rootdir .";
    let first = project.run(diff).exited(1).json();
    assert_eq!(
        [&first["changed"], &first["added"]],
        [&json!(["test_shop.py::test_one"]), &json!(["test_shop.py::test_none"])]
    );
    assert_eq!(project.run(diff).json()["base"]["cached"], true);
    project.edit("test_shop.py", "test_one", "test_a_single_one");
    project.run(diff).exited(3).said("no run has the same name in both versions");
}

#[test]
fn a_bad_base_is_named_before_anything_runs() {
    let project = Project::python("wrong_discount");
    project.write("cases/3", "3");
    project.run(&format!("diff --base HEAD {SHOP}")).exited(2).said("needs a git repository");
    project.commit();
    project.run(&format!("diff --base=--all {SHOP}")).exited(2).said("git knows no commit");
    assert!(!project.path(".runsayer").exists());
    project.ok(&format!("diff --base HEAD {SHOP}")).printed("0 of 1 result changed");
    project.ok(&format!("diff --base HEAD --black-box {SHOP}")).printed("0 of 1 result changed");
}
