//! The parts of an output that a label can point at: its lines, or the values of its JSON.

use std::collections::BTreeSet;

use runsayer_trace::{Comparison, Output};
use serde_json::Value;

/// Values below this depth are taken whole.
const DEEPEST: usize = 32;

/// An output as a sequence of lines, or of JSON values that have no parts.
pub struct OutputParts {
    parts: Vec<(String, String)>,
}

impl OutputParts {
    /// None if it is wanted as JSON and is none, or if only its start was kept.
    pub fn of(output: &Output, as_json: bool) -> Option<Self> {
        let mut parts = Vec::new();
        if output.is_cut() {
            return None;
        } else if as_json {
            add_values(&serde_json::from_slice(&output.start).ok()?, ("", ""), &mut parts);
        } else {
            let numbers = (1_usize..).map(|number| number.to_string());
            parts.extend(numbers.zip(output.text().lines().map(str::to_owned)));
        }
        Some(Self { parts })
    }

    /// JSON on one line by its values, and any other output by its lines.
    pub fn finest(output: &Output) -> Option<Self> {
        let is_one_line = output.text().lines().nth(1).is_none();
        let values = Self::of(output, true).filter(|own| is_one_line && own.parts.len() > 1);
        values.or_else(|| Self::of(output, false))
    }

    /// Each with its line number or pointer.
    pub fn parts(&self) -> &[(String, String)] {
        &self.parts
    }

    /// A value's text has its key, and no position.
    pub fn texts(&self) -> Vec<&str> {
        self.parts.iter().map(|(_, text)| text.as_str()).collect()
    }

    /// The positions of the parts that are in these places.
    pub fn within(&self, places: &[String]) -> BTreeSet<usize> {
        let places = BTreeSet::from_iter(places.iter().map(String::as_str));
        let is_meant = |own: &str| {
            let above = own.match_indices('/').map(|(at, _)| &own[..at]);
            above.chain([own]).any(|place| places.contains(place))
        };
        (0..self.parts.len()).filter(|&at| is_meant(&self.parts[at].0)).collect()
    }
}

fn add_values(value: &Value, (pointer, key): (&str, &str), parts: &mut Vec<(String, String)>) {
    match value {
        _ if pointer.matches('/').count() == DEEPEST => {
            parts.push((pointer.into(), format!("{key}:{value}")))
        }
        Value::Array(items) if !items.is_empty() => {
            for (at, item) in items.iter().enumerate() {
                add_values(item, (&format!("{pointer}/{at}"), key), parts);
            }
        }
        Value::Object(members) if !members.is_empty() => {
            for (key, member) in members {
                let step = key.replace('~', "~0").replace('/', "~1");
                add_values(member, (&format!("{pointer}/{step}"), key), parts);
            }
        }
        _ => parts.push((pointer.into(), format!("{key}:{value}"))),
    }
}

pub fn are_pointers(places: &[String]) -> bool {
    places.iter().any(|place| place.starts_with('/'))
}

/// Reads words such as `3`, `5-7`, `2,9` and `/items/0`, and checks that the output has them.
pub fn places_in(output: &Output, words: &[String]) -> Result<Vec<String>, String> {
    if are_pointers(words) {
        let document = serde_json::from_slice::<Value>(&output.start)
            .map_err(|_| "the output is not one JSON document; give line numbers")?;
        let is_missing = |word: &&String| word.is_empty() || document.pointer(word).is_none();
        return match words.iter().find(is_missing) {
            Some(word) => Err(format!(
                "the output has nothing at {word:?}; give pointers such as /items/0, or only lines"
            )),
            None => Ok(BTreeSet::from_iter(words).into_iter().cloned().collect()),
        };
    }
    let (count, mut lines) = (output.text().lines().count(), BTreeSet::new());
    for word in words.iter().flat_map(|word| word.split(',')).map(str::trim) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        match [first, last].map(|number| number.trim().parse::<usize>()) {
            [Ok(first @ 1..), Ok(last)] if first <= last && last <= count => {
                lines.extend(first..=last)
            }
            [Ok(_), Ok(_)] => {
                return Err(format!("the output has no line {word}; its lines are 1 to {count}"));
            }
            _ => return Err(format!("{word:?} is no place; give a line number or a JSON pointer")),
        }
    }
    Ok(lines.iter().map(usize::to_string).collect())
}

/// Where an output differs from the right one. Empty unless the two have the same places, and
/// agree in some.
pub(super) fn differing_places(outputs: [&Output; 2], comparison: &Comparison) -> Vec<String> {
    let [Some(own), Some(right)] = outputs.map(OutputParts::finest) else {
        return Vec::new();
    };
    let [places, right_places] = [&own, &right].map(|side| side.parts.iter().map(|part| &part.0));
    if !places.eq(right_places) {
        return Vec::new();
    }
    let differ = |a: &str, b: &str| {
        !comparison.same_output(&Output::of(a.as_bytes()), &Output::of(b.as_bytes()))
    };
    let (count, pairs) = (own.parts.len(), own.parts.into_iter().zip(right.parts));
    let differing = pairs.filter(|(own, right)| differ(&own.1, &right.1));
    let places = Vec::from_iter(differing.map(|(own, _)| own.0));
    if places.len() < count { places } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use proptest::{prop_assert_eq, proptest};

    use super::*;

    fn places(output: &str, words: &str) -> Result<String, String> {
        let words = Vec::from_iter(words.split(' ').map(String::from));
        places_in(&Output::of(output.as_bytes()), &words).map(|places| places.join(" "))
    }

    #[test]
    fn lines_come_as_lists_and_ranges_and_must_exist() {
        assert_eq!(places("a\nb\nc\nd\n", "4,1-2 2").unwrap(), "1 2 4");
        for word in ["0", "5", "3-2", "x", "/a", "1-99999999999"] {
            assert!(places("a\nb\nc\nd\n", word).is_err(), "{word}");
        }
    }

    #[test]
    fn a_pointer_stands_for_all_below_it_and_for_no_longer_key() {
        let output = Output::of(br#"{"a": [1, {"b/": 2}], "ab": 3}"#);
        let parts = OutputParts::of(&output, true).unwrap();
        assert_eq!(parts.within(&["/a".into()]), [0, 1].into());
        let right = Output::of(br#"{"a": [1, {"b/": 5}], "ab": 3}"#);
        assert_eq!(differing_places([&output, &right], &Comparison::default()), ["/a/1/b~1"]);
    }

    proptest! {
        #[test]
        fn each_place_that_is_accepted_is_a_part(output in "[a\n]{0,9}", word in "[0-3,-]{1,4}") {
            let output = Output::of(output.as_bytes());
            if let Ok(places) = places_in(&output, &[word]) {
                prop_assert_eq!(OutputParts::of(&output, false).unwrap().within(&places).len(), places.len());
            }
        }
    }
}
