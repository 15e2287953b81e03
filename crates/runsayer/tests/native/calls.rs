//! Each outermost call of a compiled function as a run.

use std::time::Duration;

use runsayer_trace::{Exit, KeptKinds, Run, Split};
use serde_json::{Value as Json, json};

use crate::support::{Project, Recording, Tool};
use crate::toolchains::{Cargo, NEWEST, OLDEST};

fn each<T: Tool>(project: &mut Project<T>, function: &str, command: &str) -> Recording {
    project.setup.capture.split = Some(Split::Calls(function.into()));
    project.record(command).clean()
}

fn input(run: &Run) -> Json {
    serde_json::from_slice(&run.input).unwrap()
}

/// The input and the result of each run, in the order of their texts.
fn calls(recording: &Recording) -> Vec<[Json; 2]> {
    let result = |run: &Run| serde_json::from_slice(&run.behaviour.result.as_ref().unwrap().start);
    let runs = recording.runs.values();
    let mut calls = Vec::from_iter(runs.map(|run| [input(run), result(run).unwrap()]));
    calls.sort_by_key(|[input, _]| input.to_string());
    calls
}

fn only_run(recording: &Recording) -> &Run {
    assert_eq!(recording.runs.len(), 1, "{:?}", recording.runs.keys());
    recording.runs.values().next().unwrap()
}

