//! What is said of the inputs and outputs of calls, requests and rows, and of CSV.

use std::collections::BTreeSet;

use proptest::prelude::*;
use runsayer_trace::{Exit, Output, Run};

use crate::fixture::{TraceBuilder, ids};
use crate::{FactDescription, FactFamily, FactSentence, RunFacts, describe};

fn described(edit: impl FnOnce(&mut Run)) -> Vec<FactDescription> {
    let (mut run, code) = TraceBuilder::default().finish();
    edit(&mut run);
    describe(&run, &code, &ids(&RunFacts::of(&run, &code, FactFamily::all())))
}

fn said(edit: impl FnOnce(&mut Run)) -> BTreeSet<String> {
    let sentence = |fact: FactDescription| match fact.sentence {
        FactSentence::Claim { holds, .. } => holds,
        FactSentence::Quantity(name) => format!("{name}: {}", fact.example.unwrap()),
    };
    described(edit).into_iter().map(sentence).collect()
}

fn said_of_part(input: &str, result: &str, exit: i32) -> BTreeSet<String> {
    said(|run| {
        (run.input, run.is_split) = (input.into(), true);
        run.behaviour.result = Some(Output::of(result.as_bytes()));
        run.behaviour.exit = Exit::Code(exit);
    })
}

fn said_of_columns(text: &str) -> BTreeSet<String> {
    let sentences = said(|run| run.input = text.into()).into_iter();
    sentences
        .filter(|sentence| sentence.contains("`input[") || sentence.contains("rows of"))
        .collect()
}

#[track_caller]
fn assert_says(sentences: &BTreeSet<String>, expected: &[&str]) {
    for sentence in expected {
        assert!(sentences.contains(*sentence), "{sentence} is not among {sentences:#?}");
    }
    assert_eq!(sentences.iter().find(|sentence| sentence.contains('$')), None);
}

#[test]
fn typed_arguments_give_the_facts_of_their_values() {
    let input = r#"{"price":{"$type":"decimal","$value":"1.50"},
        "day":{"$type":"date","$value":"2024-02-29"},
        "at":{"$type":"datetime","$value":"1969-12-31T23:59:58.5+02:00"},
        "wait":{"$type":"duration","$value":"-1.5"},"ratio":{"$type":"float","$value":"nan"},
        "pair":{"$type":"tuple","$value":[7,8]},"tier":{"$type":"Tier","$name":"GOLD"},
        "by_id":{"$type":"map","$value":[[5,"x"]]},"socket":{"$uncomparable":"a socket"},
        "self":{"$type":"Cart","items":[{"$type":"Item","qty":3}],"me":{"$ref":"/self"}},
        "df":{"$type":"DataFrame","dtypes":["float64"],
            "$value":{"qty":[100.0,{"$type":"float","$value":"nan"}]}},
        "item":{"$ref":"/self/items/0"}}"#;
    assert_says(
        &said_of_part(input, "null", 0),
        &[
            "the number of decimals of `input.price` was 2",
            "the day of `input.day` was 29",
            "the second of `input.at` was 58",
            "the lowest value seen for `input.wait`: -1.5",
            "`input.ratio` was NaN",
            "`input.pair[1]` was 8",
            "`input.tier` was GOLD",
            "a key of `input.by_id` was 5",
            "`input.self` was of type Cart",
            "`input.self.me.items[0].qty` was 3",
            "`input.item.qty` was 3",
            "a cell of `input.df[\"qty\"]` was 100",
            "the length of `input.df` was 2",
        ],
    );
}

