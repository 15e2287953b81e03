//! Editing and shrinking inputs.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn editor(seed: u64, known: &[&[u8]]) -> InputEditor {
    let mut editor = InputEditor::new(seed, FixedParts::Field("id".into()));
    known.iter().for_each(|input| editor.add_input(input));
    ["express", "1024"].into_iter().for_each(|literal| editor.add_literal(literal));
    editor
}

fn edits(input: &str, other: &str) -> Vec<String> {
    let mut editor = editor(1, &[input.as_bytes(), other.as_bytes()]);
    (0..3000).map(|_| String::from_utf8(editor.edit(input.as_bytes(), 1).input).unwrap()).collect()
}

fn shrunk(mut input: Vec<u8>, fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let all = |input: &[u8]| {
        Vec::from_iter(reductions(input, &FixedParts::None).iter().map(|cut| cut.apply(input)))
    };
    while let Some(next) = all(&input).into_iter().find(|next| fails(next)) {
        input = next;
    }
    input
}

#[test]
fn json_keeps_its_layout_and_borrows_from_other_inputs_and_the_program() {
    let made = edits(r#"{"id": 7, "qty": [3, 4], "by": "post"}"#, r#"{"qty": [9], "gift": true}"#);
    for wanted in [
        r#"{"id": 7, "qty": [3], "by": "post"}"#,
        r#"{"id": 7, "qty": [-3, 4], "by": "post"}"#,
        r#"{"id": 7, "qty": [3, 4, 9], "by": "post"}"#,
        r#"{"id": 7, "qty": [3, 4], "by": "express"}"#,
        r#"{"id": 7, "qty": [3, 4], "by": "post", "gift": true}"#,
    ] {
        assert!(made.iter().any(|edit| edit == wanted), "{wanted}");
    }
    assert!(made.iter().all(|edit| !edit.contains("id") || edit.contains(r#""id": 7"#)));
}

#[test]
fn a_date_keeps_the_width_of_its_fields_and_a_text_its_last_line_break() {
    let made = edits("due 2024-03-10\n", "due 1999-12-31\n");
    assert!(made.iter().any(|edit| edit == "due 2024-03-09\n"));
    assert!(made.iter().all(|edit| edit.ends_with('\n')));
}

#[test]
fn edits_that_the_program_refuses_become_rare() {
    let input = br#"{"function": "total", "date": "2024-03-10", "items": [5, 6, 7]}"#;
    let is_valid = |input: &[u8]| {
        let order: Value = serde_json::from_slice(input).unwrap();
        let are_numbers = |items: &Vec<Value>| items.iter().all(Value::is_u64);
        order["function"] == "total"
            && order["date"].as_str().is_some_and(|date| date.len() == 10)
            && order["items"].as_array().is_some_and(are_numbers)
    };
    let mut editor = editor(2, &[input]);
    let mut valid_of = |count: usize, learns: bool| {
        let tried = (0..count).map(|_| {
            let edited = editor.edit(input, 2);
            if learns {
                editor.feedback(&edited, is_valid(&edited.input));
            }
            is_valid(&edited.input)
        });
        tried.filter(|&valid| valid).count()
    };
    let [before, _, after] = [valid_of(200, false), valid_of(400, true), valid_of(200, false)];
    assert!(before < 100 && after > 160, "{before} {after}");
}

#[test]
fn shrinking_leaves_what_the_failure_needs() {
    let order =
        br#"{"items": [{"qty": 12, "name": "a b"}, {"qty": -345, "name": "pen"}], "note": "x"}"#;
    let has_negative = |input: &[u8]| {
        let order: Value = serde_json::from_slice(input).unwrap();
        let is_negative = |item: &Value| item["qty"].as_i64().is_some_and(|qty| qty < 0);
        order["items"].as_array().is_some_and(|items| items.iter().any(is_negative))
    };
    assert_eq!(shrunk(order.to_vec(), has_negative), br#"{"items": [{"qty": -1}]}"#);
    let has_mark = |input: &[u8]| input.windows(2).any(|pair| pair == b"[^");
    assert_eq!(shrunk(b"one\nsrc/t[^abc]p.o two\nthree\n".to_vec(), has_mark), b"[^\n");
    assert_eq!(shrunk((0..=255).collect(), |input| input.contains(&200)), [200]);
}

#[test]
fn distance_counts_the_bytes_that_differ() {
    assert_eq!(edit_distance(b"qty 10, post", b"qty 9, post!"), 3);
    assert_eq!(edit_distance(b"aa", b"aaa"), 1);
}

fn documents() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        "(?s).{0,12}".prop_map(Value::from),
    ];
    let value = leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[a-c:\", ]{0,2}", inner), 0..4).prop_map(Value::from_iter),
        ]
    });
    value.prop_map(|value| json!([value]))
}

