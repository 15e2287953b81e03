//! Folders and rows, as people really save them.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use proptest::prelude::*;
use runsayer_job::SilentObserver;

use super::*;

fn cases_of(base: &Path, path: &str, id: Option<&str>) -> Result<Vec<Case>, Error> {
    let (store, observer) = (base.join("in/store"), SilentObserver::default());
    let inputs = Inputs::open(base, path.as_ref(), id, None, &store, &observer)?;
    inputs.cases(&|_| true)?.collect()
}

/// Each row as `NAME INPUT`.
fn rows(file: &str, content: impl AsRef<[u8]>, id: Option<&str>) -> Result<Vec<String>, String> {
    let base = tempfile::tempdir().unwrap();
    fs::write(base.path().join(file), content).unwrap();
    let cases = cases_of(base.path(), file, id).map_err(|error| error.to_string())?;
    let shown = |case: &Case| format!("{} {}", case.name, str::from_utf8(&case.input).unwrap());
    Ok(cases.iter().map(shown).collect())
}

#[test]
fn a_folder_gives_its_visible_files_in_order_whatever_their_names() {
    let base = tempfile::tempdir().unwrap();
    let names = [&b"b c"[..], b"-a", b"d/\xff", b"d/\xfe", b".hidden", b".git/x", b"store/x"];
    for name in names {
        let path = base.path().join("in").join(OsStr::from_bytes(name));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, name).unwrap();
    }
    let cases = cases_of(base.path(), "in", None).unwrap();
    let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    assert_eq!(names, ["-a", "b c", r"d/\xfe", r"d/\xff"]);
    assert_eq!((cases[0].file.as_deref(), &*cases[0].input), (Some("in/-a".as_ref()), &b"-a"[..]));
}

#[test]
fn an_input_past_the_limit_is_refused_without_being_read() {
    let base = tempfile::tempdir().unwrap();
    fs::File::create(base.path().join("huge")).unwrap().set_len(1 << 36).unwrap();
    assert!(cases_of(base.path(), ".", None).unwrap_err().to_string().contains("at most 64 MB"));
}

