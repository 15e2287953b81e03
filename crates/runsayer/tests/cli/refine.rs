//! `refine`.

use runsayer_test_support::files_below;
use serde_json::{Value, json};

use crate::support::terminal::Terminal;
use crate::support::{Project, names, rows, two_bugs};

const TRUSTED: &str = "--reference 'python3 trusted.py {}'";

/// `two_bugs`, of which a store knows only one parcel that is too heavy, and one that is fine.
fn two_parcels() -> Project {
    let project = two_bugs::unrecorded();
    project.write("two/heavy.txt", "950 north 120\n");
    project.write("two/light.txt", "40 city 7\n");
    project.ok("record --source postage.py --inputs two -- python3 main.py {}");
    project.ok("label heavy.txt fail");
    project.ok("label light.txt pass");
    project
}

fn grams(example: &Value) -> i64 {
    example["input"].as_str().unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "slow; run scripts/test"]
fn two_inputs_and_a_reference_give_an_oracle_for_unseen_ones_and_a_pair_across_the_edge() {
    let project = two_parcels();
    project.write("counted.sh", "echo >> calls; exec python3 trusted.py $1");
    let refined = project
        .json("refine --unconfined --reference 'sh counted.sh {}' --budget 16 --out oracle.toml");
    assert!((12..=16).contains(&project.read("calls").len()));
    assert!(grams(&refined["smallest_failing"]) > 900, "{refined:#}");
    assert!(grams(&refined["nearest_passing"]) <= 900, "{refined:#}");
    let files = files_below(&project.path(".runsayer/refined"));
    assert_eq!(json!(files.len()), refined["kept"]);
    assert!(files.iter().all(|file| file.extension().unwrap() == "txt"));

    let judge = format!("--store unseen --json judge --oracle oracle.toml {}", two_bugs::RECORD);
    let judged = project.run(&judge).json();
    let mainland =
        rows(&judged).filter(|(run, _)| !project.read(&format!("cases/{run}")).contains("islands"));
    let is_wrong = |(run, row): &(&str, &Value)| {
        (row["p_fail"].as_f64() >= Some(0.5)) != (two_bugs::truth(run) == "fail")
    };
    assert!(mainland.filter(is_wrong).count() <= 4, "{judged}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_other_failures_among_the_users_own_inputs_are_found() {
    let project = two_bugs::recorded();
    let is_heavy = |run: &String| {
        project.read(&format!("cases/{run}")).starts_with("10") && two_bugs::truth(run) == "fail"
    };
    let known = (0..two_bugs::COUNT).map(two_bugs::name).find(is_heavy).unwrap();
    project.ok(&format!("label {known} fail"));
    let refined = project.json(&format!("refine {TRUSTED} --budget 20"));
    let found = names(&refined["found"]);
    assert!(
        found.len() >= 2 && found.iter().all(|run| two_bugs::truth(run) == "fail"),
        "{refined:#}"
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_same_seed_makes_the_same_inputs_and_nobody_is_asked_without_a_terminal() {
    let [first, second] = [(); 2].map(|()| {
        let project = two_parcels();
        assert_eq!(project.json("refine --jaccard 0.2")["labelled"], json!([]));
        project.labels()
    });
    assert!(first == second && first.matches("refined/").count() > 20, "{first}\n{second}");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_generator_and_a_fuzzers_folder_supply_inputs() {
    let project = two_parcels();
    project.write("queue/id:000001", "77 west 1\n");
    project.write("queue/id:000002", "not a parcel\n");
    let refined = project.json("refine --no-edits --from queue --generator 'echo {seed} south 3'");
    assert_eq!(refined["invalid"], 1);
    let inputs = files_below(&project.path(".runsayer/refined")).into_iter();
    let inputs: Vec<_> = inputs.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    assert!(
        inputs.iter().all(|input| input.ends_with(" south 3\n") || input == "77 west 1\n"),
        "{inputs:?}"
    );
    assert!(inputs.len() > 10 && inputs.contains(&"77 west 1\n".into()), "{inputs:?}");
    project.run("refine --generator false").exited(2).said("the generator failed");
    project.run("refine --generator true").exited(2).said("made no input");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn rows_keep_their_id_and_are_shrunk_on_request() {
    let project = Project::python("wrong_discount");
    let row =
        |quantity| format!(r#"{{"order": "o{quantity}", "quantity": {quantity}, "price": 1250}}"#);
    project.write("orders.jsonl", [3, 9, 10, 11, 12].map(row).join("\n"));
    project.ok("record --inputs orders.jsonl --id order --call shop:total");
    project.ok("label o10 fail");
    assert_eq!(project.json("refine --shrink o10")["nearest_passing"], Value::Null);
    project.ok("label --reference trusted:total");
    let shrunk = project.json("refine --shrink o10 --reference trusted:total");
    let small: Value = shrunk["smallest_failing"]["input"].as_str().unwrap().parse().unwrap();
    assert!(small["quantity"] == 10 && small["price"] != 1250, "{shrunk:#}");
    project.ok("refine --reference trusted:total --budget 4").printed("A small input that fails");
    let runs = project.json("runs");
    let (made, _) = rows(&runs).find(|(run, _)| run.starts_with("refined/")).unwrap();
    let input: Value =
        project.json(&format!("show {made}"))["input"].as_str().unwrap().parse().unwrap();
    assert!(
        input["order"].as_str().is_none_or(|id| ["o3", "o9", "o10", "o11", "o12"].contains(&id))
    );
}

#[test]
fn a_person_answers_with_one_key_and_may_stop_early() {
    let project = two_parcels();
    let mut terminal = Terminal::start(project.command("refine --by Ada"));
    let (first, _) = (terminal.run(), terminal.press("f"));
    assert!(terminal.press("q").contains("Labelled 1 run: 1 fail"), "{}", terminal.screen);
    assert_eq!(terminal.close(), Some(0));
    project.ok(&format!("show {first}")).printed("fail (Ada)");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_broken_reference_a_changed_program_or_a_store_of_tests_changes_nothing() {
    let project = two_parcels();
    let before = project.labels();
    project
        .run("refine --reference 'python3 missing.py {}'")
        .exited(2)
        .said("failed on every input");
    project.run("refine --reference 'no-such-program {}'").exited(2);
    two_bugs::mend_weight(&project);
    project.run(&format!("refine {TRUSTED}")).exited(2).said("record it again");
    assert_eq!(project.labels(), before);
    assert!(!project.path(".runsayer/refined").exists());

    let suite = Project::python("flaky_turns");
    suite.ok("record -- python3 -m unittest");
    suite.run("refine").exited(2).said("--inputs");
}
