//! Makes a run of a request: without what differs by chance, and with a stable name.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use runsayer_trace::{
    Behaviour, Credentials, Exit, FieldPlace, Output, Part, Provenance, Redaction, Run, Unit,
    Units, mask,
};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::body::{Body, fields_of_query};
use super::message::{Exchange, Headers, NUMBER_HEADER, Request, Response, without_origin};
use crate::setup::Case;

/// These are about the connection, and not about what is asked.
pub(super) const TRANSPORT_HEADERS: [&str; 12] = [
    "accept-encoding",
    "connection",
    "content-length",
    "expect",
    "host",
    "http2-settings",
    "keep-alive",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
    NUMBER_HEADER,
];
/// These differ between requests that ask the same. One that ends in a dash is the start of a name.
const CHANCE_HEADERS: [&str; 20] = [
    "b3",
    "baggage",
    "cf-ray",
    "correlation-id",
    "date",
    "postman-token",
    "priority",
    "request-id",
    "sec-ch-",
    "sec-fetch-",
    "sentry-trace",
    "traceparent",
    "tracestate",
    "x-amzn-trace-id",
    "x-b3-",
    "x-cloud-trace-context",
    "x-correlation-id",
    "x-datadog-",
    "x-request-id",
    "x-trace-id",
];
/// A client draws the boundary between a form's parts at random.
const BOUNDARY: &str = "runsayer-boundary";
/// A shorter one may also stand in the text of a part.
const SHORTEST_BOUNDARY: usize = 8;
const LONGEST_PATH_IN_NAME: usize = 80;

/// Gives a probe's call the input and behaviour of a request. The run still has secrets: those that
/// are returned, and any that [`Redaction`] finds by itself.
pub fn tidy(run: &mut Run, redaction: &Redaction) -> Credentials {
    let Some(request) = Request::of_json(&run.input) else { return Credentials::default() };
    let response = take_response(run, redaction);
    fill(run, request, response, redaction)
}

/// Moves the exception that a probe saw, if any, to the run's stderr.
pub(super) fn take_response(run: &mut Run, redaction: &Redaction) -> Option<Response> {
    let result: Json = serde_json::from_slice(&run.behaviour.result.as_ref()?.start).ok()?;
    for secret in result["secrets"].as_array().into_iter().flatten().filter_map(Json::as_str) {
        redaction.add_signing_key(secret);
    }
    let Some(error) = result["raised"].as_str() else { return Response::of_json(&result) };
    let message = result["message"].as_str().unwrap_or_default();
    let line = format!("{error}: {}\n", message.replace('\n', "\n\t"));
    run.stderr = Output::of(&[&run.stderr.start, line.as_bytes()].concat());
    // The server answers in the application's place.
    Response::of_json(&result).or(Some(Response { status: 500, ..Response::default() }))
}

/// Like [`tidy`], for a request and response that are at hand.
pub(super) fn fill(
    run: &mut Run,
    mut request: Request,
    response: Option<Response>,
    redaction: &Redaction,
) -> Credentials {
    let (mut found, host) = (Credentials::default(), request.headers.get("host").to_owned());
    if let Some(mut response) = response {
        if request.method == "HEAD" || matches!(response.status, 204 | 304) {
            response.body = Body::default();
        }
        response.edit(|bytes| without_origin(bytes, &host));
        note_credentials(&request, &response, redaction, &mut found);
        if response.status >= 500 && run.behaviour.exit == Exit::Code(0) {
            run.behaviour.exit = Exit::Code(1);
        }
        run.behaviour.result = Some(Output::of(&response.json()));
    }
    let printed = std::mem::take(&mut run.behaviour.stdout);
    run.stderr = Output::of(&[&printed.start[..], &run.stderr.start].concat()).abridged();

    drop_what_varies(&mut request, &host);
    let in_body = request.body.fields(request.headers.content_type());
    for field in fields_of_query(&request.query).into_iter().chain(in_body) {
        redaction.http_field(&field.name, &field.value, FieldPlace::Request, &mut found);
    }
    for (name, value) in &mut request.headers.0 {
        let masked = redaction.header(name, value, &mut found).into_owned();
        if let Some(password) = basic_password(value).filter(|_| masked != *value) {
            found.add_password(&password);
        }
        *value = masked;
    }
    run.input = request.json();
    found
}

