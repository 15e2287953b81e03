//! `record --black-box`.

use serde_json::json;

use crate::support::{Project, rows};

/// Wrong for a negative number.
const ROOT: &str = "awk '{ print ($1 < 0 ? 0 : int(sqrt($1))) }'";

fn number(at: i64) -> i64 {
    if at % 6 == 1 { -at * 13 } else { 5 + at * at * 31 % 977 }
}

#[test]
fn a_program_in_any_language_gets_an_oracle_from_its_input_and_output() {
    let project = Project::empty();
    (0..60).for_each(|at| project.write(&format!("cases/{at}"), format!("{}\n", number(at))));
    project.ok(&format!("record --black-box --inputs cases -- {ROOT}"));
    let run = project.json("show 0");
    assert_eq!(json!([run["input"], run["stdout"], run["lines"]]), json!(["5\n", "2\n", {}]));
    project.write("right.awk", "{ print ($1 < 0 ? \"none\" : int(sqrt($1))) }");
    project.ok("label --reference 'awk -f right.awk' --budget 16");
    project.ok("learn --out oracle.toml");

    (100..130).for_each(|at| project.write(&format!("new/{at}"), format!("{}\n", number(at))));
    let judge = format!("--store other judge --json --oracle oracle.toml --inputs new -- {ROOT}");
    for (run, row) in rows(&project.run(&judge).exited(1).json()) {
        assert_eq!(
            row["p_fail"].as_f64().unwrap() >= 0.5,
            number(run.parse().unwrap()) < 0,
            "{row}"
        );
    }
}

#[test]
fn every_input_runs_again_since_the_code_is_not_known() {
    let project = Project::empty();
    project.write("cases/a", "");
    project.write("runsayer.toml", "command = 'sh main.sh'\ninputs = 'cases'\nblack_box = true\n");
    project.write("main.sh", ". ./library.sh\n");
    for word in ["old", "new"] {
        project.write("library.sh", format!("echo {word}; exit 3\n"));
        project.ok("record");
        let run = project.json("show a");
        assert_eq!(json!([run["stdout"], run["exit"]]), json!([format!("{word}\n"), 3]));
    }
    project.run("record --no-inputs").exited(2).said("--inputs");
    project.run("record -- ./missing").exited(3).said("cannot start");
    project.ok("record -- date +%N").said("warning[behaviour-varies]");
}

#[test]
fn an_oracle_of_traces_is_unsure_of_a_black_box_but_not_the_other_way_round() {
    let project = Project::recorded_shop();
    project.ok("--store blind record --black-box --inputs cases -- python3 price.py {}");
    project.write("labels.csv", "run,verdict\n3,pass\n10,fail\n12,pass\n");
    for store in [".runsayer", "blind"] {
        project.ok(&format!("--store {store} label --from labels.csv"));
        project.ok(&format!("--store {store} learn --learner tree --out {store}.toml"));
    }
    project.ok("--store blind learn --out blind.toml");
    let judge = |store: &str, oracle: &str| {
        project.run(&format!("--store {store} judge --json --oracle {oracle}.toml")).json()
    };
    assert!(rows(&judge("blind", ".runsayer")).all(|(_, row)| row["doubt"] == "not-traced"));
    assert_eq!(judge(".runsayer", "blind"), judge("blind", "blind"));
}

#[test]
fn a_program_that_cannot_be_traced_is_pointed_to_it() {
    let project = Project::empty();
    project.write("cases/a", "1");
    project.run("record --inputs cases -- cat").exited(3).said("--black-box");
}
