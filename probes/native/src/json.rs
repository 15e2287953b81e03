//! Writes the pieces of the JSON of `docs/calls.md`.

use std::io::Write;

pub trait JsonText: AsMut<Vec<u8>> {
    fn raw(&mut self, text: &str) {
        self.as_mut().extend_from_slice(text.as_bytes());
    }

    fn number(&mut self, number: impl std::fmt::Display) {
        let _ = write!(self.as_mut(), "{number}");
    }

    fn real(&mut self, number: f64) {
        let name = match number {
            f64::INFINITY => "inf",
            f64::NEG_INFINITY => "-inf",
            _ if number.is_nan() => "nan",
            _ => return drop(write!(self.as_mut(), "{number:?}")),
        };
        self.typed("float", "$value");
        self.text(name);
        self.raw("}");
    }

    fn text(&mut self, text: &str) {
        let out = self.as_mut();
        out.push(b'"');
        for byte in text.bytes() {
            match byte {
                b'"' | b'\\' => out.extend([b'\\', byte]),
                b'\n' => out.extend(b"\\n"),
                b'\r' => out.extend(b"\\r"),
                b'\t' => out.extend(b"\\t"),
                ..b' ' => drop(write!(out, "\\u{byte:04x}")),
                _ => out.push(byte),
            }
        }
        out.push(b'"');
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.typed("bytes", "$value");
        self.text(&String::from_iter(bytes.iter().map(|&byte| char::from(byte))));
        self.raw("}");
    }

    fn text_or_bytes(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(text) => self.text(text),
            Err(_) => self.bytes(bytes),
        }
    }

    /// Opens an object.
    fn open(&mut self, type_name: &str) {
        self.raw(r#"{"$type":"#);
        self.text(type_name);
    }

    /// Opens an object, up to the value of its first key.
    fn typed(&mut self, type_name: &str, key: &str) {
        self.open(type_name);
        self.key(key);
    }

    /// With a comma, unless it is the first.
    fn key(&mut self, key: &str) {
        self.separate();
        self.text(key);
        self.raw(":");
    }

    fn separate(&mut self) {
        if !matches!(self.as_mut().last(), Some(b'{' | b'[')) {
            self.raw(",");
        }
    }

    fn named(&mut self, type_name: &str, name: &str) {
        self.typed(type_name, "$name");
        self.text(name);
        self.raw("}");
    }

    fn uncomparable(&mut self, reason: &str) {
        self.raw(UNCOMPARABLE);
        self.text(reason);
        self.raw("}");
    }
}

pub const UNCOMPARABLE: &str = r#"{"$uncomparable":"#;

impl JsonText for Vec<u8> {}
