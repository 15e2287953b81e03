//! Property tests of the wire format.

use proptest::collection::vec;
use proptest::prelude::*;
use runsayer_wire::{Encode, flag};

use super::*;

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        any::<f64>().prop_map(Value::Float),
        (".{0,8}", any::<u64>()).prop_map(|(start, length)| Value::Text { start, length }),
        (any::<i64>(), any::<u32>()).prop_map(|(seconds, nanos)| {
            Value::Time { kind: TimeKind::Duration, seconds, nanos }
        }),
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        let last = proptest::option::of(inner.clone().prop_map(Box::new));
        prop_oneof![
            (vec(inner.clone(), 0..4), last).prop_map(|(items, last)| {
                Value::Sequence { type_name: "list".into(), length: 9, items, last }
            }),
            vec((inner.clone(), inner.clone()), 0..3).prop_map(|entries| Value::Map {
                type_name: "dict".into(),
                length: 9,
                entries
            }),
            vec(("[a-z]{1,4}", inner), 0..3)
                .prop_map(|fields| Value::Object { type_name: "Cart".into(), fields }),
        ]
    })
}

fn encode(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Null => out.push(tag::NULL),
        Value::Bool(truth) => out.push(if *truth { tag::TRUE } else { tag::FALSE }),
        Value::Int(int) => out.int(*int),
        Value::Float(float) => out.float(*float),
        Value::Text { start, length } => out.string(tag::TEXT, *length, start.as_bytes()),
        Value::Time { seconds, nanos, .. } => out.time(tag::DURATION, *seconds, (*nanos).into()),
        Value::Sequence { type_name, length, items, last } => {
            out.container(tag::SEQUENCE, type_name.as_bytes(), *length);
            items.iter().for_each(|item| encode(out, item));
            if let Some(last) = last {
                out.push(tag::LAST);
                encode(out, last);
            }
            out.push(tag::END);
        }
        Value::Map { type_name, length, entries } => {
            out.container(tag::MAP, type_name.as_bytes(), *length);
            entries.iter().flat_map(|(key, item)| [key, item]).for_each(|part| encode(out, part));
            out.push(tag::END);
        }
        Value::Object { type_name, fields } => {
            out.tagged(tag::OBJECT, type_name.as_bytes());
            for (name, item) in fields {
                out.tagged(tag::FIELD, name.as_bytes());
                encode(out, item);
            }
            out.push(tag::END);
        }
        other => unreachable!("not generated: {other:?}"),
    }
}

proptest! {
    #[test]
    fn an_event_reads_back_as_it_was_written(value in values(), tally: u32, count: u64) {
        let mut bytes = vec![record::EVENT];
        bytes.varint(tally.into());
        bytes.push(1);
        bytes.varint(count);
        bytes.varint(7);
        let start = bytes.len();
        encode(&mut bytes, &value);
        let expected =
            WireRecord::Event { tally, outcome: Outcome(1), count, frame: 7, value: &bytes[start..] };
        prop_assert_eq!(decode_record(&bytes), Ok(expected));
        prop_assert_eq!(decode_value(&bytes[start..]), Ok(value));
    }

    #[test]
    fn a_value_that_is_cut_short_is_refused(value in values(), cut: prop::sample::Index) {
        let mut bytes = Vec::new();
        encode(&mut bytes, &value);
        prop_assert_eq!(decode_value(&bytes[..cut.index(bytes.len())]), Err(Malformed));
    }

    #[test]
    fn records_never_reach_outside_damaged_bytes(bytes in vec(0u8..24, 0..64)) {
        let mut rest = bytes.as_slice();
        while let Ok(record) = split_record(&mut rest) {
            prop_assert!(record.len() + rest.len() < bytes.len());
        }
        if let Ok(WireRecord::Event { outcome, value, .. }) = decode_record(&bytes) {
            prop_assert!(usize::from(outcome.0) < Outcome::COUNT && bytes.ends_with(value));
        }
        prop_assert!(decode_value(&bytes).is_err() || bytes[0] <= tag::OBJECT);
    }

    #[test]
    fn the_quick_scan_of_ascii_agrees_with_the_general_one(text in "[\\x00-\\x7f]{0,6}") {
        prop_assert_eq!(flag::of_ascii(text.as_bytes()), flag::of_text(text.chars(), true));
    }
}

#[test]
fn endless_nesting_is_refused() {
    let bytes = [tag::SEQUENCE, 0, 1].repeat(100_000);
    assert_eq!(decode_value(&bytes), Err(Malformed));
}
