//! The lists of items that an input may consist of, and the input without some of them.

use std::cmp::Reverse;
use std::ops::Range;

use crate::spans::{FixedParts, JsonKind, Span, body, outline, pieces, separators, with_separator};

const MOST_LISTS: usize = 3;

/// At least two items, such as the elements of a JSON array or the lines of a text.
pub struct ItemList<'i> {
    input: &'i str,
    items: Vec<Span>,
}

impl<'i> ItemList<'i> {
    /// The likeliest comes first.
    pub fn all_of(input: &'i str) -> Vec<Self> {
        let mut lists = match outline(input, &FixedParts::None) {
            Some(mut nodes) => {
                nodes.retain(|node| node.kind == JsonKind::Array);
                nodes.sort_by_key(|node| Reverse(node.span.len()));
                Vec::from_iter(nodes.into_iter().map(|node| node.items))
            }
            None => {
                let separators = separators(body(input)).into_iter();
                Vec::from_iter(separators.map(|separator| pieces(body(input), separator)))
            }
        };
        lists.retain(|items| items.len() > 1);
        lists.into_iter().take(MOST_LISTS).map(|items| Self { input, items }).collect()
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// The input without these items, which must be some and not all.
    pub fn without(&self, gone: Range<usize>) -> String {
        let cut = with_separator(&self.items, gone);
        [&self.input[..cut.start], &self.input[cut.end..]].concat()
    }

    /// The input with only these items, which must be some.
    pub fn only(&self, kept: Range<usize>) -> String {
        let Self { input, items } = self;
        let (before, after) = (&input[..items[0].start], &input[items[items.len() - 1].end..]);
        [before, &input[items[kept.start].start..items[kept.end - 1].end], after].concat()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::{prop_assert_eq, proptest};
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_text_keeps_its_last_line_break() {
        let list = &ItemList::all_of("a\nb\nc\n")[0];
        assert_eq!([list.only(1..2), list.without(2..3)], ["b\n", "a\nb\n"]);
    }

    proptest! {
        #[test]
        fn json_stays_json_with_the_wanted_items(items in vec(".{0,4}", 2..6), at in 0..2_usize) {
            let input = format!("{:#}", json!({"items": items, "unit": "kg"}));
            let list = &ItemList::all_of(&input)[0];
            let read = |text: String| serde_json::from_str::<Value>(&text).unwrap()["items"].take();
            prop_assert_eq!(read(list.only(at..at + 1)), json!([items[at]]));
            prop_assert_eq!(read(list.without(0..1)), json!(items[1..]));
        }
    }
}
