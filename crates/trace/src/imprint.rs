//! Takes a function's fingerprint, with its names set apart so that a rename can be recognised.

use rustc_hash::FxHashMap;

use crate::{Digest, Function};

/// A rewriter feeds it a function's code from start to end.
#[derive(Default)]
pub struct Imprint {
    bytes: Vec<u8>,
    names: Vec<String>,
    numbers: FxHashMap<Digest, u32>,
    locals: FxHashMap<Digest, u32>,
}

impl Imprint {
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

/// The identifiers in a qualified name or a path. Bare numbers are a compiler's, and are left out.
pub fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    let parts = name.split(|it: char| !it.is_alphanumeric() && it != '_');
    parts.filter(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(callee: &str, arguments: [&str; 3]) -> Function {
        let mut imprint = Imprint::default();
        imprint.name(callee);
        arguments.into_iter().for_each(|argument| imprint.local(argument));
        imprint.finish(String::new(), 1)
    }

    #[test]
    fn a_rename_keeps_the_fingerprint_and_a_swap_of_variables_does_not() {
        let first = call("Cart$1.total", ["a", "b", "a"]);
        assert_eq!(first.names, ["Cart", "total"]);
        assert_eq!(call("Bag$2.sum", ["x", "y", "x"]).fingerprint, first.fingerprint);
        assert_ne!(call("Cart$1.total", ["a", "b", "b"]).fingerprint, first.fingerprint);
    }
}
