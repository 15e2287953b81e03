//! The body of a request or response, as bytes and as the JSON in a run.

use std::io::Read;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;
use runsayer_trace::typed_json::{TYPE, UNCOMPARABLE, VALUE};
use serde_json::Value as Json;

/// A probe's JSON for so many bytes still fits in one output.
const LARGEST_BODY: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Bytes(Vec<u8>),
    /// With the reason.
    Unread(String),
}

/// A named text in a query, a form, a page or JSON.
pub(super) struct Field {
    /// It tells fields of one name apart, in JSON.
    pub parent: String,
    pub name: String,
    pub value: String,
}

impl Default for Body {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl Body {
    pub(super) fn read(reader: impl Read) -> std::io::Result<Self> {
        let mut bytes = Vec::new();
        reader.take(LARGEST_BODY as u64 + 1).read_to_end(&mut bytes)?;
        Ok(if bytes.len() > LARGEST_BODY { too_large() } else { Self::Bytes(bytes) })
    }

    /// Empty if it was not read.
    pub fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }

    pub(super) fn edit(&mut self, edit: impl FnOnce(&[u8]) -> Vec<u8>) {
        if let Self::Bytes(bytes) = self {
            *bytes = edit(bytes);
        }
    }

    /// None unless it is compressed as this `Content-Encoding` says.
    pub fn decompressed(&self, encoding: &str) -> Option<Self> {
        encoding.rsplit(',').try_fold(self.clone(), |body, encoding| {
            let Self::Bytes(bytes) = &body else { return Some(body) };
            let bytes = bytes.as_slice();
            match encoding.trim().to_ascii_lowercase().as_str() {
                "gzip" | "x-gzip" => Self::read(flate2::read::MultiGzDecoder::new(bytes)),
                "deflate" => Self::read(flate2::read::ZlibDecoder::new(bytes))
                    .or_else(|_| Self::read(flate2::read::DeflateDecoder::new(bytes))),
                "br" => Self::read(brotli_decompressor::Decompressor::new(bytes, 4096)),
                "zstd" => zstd::Decoder::new(bytes).and_then(Self::read),
                _ => return None,
            }
            .ok()
        })
    }

    /// None if it is empty. [`Self::of_json`] gives the same bytes back, but for the layout of JSON.
    pub(super) fn json(&self, content_type: &str) -> Option<Json> {
        let bytes = match self {
            Self::Unread(reason) => return Some(Json::from_iter([(UNCOMPARABLE, &**reason)])),
            Self::Bytes(bytes) if bytes.len() > LARGEST_BODY => return too_large().json(""),
            Self::Bytes(bytes) => Some(bytes).filter(|bytes| !bytes.is_empty())?,
        };
        let characters = || String::from_iter(bytes.iter().copied().map(char::from));
        let typed = || Json::from_iter([(TYPE, "bytes".to_owned()), (VALUE, characters())]);
        Some(match (self.parsed(content_type), str::from_utf8(bytes)) {
            (Some(json), _) if Self::of_typed(&json).is_none() => json,
            (None, Ok(text)) if !is_json(content_type) => text.into(),
            _ => typed(),
        })
    }

    /// Many clients and servers do not say that they send JSON.
    fn parsed(&self, content_type: &str) -> Option<Json> {
        let is_nested = matches!(self.bytes().trim_ascii_start(), [b'{' | b'[', ..]);
        (is_nested || is_json(content_type)).then(|| serde_json::from_slice(self.bytes()).ok())?
    }

    pub(super) fn of_json(json: Option<&Json>, content_type: &str) -> Self {
        match json {
            None => Self::default(),
            Some(Json::String(text)) if !is_json(content_type) => Self::Bytes(text.clone().into()),
            Some(json) => {
                Self::of_typed(json).unwrap_or_else(|| Self::Bytes(json.to_string().into()))
            }
        }
    }

