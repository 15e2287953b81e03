#[test]
fn in_a_thread() {
    assert_eq!(std::thread::spawn(|| shop::total(5)).join().unwrap(), 50);
}
