//! The frames and series of pandas and polars, as values and as facts.

use runsayer_learn::{CodeIndex, FactFamily, FactSentence, RunFacts, describe};
use runsayer_report::value::short;
use runsayer_store::Store;
use runsayer_test_support::pythons;
use runsayer_trace::{Run, SiteKind, Units};
use serde_json::json;

use crate::support::Project;

fn only_run(project: &Project) -> (Run, Units) {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entries = store.entries().unwrap();
    let units = store.units(&entries).unwrap();
    (store.run(&entries[0], &units).unwrap(), units)
}

fn reads_as_expected(script: &str, cases: usize) {
    for python in pythons() {
        let project = Project::python("data_frames");
        project.ok(&format!("record --source seeing.py -- {} {script}", python.path.display()));
        let (run, units) = only_run(&project);
        assert!(!run.behaviour.exit.is_crash() && run.stderr.length == 0, "{}", run.stderr.text());
        let mut calls = run.trace.calls(&units);
        calls.retain(|call| units.function(call.callee).name == "see");
        assert!(calls.len() >= cases);
        for call in calls {
            let [(_, value), (_, expected)] = call.arguments[..] else { panic!("see has two") };
            assert_eq!(Some(&*short(value, 1000)), expected.as_text(), "{}", python.path.display());
        }
    }
}

#[test]
#[ignore = "needs pandas; run scripts/test"]
fn pandas_is_read_without_python_code_warnings_or_a_change_to_its_caches() {
    reads_as_expected("with_pandas.py", 27);
}

#[test]
#[ignore = "needs polars; run scripts/test"]
fn polars_is_read_without_python_code_or_letting_go_of_the_gil() {
    reads_as_expected("with_polars.py", 18);
}

#[test]
#[ignore = "needs pandas; run scripts/test"]
fn a_frame_has_facts_by_column_and_its_length_counts_beyond_the_sample() {
    let project = Project::python("data_frames");
    let job = "from totals import total\n\
               for turn in range(80): total([1, 2, 9] * (7 if turn == 70 else 1))\n";
    project.write("job.py", job);
    project.ok("record --source totals.py -- python3 job.py");
    let (run, units) = only_run(&project);
    let lines = run.trace.summaries.iter().find(|summary| {
        let site = units.site(summary.site);
        site.kind == SiteKind::Local && site.text == "lines"
    });
    assert_eq!(lines.unwrap().lengths.map(|range| [range.min, range.max]), Some([3.0, 21.0]));

    let code = CodeIndex::new(&units);
    let facts = Vec::from_iter(RunFacts::of(&run, &code, FactFamily::all()).holding());
    let said = describe(&run, &code, &facts).into_iter().map(|fact| match fact.sentence {
        FactSentence::Claim { holds, .. } | FactSentence::Quantity(holds) => holds,
    });
    let said = Vec::from_iter(said);
    for expected in [
        "the number of nulls in `lines[\"price\"]` was 1",
        "the greatest value of `lines[\"item\"]` was 9",
        "a cell of `lines[\"price\"]` was null",
        "`lines[\"price\"]` was of type float64",
        "the number of columns of `lines` was 2",
    ] {
        assert!(said.iter().any(|sentence| sentence == expected), "{expected}: {said:#?}");
    }
}

#[test]
#[ignore = "needs polars; run scripts/test"]
fn show_has_a_frames_columns_and_hides_those_with_secrets() {
    let project = Project::empty();
    let job = "import polars as pl\ndef keep(users): pass\n\
               keep(pl.DataFrame({'id': [2, 1], 'password': ['abc', 'xyz'], 'pay': [7654321, 5]}))\n";
    project.write("job.py", job);
    project.ok("record --redact pay -- python3 job.py");
    let shown = project.json("show main");
    let calls = shown["calls"].as_array().unwrap();
    let users = &calls.iter().find(|call| call["callee"] == "job.keep").unwrap()["args"][0];
    let id = json!({"name": "id", "first": [2, 1], "nulls": 0, "min": 1, "max": 2});
    let hidden = |name| json!({"type": "unreadable", "fields": {"name": name}});
    let columns = json!([{"type": "Int64", "fields": id}, hidden("password"), hidden("pay")]);
    assert_eq!(users["fields"], json!({"rows": 2, "width": 3, "columns": columns}));
    project.ok("show main").printed("keep(users=DataFrame 2×3 (id, pass");
}

#[test]
#[ignore = "needs pandas; run scripts/test"]
fn a_secret_is_hidden_in_an_index_and_in_a_row() {
    let project = Project::empty();
    let job = "import pandas as pd\ndef keep(users): pass\n\
               def users(): return {'password': ['qzx'], **dict.fromkeys('ab', 1)}\n\
               keep(pd.DataFrame(users()).set_index('password'))\n\
               keep(pd.DataFrame(users()).iloc[0])\n\
               keep(pd.DataFrame({**users(), **{f'c{n}': 1 for n in range(40)}}).iloc[0])\n";
    project.write("job.py", job);
    project.ok("record -- python3 job.py");
    let values = format!("{:?}", only_run(&project).0.trace.values);
    assert!(values.contains("Series") && !values.contains("qzx"), "{values}");
}
