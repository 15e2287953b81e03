//! The credentials of an HTTP request and its response.
//!
//! Cookies and tokens are new in every session, so their masks have no tag. Otherwise no request
//! would have the same input twice, and each would cost a slow hash.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::finder::{SecretFinder, replace_in};
use super::known::KnownSecrets;
use super::names::{Secrecy, lowercase_parts};
use super::{Redaction, mask};
use crate::{Run, Unit, Units};

/// A shorter cookie, such as `lang=en`, is found in much that is no copy of it.
const SHORTEST_COOKIE: usize = 8;
/// Under the name of a token, a word of this length was generated, whatever it looks like.
const SHORTEST_TOKEN: usize = 16;
/// Before `token`, each makes it a place in a list.
const CURSOR_KINDS: [&str; 5] = ["page", "next", "continuation", "sync", "pagination"];

/// What one request and its response have shown to be secret.
#[derive(Debug, Default)]
pub struct Credentials {
    of_session: KnownSecrets,
    /// Such as a password in a form. Their masks have tags.
    others: KnownSecrets,
    /// A server keeps these, so they may show in any later run.
    lasting: Vec<Vec<u8>>,
}

/// Where a named value stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldPlace {
    Request,
    /// In the response to a request that changes something, and so may issue a token.
    Receipt,
    /// In any other response, where a token is data that may be wrong.
    Response,
}

impl Credentials {
    /// Whether the value of a field is one that an application draws anew each time.
    pub fn is_generated(name: &str, value: &str) -> bool {
        let is_long = value.len() >= SHORTEST_TOKEN && !value.contains(char::is_whitespace);
        Secrecy::IfRandom.covers(value.as_bytes()) || is_long && is_of_session(name)
    }

    pub fn add_password(&mut self, password: &[u8]) {
        if Secrecy::Usual.covers(password) {
            self.others.add(password, 0);
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        if Secrecy::Usual.covers(value.as_bytes()) {
            self.of_session.add(value.as_bytes(), 0);
            self.lasting.extend(Self::is_generated(name, value).then(|| value.into()));
        }
    }
}

fn is_against_forgery(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["csrf", "xsrf", "authenticity_token"].iter().any(|word| name.contains(word))
}

fn is_of_session(name: &str) -> bool {
    let parts = lowercase_parts(name);
    let endings = ["token", "jwt", "session", "sessionid", "sessid", "authorization"];
    match &Vec::from_iter(parts.iter().map(String::as_str))[..] {
        [.., kind, "token"] if CURSOR_KINDS.contains(kind) => false,
        [.., "session", "id" | "key"] | [.., "sid"] => true,
        [.., last] if endings.iter().any(|ending| last.ends_with(ending)) => true,
        _ => is_against_forgery(name),
    }
}

impl Redaction {
    /// Gives the value of a header as it is stored. The name is in lower case.
    pub fn header<'v>(&self, name: &str, value: &'v str, found: &mut Credentials) -> Cow<'v, str> {
        let name = &name.replace('-', "_");
        let is_declared = self.names.is_declared(name);
        if !is_declared && self.names.is_kept(name) {
            return value.into();
        }
        let secrecy = self.names.secrecy_of_setting(name);
        let covers = |secrecy: Secrecy| secrecy.covers(value.as_bytes());
        match name.as_str() {
            "cookie" => {
                let cookies = value.split(';').map(|cookie| self.cookie(cookie.trim(), found));
                Vec::from_iter(cookies).join("; ").into()
            }
            "set_cookie" => self.cookie(value.split(';').next().unwrap_or(value), found).into(),
            _ if value.is_empty() => value.into(),
            _ if is_of_session(name) || secrecy.is_some_and(covers) => {
                let is_scheme = |word: &str| word.chars().all(|c| c.is_ascii_alphabetic());
                let scheme = value.split_once(' ').filter(|(first, _)| is_scheme(first));
                let scheme = scheme.filter(|_| name.ends_with("authorization"));
                let (scheme, secret) = value.split_at(scheme.map_or(0, |(word, _)| word.len() + 1));
                found.add(name, secret);
                format!("{scheme}{}", self.untagged(secret.as_bytes())).into()
            }
            _ => value.into(),
        }
    }

    fn cookie(&self, cookie: &str, found: &mut Credentials) -> String {
        let (name, value) = cookie.split_at(cookie.find('=').map_or(0, |at| at + 1));
        let (bare_name, value) = (name.trim_end_matches('='), value.trim_matches('"'));
        let secrecy = self.names.secrecy(bare_name);
        if value.is_empty() || secrecy.is_none() && self.names.is_kept(bare_name) {
            return cookie.to_owned();
        }
        if value.len() >= SHORTEST_COOKIE || secrecy.is_some() || is_of_session(bare_name) {
            found.add(bare_name, value);
        }
        format!("{name}{}", self.untagged(value.as_bytes()))
    }

    /// Notes a field of a query, a form or a body, if it is secret.
    pub fn http_field(&self, name: &str, value: &str, place: FieldPlace, found: &mut Credentials) {
        let covers = |secrecy: Secrecy| secrecy.covers(value.as_bytes());
        let is_of_session = is_of_session(name) && !self.names.is_kept(name);
        let may_be_new = place != FieldPlace::Response || is_against_forgery(name);
        if is_of_session && may_be_new && Credentials::is_generated(name, value) {
            found.add(name, value);
        } else if is_of_session && covers(Secrecy::IfMixed)
            || self.names.secrecy(name).is_some_and(covers)
        {
            found.others.add(value.as_bytes(), 0);
        }
    }

    /// [`Self::run`] for a request.
    pub fn request(&self, run: &mut Run, units: &Units, found: Credentials) -> Vec<Arc<Unit>> {
        let Credentials { of_session, mut others, lasting } = found;
        let none = KnownSecrets::default();
        let finder = SecretFinder::new(&self.names).knowing([&of_session, &none]);
        let masks = |text: &[u8]| {
            let mut copies = finder.copies(text, false);
            // A number in JSON needs a mask with quotes.
            copies.retain(|copy| !text[copy.clone()].iter().all(u8::is_ascii_digit));
            let mask = |copy: Range<usize>| (copy.clone(), self.untagged(&text[copy]));
            Vec::from_iter(copies.into_iter().map(mask))
        };
        run.input = mask::replaced(&run.input, masks(&run.input)).into_owned();
        if let Some(result) = &mut run.behaviour.result {
            replace_in(result, masks(&result.start));
        }
        others.extend(of_session);
        lasting.iter().for_each(|secret| self.state().secrets.add(secret, 0));
        self.run_knowing(run, units, others)
    }

    fn untagged(&self, secret: &[u8]) -> String {
        self.variables.get(secret).map_or(mask::PLAIN.to_owned(), |name| mask::of_variable(name))
    }
}