/// Those that the response gives out.
pub(super) fn note_credentials(
    request: &Request,
    response: &Response,
    redaction: &Redaction,
    found: &mut Credentials,
) {
    let place = if request.is_safe() { FieldPlace::Response } else { FieldPlace::Receipt };
    for field in response.body.fields(response.headers.content_type()) {
        redaction.http_field(&field.name, &field.value, place, found);
    }
    // A session may also be named in the path, as in `/;jsessionid=…`.
    let location = response.headers.get("location").replace(['?', '#', ';'], "&");
    for field in fields_of_query(&location) {
        redaction.http_field(&field.name, &field.value, FieldPlace::Redirect, found);
    }
    note_headers(&response.headers, redaction, found);
}

pub(super) fn note_headers(headers: &Headers, redaction: &Redaction, found: &mut Credentials) {
    for (name, value) in headers.iter() {
        redaction.header(name, value, found);
    }
}

fn basic_password(header: &str) -> Option<Vec<u8>> {
    let pair = BASE64_STANDARD.decode(header.strip_prefix("Basic ")?).ok()?;
    Some(pair.split_once_str(":")?.1.to_vec())
}

fn drop_what_varies(Request { path, headers, body, .. }: &mut Request, host: &str) {
    *path = readable_path(path);
    let by_chance = |name: &str| {
        CHANCE_HEADERS.iter().any(|own| name == *own || own.ends_with('-') && name.starts_with(own))
    };
    headers.0.retain(|(name, _)| !TRANSPORT_HEADERS.contains(&name.as_str()) && !by_chance(name));
    for (_, value) in &mut headers.0 {
        *value = without_origin(value.as_bytes(), host).to_str_lossy().into_owned();
    }
    let content_type = headers.content_type().to_owned();
    let boundary =
        content_type.split_once("boundary=").and_then(|(_, rest)| rest.split(';').next());
    let boundary = boundary.unwrap_or_default().trim_matches('"');
    if *body == Body::default() {
        headers.remove("content-type");
    } else if boundary.len() >= SHORTEST_BOUNDARY {
        body.edit(|bytes| bytes.replace(format!("--{boundary}"), format!("--{BOUNDARY}")));
        headers.set("content-type", &content_type.replace(boundary, BOUNDARY));
    }
}

/// With only the escapes that it needs, so that it is the same from any client and server.
fn readable_path(path: &str) -> String {
    let readable = |segment: &str| {
        let bytes = Vec::from_iter(percent_encoding::percent_decode_str(segment));
        let escaped =
            |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("%{byte:02X}")));
        let mut text = String::new();
        for chunk in bytes.as_slice().utf8_chunks() {
            for character in chunk.valid().chars() {
                match character.is_control() || "/?#% ".contains(character) {
                    true => text += &escaped(character.to_string().as_bytes()),
                    false => text.push(character),
                }
            }
            text += &escaped(chunk.invalid());
        }
        text
    };
    Vec::from_iter(path.split('/').map(readable)).join("/")
}

/// The name is the same in any recording, whatever its secrets were and whatever was traced. Gives
/// the units to store anew.
pub fn mask_and_name(
    run: &mut Run,
    units: &Units,
    found: Credentials,
    redaction: &Redaction,
) -> Vec<Arc<Unit>> {
    let (digest, changed) = redaction.request(run, units, found);
    let input = mask::anonymous(&run.input);
    let json: Json = serde_json::from_slice(&input).unwrap_or_default();
    let path = json["path"].as_str().unwrap_or_default().chars().take(LONGEST_PATH_IN_NAME);
    let (method, path) = (json["method"].as_str().unwrap_or("request"), String::from_iter(path));
    run.name = format!("{method} {path} {:06x}", digest.0 >> 40);
    changed
}

/// By name: how many requests have had it. Each is a run, since a server has state.
#[derive(Default)]
pub struct RequestNames(FxHashMap<String, usize>);

impl RequestNames {
    pub fn number(&mut self, name: &mut String) {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *name += &format!("#{count}");
        }
    }
}

