//! Tells the changes of a program from its noise, by repeating the runs that differ.

mod evidence;
mod finding;
mod marks;
mod ordering;
mod repeating;
mod search;
#[cfg(test)]
mod tests;
mod tokens;

pub use finding::{NoiseFindings, NoiseNotes};
pub use repeating::RepeatedVersion;
pub use search::NoiseOptions;