fn changed(returned: Json, changed: Json) -> Json {
    json!({"$returned": returned, "$changed": changed})
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_c_call_has_its_arguments_whole_and_what_it_changed_behind_them() {
    let unset = json!({"$type": "unset"});
    let tea = json!({"$type": "item", "name": "tea", "price": 100});
    let cart = |items: Json, count| json!({"$type": "cart", "items": items, "count": count, "tier": {"$type": "tier", "$name": "GOLD"}});
    let unknown = json!({"$uncomparable": "an array of unknown length", "$value": [5]});
    let ring = json!({"$type": "node", "value": 2, "next": {"$ref": "/node"}});
    let bytes = |text| json!({"$type": "bytes", "$value": text});
    let nameless = |price| json!({"$type": "item", "name": null, "price": price});
    let further = json!({"$uncomparable": "arguments whose types only the function knows"});
    let expected = [
        (
            "digest",
            vec![[
                json!({"data": bytes("ab"), "len": 2, "out": bytes("")}),
                changed(Json::Null, json!({"out": bytes("abab")})),
            ]],
        ),
        (
            "make_pair",
            vec![[
                json!({"out": unset, "...": further}),
                changed(Json::Null, json!({"out": [nameless(0), nameless(3)]})),
            ]],
        ),
        ("total", vec![[json!({"cart": cart(json!([tea]), 1)}), json!(90)]]),
        (
            "shop.c:add",
            vec![[
                json!({"cart": cart(json!([]), 0), "name": "tea", "count": 2}),
                changed(Json::Null, json!({"cart": {"items": [tea], "count": 1}})),
            ]],
        ),
        (
            "reverse",
            vec![[
                json!({"values": [1, 2, 3], "n": 3}),
                changed(Json::Null, json!({"values": [3, 2, 1]})),
            ]],
        ),
        (
            "corner",
            vec![
                [json!({"grid": [3, 2, 1, 4], "n": 2}), json!(4)],
                [json!({"grid": unknown, "n": 2}), json!(8)],
            ],
        ),
        (
            "parse",
            vec![
                [json!({"text": "", "out": 12}), json!({"raised": "longjmp", "message": ""})],
                [json!({"text": "12", "out": unset}), changed(json!(0), json!({"out": 12}))],
            ],
        ),
        (
            "label",
            vec![[
                json!({"out": "", "size": 32, "number": 7}),
                changed(Json::Null, json!({"out": "no. 7"})),
            ]],
        ),
        ("second", vec![[json!({"node": {"$type": "node", "value": 1, "next": ring}}), json!(2)]]),
        (
            "push",
            vec![[
                json!({"numbers": {"$type": "numbers", "data": [0], "len": 1, "cap": 8}, "value": 5}),
                changed(Json::Null, json!({"numbers": {"data": [0, 5], "len": 2}})),
            ]],
        ),
        (
            "clear",
            vec![[
                json!({"memory": {"$uncomparable": "void"}}),
                changed(
                    Json::Null,
                    json!({"memory": {"$uncomparable": "the call may have changed what cannot be read"}}),
                ),
            ]],
        ),
    ];
    for (clang, level) in [(&OLDEST, 0), (&NEWEST, 2)] {
        let mut project = Project::new("each_call", clang);
        project.runsayer(&format!("cc -O{level} shop.c -o shop"));
        for (function, wanted) in &expected {
            assert_eq!(&calls(&each(&mut project, function, "./shop")), wanted, "{function}");
        }
        let recording = each(&mut project, "factorial", "./shop");
        let inside = ["factorial(1) = 1", "factorial(2) = 2", "factorial(3) = 6"];
        assert_eq!(recording.calls(&only_run(&recording).name), inside);
        let recording = each(&mut project, "receipt", "./shop");
        let run = only_run(&recording);
        assert_eq!([run.behaviour.stdout.text(), run.stderr.text()], ["sum 1.50! ok\n", "7\n"]);
        assert_eq!(input(run)["out"], json!({"$type": "stream", "$name": "stdout"}));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn make_builds_the_program_and_filters_leave_input_and_result_alone() {
    let mut project = Project::new("each_call", &NEWEST);
    project.setup.capture.keep = KeptKinds::BRANCHES;
    project.setup.capture.exclude = vec!["factorial".into()];
    assert_eq!(calls(&each(&mut project, "factorial", "make test")), [[json!({"n": 3}), json!(6)]]);
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_cpp_call_has_its_receiver_its_containers_its_exception_and_its_output() {
    for (clang, level) in [(&OLDEST, 2), (&NEWEST, 0)] {
        let mut project = Project::new("each_call", clang);
        project.runsayer(&format!("c++ -std=c++17 -O{level} cart.cc -o cart"));
        let (empty, tea) =
            (json!({"prices": {}, "log": []}), json!({"prices": {"tea": 4}, "log": ["tea"]}));
        let add = |cart: &Json, name, price| {
            let this = json!({"$type": "Cart", "prices": cart["prices"], "log": cart["log"]});
            json!({"this": this, "name": name, "price": price})
        };
        let expected = [
            [add(&tea, "gin", -1), json!({"raised": "shop::Refusal", "message": "no gin"})],
            [add(&empty, "tea", 4), changed(json!(1), json!({"this": tea}))],
        ];
        assert_eq!(calls(&each(&mut project, "Cart::add", "./cart")), expected);

        let stock = json!({
            "$type": "Stock", "names": {"$type": "map", "$value": [[9, "a"], [10, "b"]]},
            "sizes": {"$type": "set", "$value": [1, 2]}, "orders": [3, 4], "queue": [5, 6],
            "rate": 0.5, "limit": 7
        });
        let arguments = json!({"stock": stock, "rule": {"$type": "Rebate", "amount": 3}});
        let result = json!({"$type": "tuple", "$value": [4, "ok"]});
        assert_eq!(calls(&each(&mut project, "shop::check", "./cart")), [[arguments, result]]);

        for command in ["./cart > printed", "./cart unsynchronised > printed"] {
            let recording = each(&mut project, "show", &format!("sh -c '{command}'"));
            let run = only_run(&recording);
            assert_eq!([run.behaviour.stdout.text(), run.stderr.text()], ["  12!\n", "shown"]);
            assert_eq!(project.read("printed"), "no gin  12!\n");
        }
    }
}

#[test]
#[ignore = "slow; run scripts/test"]
fn a_rust_call_has_its_receiver_its_collections_its_panic_and_its_output() {
    let mut project = Project::new("each_call", &Cargo);
    let cart = |prices| json!({"$type": "Cart", "prices": prices, "note": null});
    let expected = [
        [
            json!({"self": cart(json!({"tea": 1})), "name": "gin", "price": 9}),
            changed(
                json!({"$type": "Result", "$name": "Ok", "$value": 2}),
                json!({"self": {"prices": {"gin": 9, "tea": 1}}}),
            ),
        ],
        [
            json!({"self": cart(json!({})), "name": "car", "price": 900}),
            json!({"raised": "panic", "message": "car is too dear"}),
        ],
    ];
    assert_eq!(calls(&each(&mut project, "Cart::add", "cargo test --lib")), expected);

    let stock = json!({
        "$type": "Stock", "sizes": {"$type": "map", "$value": Vec::from_iter((0..20).zip('a'..))},
        "tags": {"$type": "set", "$value": [-1, 9, 10]}, "queue": [1, 2, 3], "owner": "Ada", "town": "Bath"
    });
    let result =
        changed(json!({"$type": "tuple", "$value": [20, true]}), json!({"values": [1, 2, 3]}));
    let expected = [[json!({"values": [3, 1, 2], "stock": stock}), result]];
    assert_eq!(calls(&each(&mut project, "shop::sort", "cargo test --lib")), expected);

    let printed = "  tea: 1.50\nthanks\n3\n";
    for command in
        ["cargo test --lib", "sh -c 'cargo test --lib --release -- --nocapture > printed'"]
    {
        let recording = each(&mut project, "show", command);
        let run = only_run(&recording);
        assert_eq!([run.behaviour.stdout.text(), run.stderr.text()], [printed, "shown tea"]);
    }
    assert!(project.read("printed").contains(printed));

    project.setup.capture.split = Some(Split::Calls("fetch".into()));
    project.record("cargo test --lib").assert_traced_nothing_because("shop::fetch is an async fn");
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn each_call_has_only_its_own_trace_under_threads_and_forks() {
    let mut project = Project::new("each_call", &NEWEST);
    project.runsayer("cc -O2 -pthread many.c -o many");
    project.setup.capture.split = Some(Split::Calls("work".into()));
    let recording = project.record_inputs("./many", &["threads 0", "fork 9", "none 410"]).clean();
    // The last call of a command prints.
    assert_eq!(recording.runs.len(), 411);
    for run in recording.runs.values() {
        let n = input(run)["n"].as_u64().unwrap();
        let mut expected = vec![format!("step({n}) = {}", n % 7); n as usize % 5];
        expected.push(format!("work({n}) = {}", n % 5 * (n % 7)));
        assert_eq!(recording.calls(&run.name), expected);
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_call_that_ends_its_process_is_kept_even_past_the_limit() {
    let mut project = Project::new("each_call", &OLDEST);
    project.runsayer("cc -O2 -pthread many.c -o many");
    (project.setup.most_parts, project.setup.timeout) = (10, Some(Duration::from_secs(4)));
    project.setup.capture.split = Some(Split::Calls("work".into()));
    let endings = [
        ("segv", Exit::Signal(11)),
        ("abort", Exit::Signal(6)),
        ("exit", Exit::Code(3)),
        ("hang", Exit::TimedOut),
    ];
    for (how, exit) in endings {
        project.write("input", format!("{how} 3002"));
        let recording = project.record("sh -c 'exec ./many < input'").clean();
        assert!(recording.runs.len() < 40, "{}", recording.runs.len());
        let unfinished = Vec::from_iter(recording.runs.values().filter(|run| !run.complete));
        let [run] = unfinished[..] else { panic!("{how}: {} runs", unfinished.len()) };
        assert_eq!((input(run), run.behaviour.exit), (json!({"n": 3001}), exit));
        assert_eq!(recording.calls(&run.name), ["step(3001) = 5", "work(3001) unfinished"]);
        assert_eq!(run.behaviour.stdout.text(), "last\n");
    }
}
