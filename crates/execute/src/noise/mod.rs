//! Tells the changes of a program from its noise, by repeating the runs that differ.

mod evidence;
mod finding;
mod ordering;
mod repeating;
#[cfg(test)]
mod tests;
mod tokens;

pub use finding::{NoiseFindings, NoiseNotes, NoiseOptions};
pub use repeating::RepeatedVersion;
