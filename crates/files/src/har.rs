//! Reads the requests and responses in a HAR file, as browsers and proxies save them.

use std::collections::BTreeMap;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use runsayer_job::Error;
use runsayer_record::http::{Body, Exchange, Headers, Request, Response};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::text;

const MOST_MEGABYTES: u64 = 512;
const IN_A_FORM: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');
/// What a browser says that it fetches a static file as.
const STATIC_USES: [&str; 9] =
    ["stylesheet", "style", "script", "font", "image", "media", "audio", "video", "manifest"];
const STATIC_EXTENSIONS: [&str; 8] = ["css", "js", "mjs", "map", "ico", "woff", "woff2", "ttf"];
const MEDIA_EXTENSIONS: [&str; 10] =
    ["png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "mp3", "mp4", "webmanifest"];

/// The traffic of one application.
#[derive(Debug)]
pub struct HarFile {
    /// In the order of the file.
    pub exchanges: Vec<Exchange>,
    /// The application's static files. They are not replayed, but a live session may have them.
    pub static_files: Vec<Exchange>,
    /// How many other entries it has, by what they are.
    pub left_out: BTreeMap<String, usize>,
}

#[derive(Deserialize)]
struct Document {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

/// Tools differ in which fields they leave out, and in their types.
#[derive(Deserialize)]
struct Entry {
    request: Json,
    #[serde(default)]
    response: Json,
    #[serde(default, rename = "_resourceType")]
    resource_type: Json,
    #[serde(rename = "_fromCache")]
    cache: Option<IgnoredAny>,
}

/// By its name.
pub fn is_har(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    (name.ends_with(".har") || name.ends_with(".har.json")) && !path.is_dir()
}

impl HarFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::parse(&text::read(path, MOST_MEGABYTES)?)
            .map_err(|problem| Error::in_file(path, problem))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let Document { log } = serde_json::from_str(text)
            .map_err(|cause| format!("this is no whole HAR file ({cause}); save it again"))?;
        let (mut left_out, mut found) = (BTreeMap::<String, usize>::new(), Vec::new());
        let mut leave_out = |what: &str| *left_out.entry(what.to_owned()).or_default() += 1;
        for (entry, number) in log.entries.into_iter().zip(1..) {
            match entry
                .exchange()
                .map_err(|problem| format!("entry {number} {problem}; mend it"))?
            {
                Ok(exchange) => found.push((entry.is_static(&exchange.request), exchange)),
                Err(what) => leave_out(what),
            }
        }

        // The application is the host that does the most work for its own pages.
        let mut hosts = Vec::<(String, [usize; 3])>::new();
        for (is_static, Exchange { request, .. }) in &found {
            let host = site_of(request);
            let at = hosts.iter().position(|(known, _)| *known == host).unwrap_or(hosts.len());
            hosts.extend((at == hosts.len()).then_some((host, [0; 3])));
            let is_foreign = request.headers.get("sec-fetch-site") == "cross-site"
                && request.headers.get("sec-fetch-mode") == "no-cors";
            hosts[at].1[if *is_static { 2 } else { usize::from(is_foreign) }] += 1;
        }
        let own = hosts.into_iter().rev().max_by_key(|&(_, counts)| counts);
        let (own, counts) =
            own.ok_or("it holds no HTTP request that can be replayed; save it again")?;
        let (mut exchanges, mut static_files) = (Vec::new(), Vec::new());
        for (is_static, exchange) in found {
            match site_of(&exchange.request) {
                other if other != own => leave_out(&format!("for {other}")),
                _ if is_static && counts[..2] != [0, 0] => {
                    leave_out("for static files");
                    static_files.push(exchange);
                }
                _ => exchanges.push(exchange),
            }
        }
        Ok(Self { exchanges, static_files, left_out })
    }
}

fn site_of(request: &Request) -> String {
    request.headers.get("host").replace("127.0.0.1", "localhost").replace("[::1]", "localhost")
}

impl Entry {
    /// The inner error says what else it is, if that is nothing to replay.
    fn exchange(&self) -> Result<Result<Exchange, &'static str>, &'static str> {
        let url = self.request["url"].as_str().ok_or("has no URL")?;
        let method = string(&self.request["method"]).to_ascii_uppercase();
        if method.is_empty() || !method.chars().all(|c| c.is_ascii_alphabetic() || c == '-') {
            return Err("has no method");
        }
        let mut headers = headers_of(&self.request);
        let Some((host, target)) = split_url(url).filter(|_| method != "CONNECT") else {
            return Ok(Err("that are not HTTP"));
        };
        if headers.get("upgrade").eq_ignore_ascii_case("websocket")
            || status_of(&self.response) == Some(101)
        {
            return Ok(Err("that are not HTTP"));
        } else if self.cache.is_some() {
            return Ok(Err("that a cache answered"));
        }
        if !host.is_empty() {
            headers.set("host", &host);
        }
        if headers.get("cookie").is_empty() {
            pairs(&self.request["cookies"])
                .for_each(|(name, value)| headers.add("cookie", &format!("{name}={value}")));
        }
        let (path, query) = match target.split_once('?') {
            Some((path, query)) => (path, query.to_owned()),
            None => (target, form(&self.request["queryString"])),
        };
        let body = request_body(&self.request["postData"], &mut headers)?;
        if body.bytes().is_empty()
            && headers.get("content-length").parse().is_ok_and(|n: u64| n > 0)
        {
            return Ok(Err("whose bodies were not saved"));
        }
        let path = if path.is_empty() { "/" } else { path }.to_owned();
        let request = Request { method, path, query, headers, body };
        Ok(Ok(Exchange { request, response: response_of(&self.response), obstacle: None }))
    }

