//! `record --each FUNCTION` in Python: what a call's run holds, and which calls are kept.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use runsayer_store::Store;
use runsayer_test_support::{default_python, pythons};
use runsayer_trace::{Ending, Exit, Run, Units, Value as TraceValue};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::support::{Project, rows};

struct Calls {
    runs: Vec<Run>,
    units: Units,
}

impl Calls {
    fn stored_in(project: &Project) -> Self {
        let store = Store::open(&project.path(".runsayer")).unwrap();
        let entries = store.entries().unwrap();
        let units = store.units(&entries).unwrap();
        Self {
            runs: entries.iter().map(|entry| store.run(entry, &units).unwrap()).collect(),
            units,
        }
    }

    /// The one whose input has this field.
    #[track_caller]
    fn with(&self, field: &str, value: i64) -> &Run {
        let found = Vec::from_iter(self.runs.iter().filter(|run| input(run)[field] == value));
        assert_eq!(found.len(), 1, "runs with {field} = {value}");
        found[0]
    }

    /// What `note` returned in it.
    fn notes(&self, run: &Run) -> Vec<i64> {
        let calls = run.trace.calls(&self.units).into_iter();
        let notes = calls.filter(|call| self.units.function(call.callee).name == "note");
        let number = |ending| match ending {
            Ending::Returned(&TraceValue::Int(number)) => number,
            other => panic!("{other:?}"),
        };
        notes.map(|call| number(call.ending)).collect()
    }
}

fn input(run: &Run) -> Value {
    serde_json::from_slice(&run.input).unwrap()
}

fn result(run: &Run) -> Value {
    serde_json::from_slice(&run.behaviour.result.as_ref().unwrap().start).unwrap()
}

fn shop(script: &str) -> Project {
    let project = Project::python("each_call");
    project
        .write("job.py", format!("import asyncio, sys, threading\nfrom shop import *\n{script}\n"));
    project
}

/// Records the script on each interpreter.
fn on_each_python(function: &str, script: &str, check: impl Fn(&Calls)) {
    for python in pythons() {
        let project = shop(script);
        let ran =
            project.ok(&format!("record --each {function} -- {} job.py", python.path.display()));
        assert!(!ran.stdout.contains("failed"), "{}", ran.stdout);
        let calls = Calls::stored_in(&project);
        assert!(calls.runs.iter().all(|run| run.complete));
        check(&calls);
    }
}

