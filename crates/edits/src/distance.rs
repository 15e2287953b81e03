//! How far apart two inputs are.

/// Past this many differing bytes, their number stands for the distance.
const MOST_COMPARED: usize = 256;

/// About how many bytes must be changed, added or removed.
pub fn distance(one: &[u8], other: &[u8]) -> usize {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let [one, other] = [one, other].map(|it| &it[..it.len() - end]);
    match one.len().max(other.len()) {
        ..=MOST_COMPARED => strsim::generic_levenshtein(&one.to_vec(), &other.to_vec()),
        longer => longer,
    }
}
