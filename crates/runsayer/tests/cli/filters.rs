//! `--include`, `--exclude`, `--keep` and `--ignore-assertions`.

use serde_json::{Value, json};

use crate::judge_tree::verdicts;
use crate::support::Project;

const CASES: &str = "--inputs cases -- python3 main.py";
const QUANTITIES: [u32; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 30, 40, 50];

fn project() -> Project {
    let project = Project::python("filtered");
    for quantity in QUANTITIES {
        project.write(&format!("cases/{quantity}"), quantity.to_string());
    }
    project
}

fn label_large_orders_failing(project: &Project) {
    let rows = QUANTITIES
        .map(|quantity| format!("{quantity},{}\n", if quantity > 10 { "fail" } else { "pass" }));
    project.write("labels.csv", format!("run,verdict\n{}", rows.concat()));
    project.ok("label --from labels.csv");
}

/// The callee, arguments and result of each call.
fn calls(run: &Value) -> Value {
    let calls = run["calls"].as_array().unwrap().iter();
    calls.map(|call| json!([call["callee"], call["args"], call["result"]])).collect()
}

#[test]
fn show_has_only_what_was_chosen_and_says_so() {
    let project = project();
    project.ok(&format!("record --include discount --exclude tenth --keep arguments {CASES}"));
    let run = project.json("show 30");
    assert_eq!(calls(&run), json!([["shop.pricing.discount", [60], null]]));
    let rest = json!([run["lines"], run["kept"], run["sampled"], run["stdout"]]);
    assert_eq!(rest, json!([{}, ["calls", "arguments"], false, "54\n"]));
    project.ok("show 30").printed("Recorded with --keep calls,arguments.");
}

#[test]
fn the_file_has_a_key_for_each_filter_and_a_flag_replaces_it() {
    let project = project();
    let settings = "include = 'discount'\nexclude = ['tenth']\nkeep = ['results']\n";
    project.write("runsayer.toml", format!("{settings}ignore_assertions = true\n"));
    project.edit("shop/pricing.py", "    return tenth", "    assert amount < 99\n    return tenth");
    project.ok(&format!("record {CASES}"));
    assert_eq!(calls(&project.json("show 30")), json!([["shop.pricing.discount", [], 6]]));
    assert_eq!(project.json("show 50")["calls"][0].get("raised"), None);
    project.ok(&format!("record --include log_line --keep arguments --keep results {CASES}"));
    assert_eq!(calls(&project.json("show 30")), json!([["main.log_line", [54], null]]));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn runs_are_reused_only_under_the_same_filters_and_keep_their_labels() {
    let project = project();
    let reused = |flags: &str| project.json(&format!("record {flags} {CASES}"))["reused"].clone();
    assert_eq!(reused("--include Cart --include tenth"), 0);
    project.ok("label 30 fail");
    assert_eq!(reused("--include tenth --include Cart"), QUANTITIES.len());
    for flags in ["--include Cart", "--exclude Cart", "--keep calls", "--ignore-assertions"] {
        assert_eq!(reused(flags), 0, "{flags}");
    }
    assert!(project.labels().contains("30=fail"));
}

#[test]
fn judge_records_with_the_oracles_filters_and_is_unsure_of_other_runs() {
    let project = project();
    let filters = "--include 'disc*' --exclude tenth --keep calls,results --ignore-assertions";
    project.ok(&format!("record {filters} {CASES}"));
    label_large_orders_failing(&project);
    project.ok("learn --learner tree --out oracle.toml");
    project.write("new/large", "60");
    project.write("new/small", "4");

    let (judge, new) =
        ("--store other judge --oracle oracle.toml", "--inputs new -- python3 main.py");
    project.ok(&format!("--store other record {new}"));
    project.run(judge).exited(1).printed(&format!("needs a recording with just `{filters}`"));
    let ran = project.run(&format!("{judge} --json {new}")).exited(1);
    assert_eq!(verdicts(&ran), "large=fail small=pass");
    let run = project.json("--store other show large");
    assert_eq!(calls(&run), json!([["shop.pricing.discount", [], 12]]));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn every_learner_and_triage_work_on_pruned_and_on_empty_traces() {
    let project = project();
    for flags in ["--keep calls", "--keep branches", "--keep values", "--include discount"] {
        project.ok(&format!("record {flags} {CASES}"));
        label_large_orders_failing(&project);
        assert_eq!(project.json("triage").as_array().unwrap().len(), QUANTITIES.len());
        for learner in ["rules", "tree", "novelty"] {
            project.ok(&format!("learn --learner {learner}"));
            let verdicts = verdicts(&project.run("judge --json"));
            assert!(!verdicts.starts_with("1=other-"), "{flags} {learner}: {verdicts}");
            if learner == "tree" {
                assert!(verdicts.contains("3=pass 30=fail"), "{flags}: {verdicts}");
            }
        }
    }
}

#[test]
fn a_slip_is_refused_before_anything_is_recorded() {
    let project = project();
    let record = |flags: &str| project.run(&format!("record {flags} {CASES}"));
    record("--include Cart,total").exited(2).said("give each pattern on its own");
    record("--exclude ''").exited(2).said("names nothing");
    record("--keep args").exited(2).said("choose from calls, arguments");
    record("--black-box --keep calls").exited(2).said("cannot be used with");
    project.write("runsayer.toml", "jobs = 1\nexclude = ['a..b']\n");
    record("").exited(2).said("line 2: the pattern \"a..b\"");
    project.write("runsayer.toml", "keep = ['calls', 'locals']\n");
    record("").exited(2).said("line 1: \"locals\" is no kind to keep");
    assert!(!project.path(".runsayer").exists());
}

#[test]
fn a_misspelt_pattern_is_named() {
    let project = project();
    let record = |flags: &str| project.run(&format!("record {flags} {CASES}"));
    record("--exclude cart").exited(0).said("warning[pattern-unmatched]: --exclude \"cart\"");
    record("--include cart").exited(3).said("--include \"cart\"").said("leave no function");
}