/// A request's run, before it has an input, a result or a trace.
pub(super) fn blank_run() -> Run {
    let part = Part { source: None, count: 1, is_repeatable: false };
    let case = Case { provenance: Provenance::Part(part), ..Case::default() };
    let behaviour =
        Behaviour { stdout: Output::default(), file: None, result: None, exit: Exit::Code(0) };
    case.into_run(behaviour, Output::default())
}

/// The run that the request and its recorded response would be.
pub fn run_of_exchange(exchange: &Exchange, redaction: &Redaction) -> Run {
    let mut run = blank_run();
    let found = fill(&mut run, exchange.request.clone(), exchange.response.clone(), redaction);
    mask_and_name(&mut run, &Units::default(), found, redaction);
    run
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::Headers;

    fn run(query: &str, headers: &[(&str, &str)], body: &str, answer: &str, names: &[&str]) -> Run {
        let headers = headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned()));
        let request = Request {
            method: "POST".into(),
            path: "/caf%C3%a9/a%2fb c".into(),
            query: query.into(),
            headers: Headers(headers.collect()),
            body: Body::Bytes(body.into()),
        };
        let response = Response { status: 200, body: Body::Bytes(answer.into()), ..<_>::default() };
        let names = Vec::from_iter(names.iter().map(|name| name.to_string()));
        let exchange = Exchange { request, response: Some(response), obstacle: None };
        run_of_exchange(&exchange, &Redaction::new(&names).unwrap())
    }

    #[test]
    fn two_sessions_give_one_input_name_and_result() {
        let [first, second] =
            [("8001", "k3j2h1g9f8d7s6a5"), ("9002", "z9x8c7v6b5n4m3l2")].map(|(port, token)| {
                let (host, cookie) = (format!("localhost:{port}"), format!("sid={token}; a=1"));
                let (referer, bearer) = (format!("http://{host}/a"), format!("Bearer t{token}"));
                let headers = [
                    ("host", &*host),
                    ("referer", &referer),
                    ("x-request-id", token),
                    ("cookie", &cookie),
                    ("authorization", &bearer),
                ];
                let answer = format!(r#"{{"at": "{referer}", "access_token": "n{port}{token}"}}"#);
                run(&format!("csrf=c{token}"), &headers, "", &answer, &[])
            });
        assert_eq!(first, second);
        let input = r#"{"method":"POST","path":"/café/a%2Fb%20c","query":"csrf=[secret]","headers":{"authorization":"Bearer [secret]","cookie":"sid=[secret]; a=[secret]","referer":"{origin}/a"}}"#;
        assert_eq!(first.input.as_bstr(), input);
        let result = r#"{"status":200,"body":{"at":"{origin}/a","access_token":"[secret]"}}"#;
        assert_eq!(first.behaviour.output().text(), result);
        assert!(first.name.starts_with("POST /café/a%2Fb%20c "));
    }

    #[test]
    fn passwords_are_masked_in_a_form_of_parts_and_behind_basic_authentication() {
        let form = "--a1b2c3d4\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n\
                    sesame\r\n--a1b2c3d4--\r\n";
        let basic = format!("Basic {}", BASE64_STANDARD.encode("ada:hunter"));
        let headers =
            [("content-type", "multipart/form-data; boundary=a1b2c3d4"), ("authorization", &basic)];
        let run = run("", &headers, form, "sesame and hunter", &[]);
        let stored = format!("{} {}", run.input.as_bstr(), run.behaviour.output().text());
        for secret in ["sesame", "hunter", &basic[6..], "a1b2c3d4"] {
            assert!(!stored.contains(secret), "{secret} in {stored}");
        }
    }

    #[test]
    fn a_cookie_can_be_kept_and_a_header_can_be_named_as_secret() {
        let headers = [("cookie", "currency=EUR; user=ada"), ("x-tenant", "acme")];
        let input = run("", &headers, "", "", &["!currency", "x_tenant"]).input;
        let masked = r#"{"cookie":"currency=EUR; user=[secret]","x-tenant":"[secret]"}"#;
        assert!(input.contains_str(masked), "{}", input.as_bstr());
    }
}
