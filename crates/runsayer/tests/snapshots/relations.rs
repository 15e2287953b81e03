//! Metamorphic relations.

use crate::project::Project;

const CALLS: &str = "--unconfined --trials 10 --timeout 60";

#[test]
fn relations_are_checked() {
    let mut maths = Project::new("maths");
    let check = format!("relations check stats.py {CALLS} --relations relations.toml");
    maths.run(&format!("runsayer --json {check}"));
    maths.run(&format!("runsayer {check} --emit test_stats.py"));
    maths.mask(r"(?s)(\ndef test_.*?\n)\n\ndef test_.*", "$1# … and more tests\n");
    maths.show("test_stats.py");
    maths.snapshot("relations_check");
}

#[test]
fn relations_are_predicted_from_graphs() {
    let mut maths = Project::new("maths");
    maths.run_both("runsayer relations predict stats.py --unconfined");
    maths.run_both("runsayer relations graph stats.py --unconfined --in first");
    maths.run_both("runsayer relations graph stats.py --unconfined --in mean --calls --out graphs");
    maths.snapshot("relations_predict");
}

#[test]
fn a_model_is_trained_and_measured() {
    let mut maths = Project::new("maths");
    // Chains of operations, of which those that add are permutative.
    let mut labels = String::from("function,library,permutative,additive\n");
    for number in 0..24 {
        let adds = number % 2;
        let operation = ["load", "+"][adds];
        let chain = (0..2 + number / 2)
            .map(|at| format!("{at} [label=\"{operation}\"]; {at} -> {};", at + 1));
        maths.write(
            &format!("graphs/f{number}.dot"),
            &format!("digraph {{ {} }}", String::from_iter(chain)),
        );
        labels += &format!(
            "f{number},{},{adds},{}\n",
            ["ours", "theirs"][number / 12],
            u8::from(number > 0)
        );
    }
    maths.write("labels.csv", &labels);
    let graphs = "graphs --labels labels.csv";
    maths.run_both(&format!("runsayer relations train {graphs} --out ours.model"));
    maths.run_both(&format!("runsayer relations eval {graphs} --folds 2 --repeats 1"));
    maths.run_both(&format!("runsayer relations eval {graphs} --hold-out"));
    maths.run_both(&format!("runsayer relations eval {graphs} --repeats 2 --shares 50%"));
    maths.run(&format!(
        "runsayer relations check stats.py {CALLS} --model ours.model --in mean --all"
    ));
    maths.run(&format!("runsayer relations check stats.py {CALLS} --model ours.model --in greet"));
    maths.snapshot("relations_train");
}
