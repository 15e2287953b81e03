//! Columns and totals, as people really save them.

use std::fs;

use proptest::prelude::*;
use runsayer_job::SilentObserver;
use runsayer_record::{CallParameter, ParameterKind as Kind};
use serde_json::Value;

use super::CellUse;
use crate::inputs::InputRows;

fn parameter(kind: Kind) -> CellUse {
    let type_name = if kind == Kind::Undeclared { "" } else { "T" }.into();
    CellUse::Parameter(CallParameter { name: "n".into(), kind, type_name, ..Default::default() })
}

/// Each run's name and input, with the warnings. `receiver` gets the column `n`.
fn read(table: &str, receiver: &CellUse) -> Result<(Vec<(String, Value)>, String), String> {
    let (folder, observer) = (tempfile::tempdir().unwrap(), SilentObserver::default());
    let path = folder.path().join("rows.csv");
    fs::write(&path, table).unwrap();
    let receivers = |names: &[String], _| {
        let of = |name: &String| if name == "n" { receiver.clone() } else { CellUse::Json };
        Ok(names.iter().map(of).collect())
    };
    let redaction = runsayer_job::runs::redaction(&[]).unwrap().into();
    let rows = InputRows::open_for(&path, None, &receivers, &redaction, &observer)
        .map_err(|error| error.to_string())?;
    let cases = rows.cases().unwrap().map(|case| case.unwrap().1);
    let runs =
        cases.map(|case| (case.name, serde_json::from_slice(&case.input).unwrap())).collect();
    Ok((runs, observer.slugs().join(" ")))
}

