//! Choosing runs to look at, and labelling them.

use crate::project::Project;

const REFERENCE: &str = "python3 reference.py {quantity} {unit} {country}";

#[test]
fn runs_are_grouped_and_suggested() {
    let mut shop = Project::new("shop");
    shop.prepare("runsayer record");
    shop.run_both("runsayer status");
    shop.run_both("runsayer next --count 2");
    shop.run_both("runsayer review");
    shop.prepare("runsayer label o01 pass");
    shop.prepare("runsayer label o02 fail");
    shop.run("runsayer status");
    shop.prepare("runsayer label --from some_labels.csv");
    shop.run_both("runsayer status");
    shop.run_both("runsayer next");
    shop.snapshot("status_and_next");

    shop.run_both("runsayer triage");
    shop.run_both("runsayer triage --like o02 --count 3");
    shop.run_both("runsayer triage --failing");
    shop.run("runsayer triage --method tokens --linkage complete --clusters 20% --all");
    shop.snapshot("triage");

    shop.run_both(&format!("runsayer label --reference '{REFERENCE}' --budget 2"));
    shop.prepare("runsayer label --from labels.csv");
    shop.run_both("runsayer status");
    shop.run_both("runsayer next");
    shop.prepare("runsayer label o09 fail");
    shop.run_both("runsayer status");
    shop.snapshot("status_with_every_label");
}

#[test]
fn labels_come_from_a_person_a_file_or_a_program() {
    let mut shop = Project::new("shop");
    shop.prepare("runsayer record --inputs few.csv");
    shop.run_both("runsayer label o01 fail --note 'looks, \"odd\"' --by Ada");
    shop.run_both("runsayer label o02 skip");
    shop.run_both("runsayer label o02 --remove");
    shop.run_both(&format!("runsayer label --reference '{REFERENCE}'"));
    shop.run("runsayer label --check 'python3 check.py'");
    shop.run("runsayer label o01 --note 'second thoughts'");
    shop.run("runsayer label --from labels.csv");
    shop.write("two.csv", "run,verdict\no01,pass\no02,fail\n");
    shop.run_both("runsayer label --from two.csv");
    shop.run_both("runsayer label --export -");
    shop.run_both("runsayer label --export exported.csv");
    shop.edit("price.py", "return 1 ", "return 10 ");
    shop.run("runsayer record --inputs few.csv");
    shop.run_both("runsayer runs");
    shop.run_both("runsayer label --from exported.csv");
    shop.snapshot("label");
}
