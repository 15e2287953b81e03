//! `--learner neural`, with a small network, and the paper's experiments in `eval`.

use serde_json::Value;

use crate::support::Project;

const SMALL: &str = "--learner neural --value-size 16 --trace-size 16 --layers 16 --rate 0.01";
const PROGRAM: &str = "def rate(zone):
    return -1 if zone == 'x' else 2

def weight(grams):
    return grams // 10

grams, zone = input().split()
print(weight(int(grams)) * rate(zone))
";

/// A run fails when its zone is `x`. `first` is the least weight.
fn record(project: &Project, store: &str, first: usize) {
    let mut labels = "run,verdict\n".to_owned();
    for (grams, zone) in (first..first + 60).zip(["x", "a", "b"].into_iter().cycle()) {
        project.write(&format!("in{first}/{grams}"), format!("{} {zone}", grams * 37 % 101));
        labels += &format!("{grams},{}\n", if zone == "x" { "fail" } else { "pass" });
    }
    project.write("labels.csv", labels);
    project.ok(&format!("--store {store} record --inputs in{first} -- python3 post.py"));
    project.ok(&format!("--store {store} label --from labels.csv"));
}

fn post() -> Project {
    let project = Project::empty();
    project.write("post.py", PROGRAM);
    record(&project, ".runsayer", 0);
    project
}

#[test]
fn a_network_judges_another_stores_runs_names_the_call_and_survives_a_rename() {
    let project = post();
    project.ok(&format!("learn {SMALL} --out net.toml")).printed("Trained a network on 20 failing");
    let mut one_core = project.command(&format!("learn {SMALL} --out again.toml"));
    assert!(one_core.env("RAYON_NUM_THREADS", "1").output().unwrap().status.success());
    assert!(project.read("net.toml") == project.read("again.toml"));
    project.ok(&format!("learn {SMALL} --seed 1 --out again.toml"));
    assert!(project.read("net.toml") != project.read("again.toml"));

    assert_eq!(project.json("explain --oracle net.toml")["calls"][0]["callee"], "rate");
    project
        .ok("explain --oracle net.toml 0")
        .printed("towards fail")
        .printed("rate(zone=\"x\") -> -1");

    project.edit("post.py", "rate(", "tariff(");
    record(&project, "later", 60);
    let judged = project.run("--store later judge --oracle net.toml --json").exited(1).json();
    assert!(
        judged.as_array().unwrap().iter().all(|run| run["verdict"] == run["label"]),
        "{judged}"
    );
    let scores = project.json(&format!("eval {SMALL} --test-on later --splits 1"));
    assert_eq!(
        (&scores["split_by"], &scores["budgets"][0]["budget"]),
        (&"store".into(), &60.into())
    );
}

#[test]
fn senseless_options_and_damaged_weights_are_refused() {
    let project = post();
    project.run("learn --layers 8").exited(2).said("--learner neural");
    project.run("learn --learner neural --trace-size 0").exited(2).said("from 1 to");
    project
        .run("learn --learner neural --trace-size 1024 --value-size 1024")
        .exited(2)
        .said("smaller");
    project.run("eval --test-on ./.runsayer").exited(2).said("give another");
    project.ok(&format!("learn {SMALL} --rare 1000")).said("lower --rare");
    project.run("eval --ablation").exited(2).said("--learner neural");
    project
        .ok(&format!("learn {SMALL} --paper --epochs 1 --without arguments,results --out net.toml"))
        .said("poor-oracle");
    let file = project.read("net.toml");
    for (from, to) in
        [("trace_size = 16", "trace_size = 17"), ("safetensors = \"", "safetensors = \"AAAA")]
    {
        project.write("bad.toml", file.replace(from, to));
        project.run("judge --oracle bad.toml").exited(2).said("is damaged: the weights");
    }
}

#[test]
fn eval_has_shares_a_curve_ablations_and_the_clustering() {
    let project = post();
    let options = "--shares 30%,50% --splits 2 --ablation --clustering --without results";
    let evaluation = project.json(&format!("eval {SMALL} {options}"));
    let (half, mcc) = (&evaluation["budgets"][1], |scores: &Value| scores["mcc"].as_f64().unwrap());
    assert_eq!((&evaluation["budgets"][0]["budget"], &half["budget"]), (&18.into(), &30.into()));
    assert!(mcc(&half["learner"]) > 0.9 && mcc(&half["without"]["names"]) > 0.8, "{half}");
    // Only the zone tells, and every run makes the same calls.
    assert_eq!(
        [mcc(&half["without"]["arguments"]), mcc(&evaluation["clustering"]["scores"])],
        [0.0; 2]
    );
    let recalls =
        half["curve"].as_array().unwrap().iter().map(|point| point["recall"].as_f64().unwrap());
    assert!(recalls.is_sorted_by(|a, b| a >= b));
    let text = project.ok("eval --learner tree --shares --curve");
    text.printed("15 splits").printed("5%     10%").printed("Precision / recall");
}
