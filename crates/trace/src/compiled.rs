//! What the instrumenters of compiled code share: writing expressions as source code has them,
//! counting statements through other sites, and fingerprinting functions.

use rustc_hash::FxHashMap;

use crate::{Digest, Function, Outcome, Site, words};

/// Longer texts are cut, so that a long chain of operations takes no more than linear time.
const LONGEST_TEXT: usize = 100;

/// How tightly an expression binds, from the loosest to the tightest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Conditional,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    #[default]
    Primary,
}

impl Precedence {
    /// The text of `left symbol right`, with the brackets that it needs, and its precedence.
    pub fn binary(symbol: &str, [left, right]: [(&str, Self); 2]) -> (String, Self) {
        use Precedence::*;
        let (own, on_left, on_right) = match symbol {
            "*" | "/" | "%" => (Product, Product, Prefix),
            "+" | "-" => (Sum, Sum, Product),
            "<<" | ">>" | ">>>" => (Shift, Shift, Sum),
            "&" | "|" | "^" => (Bitwise, Comparison, Comparison),
            _ => (Comparison, Shift, Shift),
        };
        let (left, right) = (left.1.operand(left.0, on_left), right.1.operand(right.0, on_right));
        (format!("{left} {symbol} {right}"), own)
    }

    /// A text that binds like this, as an operand where `needed` is.
    pub fn operand(self, text: &str, needed: Self) -> String {
        if self < needed { format!("({text})") } else { text.to_owned() }
    }
}

pub fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT - 1) {
        text.replace_range(end.., "…");
    }
    text
}

/// A site and one of its outcomes, whose count tells how often control passed a point.
pub type SiteCounter = (u32, Outcome);

/// The counters that add up to how often control arrives at a point.
#[derive(Clone, Default)]
pub struct Arrivals {
    pub counters: Vec<SiteCounter>,
    /// The variables assigned after those counters, which is too late for them to announce a use.
    pub assigned: Vec<String>,
}

impl Arrivals {
    /// Those that a mark at the point itself counts.
    pub fn at_mark(mark: u32) -> Self {
        Self { counters: vec![(mark, Outcome::RAN)], assigned: Vec::new() }
    }

    /// Records in the counters' sites that each of their counts starts this statement.
    pub fn lead_to(&self, statement: u32, sites: &mut [Site]) {
        for &(site, outcome) in &self.counters {
            sites[site as usize].leads_to.push((outcome, statement));
        }
    }
}

/// Takes a function's fingerprint, with its names set apart so that a rename can be recognised.
/// An instrumenter feeds it the function's code from start to end.
#[derive(Default)]
pub struct FingerprintBuilder {
    bytes: Vec<u8>,
    names: Vec<String>,
    numbers: FxHashMap<Digest, u32>,
    locals: FxHashMap<Digest, u32>,
}

impl FingerprintBuilder {
    /// An operator or a literal: anything that counts as it stands.
    pub fn code(&mut self, code: impl AsRef<[u8]>) {
        self.bytes.extend(code.as_ref());
        self.bytes.push(0);
    }

    /// A variable or a label, of which it matters only where else it is used.
    pub fn local(&mut self, local: impl AsRef<[u8]>) {
        let next = self.locals.len() as u32;
        let number = *self.locals.entry(Digest::of(local.as_ref())).or_insert(next);
        self.bytes.push(1);
        self.bytes.extend(number.to_le_bytes());
    }

    /// The name of a function, a type, a field or a global. Two that share a word can be renamed
    /// apart, so each lists its own words.
    pub fn name(&mut self, name: &str) {
        let next = self.numbers.len() as u32;
        let number = *self.numbers.entry(Digest::of(name.as_bytes())).or_insert_with(|| {
            self.names.extend(words(name).map(str::to_owned));
            next
        });
        self.bytes.push(2);
        self.bytes.extend(number.to_le_bytes());
    }

    pub fn finish(self, name: String, line: u32) -> Function {
        Function { name, line, fingerprint: Digest::of(&self.bytes), names: self.names }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(callee: &str, arguments: [&str; 3]) -> Function {
        let mut builder = FingerprintBuilder::default();
        builder.name(callee);
        arguments.into_iter().for_each(|argument| builder.local(argument));
        builder.finish(String::new(), 1)
    }

    #[test]
    fn a_rename_keeps_the_fingerprint_and_a_swap_of_variables_does_not() {
        let first = call("Cart$1.total", ["a", "b", "a"]);
        assert_eq!(first.names, ["Cart", "total"]);
        assert_eq!(call("Bag$2.sum", ["x", "y", "x"]).fingerprint, first.fingerprint);
        assert_ne!(call("Cart$1.total", ["a", "b", "b"]).fingerprint, first.fingerprint);
    }
}
