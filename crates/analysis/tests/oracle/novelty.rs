//! An oracle file with habits.

use runsayer_analysis::oracle::from_text;

const FILE: &str = include_str!("format-1-novelty.toml");

#[test]
fn a_file_is_written_as_it_was_read() {
    assert_eq!(from_text(FILE).unwrap().to_text().unwrap(), FILE);
}

#[test]
fn patterns_may_not_add_up_to_gigabytes() {
    let ignoring = |count| FILE.replace("\"price\"", &r"'\w{50}',".repeat(count));
    assert!(from_text(&ignoring(1)).is_ok());
    let refusal = from_text(&ignoring(256)).err();
    assert!(refusal.is_some_and(|bad| bad.to_string().contains("too large")));
}
