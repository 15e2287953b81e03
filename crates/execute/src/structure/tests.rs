use proptest::prelude::*;
use runsayer_trace::Output;
use serde_json::{Value as Json, json};

use super::*;

fn tree(text: &str) -> Node {
    OutputReader::default().output(&Output::of(text.as_bytes()))
}

fn places(before: &str, after: &str) -> Vec<String> {
    between(&tree(before), &tree(after)).into_iter().map(|part| part.place).collect()
}

fn any_json() -> impl Strategy<Value = Json> {
    let scalar = prop_oneof![
        any::<i8>().prop_map(Json::from),
        "[a:\"\\\\\né]{0,3}".prop_map(Json::from),
        Just(Json::Null)
    ];
    let nested = scalar.prop_recursive(3, 12, 3, |inner| {
        let fields = prop::collection::vec(("[ab.\" ]{0,2}", inner.clone()), 0..3);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Json::from),
            fields.prop_map(Json::from_iter)
        ]
    });
    nested.prop_map(|value| json!([value]))
}

#[test]
fn layout_and_the_order_of_keys_and_attributes_do_not_count() {
    for (before, after) in [
        (r#"{"a":1,"b":["é"]}"#, "{\n \"b\": [\"\\u00e9\"],\n \"a\": 1\n}\n"),
        ("{\"a\":1}\n{\"a\":2}", "{ \"a\": 1 }\r\n{ \"a\": 2 }\r\n"),
        ("id,name\n1,a\n", "\"id\",name\r\n1,\"a\""),
        (
            "<a x='1' y='2'><b/><c>&lt;</c></a>",
            "<?xml version='1.0'?>\n<a y=\"2\" x=\"1\">\n  <b></b>\n  <c><![CDATA[<]]></c>\n</a>\n",
        ),
    ] {
        assert_eq!(tree(before), tree(after));
    }
}

#[test]
fn what_a_lenient_parser_would_drop_still_counts() {
    for (before, after) in [
        (r#"{"a":1,"a":3}"#, r#"{"a":2,"a":3}"#),
        ("[1.0]", "[1]"),
        ("[1]", r#"["1"]"#),
        ("[12345678901234567890123]", "[12345678901234567890124]"),
        ("a,b\n1,2\n", "b,a\n2,1\n"),
        ("a,b\n1,2\n", "a;b\n1;2\n"),
        ("a,b\n1,2\n", "a,b\n\n1,2\n"),
        ("a,b\n1,2\n", "\u{feff}a,b\n1,2\n"),
        ("a,b\n\"1\"x,2\n", "a,b\n1x,2\n"),
        ("Hello, you\nBye, now\n", "Hello, you\nBye, now"),
        ("<p><b>a</b> <i>b</i></p>", "<p><b>a</b><i>b</i></p>"),
        ("<p>a\n<b/>\n</p>", "<p>a\n<b/></p>"),
        ("<pre>\n<b/>\n</pre>", "<pre><b/></pre>"),
        ("<a><!--x--></a>", "<a><!--y--></a>"),
        ("<a/>", "<a/>x"),
    ] {
        assert!(!places(before, after).is_empty(), "{before:?} and {after:?}");
    }
}

#[test]
fn a_difference_is_named_by_its_path_cell_or_line() {
    assert_eq!(
        places(r#"{"a":[0,{"b c":1}],"d":1}"#, r#"{"a":[0,{"b c":2}]}"#),
        [r#"$.a[1]["b c"]"#, "$.d"]
    );
    assert_eq!(places("[1,2,3]", "[0,1,2,3]"), ["$[0]"]);
    assert_eq!(places("{\"a\":1}\n{\"a\":2}\n", "{\"a\":1}\n{\"a\":3}\n"), ["line 2, $.a"]);
    assert_eq!(places("id,total\n1,5\n2,6\n", "id,total\n1,5\n2,7\n"), ["row 2, total"]);
    assert_eq!(places("<a><b/><b id='1'/></a>", "<a><b/><b id='2'/></a>"), ["/a/b[2]/@id"]);
    assert_eq!(places(r#"{"sql":"a\nb\nc"}"#, r#"{"sql":"a\nB\nc"}"#), ["$.sql, line 2"]);
}

#[test]
fn a_long_line_is_shown_where_it_differs() {
    let [before, after] = ["a", "b"].map(|end| "x".repeat(5000) + end);
    let lines = &between_texts(&before, &after)[0].lines;
    assert!(lines[0].1.ends_with("xa") && lines[1].1.ends_with("xb") && lines[0].1.len() < 200);
}

#[test]
fn very_deep_documents_are_read_as_text() {
    for (open, close) in [("[", "]"), ("<a>", "</a>")] {
        assert_eq!(tree(&(open.repeat(50_000) + &close.repeat(50_000))).form, Form::Text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn json_differs_just_when_its_values_do(before in any_json(), after in any_json()) {
        let pretty = |json: &Json| serde_json::to_string_pretty(json).unwrap();
        prop_assert_eq!(tree(&before.to_string()), tree(&pretty(&before)));
        prop_assert_eq!(places(&before.to_string(), &pretty(&after)).is_empty(), before == after);
    }

    #[test]
    fn a_table_reads_back_however_it_is_quoted(rows in prop::collection::vec(["[a,\"\n ]{0,3}", "[0-9]{1,2}"], 1..4)) {
        let written = |style| {
            let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(Vec::new());
            writer.write_record(["name", "qty"]).unwrap();
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            tree(&String::from_utf8(writer.into_inner().unwrap()).unwrap())
        };
        let table = written(csv::QuoteStyle::Always);
        prop_assert_eq!(&table, &written(csv::QuoteStyle::Necessary));
        prop_assert!(table.items.iter().map(|row| &row.fields[0].text).eq(rows.iter().map(|row| &row[0])));
    }

    #[test]
    fn any_two_texts_that_differ_have_a_part_that_does(
        texts in prop::array::uniform2("(<a>|</a>|<b x='1'/>|&amp;|&x;|<!--|-->|[\\[\\]{}\",:;\n aé1]){0,10}")
    ) {
        prop_assert_eq!(between_texts(&texts[0], &texts[1]).is_empty(), texts[0] == texts[1]);
    }
}