    fn is_static(&self, request: &Request) -> bool {
        let extension = request.path.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase();
        let uses = [&*string(&self.resource_type), request.headers.get("sec-fetch-dest")];
        // An application may draw an image on demand.
        let is_asset = uses.iter().any(|used| STATIC_USES.contains(used))
            || ["/static/", "/assets/"].iter().any(|folder| request.path.contains(folder));
        request.method == "GET"
            && (STATIC_EXTENSIONS.contains(&&*extension)
                || is_asset && MEDIA_EXTENSIONS.contains(&&*extension))
    }
}

/// The host with any unusual port, and the path with its query. None for another scheme.
fn split_url(url: &str) -> Option<(String, &str)> {
    let url = url.trim().split('#').next()?;
    if url.starts_with('/') {
        return Some((String::new(), url));
    }
    let (scheme, rest) = url.split_once("://")?;
    let usual_port = match scheme.to_ascii_lowercase().as_str() {
        "http" => ":80",
        "https" => ":443",
        _ => return None,
    };
    let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next()?;
    Some((host.strip_suffix(usual_port).unwrap_or(host).to_ascii_lowercase(), target))
}

fn string(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}

fn pairs(list: &Json) -> impl Iterator<Item = (String, String)> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|pair| (string(&pair["name"]), string(&pair["value"])))
}

fn headers_of(message: &Json) -> Headers {
    let mut headers = Headers::default();
    // HTTP/2 has pseudo-headers, and Firefox joins repeated headers with line breaks.
    for (name, values) in pairs(&message["headers"]).filter(|(name, _)| !name.starts_with(':')) {
        values.split('\n').for_each(|value| headers.add(&name, value));
    }
    headers
}

fn form(list: &Json) -> String {
    let escaped = |text: &str| utf8_percent_encode(text, IN_A_FORM).to_string();
    let fields = pairs(list).map(|(name, value)| format!("{}={}", escaped(&name), escaped(&value)));
    Vec::from_iter(fields).join("&")
}

/// The `text` of a request's or response's content, which then has these headers.
fn content(json: &Json, headers: &mut Headers) -> Option<Body> {
    let (text, kind) = (string(&json["text"]), string(&json["mimeType"]));
    if headers.content_type().is_empty() && !kind.is_empty() {
        headers.add("content-type", &kind);
    }
    // Most tools save a body uncompressed, and leave this header in.
    let compression = headers.get("content-encoding").to_owned();
    headers.remove("content-encoding");
    if !string(&json["encoding"]).eq_ignore_ascii_case("base64") {
        return Some(Body::Bytes(text.into()));
    }
    let body = Body::Bytes(BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?);
    let is_text = str::from_utf8(body.bytes()).is_ok();
    Some(body.decompressed(&compression).filter(|_| !is_text).unwrap_or(body))
}

fn request_body(data: &Json, headers: &mut Headers) -> Result<Body, &'static str> {
    let body = content(data, headers).ok_or("has a body that is not Base64, as it says")?;
    let parts = data["params"].as_array().filter(|parts| !parts.is_empty());
    let Some(parts) = parts.filter(|_| body == Body::default()) else { return Ok(body) };
    if !headers.content_type().starts_with("multipart/") {
        if headers.content_type().is_empty() {
            headers.set("content-type", "application/x-www-form-urlencoded");
        }
        return Ok(Body::Bytes(form(&data["params"]).into()));
    }
    const BOUNDARY: &str = "between-parts-of-a-form";
    headers.set("content-type", &format!("multipart/form-data; boundary={BOUNDARY}"));
    let mut text = String::new();
    for part in parts {
        let name = string(&part["name"]);
        text += &format!("--{BOUNDARY}\r\nContent-Disposition: form-data; name=\"{name}\"");
        text.extend(part["fileName"].as_str().map(|file| format!("; filename=\"{file}\"")));
        text.extend(part["contentType"].as_str().map(|kind| format!("\r\nContent-Type: {kind}")));
        text += &format!("\r\n\r\n{}\r\n", string(&part["value"]));
    }
    Ok(Body::Bytes(format!("{text}--{BOUNDARY}--\r\n").into()))
}

/// Some tools write it as a text, or as `200.0`.
fn status_of(response: &Json) -> Option<u16> {
    let status: f64 = string(&response["status"]).parse().ok()?;
    (status.fract() == 0.0 && (100.0..1000.0).contains(&status)).then_some(status as u16)
}

