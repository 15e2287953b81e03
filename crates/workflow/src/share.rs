//! A share, as people write it.

/// Reads `5%` or `0.05`, of any size.
pub fn parse(text: &str) -> Option<f64> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    number.trim().parse::<f64>().ok().map(|number| number / whole)
}
