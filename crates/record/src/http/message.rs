//! A request and its response, whether a probe, a file or a store has them.

use bstr::ByteSlice;
use serde_json::{Map, Value as Json};

use super::body::Body;

/// Stands for the scheme, host and port of the server, which differ from run to run.
pub(super) const ORIGIN: &str = "{origin}";
/// The header by which a probe's call is known as that of a replayed request.
pub(super) const NUMBER_HEADER: &str = "x-runsayer-request";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: String,
    /// With or without percent escapes.
    pub path: String,
    pub query: String,
    pub headers: Headers,
    pub body: Body,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Body,
}

/// A request to replay.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    pub request: Request,
    /// The one that it once got.
    pub response: Option<Response>,
    /// Why it cannot be sent. Its run then cannot be compared.
    pub obstacle: Option<&'static str>,
}

/// With their names in lower case.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    pub fn add(&mut self, name: &str, value: &str) {
        self.0.push((name.to_ascii_lowercase(), value.trim().to_owned()));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.add(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| own != name);
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(own, _)| *own == name).map(|(_, value)| value)
    }

    /// Empty if there is none.
    pub fn get(&self, name: &str) -> &str {
        self.iter().find(|(own, _)| *own == name).map_or("", |(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn content_type(&self) -> &str {
        self.get("content-type")
    }

    fn of_json(json: &Json) -> Self {
        let named = json.as_object().into_iter().flatten().map(|(name, value)| (&**name, value));
        let pairs = json.as_array().into_iter().flatten();
        let pairs = pairs.map(|pair| (pair[0].as_str().unwrap_or_default(), &pair[1]));
        let mut headers = Self::default();
        for (name, value) in named.chain(pairs) {
            headers.add(name, value.as_str().unwrap_or_default());
        }
        headers
    }

    /// A body of a message that has these headers, which then no longer call it compressed.
    pub(super) fn decompress(&mut self, body: Body) -> Body {
        let encoding = Some(self.get("content-encoding")).filter(|name| !name.is_empty());
        let Some(plain) = encoding.and_then(|name| body.decompressed(name)) else { return body };
        self.remove("content-encoding");
        plain
    }

    fn with_body(json: &Json) -> (Self, Body) {
        let mut headers = Self::of_json(&json["headers"]);
        let body = headers.decompress(Body::of_json(json.get("body"), headers.content_type()));
        (headers, body)
    }
}

impl Request {
    /// From what a probe sent, or from the input of a run.
    pub fn of_json(text: &[u8]) -> Option<Self> {
        let json: Json = serde_json::from_slice(text).ok()?;
        let (headers, body) = Headers::with_body(&json);
        let text = |name: &str| json[name].as_str().map(str::to_owned);
        let query = text("query").unwrap_or_default();
        Some(Self { method: text("method")?, path: text("path")?, query, headers, body })
    }

    /// The headers are in the order of their names.
    pub fn json(&self) -> Vec<u8> {
        let mut headers = Map::new();
        for (name, value) in self.headers.iter() {
            let separator = if name == "cookie" { "; " } else { ", " };
            let earlier = headers.get(name).and_then(Json::as_str);
            let joined = Vec::from_iter(earlier.into_iter().chain([value])).join(separator);
            headers.insert(name.to_owned(), joined.into());
        }
        headers.sort_keys();
        object([
            ("method", Some(self.method.as_str().into())),
            ("path", Some(self.path.as_str().into())),
            ("query", (!self.query.is_empty()).then(|| self.query.as_str().into())),
            ("headers", Some(headers.into())),
            ("body", self.body.json(self.headers.content_type())),
        ])
    }

    /// Whether it is meant to change nothing.
    pub fn is_safe(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }
}

impl Response {
    pub(super) fn of_json(json: &Json) -> Option<Self> {
        let (headers, body) = Headers::with_body(json);
        Some(Self { status: json["status"].as_u64()?.try_into().ok()?, headers, body })
    }

    /// The result of a run.
    pub(super) fn json(&self) -> Vec<u8> {
        let body = self.body.json(self.headers.content_type());
        let location = Some(self.headers.get("location")).filter(|url| !url.is_empty());
        let headers = location.map(|url| Json::from_iter([("location", url)]));
        object([("status", Some(self.status.into())), ("headers", headers), ("body", body)])
    }

    /// Changes the texts that a run keeps: the body and the location.
    pub(super) fn edit(&mut self, edit: impl Fn(&[u8]) -> Vec<u8>) {
        self.body.edit(&edit);
        for (_, url) in self.headers.0.iter_mut().filter(|(name, _)| name == "location") {
            *url = edit(url.as_bytes()).to_str_lossy().into_owned();
        }
    }
}

fn object<const N: usize>(fields: [(&str, Option<Json>); N]) -> Vec<u8> {
    let present = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    Json::from_iter(present).to_string().into()
}

/// With [`ORIGIN`] in the place of the start of each URL of this host, which may have a port.
pub(super) fn without_origin(text: &[u8], host: &str) -> Vec<u8> {
    if host.is_empty() {
        return text.to_vec();
    }
    // A URL in the query of another has escapes.
    let escaped = host.replace(':', "%3A");
    let text = without_marker(text, &format!("://{host}"));
    let text = without_marker(&text, &format!("%3A%2F%2F{escaped}"));
    without_marker(&text, &format!("%3A//{escaped}"))
}

/// `marker` is what follows the scheme.
fn without_marker(text: &[u8], marker: &str) -> Vec<u8> {
    let (mut hidden, mut done) = (Vec::new(), 0);
    for at in text.find_iter(marker) {
        let (before, end) = (&text[done..at], at + marker.len());
        let goes_on = match text[end..] {
            [b'%', b'3', b'A', next, ..] | [b'.' | b':' | b'-', next, ..] | [next, ..] => {
                next.is_ascii_alphanumeric()
            }
            [] => false,
        };
        let before = before.strip_suffix(b"https").or(before.strip_suffix(b"http"));
        if let Some(before) = before.filter(|_| !goes_on) {
            hidden.extend([before, ORIGIN.as_bytes()].concat());
            done = end;
        }
    }
    hidden.extend(&text[done..]);
    hidden
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_urls_of_the_very_host_lose_their_origin() {
        let text =
            "http://a.io/x https://a.io. http://a.io:81/ http://a.io.uk ftp://a.io http://a.io";
        let hidden = "{origin}/x {origin}. http://a.io:81/ http://a.io.uk ftp://a.io {origin}";
        assert_eq!(without_origin(text.as_bytes(), "a.io").as_bstr(), hidden);
        let escaped =
            without_origin(b"?a=http%3A%2F%2Fa.io%3A81%2Fx&b=http%3A//a.io%3A81", "a.io:81");
        assert_eq!(escaped.as_bstr(), "?a={origin}%2Fx&b={origin}");
    }
}
