//! Carries the cookies, tokens and ids that a server gives out during a replay into later requests,
//! in the place of those that were recorded.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use runsayer_trace::Credentials;
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Field;
use super::message::{Exchange, Headers, Request, Response};

const IN_A_FORM: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// No generated value is shorter.
const START: usize = 8;

#[derive(Default)]
pub(super) struct CarriedState {
    /// By name and recorded value. None once the server has deleted it.
    cookies: FxHashMap<(String, String), Option<String>>,
    /// By name: the latest that the server set where the recording shows none being set.
    unrecorded_cookies: BTreeMap<String, Option<String>>,
    /// The latest of each name that no recorded request has. Browsers save files without any.
    unsent_cookies: BTreeMap<String, Option<String>>,
    sent_names: FxHashSet<String>,
    new_values: Replacements,
    recorded_ids: Replacements,
    /// The generated values of all recorded responses.
    recorded: FxHashSet<String>,
    /// Those of the responses so far, recorded or new.
    seen: FxHashSet<String>,
    /// The text of the requests so far. A value that a client sent first is not the server's.
    asked: Vec<u8>,
}

impl CarriedState {
    pub fn new(traffic: &[Exchange]) -> Self {
        let cookies = traffic.iter().flat_map(|exchange| cookies_of(&exchange.request.headers));
        let responses = traffic.iter().filter_map(|exchange| exchange.response.as_ref());
        Self {
            sent_names: cookies.map(|(name, _)| name.to_owned()).collect(),
            recorded: responses.flat_map(generated_fields).map(|field| field.value).collect(),
            ..Self::default()
        }
    }

    /// The request as a client of this server would send it.
    pub fn updated(&self, recorded: &Request) -> Request {
        let text = |text: &str| self.new_values.apply(text.as_bytes()).to_str_lossy().into_owned();
        let mut request = recorded.clone();
        (request.path, request.query) = (text(&request.path), text(&request.query));
        request.headers.0.iter_mut().for_each(|(_, value)| *value = text(value));
        request.body.edit(|bytes| self.new_values.apply(bytes));

        let sent = cookies_of(&recorded.headers).map(|(name, value)| {
            let new = self.cookies.get(&(name.to_owned(), value.to_owned()));
            (name, new.or(self.unrecorded_cookies.get(name)).cloned().unwrap_or(Some(text(value))))
        });
        let unsent = self.unsent_cookies.iter().map(|(name, value)| (&**name, value.clone()));
        let cookies =
            sent.chain(unsent).filter_map(|(name, value)| Some(format!("{name}={}", value?)));
        let cookies = Vec::from_iter(cookies);
        request.headers.remove("cookie");
        if !cookies.is_empty() {
            request.headers.add("cookie", &cookies.join("; "));
        }
        request
    }

    pub fn learn(
        &mut self,
        Exchange { request, response: recorded, .. }: &Exchange,
        new: &Response,
    ) {
        let values = request.headers.iter().map(|(_, value)| value.as_bytes());
        let texts = [request.path.as_bytes(), request.query.as_bytes(), request.body.bytes()];
        if !self.recorded.is_empty() {
            values.chain(texts).for_each(|text| self.asked.extend(text));
        }
        for (name, value) in cookies_set_by(new) {
            let old = recorded.iter().flat_map(cookies_set_by).find(|(own, _)| *own == name);
            let (old, value) = (old.and_then(|(_, old)| old), value.map(str::to_owned));
            let sent = cookies_of(&request.headers).find(|(own, _)| *own == name);
            if !self.sent_names.contains(name) {
                self.unsent_cookies.insert(name.to_owned(), value.clone());
            }
            // A script may copy it into a header.
            if let (Some(old), Some(value)) = (old, &value)
                && Credentials::is_generated(name, old)
            {
                self.new_values.add(old, value);
            }
            match old.or(sent.map(|(_, sent)| sent)) {
                Some(old) => self.cookies.insert((name.to_owned(), old.to_owned()), value.clone()),
                None => self.unrecorded_cookies.insert(name.to_owned(), value),
            };
        }

        let place = |field: Field| ((field.parent, field.name), field.value);
        let new_fields = FxHashMap::from_iter(generated_fields(new).into_iter().map(place));
        for (place, old) in recorded.iter().flat_map(generated_fields).map(place) {
            if self.seen.insert(old.clone())
                && let Some(new) =
                    new_fields.get(&place).filter(|new| !self.recorded.contains(*new))
                && !self.asked.contains_str(&old)
            {
                self.new_values.add(&old, new);
                let is_created = !request.is_safe() && self.seen.insert(new.clone());
                if is_created && is_random_uuid(&old) && is_random_uuid(new) {
                    self.recorded_ids.add(new, &old);
                }
            }
        }
        self.seen.extend(new_fields.into_values());
    }

    /// The ids that the server drew at random become those that were recorded, so that every replay
    /// behaves the same.
    pub fn restore_ids(&self, response: &mut Response) {
        response.edit(|bytes| self.recorded_ids.apply(bytes));
    }
}

fn cookies_of(headers: &Headers) -> impl Iterator<Item = (&str, &str)> {
    let cookies = headers.all("cookie").flat_map(|header| header.split(';'));
    cookies.filter_map(|cookie| cookie.trim().split_once('='))
}