/// None for a request that failed.
fn response_of(json: &Json) -> Option<Response> {
    let status = status_of(json)?;
    let mut headers = headers_of(json);
    if headers.get("set-cookie").is_empty() {
        pairs(&json["cookies"])
            .for_each(|(name, value)| headers.add("set-cookie", &format!("{name}={value}")));
    }
    let redirect = string(&json["redirectURL"]);
    if headers.get("location").is_empty() && !redirect.is_empty() {
        headers.set("location", &redirect);
    }
    let (saved, length) = (&json["content"], headers.get("content-length"));
    // Browsers say nothing of what a redirect held, nor of what they have dropped from memory.
    let is_empty = match length {
        "" => {
            saved["size"].as_f64() == Some(0.0) && status / 100 != 3
                || saved["text"] == "" && saved["size"].is_null()
        }
        length => length == "0",
    };
    let body = content(saved, &mut headers).filter(|body| is_empty || *body != Body::default());
    let body = body.unwrap_or_else(|| Body::Unread("the file does not have it".into()));
    Some(Response { status, headers, body })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn parsed(entries: Json) -> Result<HarFile, String> {
        HarFile::parse(&json!({"log": {"entries": entries}}).to_string())
    }

    fn get(url: &str) -> Json {
        json!({"request": {"method": "GET", "url": url}})
    }

    #[test]
    fn only_the_applications_own_work_is_taken() {
        let urls = [
            "https://cdn.example/a.js",
            "https://cdn.example/b.js",
            "https://cdn.example/c.js",
            "https://ada:pw@Shop.example:443?q=1#top",
            "https://shop.example/static/logo.png",
            "https://shop.example/chart.png",
            "https://ads.example/pixel",
            "data:image/png;base64,AAAA",
            "wss://shop.example/live",
        ];
        let file = parsed(urls.map(get).into()).unwrap();
        let targets = file.exchanges.iter().map(|own| (&*own.request.path, &*own.request.query));
        assert_eq!(Vec::from_iter(targets), [("/", "q=1"), ("/chart.png", "")]);
        let left_out = Vec::from_iter(file.left_out.iter().map(|(what, n)| format!("{n} {what}")));
        let expected =
            "1 for ads.example, 3 for cdn.example, 1 for static files, 2 that are not HTTP";
        assert_eq!(left_out.join(", "), expected);
    }

    #[test]
    fn what_is_saved_only_in_pieces_is_put_together() {
        let request = json!({
            "method": "post", "url": "http://a/x",
            "headers": [{"name": ":authority", "value": "a"}, {"name": "X-N", "value": 3}],
            "cookies": [{"name": "s", "value": "1"}],
            "queryString": [{"name": "q", "value": "a b"}],
            "postData": {"params": [{"name": "k", "value": "1&2"}]},
        });
        let response = json!({"status": "200", "content": {"size": 40}});
        let file = parsed(json!([{"request": request, "response": response}])).unwrap();
        let Exchange { request, response, .. } = &file.exchanges[0];
        let expected = json!({
            "method": "POST", "path": "/x", "query": "q=a%20b", "body": "k=1%262",
            "headers": {"content-type": "application/x-www-form-urlencoded", "cookie": "s=1",
                        "host": "a", "x-n": "3"},
        });
        assert_eq!(serde_json::from_slice::<Json>(&request.json()).unwrap(), expected);
        assert!(matches!(response.as_ref().unwrap().body, Body::Unread(_)));
    }

    #[test]
    fn a_status_may_be_a_float_and_a_location_may_be_only_in_its_own_field() {
        let mut entry = get("http://a/x");
        entry["response"] = json!({"status": 302.0, "redirectURL": "/y"});
        let response = parsed(json!([entry])).unwrap().exchanges.remove(0).response.unwrap();
        assert_eq!((response.status, response.headers.get("location")), (302, "/y"));
    }

    #[test]
    fn a_broken_file_is_refused_with_the_cause() {
        assert!(HarFile::parse(r#"{"log": {"entries": ["#).unwrap_err().contains("no whole HAR"));
        assert!(
            parsed(json!([get("/a"), {"request": {}}])).unwrap_err().contains("entry 2 has no URL")
        );
        assert!(parsed(json!([])).unwrap_err().contains("no HTTP request"));
    }

    proptest! {
        #[test]
        fn any_body_comes_back_and_any_url_gives_a_path(bytes: Vec<u8>, rest: String) {
            let saved = json!({"text": BASE64_STANDARD.encode(&bytes), "encoding": "base64", "size": bytes.len()});
            let request = json!({"method": "PUT", "url": format!("http://{rest}"), "postData": saved});
            let response = json!({"status": 200, "content": saved});
            let file = parsed(json!([{"request": request, "response": response}])).unwrap();
            let Exchange { request, response, .. } = &file.exchanges[0];
            prop_assert!(request.path.starts_with('/'));
            prop_assert_eq!(&request.body, &Body::Bytes(bytes));
            prop_assert_eq!(&response.as_ref().unwrap().body, &request.body);
        }
    }
}