#[test]
fn cells_become_numbers_only_when_no_digit_is_lost() {
    let csv = "a,b,c,d,e,f\n007,1.10,123456789012345678901234567890,1E5,+1,\n";
    let object =
        r#"1 {"a":"007","b":1.10,"c":123456789012345678901234567890,"d":1E5,"e":"+1","f":""}"#;
    assert_eq!(rows("r.csv", csv, None).unwrap(), [object]);
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "id,price,name\nx,1.5,Zoë\ny,1234.500,\"a,b\"\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let wanted = rows("r.csv", clean, Some("id")).unwrap();
    assert_eq!(wanted[1], r#"y {"id":"y","price":1234.500,"name":"a,b"}"#);
    let saved: [Vec<u8>; 7] = [
        utf16,
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("Prices,,\n,,\n{clean},,\n\n").into(),
        format!("Exported:,today\n\n{clean}").into(),
        "id;price;name;\nx;1,5;Zoë;\ny;1.234,500;a,b;".into(),
        "id\tprice\tname\rx\t1.5\tZoë\ry\t1234.500\ta,b\r".into(),
        ",id,price,name\n0,x,1.5,Zoë\n1,y,1234.500,\"a,b\"\n".into(),
    ];
    for content in saved {
        let read = rows("r.csv", &content, Some("ID"));
        assert_eq!(read.as_ref(), Ok(&wanted), "{}", content.escape_ascii());
    }
}

#[test]
fn a_comma_is_decimal_only_in_a_column_of_numbers() {
    let read = rows("r.csv", "a;b\n1,250;1,2\n0,5;x,y\n", None).unwrap();
    assert_eq!(read, [r#"1 {"a":1.250,"b":"1,2"}"#, r#"2 {"a":0.5,"b":"x,y"}"#]);
}

#[test]
fn json_lines_are_kept_as_written_and_named_by_row() {
    let read = rows("r", "\u{feff}{\"n\": 1e400}\r\n\r\n  {\"n\": [1.50]}", None).unwrap();
    assert_eq!(read, [r#"1 {"n": 1e400}"#, r#"2 {"n": [1.50]}"#]);
    let fields = fields_of(br#"{"a": "x\ny", "b": 1E5}"#).unwrap();
    assert_eq!(fields, [("a".into(), "x\ny".into()), ("b".into(), "1E5".into())]);
}

#[test]
fn a_bad_row_names_its_line_and_cause() {
    let faults: [(&str, &[u8], &str); 16] = [
        ("r.csv", b"id,n\na,1\n\nb,2\na,3\n", "line 5: the id \"a\" is also on line 2"),
        ("r.csv", b"id;n\na;1,234\n", "line 2: \"1,234\" in column \"n\" may be"),
        ("r.csv", b"id;n\na;15\nb;1.234\n", "line 3: \"1.234\" in column \"n\" may be"),
        ("r.csv", b"id,n\na,1,5\nb,2,5\n", "line 2: the header has 2 columns and this row has 3"),
        ("r.csv", b"id\n1,5\n2,5\n", "line 2: the header has 1 columns"),
        ("r.csv", b"id,n\na,\"1\nb,2\n", "line 2: a quote opens here"),
        ("r.csv", b"id,n\na,\xe9\n", "line 2: this is not UTF-8"),
        ("r.csv", b"id,n,n\na,1,2\n", "line 1: two columns are named \"n\""),
        ("r.csv", b"id,n\n", "it holds no inputs"),
        ("r.jsonl", b"{\"id\":1}\n{\"id\":2\n", "line 2: EOF while parsing"),
        (
            "r.jsonl",
            b"{\"id\":1}\n{\"Id\":2}\n",
            "line 2: there is no field \"id\" for --id; did you",
        ),
        ("r.csv", b"Id,ID\na,b\n", "both \"Id\" and \"ID\" could be the field"),
        ("r.jsonl", b"{\"id\":1,\"id\":2}", "line 1: two fields are named \"id\""),
        ("r.jsonl", b"{\"id\":null}", "line 1: the field \"id\" is null"),
        ("r.jsonl", b"{\"id\":NaN}", "JSON has no NaN"),
        ("r.json", b"[{\"id\":1}]", "line 1: this is an array"),
    ];
    for (file, content, wanted) in faults {
        let error = rows(file, content, Some("id")).unwrap_err();
        assert!(error.contains(wanted), "{} gave {error}", content.escape_ascii());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn every_cell_of_text_reaches_the_program_as_it_was_written(
        cells in prop::collection::vec("[-0-2.e,;|\"\n\t xé]{0,6}", 1..5),
        delimiter in prop::sample::select(&b",\t|"[..]),
    ) {
        let base = tempfile::tempdir().unwrap();
        let path = base.path().join("r.csv");
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_path(path).unwrap();
        writer.write_record(["a", "b"]).unwrap();
        // These make it a column of text.
        let cells = [vec!["word".to_owned(); cells.len()], cells].concat();
        cells.iter().for_each(|cell| writer.write_record([cell, "z"]).unwrap());
        writer.flush().unwrap();
        let cases = cases_of(base.path(), "r.csv", None).unwrap();
        prop_assert_eq!(cases.iter().map(|case| case.fields[0].1.clone()).collect::<Vec<_>>(), cells);
    }

    #[test]
    fn any_line_gives_a_json_object_or_an_error(line in "[{}\\[\\]\":,1a\\\\ ]{0,12}") {
        for row in rows("r.jsonl", &line, None).unwrap_or_default() {
            prop_assert!(serde_json::from_str::<serde_json::Value>(&row[2..]).unwrap().is_object());
        }
    }
}
