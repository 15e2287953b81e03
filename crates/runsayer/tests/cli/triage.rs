//! `triage`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::two_bugs::{self, COUNT, truth};
use crate::support::{Project, rows};

fn names(list: &Value) -> Vec<&str> {
    rows(list).map(|(run, _)| run).collect()
}

fn clusters(list: &Value) -> BTreeMap<u64, BTreeSet<&str>> {
    let mut clusters = BTreeMap::<_, BTreeSet<_>>::new();
    for (run, row) in rows(list) {
        clusters.entry(row["cluster"].as_u64().unwrap()).or_default().insert(run);
    }
    clusters
}

fn is_to_the_islands(project: &Project, run: &str) -> bool {
    project.read(&format!("cases/{run}")).contains("islands")
}

#[test]
fn every_run_comes_once_and_next_follows_the_order_until_one_fails() {
    let project = two_bugs::recorded();
    let triage = project.json("triage");
    assert_eq!((names(&triage).len(), BTreeSet::from_iter(names(&triage)).len()), (COUNT, COUNT));
    for (run, row) in rows(&triage) {
        let members = &clusters(&triage)[&row["cluster"].as_u64().unwrap()];
        assert!(
            members.contains(row["typical"].as_str().unwrap()) && row["size"] == members.len(),
            "{run}"
        );
    }
    for run in &names(&triage)[..4] {
        assert_eq!(project.json("next")[0]["run"], *run);
        project.ok(&format!("label {run} pass"));
    }
    assert_eq!(clusters(&project.json("triage")), clusters(&triage));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_run_in_fifty_that_does_something_odd_is_among_the_first() {
    let project = Project::empty();
    project.write(
        "shift.py",
        "def worked(start, end):\n    minutes = end - start\n    return max(minutes, 0)\n",
    );
    let row = |at: usize| {
        let start = 300 + at * 37 % 400;
        format!("{start},{}\n", if at % 50 == 31 { at } else { start + 1 + at * 53 % 500 })
    };
    project.write("rows.csv", format!("start,end\n{}", (1..=150).map(row).collect::<String>()));
    project.ok("record --inputs rows.csv --call shift:worked");
    let triage = project.json("triage");
    let (_, odd) =
        rows(&triage).take(3).find(|(run, _)| ["31", "81", "131"].contains(run)).expect("early");
    assert_eq!(odd["size"], 3, "{odd}");
    project.ok("triage").printed("3 runs: `").printed("(shift.py:");
}

#[test]
fn a_failing_label_brings_its_like_forward() {
    let project = two_bugs::labelled(12);
    let triage = project.json("triage");
    assert!(names(&triage)[..8].iter().all(|run| truth(run) == "fail"), "{:?}", names(&triage));
    assert!(rows(&triage).skip(COUNT - 12).all(|(_, row)| !row["label"].is_null()));
}

#[test]
fn crashes_and_timeouts_come_first_one_for_each_cause() {
    let project = Project::empty();
    let source = "\
import time
def price(word):
    return {'a': 1, 'b': 2}[word]
def share(word):
    return 10 // int(word)
def wait():
    time.sleep(60)
word = input()
print(wait() if word == 'wait' else share(word) if word.isdigit() else price(word))
";
    project.write("main.py", source);
    for word in ["1", "2", "a", "b", "x", "y", "zz", "0", "00", "wait"] {
        project.write(&format!("cases/{word}"), word);
    }
    project.ok("record --timeout 2 --inputs cases -- python3 main.py");
    let triage = project.json("triage");
    assert_eq!(names(&triage)[..3], ["0", "wait", "x"]);
    let groups: Vec<_> = clusters(&triage).into_values().map(Vec::from_iter).collect();
    assert_eq!(groups[..3], [vec!["0", "00"], vec!["wait"], vec!["x", "y", "zz"]]);
    project
        .ok("triage")
        .printed("3 runs: exit 1 in `price` (main.py), such as: KeyError")
        .printed("timed out");
    project.ok("next").printed("ZeroDivisionError");
    project.ok("label 0 pass");
    assert_eq!(project.json("next")[0]["run"], "wait");
}

#[test]
fn the_runs_most_like_one_share_what_is_rare_about_it() {
    let project = two_bugs::recorded();
    assert!(is_to_the_islands(&project, "p03"));
    let like = project.json("triage --like p03 --count 3");
    assert!(
        names(&like).iter().all(|&run| run != "p03" && is_to_the_islands(&project, run)),
        "{like}"
    );
    assert_eq!(names(&like).len(), 3);
    project.run("triage --like p3").exited(2).said("did you mean");
}

#[test]
fn failing_runs_are_split_into_their_two_bugs_by_labels_or_by_the_oracle() {
    let project = two_bugs::recorded();
    project.run("triage --failing").exited(2).said("no run is labelled as failing");
    two_bugs::label(&project, 60, truth);
    for (command, runs) in [("status", 60), ("learn", COUNT)] {
        project.ok(command);
        let split = project.json("triage --failing");
        let failing = (0..runs).map(two_bugs::name).filter(|run| truth(run) == "fail");
        assert_eq!(names(&split).len(), failing.count());
        let whys: BTreeSet<_> = rows(&split).map(|(_, row)| row["why"].as_str().unwrap()).collect();
        let wanted = [
            "`grams > 900` was true (postage.py:6)",
            "`zone == \"islands\"` was true (postage.py:13)",
        ];
        assert_eq!(whys, wanted.into());
    }
}

#[test]
fn clustering_by_tokens_flags_the_small_clusters_and_lists_them_first() {
    let project = Project::empty();
    let row = |at: usize| match at {
        7 => "<b>?</b>,error: no such tag\n".to_owned(),
        0..10 => format!("add {at} apples,ok\n"),
        _ => format!("take {at} pears away,done\n"),
    };
    project.write("pairs.csv", format!("input,output\n{}", (0..20).map(row).collect::<String>()));
    project.ok("import pairs.csv");
    for linkage in ["single", "average", "complete"] {
        let triage = project.json(&format!("triage --linkage {linkage} --clusters 15%"));
        let sizes: Vec<_> = clusters(&triage).values().map(BTreeSet::len).collect();
        assert_eq!(sizes, [1, 9, 10]);
        assert!(rows(&triage).all(|(run, row)| row["small"] == (run == "8")), "{triage}");
    }
    project.run("triage --clusters 15").exited(2).said("as in 5% or 0.05");
    project.run("triage --method facts --linkage single").exited(2).said("--method tokens");
}

#[test]
fn one_run_alone_or_a_mix_of_captures_still_gives_every_run() {
    let project = Project::empty();
    project.write("one.csv", "input,output\n\x1b[2J,2\n");
    project.ok("import one.csv");
    for method in ["facts", "tokens"] {
        assert_eq!(names(&project.json(&format!("triage --method {method}"))), ["1"]);
    }
    let shop = Project::recorded_shop();
    shop.ok(&format!("import {}", project.path("one.csv").display()));
    assert_eq!(names(&shop.json("triage")).last(), Some(&"1"));
}