fn keeps_what_it_expects(script: &str, python: &str) {
    let project = Project::python("each_call");
    let ran = project.ok(&format!("record --each {script}:keep -- {python} {script}.py"));
    assert!(!ran.stdout.contains("failed"), "{}", ran.stdout);
    // Two ways to write one float must count as equal.
    fn normal(value: Value) -> Value {
        match value {
            Value::Number(number) if number.as_str().contains(['.', 'e']) => json!(number.as_f64()),
            Value::Array(items) => items.into_iter().map(normal).collect(),
            Value::Object(fields) => {
                fields.into_iter().map(|(key, item)| (key, normal(item))).collect()
            }
            other => other,
        }
    }
    let expected: BTreeMap<String, Value> =
        serde_json::from_str(&project.read("expected.json")).unwrap();
    let runs = Calls::stored_in(&project).runs;
    assert_eq!(runs.len(), expected.len());
    for run in &runs {
        let name = input(run)["name"].as_str().unwrap().to_owned();
        assert_eq!(
            normal(input(run)["value"].take()),
            normal(expected[&name].clone()),
            "{name} on {python}"
        );
        assert_eq!(result(run), Value::Null, "{name} on {python}");
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn arguments_are_kept_whole_without_running_the_program_s_code() {
    for python in pythons() {
        keeps_what_it_expects("values", python.path.to_str().unwrap());
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn random_data_is_kept_as_the_json_that_it_is() {
    keeps_what_it_expects("random_values", default_python().path.to_str().unwrap());
}

#[test]
#[ignore = "slow; run scripts/test"]
fn each_outermost_call_is_a_run_with_its_result_and_what_it_printed() {
    let script = "print('outside'); note(0)
for qty in (3, 3, 3, 7, 205): total(qty)
total(4, 'gift', quiet=True)
try: total(-1)
except ValueError: pass";
    on_each_python("shop:total", script, |calls| {
        assert_eq!(calls.runs.len(), 5);
        assert_eq!(calls.with("qty", 3).provenance.part().unwrap().count, 3);
        assert_eq!(calls.with("qty", 3).behaviour.stdout.text(), "");
        let lucky = calls.with("qty", 7);
        assert_eq!(lucky.behaviour.stdout.text(), "lucky\nindeed\n");
        assert_eq!(lucky.stderr.text(), "seven\n");
        let recursive = calls.with("qty", 205);
        assert_eq!(result(recursive), 185);
        let made = recursive.trace.calls(&calls.units);
        assert_eq!(
            Vec::from_iter(made.iter().map(|call| call.caller.is_some())),
            [true, true, false]
        );
        let gift = calls.with("qty", 4);
        assert_eq!(input(gift), json!({"qty": 4, "extras": ["gift"], "options": {"quiet": true}}));
        assert_eq!(result(gift), 4);
        let bad = calls.with("qty", -1);
        assert_eq!(result(bad), json!({"raised": "ValueError", "message": "bad -1"}));
        assert_eq!(bad.behaviour.exit, Exit::Code(1));
    });
}

#[test]
fn a_receiver_is_kept_as_it_was_on_entry_with_what_changed() {
    let project = shop("Cart().add(5)");
    project.ok("record --each shop:Cart.add -- python3 job.py");
    let run = &Calls::stored_in(&project).runs[0];
    let before = json!({"$type": "Cart", "owner": "ann", "items": []});
    assert_eq!(input(run), json!({"self": before, "item": 5}));
    assert_eq!(result(run), json!({"$returned": 1, "$changed": {"self": {"items": [5]}}}));
    assert!(run.name.starts_with("Cart.add/"), "{}", run.name);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_generator_is_one_call_and_its_consumer_is_no_part_of_it() {
    let script = "for pair in zip(count(10), count(20)): note(-1)
early = count(30); next(early); note(-1); early.close()
thrown = count(40); next(thrown); next(thrown)
try: thrown.throw(KeyError('k'))
except KeyError: note(-1)";
    on_each_python("count", script, |calls| {
        assert_eq!(calls.runs.len(), 4);
        let expected = [
            (10, json!([10, 11]), vec![10, 11, 12]),
            (20, json!({"$yielded": [20, 21]}), vec![20, 21, 22]),
            (30, json!({"$yielded": [30]}), vec![30, 32]),
            (
                40,
                json!({"raised": "KeyError", "message": "'k'", "$yielded": [40, 41]}),
                vec![40, 41, 42],
            ),
        ];
        for (start, value, notes) in expected {
            let run = calls.with("start", start);
            assert_eq!((result(run), calls.notes(run)), (value, notes));
        }
    });
}

#[test]
#[ignore = "slow; run scripts/test"]
fn calls_that_overlap_in_tasks_or_threads_have_traces_of_their_own() {
    let in_tasks = |call: &str| {
        format!(
            "async def one(start): {call}
async def main(): await asyncio.gather(*map(one, range(0, 200, 10)))
asyncio.run(main())"
        )
    };
    let in_threads = "wait = threading.Barrier(20).wait
for start in range(0, 200, 10): threading.Thread(target=work, args=(start, lambda: wait())).start()
for thread in threading.enumerate()[1:]: thread.join()";
    let scripts = [
        ("fetch", in_tasks("await fetch(start)")),
        ("stream", in_tasks("[note(-1) async for _ in stream(start)]")),
        ("work", in_threads.to_owned()),
    ];
    for (function, script) in scripts {
        on_each_python(function, &script, |calls| {
            assert_eq!(calls.runs.len(), 20);
            for start in (0..200).step_by(10) {
                assert_eq!(calls.notes(calls.with("start", start)), [start, start + 1, start + 2]);
            }
        });
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn past_the_limit_a_rare_call_is_kept_whole_and_the_rest_are_counted() {
    let project = shop("for qty in range(20000): total(20 + qty / 1000)\ntotal(7)\ntotal(20.0)");
    let document = project.json("record --each total --max-runs 100 -- python3 job.py");
    let calls = Calls::stored_in(&project);
    assert!((101..160).contains(&calls.runs.len()), "{}", calls.runs.len());
    let kept = calls.runs.len() as u64 + 1;
    assert_eq!(document["parts"], json!({"total": 20002, "left_out": 20002 - kept}));
    let lucky = calls.with("qty", 7);
    assert_eq!(lucky.behaviour.stdout.text(), "lucky\nindeed\n");
    assert_eq!(lucky.trace.calls(&calls.units)[0].ending, Ending::Returned(&TraceValue::Int(7)));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_call_that_is_kept_past_the_limit_has_the_run_that_it_would_have_had_before() {
    let script = |common: &str| {
        format!(
            "for rare in range(5001, 5008):
    for qty in [*{common}, rare]:
        with contextlib.suppress(ZeroDivisionError): digits(qty)"
        )
    };
    for python in pythons() {
        let [sampled, whole] = [("range(1000, 1100)", 30), ("[]", 100)].map(|(common, limit)| {
            let (project, python) = (shop(&script(common)), python.path.display());
            project.ok(&format!("record --each digits --max-runs {limit} -- {python} job.py"));
            Calls::stored_in(&project)
        });
        assert!(sampled.runs.len() < 60, "{}", sampled.runs.len());
        (5001..5008).for_each(|qty| assert_eq!(sampled.with("qty", qty), whole.with("qty", qty)));
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_call_in_which_the_program_dies_or_times_out_is_an_incomplete_run() {
    for (qty, exit) in [(13, Exit::Signal(6)), (14, Exit::TimedOut)] {
        let project = shop(&format!("total(1); total({qty})"));
        project
            .ok("record --each total --timeout 3 -- python3 job.py")
            .printed("The command failed");
        let calls = Calls::stored_in(&project);
        let last = calls.with("qty", qty);
        assert_eq!((last.behaviour.exit, last.complete), (exit, false));
        assert!(last.trace.lines(&calls.units)["shop.py"].len() > 4);
        assert!(calls.with("qty", 1).complete);
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn equal_calls_of_all_inputs_are_one_run_whose_name_and_label_last() {
    let project = shop("for word in open(sys.argv[1]).read().split(): total(int(word))");
    for number in 0..8 {
        project.write(&format!("cases/{number}"), format!("50 {}", 20 + number));
    }
    let record = "record --each shop:total --inputs cases -- python3 job.py {}";
    assert_eq!(rows(&project.json(record)["runs"]).count(), 9);
    let calls = Calls::stored_in(&project);
    let part = calls.with("qty", 50).provenance.part().unwrap();
    assert_eq!((part.count, part.source.as_deref()), (8, Some("0")));

    let labelled = &calls.with("qty", 23).name;
    project.ok(&format!("label {labelled} fail"));
    project.write("cases/0", "60");
    project.ok(record);
    let runs = project.json("runs");
    assert!(rows(&runs).all(|(name, _)| name != calls.with("qty", 20).name));
    assert_eq!(rows(&runs).find(|(name, _)| name == labelled).unwrap().1["label"], "fail");
}

#[test]
#[ignore = "needs pytest; run scripts/test"]
fn a_test_suite_s_calls_are_runs_and_its_outcomes_are_not_labels() {
    let project = shop("");
    project.write("test_shop.py", "from shop import *\ndef test_a(): assert total(7) == 7\ndef test_b(): assert total(8) == 9\n");
    project.ok("record --each shop:total -- python3 -m pytest -q");
    let calls = Calls::stored_in(&project);
    assert_eq!(calls.runs.len(), 2);
    assert_eq!(calls.with("qty", 7).behaviour.stdout.text().lines().next(), Some("lucky"));
    assert!(project.json("runs").as_array().unwrap().iter().all(|row| row["label"].is_null()));
}

#[test]
#[ignore = "slow; run scripts/test"]
fn ctrl_c_ends_a_server_and_keeps_its_calls() {
    let project = shop("total(1); total(2); open('ready', 'w').close(); total(14)");
    let mut command = project.command("record --each total -- python3 job.py");
    let mut recorder = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while !project.path("ready").exists() {
        assert!(recorder.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    kill_process(Pid::from_child(&recorder), Signal::INT).unwrap();
    assert_eq!(recorder.wait().unwrap().code(), Some(0));
    assert_eq!(Calls::stored_in(&project).runs.len(), 2);
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_secret_argument_is_masked_and_still_tells_calls_apart() {
    let project = shop("for word in ('hunter2x', 'swordfish9'): total(1, password=word)");
    project.ok("record --each total -- python3 job.py");
    let runs = Calls::stored_in(&project).runs;
    assert_eq!(runs.len(), 2);
    assert!(
        !format!("{:?}", runs.iter().map(|run| (input(run), &run.trace)).collect::<Vec<_>>())
            .contains("hunter2x")
    );
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_function_that_is_not_there_or_not_called_is_an_error_that_says_so() {
    let project = shop("note(1)");
    project
        .run("record --each shop:total -- python3 job.py")
        .exited(3)
        .said("shop.total was never called");
    project
        .run("record --each shop:tally -- python3 job.py")
        .exited(3)
        .said("no function shop:tally");
    project.run("record --each 'shop:*' -- python3 job.py").exited(2).said("names no one function");
    assert!(!project.path(".runsayer").exists());
}

#[test]
fn a_graph_of_objects_with_hashes_is_kept_whole() {
    let project = Project::empty();
    project.write(
        "graph.py",
        "class Node:\n    def __hash__(self): return 0\n\
         def size(nodes): return len(nodes)\n\
         nodes = [Node() for _ in range(14)]\n\
         for node in nodes: node.others = tuple(nodes)\n\
         size(nodes)\n",
    );
    let recorded = project.json("record --each size -- python3 graph.py");
    let shown = project.json(&format!("show {}", recorded["runs"][0]["run"].as_str().unwrap()));
    assert_eq!(shown["input"].as_str().unwrap().matches("Node").count(), 14);
}
