//! An oracle file with a network.

use runsayer_analysis::oracle::from_text;

const FILE: &str = include_str!("format-1-neural.toml");

#[test]
fn a_file_is_written_as_it_was_read() {
    assert_eq!(from_text(FILE).unwrap().to_text().unwrap(), FILE);
}

#[test]
fn a_share_that_is_none_is_refused() {
    for share in ["nan", "inf", "-0.5"] {
        let refusal = from_text(&FILE.replace("0.75", share)).err();
        assert!(refusal.is_some_and(|bad| bad.to_string().contains("share")), "{share}");
    }
}
