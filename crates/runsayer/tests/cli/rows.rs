//! `--rows`: each key of the table that a job writes is a run.

use std::collections::BTreeSet;

use runsayer_store::Store;
use runsayer_test_support::oldest_and_newest_pythons;
use runsayer_trace::{Outcome, SiteKind, Value};

use crate::support::{Project, names, rows};

const PLAIN: &str = "--rows id --inputs days -- python3 plain.py {}";

/// Orders from 1 on. One in 25 is of 100, and the third is of none.
fn with_orders(count: usize) -> Project {
    let project = Project::python("table_jobs");
    let order = |id: usize| {
        let qty = if id.is_multiple_of(25) { 100 } else { (id + 196) * 37 % 199 };
        format!("{id},{qty},{}\n", ["DE", "FR", "NL", "DE"][id % 4])
    };
    project.write(
        "days/a.csv",
        "id,qty,land\n".to_owned() + &String::from_iter((1..=count).map(order)),
    );
    project
}

/// Each run with its input and result.
fn shown(project: &Project) -> Vec<String> {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let show = |entry| {
        let (input, behaviour) = (store.input(entry).unwrap(), store.behaviour(entry).unwrap());
        format!(
            "{} {} {}",
            entry.name,
            String::from_utf8(input).unwrap(),
            behaviour.output().text()
        )
    };
    store.entries().unwrap().iter().map(show).collect()
}

/// A run's values and truths, as in `15: qty = 100`.
fn observed(project: &Project, name: &str) -> BTreeSet<String> {
    let store = Store::open(&project.path(".runsayer")).unwrap();
    let entry = store.entries().unwrap().into_iter().find(|entry| entry.name == name).unwrap();
    let units = store.units([&entry]).unwrap();
    let trace = store.run(&entry, &units).unwrap().trace;
    let events = trace.events.iter().filter_map(|event| {
        let site = units.site(trace.summary(event.site).site);
        let value = match (site.kind, event.value.map(|id| trace.value(id))) {
            (SiteKind::Branch | SiteKind::Condition, _) => {
                (event.outcome == Outcome::TRUE).to_string()
            }
            (_, Some(Value::Null)) => "null".to_owned(),
            (_, value) => value?
                .number()
                .map(|number| number.to_string())
                .or(value?.as_text().map(Into::into))?,
        };
        Some(format!("{}: {} = {value}", site.line, site.text))
    });
    events.collect()
}

#[track_caller]
fn assert_observed(project: &Project, name: &str, expected: &[&str]) {
    let observed = observed(project, name);
    for expected in expected {
        assert!(observed.contains(*expected), "no {expected:?} in {observed:#?}");
    }
}

