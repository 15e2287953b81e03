/// ```
/// assert_eq!(shop::total(2), 20);
/// ```
pub fn total(count: i32) -> i32 {
    assert!(count >= 0, "negative count {count}");
    count * if count > 10 { 9 } else { 10 }
}

#[cfg(test)]
mod checks {
    use super::total;
    use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

    static EARLIER: AtomicI32 = AtomicI32::new(0);

    fn helper(count: i32) -> i32 {
        total(count)
    }

    #[test]
    fn a_passes() {
        EARLIER.store(helper(1), Relaxed);
    }

    #[test]
    fn b_depends_on_order() {
        assert_eq!(total(EARLIER.load(Relaxed)), 100);
    }

    #[test]
    fn empty() {}

    #[test]
    fn fails() {
        assert_eq!(total(11), 110);
    }

    #[test]
    fn gives_an_error() -> Result<(), i32> {
        Err(total(3))
    }

    #[test]
    #[ignore]
    fn ignored() {}

    #[test]
    #[should_panic]
    fn panics() {
        total(-1);
    }

    #[test]
    #[should_panic]
    fn panics_not() {
        total(4);
    }

    #[test]
    #[should_panic(expected = "count -2")]
    fn panics_with_its_message() {
        total(-2);
    }

    #[test]
    #[should_panic(expected = "other")]
    fn panics_with_another() {
        total(-3);
    }
}
