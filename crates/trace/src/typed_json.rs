//! The JSON in which a call's arguments and result are kept, whatever its language.
//!
//! Plain data stands for itself. Anything else is an object with one of the keys below, which
//! `docs/calls.md` describes. A map of the program's that has a key with a `$` is written as pairs.

use serde_json::{Map, Value as Json};

/// The name of a value's type or class. The keys without a `$` beside it are its fields.
pub const TYPE: &str = "$type";
/// Its text or its items.
pub const VALUE: &str = "$value";
/// The name of an enum's member, or of a class or function.
pub const NAME: &str = "$name";
/// A JSON pointer to where the same object first appeared.
pub const REFERENCE: &str = "$ref";
/// Says what could not be read.
pub const UNCOMPARABLE: &str = "$uncomparable";

/// A result has these keys once there is more to it than a returned value.
pub const RETURNED: &str = "$returned";
pub const YIELDED: &str = "$yielded";
pub const CHANGED: &str = "$changed";
/// Among the changes, an object with this key stands for a field that is gone.
pub const DELETED: &str = "$deleted";

/// Whether this is the result of a generator that its caller closed before its end.
pub fn is_closed_early(result: &[u8]) -> bool {
    result.starts_with(format!("{{\"{YIELDED}\":").as_bytes())
}

/// The fields of `after` that differ from those of `before`, and of those only what differs. A map
/// whose order would not show in that way is given with all of its keys.
pub fn changes(before: &Map<String, Json>, after: Map<String, Json>) -> Map<String, Json> {
    let gone = before.keys().filter(|name| !after.contains_key(*name));
    let deleted = Json::from_iter([(DELETED, true)]);
    let gone = Vec::from_iter(gone.map(|name| (name.clone(), deleted.clone())));
    let is_reordered = is_reordered(before, &after);
    let change = |(name, new): (String, Json)| {
        let change = match (before.get(&name), new) {
            (Some(old), new) if is_same(old, &new) => is_reordered.then_some(new)?,
            (Some(Json::Object(old)), Json::Object(new)) if has_same_shape(old, &new) => {
                changes(old, new).into()
            }
            (_, new) => new,
        };
        Some((name, change))
    };
    after.into_iter().filter_map(change).chain(gone).collect()
}

/// False if the keys that are left have kept their order, and new ones follow them. The fields of
/// an object have no order.
fn is_reordered(old: &Map<String, Json>, new: &Map<String, Json>) -> bool {
    let kept = old.keys().filter(|key| new.contains_key(*key));
    !new.contains_key(TYPE) && kept.zip(new.keys()).any(|(old, new)| old != new)
}

/// Unlike `==`, it sees the order of a map.
fn is_same(old: &Json, new: &Json) -> bool {
    match (old, new) {
        (Json::Array(old), Json::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Json::Object(old), Json::Object(new)) => {
            old.len() == new.len()
                && !is_reordered(old, new)
                && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_same(old, new)))
        }
        _ => old == new,
    }
}

fn has_same_shape(old: &Map<String, Json>, new: &Map<String, Json>) -> bool {
    let is_whole = |object: &Map<_, _>| {
        [VALUE, NAME, REFERENCE, UNCOMPARABLE].iter().any(|key| object.contains_key(*key))
    };
    old.get(TYPE) == new.get(TYPE) && !is_whole(old) && !is_whole(new)
}

/// Without its types, as a program in another language would write it.
pub fn plain(typed: Json) -> Json {
    match typed {
        Json::Array(items) => items.into_iter().map(plain).collect(),
        Json::Object(mut fields) => {
            fields.shift_remove(TYPE);
            let is_sole = fields.len() == 1;
            match [VALUE, NAME].into_iter().find(|key| is_sole && fields.contains_key(*key)) {
                Some(key) => plain(fields[key].take()),
                None => fields.into_iter().map(|(name, field)| (name, plain(field))).collect(),
            }
        }
        scalar => scalar,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed<T: serde::de::DeserializeOwned>(text: &str) -> T {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn changes_hold_only_what_differs() {
        let before = r#"{"self":{"$type":"Cart","items":[1],"tax":0,"old":1,
            "sum":{"$type":"decimal","$value":"1"}},"n":1}"#;
        let after = r#"{"self":{"$type":"Cart","items":[1,2],"tax":0,
            "sum":{"$type":"decimal","$value":"3"}},"n":1}"#;
        let expected = r#"{"self":{"items":[1,2],"sum":{"$type":"decimal","$value":"3"},
            "old":{"$deleted":true}}}"#;
        assert_eq!(changes(&parsed(before), parsed(after)), parsed(expected));
    }

    #[test]
    fn changes_show_the_order_of_a_map() {
        let changed = |before: &str, after: &str| {
            let [before, after] = [before, after].map(|map| format!(r#"{{"m":{map},"n":1}}"#));
            Json::from(changes(&parsed(&before), parsed(&after))).to_string()
        };
        let (ab, ba) = (r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#);
        for (before, after) in
            [(ab, ba), (r#"{"a":1}"#, ba), (&format!("[{ab}]"), &format!("[{ba}]"))]
        {
            assert_eq!(changed(before, after), format!(r#"{{"m":{after}}}"#));
        }
        assert_eq!(changed(r#"{"a":1}"#, ab), r#"{"m":{"b":2}}"#);
        assert_eq!(changed(ab, r#"{"b":2}"#), r#"{"m":{"a":{"$deleted":true}}}"#);
    }

    #[test]
    fn plain_json_has_no_types() {
        let typed = r#"{"$type":"Cart","at":{"$type":"tuple","$value":[1,2]},
            "tier":{"$type":"Tier","$name":"GOLD"}}"#;
        assert_eq!(plain(parsed(typed)), parsed::<Json>(r#"{"at":[1,2],"tier":"GOLD"}"#));
    }
}
