//! Writing expressions as source code would have them, for recorders that see only compiled code.

/// Longer texts are cut, so that a long chain of operations takes no more than linear time.
const LONGEST_TEXT: usize = 100;

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Choice,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Primary,
}

impl Precedence {
    /// That of a binary operator, and the least that its left and right operands need.
    pub fn of_binary(symbol: &str) -> (Self, [Self; 2]) {
        use Precedence::*;
        match symbol {
            "*" | "/" | "%" => (Product, [Product, Prefix]),
            "+" | "-" => (Sum, [Sum, Product]),
            "<<" | ">>" | ">>>" => (Shift, [Shift, Sum]),
            "&" | "|" | "^" => (Bitwise, [Comparison; 2]),
            _ => (Comparison, [Shift; 2]),
        }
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
