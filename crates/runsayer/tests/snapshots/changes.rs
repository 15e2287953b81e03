//! Comparing two versions of a program.

use crate::project::Project;

const SUMMARIES: &str = "--junit summary.xml --markdown summary.md";

fn show_summaries(project: &mut Project) {
    project.show("summary.xml");
    project.show("summary.md");
}

#[test]
fn changed_results_are_grouped_and_approved() {
    let mut shop = Project::new("shop");
    shop.commit();
    shop.run_both("runsayer diff --base HEAD --inputs few.csv --markdown summary.md");
    shop.show("summary.md");
    shop.run("runsayer diff --base no-such-branch");
    shop.snapshot("diff_unchanged");

    shop.prepare("runsayer record");
    shop.prepare("runsayer label o02 fail");
    shop.edit("price.py", "return 1 ", "return 10 ");
    shop.run_both(&format!("runsayer diff --base HEAD {SUMMARIES}"));
    show_summaries(&mut shop);
    shop.run("runsayer diff --base HEAD --hold-out 25%");
    shop.snapshot("diff_changed");

    shop.run_both("runsayer approve --run o08 --by Ada");
    shop.run("runsayer approve 7");
    shop.run("runsayer approve 1 --note 'bulk discount'");
    shop.run("runsayer approve --run o05 --reject");
    shop.run_both("runsayer diff --base HEAD");
    shop.snapshot("approve");
}

#[test]
fn the_base_may_be_a_command() {
    let mut shop = Project::new("shop");
    let base = "python3 reference.py {quantity} {unit} {country}";
    shop.run_both(&format!("runsayer diff --base-command '{base}' --inputs few.csv"));
    shop.snapshot("diff_command");
}

#[test]
fn tests_that_change_vanish_or_are_new_are_listed() {
    let mut suite = Project::new("suite");
    suite.edit("test_cart.py", "def test_lane", "def flaky_lane");
    suite.commit();
    suite.edit("cart.py", "amount -= 5", "amount -= 10");
    suite.edit("test_cart.py", "test_small", "test_tiny");
    suite.edit("test_cart.py", "[10, 20]), 30", "[10, 20]), 31");
    suite.run_both(&format!("runsayer diff --base HEAD {SUMMARIES}"));
    show_summaries(&mut suite);
    suite.snapshot("diff_tests");
}

#[test]
fn a_fix_is_rejected_in_doubt_or_accepted() {
    let mut shop = Project::labelled_shop("some_labels.csv");
    shop.edit("price.py", "return 3", "return 4");
    shop.run_both(&format!("runsayer check-fix {SUMMARIES}"));
    show_summaries(&mut shop);
    shop.snapshot("check_fix_rejected");

    shop.edit("price.py", "return 4", "return 3");
    shop.edit("price.py", "return 1 ", "return 10 if quantity < 20 else 1 ");
    shop.run_both("runsayer check-fix");
    shop.snapshot("check_fix_unsure");

    shop.edit("price.py", "10 if quantity < 20 else 1 ", "10 ");
    shop.run_both("runsayer check-fix --markdown summary.md");
    shop.show("summary.md");
    shop.run("runsayer check-fix --reference 'python3 reference.py {quantity} {unit} {country}'");
    shop.snapshot("check_fix_accepted");
}
