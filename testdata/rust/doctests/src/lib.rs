/// ```
/// fn helper() -> i32 { shop::total(2) }
/// println!("test printed ... {}", helper());
/// ```
///
/// ```
/// assert_eq!(shop::total(11), 110);
/// ```
///
/// ```should_panic
/// assert_eq!(shop::total(3), 0);
/// ```
///
/// ```no_run
/// shop::total(4);
/// ```
///
/// ```ignore
/// shop::total(5);
/// ```
///
/// ```standalone_crate
/// shop::total("it does not compile");
/// ```
pub fn total(count: i32) -> i32 {
    count * if count > 10 { 9 } else { 10 }
}

/// Only the doctest has code of it.
/// ```
/// assert_eq!(shop::first([7, 8]), 7);
/// ```
pub fn first<T: Copy>(pair: [T; 2]) -> T {
    pair[0]
}