/// One that is deleted has no value.
fn cookies_set_by(response: &Response) -> impl Iterator<Item = (&str, Option<&str>)> {
    response.headers.all("set-cookie").filter_map(|header| {
        let (cookie, attributes) = header.split_once(';').unwrap_or((header, ""));
        let (name, value) = cookie.split_once('=')?;
        let has_expired =
            attributes.to_ascii_lowercase().split(';').map(str::trim).any(|attribute| {
                attribute == "max-age=0"
                    || attribute.starts_with("max-age=-")
                    || attribute.starts_with("expires=") && attribute.contains("1970")
            });
        Some((name.trim(), Some(value.trim()).filter(|_| !has_expired)))
    })
}

fn generated_fields(Response { headers, body, .. }: &Response) -> Vec<Field> {
    let mut fields = body.fields(headers.content_type());
    for (name, value) in headers.iter().filter(|(name, _)| *name != "set-cookie") {
        let words = value.rsplit([' ', '/', '?', '&', '"']).enumerate();
        let word = |(at, word)| Field { parent: format!("{at}"), ..Field::new(name, word) };
        fields.extend(words.map(word));
    }
    let is_generated = |Field { name, value, .. }: &Field| Credentials::is_generated(name, value);
    fields.retain(|field| is_random_uuid(&field.value) || is_generated(field));
    fields
}

/// Of version 4 or 7, with or without its dashes.
fn is_random_uuid(text: &str) -> bool {
    let digits = if matches!(text.len(), 32 | 36) { text.replace('-', "") } else { return false };
    let digits = digits.as_bytes();
    digits.len() == 32
        && digits.iter().all(u8::is_ascii_hexdigit)
        && b"47".contains(&digits[12])
        && b"89abAB".contains(&digits[16])
}

/// Texts and what takes their place, by the start of each.
#[derive(Default)]
struct Replacements(FxHashMap<[u8; START], BTreeMap<Vec<u8>, Vec<u8>>>);

impl Replacements {
    fn add(&mut self, old: &str, new: &str) {
        let escaped = [old, new].map(|text| utf8_percent_encode(text, IN_A_FORM).to_string());
        for [old, new] in
            [escaped, [old.into(), new.into()]].map(|pair| pair.map(String::into_bytes))
        {
            if let Some(&start) = old.first_chunk() {
                self.0.entry(start).or_default().insert(old, new);
            }
        }
    }

    fn apply(&self, mut text: &[u8]) -> Vec<u8> {
        let mut replaced = Vec::with_capacity(text.len());
        while let Some(start) = text.first_chunk().filter(|_| !self.0.is_empty()) {
            let mut longest_first = self.0.get(start).into_iter().flatten().rev();
            let found = longest_first.find(|(old, _)| text.starts_with(old));
            replaced.extend(found.map_or(&text[..1], |(_, new)| new));
            text = &text[found.map_or(1, |(old, _)| old.len())..];
        }
        replaced.extend(text);
        replaced
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::Body;

    const IDS: [&str; 3] = [
        "0b9c1f0e-6a53-4c0e-9d1a-7e2b3c4d5e6f",
        "77aa88bb-99cc-4dd0-8ee1-ff2200113344",
        "12345678-1234-4234-a234-123456789abc",
    ];

    fn response(cookie: &str, body: &str) -> Response {
        let headers = Headers(vec![("set-cookie".into(), cookie.into())]);
        Response { status: 200, headers, body: Body::Bytes(body.into()) }
    }

    fn post(path: &str, cookie: &str, response: Response) -> Exchange {
        let (method, headers) = ("POST".into(), Headers(vec![("cookie".into(), cookie.into())]));
        let request = Request { method, path: path.into(), headers, ..Request::default() };
        Exchange { request, response: Some(response), obstacle: None }
    }

    #[test]
    fn each_user_keeps_a_session_of_their_own_and_a_guest_has_none() {
        let traffic = [("", "s=a"), ("", "s=b"), ("s=a", ""), ("s=b; k=1", ""), ("", "")]
            .map(|(sent, set)| post("/", sent, response(set, "")));
        let mut state = CarriedState::new(&traffic);
        state.learn(&traffic[0], &response("s=x; Path=/", ""));
        state.learn(&traffic[1], &response("s=y", ""));
        let sent = |state: &CarriedState, at: usize| {
            state.updated(&traffic[at].request).headers.get("cookie").to_owned()
        };
        assert_eq!([2, 3, 4].map(|at| sent(&state, at)), ["s=x", "s=y; k=1", ""]);
        state.learn(&traffic[2], &response("s=; Max-Age=0", ""));
        assert_eq!(sent(&state, 2), "");
    }

    #[test]
    fn a_new_id_is_carried_and_a_wrong_one_for_what_the_client_named_is_not() {
        let answer = |id: &str, to: &str| response("", &format!(r#"{{"id":"{id}","to":"{to}"}}"#));
        let traffic = [
            post(&format!("/pay/{}", IDS[2]), "", answer(IDS[0], IDS[2])),
            post(&format!("/{}/{}", IDS[0], IDS[2]), "", response("", "")),
        ];
        let (mut state, wrong) = (CarriedState::new(&traffic), IDS[1].replace("77", "66"));
        let mut new = answer(IDS[1], &wrong);
        state.learn(&traffic[0], &new);
        assert_eq!(state.updated(&traffic[1].request).path, format!("/{}/{}", IDS[1], IDS[2]));
        state.restore_ids(&mut new);
        assert_eq!(new, answer(IDS[0], &wrong));
    }
}