#[test]
fn an_argument_after_a_long_one_has_facts() {
    let input = format!(r#"{{"text":"{}","qty":3}}"#, "a ".repeat(40_000));
    assert_says(&said_of_part(&input, "null", 0), &["`input.qty` was 3"]);
}

#[test]
fn the_output_is_what_was_returned_whether_or_not_something_changed() {
    let input = r#"{"self":{"$type":"Cart","total":1,"old":1,"stock":{"a":1}}}"#;
    let changed = r#"{"$returned":[5],
        "$changed":{"self":{"total":12,"old":{"$deleted":true},"stock":{"a":2}}}}"#;
    let (alone, with_changes) = (said_of_part(input, "[5]", 0), said_of_part(input, changed, 0));
    assert!(alone.difference(&with_changes).all(|sentence| sentence.contains("bytes")));
    assert_says(
        &with_changes,
        &[
            "`output[0]` was 5",
            "the new value of `self.total` was 12",
            "the new value of `self.stock[\"a\"]` was 2",
            "something that the call changed was `self`",
            "something that the call deleted was `self.old`",
        ],
    );
}

#[test]
fn an_error_and_the_values_yielded_before_it_are_beside_the_output() {
    let sentences = said_of_part("{}", r#"{"raised":"KeyError","message":"k","$yielded":[4]}"#, 1);
    assert_says(
        &sentences,
        &[
            "the type of the error was KeyError",
            "the message of the error was \"k\"",
            "an element of the list of yielded values was 4",
        ],
    );
    assert!(!sentences.iter().any(|sentence| sentence.contains("`output")));
}

#[test]
fn a_request_has_segments_parameters_and_form_fields() {
    let request = r#"{"method":"POST","path":"/orders/17/pay","query":"limit=0&q=a+%C3%A9&dry",
        "headers":{"content-type":"application/x-www-form-urlencoded"},"body":"qty=3"}"#;
    assert_says(
        &said_of_part(request, r#"{"status":500,"body":{"total":30}}"#, 1),
        &[
            "`input.method` was \"POST\"",
            "the second segment of the path was 17",
            "the last segment of the path was \"pay\"",
            "the query parameter `limit` was 0",
            "the query parameter `q` was \"a é\"",
            "the name of a query parameter was `dry`",
            "the form field `qty` was 3",
            "`output.status` was 500",
            "`output.body[\"total\"]` was 30",
        ],
    );
}

#[test]
fn rows_have_parts_by_column() {
    let one = said_of_part(r#"{"qty":100,"unit price":2}"#, r#"{"band":"mid"}"#, 0);
    assert_says(
        &one,
        &["`input.qty` was 100", "`input[\"unit price\"]` was 2", "`output[\"band\"]` was \"mid\""],
    );
    assert_says(
        &said_of_part(r#"[{"qty":100},{"qty":null}]"#, "{}", 0),
        &[
            "`input.qty` was 100",
            "the number of nulls in `input.qty` was 1",
            "the number of rows of `input` was 2",
        ],
    );
}

#[test]
fn ordinary_json_and_csv_keep_the_paths_that_oracle_files_name() {
    let paths = |text: &str| {
        BTreeSet::from_iter(
            described(|run| run.input = text.into()).into_iter().map(|fact| fact.key.path),
        )
    };
    let json = paths(r#"{"$type":"Cart","qty":3}"#);
    assert!(
        ["input[\"$type\"]", "input[\"qty\"]", "input/a value"]
            .iter()
            .all(|path| json.contains(*path))
    );
    let csv = paths("id,qty\n1,100\n");
    assert!(
        ["input.text/a number", "input.lines[0]", "input.words"]
            .iter()
            .all(|path| csv.contains(*path))
    );
}

#[test]
fn csv_has_the_same_columns_however_it_was_saved() {
    let clean =
        said_of_columns("name,qty,price,day\nAnn,100,1.5,2024-02-29\nBo,,2.25,2024-03-01\n");
    assert_says(
        &clean,
        &[
            "a cell of `input[\"qty\"]` was 100",
            "the number of nulls in `input[\"qty\"]` was 1",
            "the highest value seen for a cell of `input[\"price\"]`: 2.25",
            "the day of a cell of `input[\"day\"]` was 29",
        ],
    );
    for variant in [
        "\u{feff}\"name\",qty,price,day\r\n\"Ann\",100,1.5,2024-02-29\r\nBo,,2.25,2024-03-01",
        "sep=;\nname;qty;price;day\nAnn;100;1,5;2024-02-29\n;;;\nBo;;2,25;2024-03-01\n",
        "Orders\n\nname\tqty\tprice\tday\nAnn\t100\t1.5\t2024-02-29\nBo\t\t2.25\t2024-03-01\nDone\n",
        "name | qty | price | day\nAnn | 100 | 1.5 | 2024-02-29\nBo | | 2.25 | 2024-03-01\n",
        ",name,qty,price,day,\r0,Ann,100,1.5,2024-02-29,\r1,Bo,,2.25,2024-03-01,\r",
    ] {
        assert_eq!(said_of_columns(variant), clean, "{variant:?}");
    }
    assert!(!said_of_columns("name,city\nAnn,Oslo\nBo,Rome\n").is_empty());
}

#[test]
fn prose_code_and_data_without_a_header_are_no_tables() {
    for text in [
        "Well, it rained\nand so, We left\nlater, It snowed\n",
        "Dear Sir, hello\nyou owe, 100\n",
        "Ann,100\nBo,7\n",
        "Ann,NA\nBo,7\nCy,8\n",
        "Ann,Oslo\nBo,Rome\nCy,Bern\n",
        "f(a,b)\ng(1,2)\n",
        "{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n",
        "name,qty\n",
    ] {
        assert_eq!(said_of_columns(text), BTreeSet::new(), "{text:?}");
    }
}

#[test]
fn unusual_cells_count_far_down_a_table_and_a_cut_table_has_no_counts() {
    let rows =
        |count| String::from_iter((1..=count).map(|row| format!("{row},{}\n", row % 5000 + 1)));
    let long = said_of_columns(&format!("id,qty\n{}0,-3\n0,\n", rows(20_000)));
    assert_says(
        &long,
        &[
            "a cell of `input[\"qty\"]` was 200",
            "a cell of `input[\"qty\"]` was negative",
            "a cell of `input[\"qty\"]` was null",
            "the highest value seen for a cell of `input[\"qty\"]`: 5000",
            "the number of repeated cells of `input[\"id\"]` was 1",
            "the number of rows of `input` was 20002",
        ],
    );
    let cut = said_of_columns(&format!("id,qty\n{}", rows(110_000)));
    assert!(!cut.is_empty() && !cut.iter().any(|sentence| sentence.contains("number of rows")));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn a_table_has_as_many_rows_as_were_written(
        rows in prop::collection::vec(("[a-zé,;|\" \n]{0,5}", -99..99_i32), 1..5),
        delimiter in prop::sample::select(vec![b',', b';', b'\t', b'|']),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
        writer.write_record(["note", "qty"]).unwrap();
        for (note, qty) in &rows {
            writer.write_record([String::clone(note), i32::to_string(qty)]).unwrap();
        }
        let sentences = said_of_columns(&String::from_utf8(writer.into_inner().unwrap()).unwrap());
        let expected = format!("the number of rows of `input` was {}", rows.len());
        prop_assert!(sentences.contains(&expected));
    }

    #[test]
    fn no_mark_of_typed_json_is_ever_said(
        type_name in "decimal|float|bytes|date|time|datetime|duration|map|set|tuple|Cart",
        value in r#"null|-?[1-9](e400)?|"[0-9:T.é-]{0,12}"|\[(\[\]|\[1,2\]|\{"\$ref":"(/a)?"\})?\]"#,
        more in r#"(,"x":1)?(,"\$name":"A")?"#,
    ) {
        let typed = format!(r#"{{"$type":"{type_name}","$value":{value}{more}}}"#);
        let result = format!(r#"{{"$returned":{typed},"$changed":{{"a":{typed}}}}}"#);
        assert_says(&said_of_part(&format!(r#"{{"a":{typed}}}"#), &result, 0), &[]);
    }
}
