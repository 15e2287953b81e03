//! Each learner's oracle: learning, explaining, judging and measuring it.

use crate::project::Project;

/// Learns with these options, and shows the oracle in every way.
fn learn_and_use(shop: &mut Project, options: &str) {
    shop.run_both(&format!("runsayer learn {options} --out oracle.toml"));
    shop.show("oracle.toml");
    shop.run_both("runsayer explain");
    shop.run_both("runsayer explain o12");
    shop.run("runsayer explain o01");
    shop.run("runsayer judge");
    shop.run("runsayer --json judge --store new --oracle oracle.toml --inputs odd.csv");
}

#[test]
fn rules_are_learned_and_used() {
    let mut shop = Project::labelled_shop("some_labels.csv");
    learn_and_use(&mut shop, "--learner rules");
    shop.snapshot("rules");

    shop.run_both("runsayer export --format csv --most-facts 4 --out tables");
    for table in ["facts", "labels", "verdicts"] {
        shop.show(&format!("tables/{table}.csv"));
    }
    shop.run("runsayer export --store new --format csv --out bare");
    shop.snapshot("export_csv");

    shop.run("runsayer learn --ignore 'discount|quantity' --ignore nothing --fact input:FR --fact output:x");
    shop.run("runsayer explain --all");
    shop.write("noise.csv", "run,verdict\no01,fail\no02,pass\no04,fail\no07,fail\no08,pass\no09,pass\no10,fail\no12,fail\n");
    shop.prepare("runsayer label --from noise.csv");
    shop.run_both("runsayer learn");
    shop.run_both("runsayer explain");
    shop.run_both("runsayer explain o20");
    shop.snapshot("rules_with_hints_and_noise");
}

#[test]
fn a_tree_is_learned_and_used() {
    let mut shop = Project::labelled_shop("some_labels.csv");
    learn_and_use(&mut shop, "--learner tree");
    shop.snapshot("tree");
}

#[test]
fn novelty_is_learned_and_used() {
    let mut shop = Project::labelled_shop("labels.csv");
    learn_and_use(&mut shop, "--learner novelty --false-alarms 10%");
    shop.snapshot("novelty");
}

#[test]
fn a_network_is_learned_and_used() {
    let mut shop = Project::labelled_shop("labels.csv");
    let network =
        "--learner neural --value-size 8 --trace-size 8 --layers 8 --rate 0.03 --epochs 10";
    // Each processor multiplies matrices in its own way, so only the verdicts are compared.
    shop.mask(r"( ?) *[+-]?\d+\.\d+(e-?\d+)?", "$1[float]");
    shop.mask(r" +\d+%", " [share]");
    shop.mask(r"hash is \w+", "hash is [hash]");
    shop.mask(r"safetensors = .*", "safetensors = [weights]");
    learn_and_use(&mut shop, network);
    shop.snapshot("neural");
    shop.run_both(&format!("runsayer eval {network} --splits 1 --shares 50% --ablation"));
    shop.snapshot("eval_neural");
}

#[test]
fn verdicts_are_written_for_a_build() {
    let mut shop = Project::labelled_shop("labels.csv");
    shop.prepare("runsayer learn --out oracle.toml");
    let judge = "runsayer judge --store new --oracle oracle.toml";
    let summaries = "--junit judge.xml --markdown judge.md";
    shop.run(&format!("{judge} --inputs odd.csv --all {summaries}"));
    shop.show("judge.xml");
    shop.show("judge.md");

    let known = shop.command(&format!("{judge} --json")).output().unwrap().stdout;
    shop.write("known.json", str::from_utf8(&known).unwrap());
    shop.run_both(&format!("{judge} --baseline known.json --max-unsure 0 {summaries}"));
    shop.show("judge.xml");
    shop.run("runsayer judge --baseline --markdown judge.md");
    shop.show("judge.md");

    shop.edit("price.py", "return 1 ", "return 10 ");
    shop.run_both(judge);
    shop.run_both(&format!("{judge} --inputs odd.csv --markdown judge.md"));
    shop.show("judge.md");
    shop.run(&format!("runsayer judge --oracle missing.toml {summaries}"));
    shop.show("judge.xml");
    shop.show("judge.md");
    shop.snapshot("judge");
}

#[test]
fn learners_are_measured() {
    let mut shop = Project::labelled_shop("labels.csv");
    shop.run_both("runsayer eval --splits 1 --budgets 8 --stopping --curve");
    shop.run_both("runsayer eval --learner tree --splits 1 --shares 40% --clustering");
    shop.run("runsayer eval --learner novelty --splits 1 --budgets 10 --ask random");
    shop.run(
        "runsayer eval --splits 2 --budgets 4,6 --from-nothing --wrong-labels 1 --most-runs 16",
    );
    shop.prepare("runsayer merge --store copy .runsayer");
    shop.run("runsayer eval --splits 1 --budgets 6 --shuffle-labels --test-on copy");
    shop.snapshot("eval");
}

#[test]
fn the_examples_of_a_property_are_explained() {
    let mut shop = Project::labelled_shop("labels.csv");
    // Only Hypothesis makes examples, so the store is told that the orders are examples of one.
    let store = rusqlite::Connection::open(shop.path(".runsayer/store.sqlite")).unwrap();
    let insert =
        "INSERT INTO provenance SELECT id, 'example', 'o02', NULL FROM runs WHERE name != 'o02'";
    store.execute(insert, []).unwrap();
    drop(store);
    shop.run_both("runsayer explain");
    shop.snapshot("property");
}