proptest! {
    #[test]
    fn json_stays_json(document in documents(), other in documents(), seed: u64, is_pretty: bool) {
        let input = if is_pretty { format!("{document:#}\n") } else { document.to_string() };
        let (input, other) = (input.as_bytes(), other.to_string());
        let edited = editor(seed, &[input, other.as_bytes()]).edit(input, 6).input;
        let cuts = reductions(input, &FixedParts::None).into_iter().map(|splice| splice.apply(input));
        for made in cuts.chain([edited]) {
            prop_assert!(serde_json::from_slice::<Value>(&made).is_ok(), "{}", made.escape_ascii());
        }
    }

    #[test]
    fn text_stays_text(text in "[-0-9a-cé😀 ,.:\n]{0,24}|[0-9]{30,50}", other: String, seed: u64) {
        let input = text.as_bytes();
        let edited = editor(seed, &[input, other.as_bytes()]).edit(input, 6).input;
        let cuts = reductions(input, &FixedParts::None).into_iter().map(|splice| splice.apply(input));
        prop_assert!(cuts.chain([edited]).all(|made| str::from_utf8(&made).is_ok()));
    }

    #[test]
    fn any_bytes_are_edited_alike_for_one_seed_and_only_shrink(input: Vec<u8>, seed: u64) {
        let edit = || editor(seed, &[&input]).edit(&input, 4).input;
        prop_assert_eq!(edit(), edit());
        prop_assert!(reductions(&input, &FixedParts::None).iter().all(|splice| splice.apply(&input).len() < input.len()));
    }
}

proptest! {
    #[test]
    fn a_call_keeps_its_parameters_types_and_fields(seed: u64) {
        fn shape(json: &Value) -> Value {
            let (cart, rates) = (&json["cart"], json["rates"]["$value"].as_array().unwrap());
            let names = |object: &Value| Vec::from_iter(object.as_object().unwrap().keys().cloned());
            let are_pairs = rates.iter().all(|pair| pair.as_array().unwrap().len() == 2);
            let length = cart["at"]["$value"].as_array().unwrap().len();
            json!([names(json), names(cart), cart["$type"], cart["tier"], json["again"], length, are_pairs])
        }
        let input = br#"{"cart":{"$type":"Cart","items":[3,14],"at":{"$type":"tuple","$value":[1,"x"]},"tier":{"$type":"Tier","$name":"GOLD"}},"rates":{"$type":"map","$value":[[1,"Cart"]]},"again":{"$ref":"/cart"}}"#;
        let mut editor = InputEditor::new(seed, FixedParts::Types);
        editor.add_input(input);
        editor.add_option("quiet", "true");
        let edited = editor.edit(input, 4).input;
        let parsed = |input: &[u8]| serde_json::from_slice::<Value>(input).unwrap();
        let cuts = reductions(&edited, &FixedParts::Types).into_iter().map(|cut| cut.apply(&edited));
        for other in cuts.chain([edited.clone()]) {
            prop_assert_eq!(shape(&parsed(&other)), shape(&parsed(input)));
        }
    }
}