    fn of_typed(json: &Json) -> Option<Self> {
        if let Some(reason) = json[UNCOMPARABLE].as_str() {
            return Some(Self::Unread(reason.to_owned()));
        }
        let characters = json[VALUE].as_str().filter(|_| json[TYPE] == "bytes")?;
        Some(Self::Bytes(characters.chars().map(|character| character as u8).collect()))
    }

    pub(super) fn fields(&self, content_type: &str) -> Vec<Field> {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            compiled(r#"; name="([^"]*)"\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]*)\r\n--"#)
        });
        static TAG: LazyLock<Regex> = LazyLock::new(|| compiled(r"<(?:input|meta)\b[^>]*>"));
        static ATTRIBUTES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            ["name", "value|content"].map(|name| compiled(&format!(r#" (?:{name})=["']([^"']*)"#)))
        });
        let text = || self.bytes().to_str_lossy();
        let mut fields = Vec::new();
        if let Some(json) = self.parsed(content_type) {
            add_fields(&json, "", "", &mut fields);
        } else if content_type.contains("x-www-form-urlencoded") {
            fields = fields_of_query(&text());
        } else if content_type.contains("multipart/") {
            fields.extend(PART.captures_iter(&text()).map(|part| Field::new(&part[1], &part[2])));
        } else if content_type.contains("html") {
            fields.extend(TAG.find_iter(&text()).filter_map(|tag| {
                let [name, value] = ATTRIBUTES.each_ref().map(|own| own.captures(tag.as_str()));
                Some(Field::new(&name?[1], &value?[1]))
            }));
        }
        fields
    }
}

impl Field {
    pub fn new(name: &str, value: &str) -> Self {
        Self { parent: String::new(), name: name.to_owned(), value: value.to_owned() }
    }
}

/// The values keep their escapes.
pub(super) fn fields_of_query(query: &str) -> Vec<Field> {
    let field = |(name, value)| {
        Field::new(&percent_encoding::percent_decode_str(name).decode_utf8_lossy(), value)
    };
    query.split('&').filter_map(|pair| pair.split_once('=')).map(field).collect()
}

fn add_fields(json: &Json, parent: &str, name: &str, fields: &mut Vec<Field>) {
    let path = || format!("{parent}/{name}");
    match json {
        Json::String(text) => {
            fields.push(Field { parent: parent.into(), ..Field::new(name, text) })
        }
        Json::Object(object) => {
            let path = path();
            object.iter().for_each(|(name, part)| add_fields(part, &path, name, fields));
        }
        Json::Array(items) => {
            let path = path();
            for (index, item) in items.iter().enumerate() {
                add_fields(item, &path, &index.to_string(), fields);
            }
        }
        _ => {}
    }
}

fn too_large() -> Body {
    Body::Unread(format!("more than {} MB", LARGEST_BODY >> 20))
}

fn is_json(content_type: &str) -> bool {
    let kind = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    kind.ends_with("/json") || kind.ends_with("+json")
}

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_stored_body_is_sent_again_as_the_same_body(
            bytes in prop_oneof![
                any::<Vec<u8>>(),
                r#"[\[{"a1:,\]} é]{0,8}"#.prop_map(Vec::from),
                Just(Vec::from(r#"{"$type":"bytes","$value":"a"}"#)),
            ],
            content_type in "application/json|text/plain|",
        ) {
            let body = Body::Bytes(bytes);
            let again = Body::of_json(body.json(&content_type).as_ref(), &content_type);
            match body.parsed(&content_type) {
                Some(json) => prop_assert_eq!(again.parsed(&content_type), Some(json)),
                None => prop_assert_eq!(again, body),
            }
        }
    }

    #[test]
    fn a_small_body_that_unpacks_to_a_huge_one_is_not_read() {
        let packed = zstd::encode_all(&vec![0; LARGEST_BODY + 1][..], 1).unwrap();
        assert_eq!(Body::Bytes(packed).decompressed("zstd"), Some(too_large()));
        assert_eq!(Body::Bytes(b"plain".into()).decompressed("gzip"), None);
    }
}
