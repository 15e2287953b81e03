use proptest::prelude::*;
use runsayer_trace::{Comparison, Output};

use super::evidence::{Evidence, EvidenceRules};
use super::tokens;
use crate::structure::OutputReader;

fn weighed<T: AsRef<str>>(is_unordered: bool, base: &[T], new: &[T]) -> Evidence {
    let tree = |text: &T| OutputReader::default().output(&Output::of(text.as_ref().as_bytes()));
    let [base, new] = [base, new].map(|side| Vec::from_iter(side.iter().map(tree)));
    EvidenceRules { rounding: Comparison::default(), is_unordered }.weigh([&base, &new])
}

fn verdict(base: &[&str], new: &[&str]) -> String {
    let Evidence { changed, flaky, ignored, .. } = weighed(false, base, new);
    let all = [("changed", changed), ("flaky", flaky), ("ignored", ignored)];
    let (word, places) = all.into_iter().find(|(_, places)| !places.is_empty()).unwrap_or_default();
    format!("{word}: {}", Vec::from_iter(places).join("; "))
}

#[test]
fn only_the_token_that_varies_in_the_base_is_ignored() {
    let base = ["took 3.1 ms, total 5", "took 2.75 ms, total 5"];
    assert_eq!(verdict(&base, &["took 9 ms, total 5"]), r#"ignored: line 1, after "took ""#);
    assert_eq!(verdict(&base, &["took 9 ms, total 6"]), r#"changed: line 1, after " ms, total ""#);
    let base = ["at 2027-01-04T23:59:58", "at 2027-01-04T23:59:59"];
    assert!(verdict(&base, &["at 2027-01-05T00:00:00"]).starts_with("ignored"));
    assert_eq!(verdict(&["id,n\n7,1\n", "id,n\n8,1\n"], &["id,n\n9,1\n"]), "ignored: column id");
    assert_eq!(
        verdict(&["<a id='7'>x</a>", "<a id='8'>x</a>"], &["<a id='9'>x</a>"]),
        "ignored: /a/@id"
    );
}

#[test]
fn a_field_that_varies_has_changed_if_it_takes_another_kind_or_stops_varying() {
    let base = [r#"{"id":7}"#, r#"{"id":8}"#, r#"{"id":3}"#];
    assert_eq!(verdict(&base, &[r#"{"id":null}"#]), "changed: $.id");
    assert_eq!(verdict(&base, &[r#"{"id":0}"#; 3]), "changed: $.id");
    assert_eq!(verdict(&["heads", "tails"], &["edge", "edge"]), "changed: line 1");
}

#[test]
fn what_varies_only_in_the_new_version_is_flaky_if_it_overlaps_and_else_changed() {
    assert_eq!(verdict(&["[1]", "[1]"], &["[2]", "[1]"]), "flaky: $[*]");
    assert_eq!(verdict(&["[1]", "[1]"], &["[2]", "[3]"]), "changed: $[*]");
}

#[test]
fn a_failure_that_both_sides_sometimes_have_hides_no_change() {
    assert_eq!(verdict(&["[1]", "busy"], &["busy", "[1]"]), "flaky: the output");
    assert_eq!(verdict(&["[1]", "busy"], &["busy", "[2]"]), "changed: $[*]");
    assert_eq!(verdict(&["[1]", "busy"], &["busy", "[1,2]"]), "changed: the output");
}

#[test]
fn a_value_that_confinement_takes_from_both_sides_hides_no_change() {
    assert_eq!(verdict(&["[5]", "[0]", "[0]"], &["[6]", "[0]", "[0]"]), "changed: $[*]");
}

#[test]
fn an_order_that_varies_is_ignored_and_the_items_are_not() {
    assert_eq!(verdict(&["[1,2,3]", "[3,1,2]"], &["[2,3,1]"]), "ignored: the order in the output");
    assert_eq!(verdict(&["[1,2,3]", "[3,1,2]"], &["[2,4,1]"]), "changed: $[*]");
    assert!(verdict(&["{'a', 'b'}", "{'b', 'a'}"], &["{'b', 'a'}"]).starts_with("ignored"));
    assert!(verdict(&["{'a', 'b'}", "{'b', 'a'}"], &["{'c', 'a'}"]).starts_with("changed"));
    let base = ["17 {a, b} from 1 to 2", "18 {b, a} from 1 to 2"];
    assert!(verdict(&base, &["19 {b, a} from 1 to 2"]).starts_with("ignored"));
    assert!(verdict(&base, &["19 {b, a} from 2 to 1"]).starts_with("changed"));
}

/// Rows with an id that is another each time, in any order.
fn attempts(prices: &[u8], first_id: usize) -> impl Strategy<Value = Vec<String>> + use<> {
    let orders = prop::collection::vec(Just(prices.to_vec()).prop_shuffle(), 3);
    orders.prop_map(move |orders| {
        let mut ids = first_id..;
        let mut row =
            |price| format!(r#"{{"id":{},"price":{price}}}"#, ids.next().unwrap() * 7919 % 10_007);
        orders
            .into_iter()
            .map(|order| format!("[{}]", Vec::from_iter(order.into_iter().map(&mut row)).join(",")))
            .collect()
    })
}

fn two_versions() -> impl Strategy<Value = (bool, Vec<String>, Vec<String>)> {
    (prop::collection::vec(0..9_u8, 1..6), any::<bool>()).prop_flat_map(|(prices, has_changed)| {
        let mut now = prices.clone();
        now[0] += u8::from(has_changed);
        (Just(has_changed), attempts(&prices, 1), attempts(&now, 100))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn tokens_make_up_their_text(text in "(12:30:01|2027-01-04|[-.e1a \né_T]){0,12}") {
        prop_assert_eq!(tokens::of(&text).concat(), text);
    }

    #[test]
    fn neither_ids_nor_order_hide_a_changed_price((has_changed, base, new) in two_versions()) {
        prop_assert_eq!(!weighed(true, &base, &new).changed.is_empty(), has_changed);
        prop_assert!(!has_changed || !weighed(false, &base, &new).changed.is_empty());
    }

    #[test]
    fn two_steady_versions_have_changed_just_when_they_differ(texts in prop::array::uniform2("[ab1 .\n-]{0,6}")) {
        let evidence = weighed(false, &[&texts[0]; 3], &[&texts[1]; 3]);
        prop_assert_eq!(evidence.changed.is_empty(), texts[0] == texts[1]);
        prop_assert!(evidence.flaky.is_empty() && evidence.ignored.is_empty());
    }
}
