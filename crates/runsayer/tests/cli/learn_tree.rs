//! `learn` and `explain`, with the tree.

use crate::support::Project;
use crate::tree_facts::labelled;

/// Two bugs: a large order, and a negative one.
pub const ORDERS: &str = "\
def f(qty):
    if qty > 10:
        print('bulk')
    total = qty * 3
    print(total)
";

pub fn labelled_orders() -> Project {
    labelled(ORDERS, &["11", "12", "13", "-1", "-2"], &["1", "2", "3", "10"])
}

#[test]
fn a_missing_label_is_named_with_a_way_to_get_one() {
    let project = labelled(ORDERS, &["11"], &["1"]);
    project.ok("label fail0 skip");
    project.run("learn").exited(2).said("no run is labelled as failing,").said("label RUN fail");
    project.ok("label pass0 fail");
    project.run("learn").exited(2).said("no run is labelled as passing,").said("label RUN pass");
    project.run("explain").exited(2).said("there is no oracle");
}

#[test]
fn an_explanation_gives_each_bug_a_rule_with_its_source_line() {
    let project = labelled_orders();
    project.ok("learn --learner tree").printed("5 failing and 4 passing labels");
    let expected = "\
A run fails (3 labels) when
  `qty > 10` was true
      lib.py:2  if qty > 10:

A run fails (2 labels) when
  the argument `qty` of `f` was negative (for example -1)
      lib.py:1  def f(qty):

Any other run passes (4 labels).
";
    assert_eq!(project.ok("explain").stdout, expected);
}

#[test]
fn the_same_labels_and_seed_give_the_same_file_in_any_store() {
    let [first, second] = [labelled_orders(), labelled_orders()].map(|project| {
        let printed = project.ok("learn --learner tree --seed 7 --out oracle.toml").stdout;
        (printed, project.read("oracle.toml"))
    });
    assert_eq!(first, second);
}

#[test]
fn the_score_comes_from_runs_that_the_tree_did_not_learn_from() {
    // Each failing run has a cause of its own, which the others cannot teach.
    let passing = ["1", "'text'", "True", "0"];
    let project = labelled("def f(a):\n    pass\n", &["None", "-1", "[]"], &passing);
    let ran = project.ok("learn --learner tree --json").said("warning[poor-oracle]");
    assert!(ran.json()["cross_validation"]["mcc"].as_f64().unwrap() < 0.5);
    project.run("judge").exited(1).printed("3 fail, 4 pass");
}

#[test]
fn an_oracle_from_two_labels_is_written_with_a_warning_and_no_score() {
    let project = labelled(ORDERS, &["11"], &["1"]);
    let ran = project
        .ok("learn --learner tree --out oracle.toml --json")
        .said("warning[oracle-untested]");
    assert!(ran.json()["cross_validation"].is_null());
    project.ok("explain --oracle oracle.toml").printed("`qty > 10` was true");
}

#[test]
fn stale_labels_and_runs_of_another_capture_are_left_out() {
    let project = labelled_orders();
    project.write("cases/fail0", "14");
    project.ok("record --source lib.py --inputs cases -- python3 main.py {}");
    project.write("exact/pass0", "1");
    project.ok("record --source lib.py --inputs exact --exact -- python3 main.py {}");
    let ran = project
        .ok("learn --learner tree")
        .said("warning[stale-labels]")
        .said("warning[mixed-captures]");
    ran.printed("4 failing and 3 passing labels");
}

#[test]
fn a_file_that_cannot_be_written_leaves_the_store_without_a_new_oracle() {
    let project = labelled(ORDERS, &["11"], &["1"]);
    project
        .run("learn --learner tree --out no/such/folder")
        .exited(2)
        .said("there is no folder no/such");
    project.run("learn --learner tree --out .").exited(2).said("cannot write .");
    project.run("judge").exited(2).said("there is no oracle");
}

#[test]
fn escape_codes_in_an_oracle_file_stay_text() {
    let project = labelled(ORDERS, &["11"], &["1"]);
    project.ok("learn --learner tree --out oracle.toml");
    project.edit("oracle.toml", "qty", r"\u001b[2J");
    for command in ["explain", "judge --all"] {
        let ran = project.run(&format!("{command} --oracle oracle.toml")).printed(r"\x1b[2J");
        assert!(!ran.stdout.contains('\x1b'));
    }
}
