//! An oracle file with habits.

use runsayer_oracle::Oracle;

const FILE: &str = include_str!("format-1-novelty.toml");

#[test]
fn a_file_is_written_as_it_was_read() {
    assert_eq!(Oracle::from_text(FILE).unwrap().to_text().unwrap(), FILE);
}

#[test]
fn patterns_may_not_add_up_to_gigabytes() {
    let ignoring = |count| FILE.replace("\"price\"", &r"'\w{50}',".repeat(count));
    assert!(Oracle::from_text(&ignoring(1)).is_ok());
    let refusal = Oracle::from_text(&ignoring(256)).err();
    assert!(refusal.is_some_and(|it| it.to_string().contains("too large")));
}
