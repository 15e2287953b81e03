//! Making runs, looking at them, and looking after the store.

use crate::project::Project;

#[test]
fn a_corpus_is_recorded_listed_and_shown() {
    let mut shop = Project::new("shop");
    shop.run("runsayer record --inputs few.csv");
    shop.run_both("runsayer record --inputs few.csv");
    shop.run("runsayer record --inputs odd.csv --include total --include nowhere --redact pin");
    shop.run("runsayer --json record --inputs odd.csv --force --keep arguments");
    shop.run("runsayer record --store one --no-inputs -- python3 main.py x 1 UK");
    shop.snapshot("record");

    shop.prepare("runsayer label o02 fail --note 'too dear' --by Ada");
    shop.prepare("runsayer label o03 skip");
    shop.run_both("runsayer runs");
    shop.run_both("runsayer show o02");
    shop.run_both("runsayer show typo");
    shop.snapshot("runs_and_show");

    shop.mask(r"\d+ KB", "[size] KB");
    shop.mask(r#"("bytes_\w+":)\d+"#, "$1[size]");
    shop.run_both("runsayer gc --dry-run");
    shop.run_both("runsayer gc");
    shop.snapshot("gc");
}

#[test]
fn every_kind_of_value_and_ending_is_shown() {
    let mut project = Project::new("values");
    project.run("runsayer record --unconfined --inputs rows.jsonl --id how --call kinds:act");
    project.run_both("runsayer show values");
    project.run_both("runsayer show killed");
    project.run("runsayer show exits --all");
    project.run_both("runsayer show secret");
    project.run_both("runsayer triage");
    project.run_both("runsayer next");
    project.snapshot("values");
}

#[test]
fn a_black_box_has_only_its_output() {
    let mut project = Project::new("values");
    project.write(
        "write.py",
        "import sys\nopen(sys.argv[1], 'w').write('written\\n')\nprint('done')\n",
    );
    project.write("cases/one", "abc\n");
    project
        .run("runsayer record --black-box --unconfined --inputs cases -- python3 write.py {out}");
    project.run_both("runsayer show one");
    project.mask("z{100,}", "[many z]");
    project.write("write.py", "print('z' * 1_100_000)\n");
    project.prepare("runsayer record --black-box --unconfined --inputs cases -- python3 write.py");
    project.run_both("runsayer show one");
    project.snapshot("black_box");
}

#[test]
fn tests_are_labelled_by_their_outcomes_and_a_flaky_one_is_explained() {
    let mut suite = Project::new("suite");
    suite.run_both("runsayer record");
    suite.run("runsayer runs");
    suite.run_both("runsayer show test_cart.CartTest.test_large");
    suite.run_both("runsayer label --from report.xml");
    suite.snapshot("tests");

    suite
        .run("runsayer record --store flaky --repeat 4 -- python3 run_tests.py CartTest.test_lane");
    suite.run_both("runsayer explain --store flaky");
    suite.prepare("runsayer learn --store flaky");
    suite.run("runsayer explain --store flaky");
    suite.snapshot("flaky_test");

    suite.write("gate.py", "import cart\n\ncart.lane(1)\nraise SystemExit('too slow')\n");
    suite.run_both("runsayer record --store gate -- python3 gate.py");
    suite.edit("test_cart.py", "import cart", "raise SystemExit('no tests today')");
    suite.run("runsayer record");
    suite.run_both("runsayer runs");
    suite.snapshot("failed_command");
}

#[test]
fn rows_are_imported() {
    let mut project = Project::new("values");
    project.run_both("runsayer import pairs.csv --input word --output shout --exit status");
    project.run_both("runsayer show c");
    project.write("pairs.jsonl", "{\"input\": \"1 2\", \"output\": \"3\"}\n");
    project.run_both("runsayer import pairs.jsonl");
    project.run("runsayer import pairs.csv --output missing");
    project.snapshot("import_rows");
}

#[test]
fn traces_are_exported_and_imported_and_stores_are_merged() {
    let mut shop = Project::new("shop");
    shop.prepare("runsayer record --inputs few.csv");
    shop.prepare("runsayer label o01 pass");
    shop.prepare("runsayer label o02 fail --by Ada --note 'too dear'");
    shop.run_both("runsayer export o01");
    shop.run("runsayer export o01 --unsigned");
    shop.run("runsayer export o01 --visited");
    shop.run("runsayer export --out traces");
    shop.run("runsayer --json export --out two o01 o03");
    shop.show("traces/fail/o02.trace");
    shop.run_both("runsayer import --store imported --format trace-text traces");
    shop.snapshot("text_traces");

    shop.prepare("runsayer record --store other --inputs few.csv");
    shop.prepare("runsayer record --store other --inputs odd.csv");
    shop.prepare(
        "runsayer label --store other --reference 'python3 main.py {quantity} {unit} {country}'",
    );
    shop.run_both("runsayer merge other");
    shop.run("runsayer merge nowhere");
    shop.snapshot("merge");
}

#[test]
fn common_mistakes_say_what_to_do() {
    let mut shop = Project::new("shop");
    shop.run_both("runsayer runs");
    shop.run("runsayer explain");
    shop.run("runsayer record --inputs missing");
    shop.run("runsayer record --inputs few.csv --id nothing");
    shop.run("runsayer record --inputs few.csv -- python3 main.py {colour}");
    shop.run_both("runsayer record --no-inputs -- no-such-program");
    shop.run("runsayer record --no-inputs --source check.py -- python3 main.py 1 1 UK");
    shop.prepare("runsayer record --inputs few.csv");
    shop.run("runsayer show o1");
    shop.run("runsayer label o01");
    shop.run("runsayer learn");
    shop.run("runsayer judge");
    shop.run("runsayer judge --oracle labels.csv");
    shop.run("runsayer eval");
    shop.run("runsayer approve 1");
    shop.run("runsayer report --diff");
    shop.run("runsayer runs --mutants");
    shop.run("runsayer report --out price.py");
    shop.run_both("runsayer label o01 maybe");
    shop.edit("runsayer.toml", "sources", "source");
    shop.run("runsayer record");
    shop.snapshot("errors");
}
