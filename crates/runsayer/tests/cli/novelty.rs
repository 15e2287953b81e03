//! `learn --learner novelty`.

use crate::support::two_bugs::{self, RECORD, truth};
use crate::support::{Project, rows};

const SHIFT: &str = "\
def worked(start, end):
    minutes = end - start
    return max(minutes, 0)
";

fn shifts(numbers: std::ops::Range<usize>) -> String {
    let row = |at: usize| {
        let start = 300 + at * at * 37 % 401;
        format!("s{at},{start},{}\n", start + 60 + at * 53 % 499)
    };
    format!("id,start,end\n{}", numbers.map(row).collect::<String>())
}

fn trusted_shifts() -> Project {
    let project = Project::empty();
    project.write("shift.py", SHIFT);
    project.write("runsayer.toml", "call = 'shift:worked'\nid = 'id'\n");
    project.write("known.csv", shifts(0..200));
    project.ok("record --inputs known.csv");
    project.run("learn --learner novelty").exited(2).said("label --check true");
    project.ok("label --check true");
    project
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_run_that_breaks_what_always_held_is_flagged_with_the_reason() {
    let project = trusted_shifts();
    project.run("learn").exited(2).said("--learner novelty");
    project.ok("learn --learner novelty --out oracle.toml").printed("200 passing runs");
    project.ok("explain --oracle oracle.toml").printed("was positive").printed("shift.py:");
    project.write("new.csv", "id,start,end\nnight,650,120\nendless,400,90000000\nbroken,400,\n");
    let judged = project
        .run("--store new judge --json --oracle oracle.toml --inputs new.csv")
        .exited(1)
        .json();
    let whys: Vec<_> = rows(&judged).map(|(_, row)| row["why"].as_str().unwrap()).collect();
    assert!(rows(&judged).all(|(_, row)| row["verdict"] == "fail"), "{judged}");
    assert!(
        whys[0].starts_with("the run crashed") && whys[1].contains("result of `worked` was"),
        "{whys:?}"
    );
    assert!(whys[2].ends_with("), as in no passing run that got there"), "{whys:?}");
    project
        .ok("--store new explain night --oracle oracle.toml")
        .printed("was negative (here -530)");
}

#[test]
#[ignore = "slow; run scripts/test"]
fn the_rate_of_false_alarms_holds_on_new_passing_runs_whatever_is_ignored() {
    let project = trusted_shifts();
    project.write("new.csv", shifts(1000..1400));
    let alarms = |options: &str| {
        project.ok(&format!("learn --learner novelty --out oracle.toml {options}"));
        let judged =
            project.run("--store new judge --json --oracle oracle.toml --inputs new.csv").json();
        assert!(
            rows(&judged)
                .all(|(_, row)| (row["p_fail"].as_f64().unwrap() >= 0.5)
                    == (row["verdict"] == "fail"))
        );
        rows(&judged).filter(|(_, row)| row["verdict"] == "fail").count()
    };
    let (few, many) = (alarms("--false-alarms 1%"), alarms("--false-alarms 0.1"));
    assert!(few <= 12 && few < many && many <= 60, "{few} and {many} of 400");
    assert!(alarms("--ignore 'was positive'") <= 40);
    project.run("learn --false-alarms 5%").exited(2).said("--learner novelty");
    project.ok("learn --learner novelty --false-alarms 0.1%").said("warning[poor-oracle]");
}

#[test]
fn a_path_that_no_passing_run_took_is_flagged_and_eval_agrees() {
    let project = two_bugs::recorded();
    two_bugs::label(&project, 70, |run| if truth(run) == "pass" { "pass" } else { "skip" });
    project.ok("learn --learner novelty");
    let judged = project.run(&format!("judge --json {RECORD}")).exited(1).json();
    let failing = Vec::from_iter(rows(&judged).filter(|(run, _)| truth(run) == "fail"));
    assert!(!failing.is_empty());
    for (_, row) in failing {
        assert!(
            row["verdict"] == "fail" && row["why"].as_str().unwrap().contains("was true"),
            "{row}"
        );
    }
    two_bugs::label(&project, two_bugs::COUNT, truth);
    let scores = project.json("eval --learner novelty --ask random --budgets 50");
    assert!(scores["budgets"][0]["learner"]["recall"].as_f64().unwrap() > 0.6, "{scores}");
}

#[test]
fn a_silent_suite_does_not_make_every_program_that_prints_novel() {
    let project = Project::empty();
    project.write("shift.py", SHIFT);
    let test = |at: usize| {
        format!(
            "    def test_{at}(self):\n        assert worked({}, {}) > 0\n",
            300 + at,
            400 + at * 9
        )
    };
    let tests: String = (0..30).map(test).collect();
    project.write(
        "test_shift.py",
        format!("import unittest\nfrom shift import worked\nclass T(unittest.TestCase):\n{tests}"),
    );
    project.ok("record -- python3 -m unittest").printed("learn --learner novelty");
    project.ok("learn --learner novelty");
    project.write("new.csv", "id,start,end\nday,310,490\nnight,650,120\n");
    let judged = project.run("judge --json --inputs new.csv --id id --call shift:worked").json();
    assert_eq!(
        (&judged[0]["verdict"], &judged[1]["verdict"]),
        (&"pass".into(), &"fail".into()),
        "{judged}"
    );
}