#[test]
fn keys_are_matched_however_they_are_spelt_and_dropped_or_invented_ones_are_runs() {
    let project = Project::empty();
    project.write("in.csv", "\u{feff}Orders\n\nID;kg\n007;1,5\n8;2\n8;3\n9;\n1.1;4\n1.10;5\n");
    project
        .write("out", r#"[{"id":7.0,"n":1},{"id":8,"n":2},{"id":"1.10","n":3},{"id":5},{"id":5}]"#);
    project.ok("record --black-box --rows id --inputs in.csv -- cat out").printed("6 runs");
    let expected = [
        r#"in.csv/id=007 {"ID":"007","kg":1.5} {"id":7.0,"n":1}"#,
        r#"in.csv/id=1.1 {"ID":1.1,"kg":4} null"#,
        r#"in.csv/id=1.10 {"ID":1.10,"kg":5} {"id":"1.10","n":3}"#,
        r#"in.csv/id=5 null [{"id":5},{"id":5}]"#,
        r#"in.csv/id=8 [{"ID":8,"kg":2},{"ID":8,"kg":3}] {"id":8,"n":2}"#,
        r#"in.csv/id=9 {"ID":9,"kg":null} null"#,
    ];
    assert_eq!(shown(&project), expected);
}

#[test]
fn a_job_without_inputs_has_rows_without_input() {
    let project = Project::empty();
    let command = r#"record --black-box --rows id -- sh -c 'printf "id\tn\n1\t2\n" > {out}'"#;
    project.ok(command).said("warning[rows-lack-input]");
    assert_eq!(shown(&project), [r#"id=1 null {"id":1,"n":2}"#]);
}

#[test]
fn a_table_that_cannot_be_split_is_refused_with_the_cause() {
    let project = with_orders(3);
    let refused = |key: &str, command: &str, code| {
        project
            .run(&format!("record --black-box --rows {key} --inputs days -- {command}"))
            .exited(code)
    };
    refused("order", "cat {}", 2).said("no column \"order\", but id, qty, land");
    refused("id", "printf PAR1xPAR1", 2).said("is Parquet");
    refused("id", "true", 2).said("is empty");
    refused("id", "sh -c 'cat {}; echo broke >&2; exit 1'", 3).said("broke");
    assert!(!project.path(".runsayer").exists());
}

#[test]
fn a_job_runs_once_for_each_input_and_one_that_fails_has_no_rows() {
    let project = with_orders(2);
    project.write("days/b.csv", "id,qty\n7,1\n8,many\n");
    let job = "sh -c 'echo >> log; python3 plain.py {}'";
    project.ok(&format!("record --rows id --inputs days -- {job}")).printed("failed on b.csv");
    assert_eq!(project.labels(), "a.csv/id=1=null a.csv/id=2=null");
    assert_eq!(project.read("log"), "\n\n");
}

#[test]
fn secrets_in_cells_and_keys_are_not_stored() {
    let project = Project::empty();
    project.write("in.csv", "api_key,password\nk3Yx91ZZq0pL77,hunter2hunter2\n");
    project.ok("record --black-box --rows api_key --inputs in.csv -- cat {}");
    let [run] = &shown(&project)[..] else { panic!() };
    assert!(run.starts_with("in.csv/api_key=[secret:"), "{run}");
    assert!(!run.contains("k3Yx91") && !run.contains("hunter2"), "{run}");
}

#[test]
fn a_row_has_the_trace_of_its_own_turn_of_a_loop() {
    let project = with_orders(30);
    project.ok(&format!("record {PLAIN}"));
    assert_observed(&project, "a.csv/id=25", &["14: qty = 100", "6: qty > 100 = false"]);
    let dropped = project.json("show a.csv/id=3");
    assert_eq!(dropped["lines"]["plain.py"].to_string(), "[14,15,16]");
}

#[test]
fn a_sample_has_rare_categories_nulls_extremes_and_the_codes_constants() {
    let project = Project::empty();
    let row = |id| match id {
        1500 => "1500,,DE\n".to_owned(),
        1600 => "1600,1600,XX\n".to_owned(),
        1700 => "1700,99999,DE\n".to_owned(),
        _ => format!("{id},{id},DE\n"),
    };
    project.write("in.csv", "id,qty,land\n".to_owned() + &String::from_iter((1..3000).map(row)));
    project.write("job.py", "import sys\nLIMIT = 1_234\nprint(open(sys.argv[1]).read())\n");
    let recorded =
        project.json("record --rows id --max-runs 60 --inputs in.csv -- python3 job.py {}");
    let kept =
        BTreeSet::from_iter(rows(&recorded["runs"]).map(|(name, _)| &name["in.csv/id=".len()..]));
    assert!(["1234", "1500", "1600", "1700"].iter().all(|id| kept.contains(id)), "{kept:?}");
    assert!(kept.len() < 120 && recorded["parts"]["total"] == 2999);
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_row_has_its_values_in_pandas_frames_at_their_lines() {
    for python in oldest_and_newest_pythons() {
        let (project, python) = (with_orders(30), python.path.display());
        project
            .ok(&format!("record --rows id --inputs days -- {python} with_pandas.py {{}} {{out}}"));
        let hundred = [
            "12: land = FR",
            "13: kept by df[df[\"qty\"] > 0] = true",
            "15: qty = 100",
            "15: tier = box",
            "16: gross = 201",
            "7: qty < 10 = false",
            "19: vat = 20",
            "22: total = 201",
        ];
        assert_observed(&project, "a.csv/id=25", &hundred);
        assert_observed(&project, "a.csv/id=3", &["13: kept by df[df[\"qty\"] > 0] = false"]);
        assert_observed(&project, "a.csv/id=2", &["19: vat = null", "25: vat = 0"]);
        let untouched = observed(&project, "a.csv/id=2");
        assert!(!untouched.iter().any(|event| event.starts_with("16: gross")), "{untouched:#?}");
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_row_has_its_values_in_lazy_polars_frames_and_no_code_of_the_jobs_runs_twice() {
    for python in oldest_and_newest_pythons() {
        let (project, python) = (with_orders(30), python.path.display());
        let job = format!("{python} with_polars.py {{}} {{out}}");
        project.ok(&format!("record --rows id --inputs days -- {job}")).said("rows-lack-values");
        let hundred = [
            "12: qty = 100",
            "12: pl.col(\"qty\") > 100 = false",
            "17: tier = box",
            "21: total = 100",
        ];
        assert_observed(&project, "a.csv/id=25", &hundred);
        assert_observed(
            &project,
            "a.csv/id=3",
            &["15: kept by filter(pl.col('qty') != 0) = false"],
        );
        assert_eq!(project.read("log").len(), 29);
    }
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_wrong_edge_of_a_bin_is_explained_at_its_line_and_the_fix_is_accepted() {
    let project = with_orders(400);
    project.write("fixed.py", project.read("with_pandas.py").replace("9, 100,", "9, 99,"));
    project.ok("record --rows id --inputs days -- python3 with_pandas.py {} {out}");
    project.ok("label --reference 'python3 fixed.py {} {out}'");
    project.ok("learn");
    project.ok("explain").printed("`qty` was 100");
    assert_eq!(project.json("explain")["suspects"][0]["line"], 15);
    project.edit("with_pandas.py", "9, 100,", "9, 99,");
    assert_eq!(project.json("check-fix")["verdict"], "accepted");
}

#[test]
fn a_diff_compares_the_rows_beyond_its_sample_and_names_the_columns() {
    let project = with_orders(500);
    project.write("old.py", project.read("plain.py"));
    project.edit("plain.py", "qty > 100", "qty >= 100");
    project.edit("plain.py", "total\")", "total\\n9999,box,0\")");
    let diff = format!("diff --base-command 'python3 old.py {{}}' --max-runs 40 {PLAIN}");
    project
        .run(&diff)
        .exited(1)
        .printed("of 501 results changed")
        .printed("tier: \"box\" → \"pallet\"");
    let diff = project.run(&format!("--json {diff}")).exited(1).json();
    let hundreds = project.read("days/a.csv").matches(",100,").count();
    assert_eq!(names(&diff["changed"]).len(), hundreds + 1);
    assert!(names(&diff["changed"]).contains(&"a.csv/id=9999"));
    assert_eq!(diff["rows"]["columns"].to_string(), format!("{{\"tier\":{hundreds}}}"));
}

#[test]
fn a_diff_with_more_changed_rows_than_it_keeps_cannot_be_approved() {
    let project = with_orders(200);
    project.write("old.py", project.read("plain.py"));
    project.edit("plain.py", "qty * 2", "qty * 3");
    let diff = format!("diff --base-command 'python3 old.py {{}}' --max-runs 20 {PLAIN}");
    project.run(&diff).exited(1).printed("more rows");
    project.ok("approve all");
    project.run(&diff).exited(1);
}

#[test]
fn a_reference_labels_a_sample_whatever_its_spelling_of_numbers() {
    let project = with_orders(300);
    project.ok(&format!("record --max-runs 50 {PLAIN}"));
    let fixed = project.read("plain.py").replace("qty > 100", "qty >= 100").replace("* 2", "* 2.0");
    project.write("fixed.py", fixed);
    project.ok("label --reference 'python3 fixed.py {}'");
    let runs = project.json("runs");
    for ((_, run), shown) in rows(&runs).zip(shown(&project)) {
        assert_eq!(
            run["label"],
            if shown.contains("\"qty\":100,") { "fail" } else { "pass" },
            "{shown}"
        );
    }
}

/// The orders of `with_orders`, labelled by a job whose boundary is right.
fn labelled(count: usize, flags: &str) -> Project {
    let project = with_orders(count);
    project.ok(&format!("record {flags} {PLAIN}"));
    project.write("fixed.py", project.read("plain.py").replace("qty > 100", "qty >= 100"));
    project.ok("label --reference 'python3 fixed.py {}'");
    project
}

#[test]
fn a_fix_is_compared_with_the_reference_beyond_the_sample() {
    let project = labelled(600, "--max-runs 40");
    let labels = project.labels();
    let unsampled = (300..600).find(|id| !labels.contains(&format!("id={id}="))).unwrap();
    project.write("plain.py", project.read("fixed.py"));
    project.ok("check-fix --max-runs 40").printed("not in the store, and so not checked");
    let check = "check-fix --max-runs 40 --reference 'python3 fixed.py {}'";
    assert_eq!(project.json(check)["outside_sample"], 0);
    project.edit("plain.py", "qty * 2", &format!("qty * 2 + (order['id'] == '{unsampled}')"));
    project.run(check).exited(1).printed(&format!("a.csv/id={unsampled}: outside the sample"));
}

#[test]
fn a_fix_that_drops_the_wrong_rows_is_not_accepted() {
    let project = labelled(60, "");
    project.edit("plain.py", "qty == 0", "qty in (0, 100)");
    project.run("check-fix").exited(1).printed("no longer written by the job: 1 row → 0 rows");
}

#[test]
fn a_label_on_a_filtered_row_does_not_vouch_for_rows_that_are_lost_elsewhere() {
    let project = labelled(60, "");
    project.ok("learn --out oracle.toml");
    project.write("days/a.csv", "id,qty,land\n101,0,DE\n102,5,DE\n");
    let judge = format!("--store later judge --oracle oracle.toml {PLAIN}");
    project.ok(&judge);
    project.edit("plain.py", "sep=\",\"", "file=sys.stderr");
    project.run(&judge).exited(1).printed("dropped after");
}

#[test]
fn a_table_by_columns_is_refused_and_a_rewritten_key_is_warned_of() {
    let project = with_orders(3);
    project.write("out", r#"{"id":{"0":1,"1":2},"qty":{"0":5,"1":6}}"#);
    let record = "record --black-box --rows id --inputs days -- cat out";
    project.run(record).exited(2).said("orient=");
    project.write("out", "id,qty\nA1,5\nA2,5\nA3,5\n");
    project.ok(record).said("warning[rows-unmatched]");
}

#[test]
#[ignore = "needs Python packages; run scripts/test"]
fn a_time_is_one_key_however_the_job_writes_it_and_show_has_its_rows_values() {
    let project = Project::empty();
    project
        .write("in.csv", "at,kg\n2024-03-01 10:00:00.25+01:00,4\n2024-03-01 10:00:00.5+01:00,5\n");
    for job in [
        "import pandas\nt = pandas.read_csv('in.csv', parse_dates=['at'])\n\
         t['g'] = t['kg'] * 1000\nprint(t.to_csv())",
        "import polars as pl\nt = pl.read_csv('in.csv', try_parse_dates=True)\n\
         print(t.with_columns(g=pl.col('kg') * 1000).write_csv())",
        "import csv, datetime\nprint('at,g')\n\
         def grams(at, kg): g = kg * 1000; print(at, g, sep=',')\n\
         for at, kg in list(csv.reader(open('in.csv')))[1:]:\n \
         grams(datetime.datetime.fromisoformat(at), int(kg))",
    ] {
        project.write("job.py", job);
        project.ok("record --rows at --inputs in.csv -- python3 job.py").printed("2 runs");
        project.ok("show 'in.csv/at=2024-03-01 10:00:00.5+01:00'").printed("job.py:3  g = 5000");
    }
}