/// The JSON of each of these cells, which `|` separates, as a column of a file.
fn column(delimiter: char, cells: &str, receiver: &CellUse) -> Result<String, String> {
    let rows: String = cells.split('|').map(|cell| format!("x{delimiter}\"{cell}\"\n")).collect();
    let (runs, _) = read(&format!("a{delimiter}n\n{rows}"), receiver)?;
    Ok(runs.iter().map(|(_, input)| input["n"].to_string()).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, String>, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn numbers_are_read_in_the_notation_that_their_column_shows() {
    for (delimiter, cells, wanted) in [
        (';', "1.200|12,50|3", "1200 12.50 3"),
        (';', "1,250|0,5|-1 234,5|1\u{a0}000", "1.250 0.5 -1234.5 1000"),
        (';', "1.200|0.5", "1.200 0.5"),
        (',', "1,200|12.50|1,00,000", "1200 12.50 100000"),
        (',', "1.200|3", "1.200 3"),
        (',', "1.234,5|1,5", "1234.5 1.5"),
        (',', "1'234.50|+2|.5|−3| 4", "1234.50 2 0.5 -3 4"),
        (',', "$1,200|-$5|$950", "1200 -5 950"),
        ('\t', "12,50 €|1.200 €|", "12.50 1200 \"\""),
        (',', "1.5|nan|-inf", "1.5 \"nan\" \"-inf\""),
    ] {
        for receiver in [CellUse::Json, parameter(Kind::Undeclared)] {
            assert_eq!(column(delimiter, cells, &receiver).as_deref(), Ok(wanted), "{cells}");
        }
    }
}

#[test]
fn another_column_or_a_whole_parameter_settles_a_grouped_number() {
    let first = |table| read(table, &CellUse::Json).unwrap().0[0].1["n"].to_string();
    assert_eq!(first("n;price\n1.200;12,50\n"), "1200");
    assert_eq!(first("n,price\n\"1,200\",12.50\n"), "1200");
    assert_eq!(first("n;price\n1,200;12,50\n"), "1.200");
    assert_eq!(column(';', "1.200|5.000", &parameter(Kind::Integer)).unwrap(), "1200 5000");
    assert_eq!(column(',', "1,200|5", &parameter(Kind::Integer)).unwrap(), "1200 5");
}

#[test]
fn one_code_makes_every_cell_of_its_column_text() {
    for cells in
        ["007|123|1E5|12A", "123|456|12A", "01|11|12", "+4930123456|123", "+1|+44", "a|b|1"]
    {
        let wanted: Vec<_> = cells.split('|').map(|cell| format!("{cell:?}")).collect();
        assert_eq!(column(',', cells, &CellUse::Json).unwrap(), wanted.join(" "));
    }
    assert_eq!(read("a,n\nx,1\ny,2\nz,3B\n", &CellUse::Json).unwrap().1, "text-among-numbers");
}

#[test]
fn a_cell_that_its_receiver_can_read_keeps_its_spelling() {
    for (receiver, cells, wanted) in [
        (parameter(Kind::Text), "007|123|1,200|1.200", r#""007" 123 "1,200" 1.200"#),
        (parameter(Kind::Integer), "007|+1|40.0", r#""007" "+1" 40.0"#),
        (parameter(Kind::Truth), "TRUE|no|1", r#""TRUE" "no" 1"#),
        (parameter(Kind::Mixed), "1|2|auto", r#"1 2 "auto""#),
        (parameter(Kind::Undeclared), "TRUE|false", r#""TRUE" "false""#),
        (parameter(Kind::Undeclared), "01/02/2024|2024-01-31", r#""01/02/2024" "2024-01-31""#),
        (CellUse::Word, "1|2|oops", r#"1 2 "oops""#),
        (CellUse::Word, "007|123", r#""007" 123"#),
        (CellUse::Word, "$5|15%|1,2", r#""$5" "15%" "1,2""#),
    ] {
        assert_eq!(column(',', cells, &receiver).as_deref(), Ok(wanted));
    }
    assert_eq!(column(';', "2,5|1.200|n/a", &CellUse::Word).unwrap(), r#"2.5 1200 "n/a""#);
}

#[test]
fn dates_and_times_become_iso_for_a_parameter_that_takes_them() {
    for (kind, cells, wanted) in [
        (Kind::Date, "2024-02-01|2024/2/1|20240201|2024-02-01 00:00:00", "2024-02-01"),
        (Kind::Date, "01.02.2024|1 Feb 2024|February 1, 2024|01-Feb-2024", "2024-02-01"),
        (Kind::Date, "02/02/2024", "2024-02-02"),
        (
            Kind::DateTime,
            "2024-02-01T14:05|01.02.2024 14:05:00|Feb 1, 2024 2:05 PM",
            "2024-02-01T14:05:00",
        ),
        (
            Kind::DateTime,
            "2024-02-01T14:05:00.5Z|2024-02-01 14:05:00.500+0000",
            "2024-02-01T14:05:00.500000+00:00",
        ),
        (Kind::Time, "0:05|00:05:00|12:05 am", "00:05:00"),
    ] {
        let wanted = vec![format!("{wanted:?}"); cells.split('|').count()].join(" ");
        assert_eq!(column(',', cells, &parameter(kind)), Ok(wanted));
    }
    let dates = |cells| column(',', cells, &parameter(Kind::Date)).unwrap();
    assert_eq!(dates("01/02/2024|13/02/2024"), r#""2024-02-01" "2024-02-13""#);
    assert_eq!(dates("01/02/2024|02/13/2024"), r#""2024-01-02" "2024-02-13""#);
}

#[test]
fn a_cell_that_is_ambiguous_or_does_not_fit_is_refused_with_its_line() {
    for (delimiter, kind, cells, cause) in [
        (';', Kind::Undeclared, "3|1.200", "line 3: \"1.200\" in column \"n\" may be a fraction"),
        (',', Kind::Float, "3|1,200", "line 3: \"1,200\" in column \"n\" may be a fraction"),
        (';', Kind::Integer, "1.000", "may be a fraction"),
        (';', Kind::Float, "1,5|2.5|1.200", "line 4: \"1.200\""),
        (',', Kind::Undeclared, "1,2|3", "may be one number or a list"),
        (',', Kind::Undeclared, "1|2|12 kg", "line 4: \"12 kg\" in column \"n\" is no number"),
        (',', Kind::Undeclared, "1|n/a|#N/A", "line 3: \"n/a\""),
        (',', Kind::Undeclared, "15%|20%", "a hundredth"),
        (',', Kind::Float, "$5|€6", "line 3: \"€6\" in column \"n\" has another unit"),
        (',', Kind::Undeclared, "Y|N", "may be a truth or a word"),
        (',', Kind::Undeclared, "yes|no", "may be a truth or a word"),
        (',', Kind::Undeclared, "TRUE|FALSE|maybe", "not every cell"),
        (',', Kind::Integer, "1|1.5", "line 3: \"1.5\" in column \"n\" does not fit `n: T`"),
        (',', Kind::Integer, "1|1e999999999", "write a whole number"),
        (',', Kind::Integer, "1|", "line 3: \"\" in column \"n\" does not fit `n: T`; fill it"),
        (',', Kind::Float, "x", "write a number"),
        (',', Kind::Truth, "2", "write true or false"),
        (',', Kind::Date, "01/02/2024", "its day or its month first"),
        (',', Kind::Date, "13/02/2024|02/13/2024", "its day or its month first"),
        (',', Kind::Date, "2023-02-29", "write a date"),
        (',', Kind::Date, "31.01.24", "write a date"),
        (',', Kind::Date, "2024-01-31 10:00", "without a time"),
        (',', Kind::Time, "25:00", "write a time"),
        (',', Kind::Unsupported, "1", "cannot become the T"),
    ] {
        assert_refused(column(delimiter, cells, &parameter(kind)), cause);
    }
}

/// The numbers of the rows that are inputs, and the warnings.
fn inputs(table: &str) -> Result<String, String> {
    let (runs, warnings) = read(&table.replace(" / ", "\n"), &CellUse::Json)?;
    let names: Vec<_> = runs.into_iter().map(|(name, _)| name).collect();
    Ok(format!("{} {warnings}", names.join(" ")).trim().to_owned())
}

#[test]
fn rows_of_totals_are_left_out_and_named() {
    for (table, kept) in [
        ("id,n,m / a,1,10 / b,2,20 / c,4,40 / Total,7,70", "1 2 3"),
        ("id;n;m / a;1.200;0,50 / b;300;1,25 / Summe:;1.500;1,75", "1 2"),
        ("id,n,m / a,1,0.33 / b,2,0.33 / GRAND TOTAL,3,", "1 2"),
        ("id,n,price / a,1,10 / b,2,30 / Sum,3,20 / Average,1.5,20", "1 2"),
        ("id,n / a,1 / b,2 / Subtotal,3 / c,4 / South Total,4 / Total,7", "1 2 4"),
        ("id,n,m / a,1,10 / b,2,20 / ,3,30", "1 2"),
        ("id,n / 1,5 / 2,6 / Total,11", "1 2"),
        (",n / a,1 / b,2 / All,3", "1 2"),
        ("id,n / Total,3 / a,1 / b,2", "2 3"),
    ] {
        assert_eq!(inputs(table), Ok(format!("{kept} totals-skipped")), "{table}");
    }
}

#[test]
fn a_row_that_is_only_called_a_total_is_an_input() {
    for table in [
        "firm,n / Shell,1 / Total,5 / BP,6",
        "firm,n / Shell,1 / BP,2 / Total,5",
        "op,n,m / max,1,2 / sum,1,2 / min,1,2",
        "mode,n / total,1 / each,2 / total,3",
        "id,n,m / a,1,10 / b,2,20 / c,3,30",
        "n,m / 1,10 / 2,20 / 3,30",
        "id,n / a,0 / b,0 / Total,0",
    ] {
        assert_eq!(inputs(table).as_deref(), Ok("1 2 3"), "{table}");
    }
}

#[test]
fn a_row_that_may_be_one_of_totals_is_refused() {
    let unnamed = "n,m / 1,10 / 2,20 / 4,40 / 7,70";
    assert_refused(inputs(unnamed), "line 5: each number in this last row");
    assert_refused(inputs("id,zone,n / a,x,1 / b,y,2 / Total,,9"), "line 4: this row looks like");
    let partly = "id,n,m,k / a,1,1,1 / b,2,2,2 / c,4,4,4 / Total,7,50,60";
    assert_refused(inputs(partly), "line 5: this row is called a total");
}

#[test]
fn no_row_is_lost_joined_or_shifted() {
    assert_eq!(inputs("id,n / a,1 / \u{feff}id,n / b,2").unwrap(), "1 3");
    assert_eq!(inputs("id,n / a,\"x /  / \"\"y\"\"\" /  / b,z").unwrap(), "1 2");
    for end in ["\n", "\r\n"] {
        let table = ["n", "a", "", "\"\"", "b", ""].join(end);
        assert_eq!(read(&table, &CellUse::Json).unwrap().0[1].1["n"], "");
    }
    assert_refused(inputs("id,n / a,\"5 inch / b,\"6 inch / c,x"), "line 2: a quote in this row");
    assert_refused(inputs("id,n,note / a,1,x / b,1,5,"), "line 3: the header has 3 columns");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn a_column_of_amounts_reads_the_same_in_any_notation(
        amounts in prop::collection::vec((-9_999_999i64..9_999_999, 0..100u8), 1..5),
        (group, decimal) in prop::sample::select(&[(",", '.'), (".", ','), (" ", ','), ("'", '.'), ("", ',')][..]),
    ) {
        let written = amounts.iter().map(|(whole, cents)| {
            let mut digits = whole.abs().to_string();
            (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert_str(at, group));
            format!("{}{digits}{decimal}{cents:02}", if *whole < 0 { "-" } else { "" })
        });
        let wanted: Vec<_> = amounts.iter().map(|(whole, cents)| format!("{whole}.{cents:02}")).collect();
        let cells = written.collect::<Vec<_>>().join("|");
        prop_assert_eq!(column(';', &cells, &CellUse::Json), Ok(wanted.join(" ")));
    }

    #[test]
    fn a_column_is_refused_or_all_numbers_or_all_text_as_written(
        cells in prop::collection::vec("[-+0-2.,eA$% é]{0,3}[0-2A]", 1..5),
        delimiter in prop::sample::select(&[',', ';', '\t'][..]),
    ) {
        let rows: String = cells.iter().map(|cell| format!("x{delimiter}\"{cell}\"\n")).collect();
        if let Ok((runs, _)) = read(&format!("a{delimiter}n\n{rows}"), &CellUse::Json) {
            let values = || runs.iter().map(|(_, input)| &input["n"]);
            prop_assert!(values().all(Value::is_number) || values().eq(&cells), "{:?}", runs);
        }
    }

    #[test]
    fn any_cell_is_a_date_or_an_error(cell in "[0-3]{1,4}[-./ ][0-3MayT:]{1,3}[-./ ][0-3 :Z+é]{1,12}") {
        if let Ok(date) = column(',', &cell, &parameter(Kind::DateTime)) {
            prop_assert!(date[1..11].parse::<jiff::civil::Date>().is_ok());
        }
    }
}
