//! The credentials of an HTTP request and its response.
//!
//! Cookies and tokens are new in every session, so their masks have no tag. Otherwise no request
//! would have the same input twice, and each would cost a slow hash.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::escapes::Escaping;
use super::finder::{SecretFinder, replace_in};
use super::known::KnownSecrets;
use super::names::{Secrecy, is_of_identity, lowercase_parts};
use super::{Redaction, mask};
use crate::{Digest, Run, Unit, Units};

/// A shorter cookie, such as `lang=en`, is found in much that is no copy of it.
const SHORTEST_COOKIE: usize = 8;
/// Under the name of a token, a word of this length was generated, whatever it looks like.
const SHORTEST_TOKEN: usize = 16;
/// Before `token`, each makes it a place in a list.
const CURSOR_KINDS: [&str; 5] = ["page", "next", "continuation", "sync", "pagination"];
/// The parameters by which a redirect hands over a login, or the right to fetch something.
const HANDED_OVER: [&str; 7] =
    ["code", "code_challenge", "nonce", "sig", "signature", "state", "ticket"];

/// What one request and its response have shown to be secret.
#[derive(Debug, Default)]
pub struct Credentials {
    of_session: KnownSecrets,
    /// Such as a password in a form. Their masks have tags.
    others: KnownSecrets,
    /// A server keeps these, so they may show in any later run.
    lasting: Vec<Vec<u8>>,
    /// Every cookie, however short or plain, and the long pieces of signed ones.
    cookies: Vec<Vec<u8>>,
    /// The names of the request's fields, and who it says that it is from.
    public: Vec<String>,
}

/// What a request makes of the secrets that are looked for in its run.
#[derive(Default)]
pub(super) struct RequestWords {
    /// Secrets in its trace alone.
    pub cookies: KnownSecrets,
    /// No secrets in its input and response, whatever variable held them.
    pub public: FxHashSet<Vec<u8>>,
}

/// Where a named value stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldPlace {
    Request,
    /// In the response to a request that changes something, and so may issue a token.
    Receipt,
    /// In the URL of a response's `Location`.
    Redirect,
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
        let pieces = value.split(['.', ':', '|']).filter(|piece| piece.len() >= SHORTEST_TOKEN);
        found.cookies.extend(pieces.chain([value]).map(Vec::from));
        if value.len() >= SHORTEST_COOKIE || secrecy.is_some() || is_of_session(bare_name) {
            found.add(bare_name, value);
        }
        format!("{name}{}", self.untagged(value.as_bytes()))
    }

    /// Notes a field of a query, a form or a body, if it is secret.
    pub fn http_field(&self, name: &str, value: &str, place: FieldPlace, found: &mut Credentials) {
        let covers = |secrecy: Secrecy| secrecy.covers(value.as_bytes());
        let is_handed_over = place == FieldPlace::Redirect
            && HANDED_OVER
                .iter()
                .any(|own| name.to_ascii_lowercase().rsplit('-').next() == Some(own))
            && Credentials::is_generated("token", value);
        if is_handed_over && !self.names.is_kept(name) {
            return found.add("token", value);
        }
        // The user may have named a variable that holds just such a word.
        if place == FieldPlace::Request && !self.names.has_declared() {
            let words = [name].into_iter().chain(is_of_identity(name).then_some(value));
            let plain = words.filter(|word| !Secrecy::IfRandom.covers(word.as_bytes()));
            found.public.extend(plain.map(str::to_owned));
        }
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

    /// One that a framework holds. Its settings are seldom traced, and what it makes of the key has
    /// any name.
    pub fn add_signing_key(&self, key: &str) {
        if Secrecy::IfMixed.covers(key.as_bytes()) && !self.names.is_kept("secret_key") {
            self.state().secrets.add(key.as_bytes(), 0);
        }
    }

    /// For a replay whose runs are calls, any of which may have come from this request.
    pub fn keep_for_all_runs(&self, found: Credentials) {
        let state = &mut *self.state();
        state.secrets.extend(found.of_session);
        state.secrets.extend(found.others);
        found.cookies.iter().for_each(|cookie| state.cookies.add(cookie, 0));
    }

    /// [`Self::run`] for a request. It also gives the digest of the input, for the run's name.
    ///
    /// That digest and the response's are taken before the secrets that only a trace or a source
    /// shows are masked. So they are the same whatever is traced.
    pub fn request(
        &self,
        run: &mut Run,
        units: &Units,
        found: Credentials,
    ) -> (Digest, Vec<Arc<Unit>>) {
        let Credentials { of_session, mut others, lasting, cookies, public } = found;
        let finder = SecretFinder::new(&self.names).knowing([&of_session]);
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
        let finder = SecretFinder::new(&self.names);
        finder.collect(&run.input, &mut others);
        run.behaviour.result.iter().for_each(|result| finder.collect(&result.start, &mut others));

        let (mut state, mut words) = (self.state(), RequestWords::default());
        lasting.iter().for_each(|secret| state.add_untraced(secret));
        for cookie in &cookies {
            let is_long = cookie.len() >= SHORTEST_TOKEN;
            if is_long { &mut state.cookies } else { &mut words.cookies }.add(cookie, 0);
        }
        for word in public.into_iter().map(String::into_bytes) {
            let plain = Escaping::Percent.undo(&word, false, |_| true).map(|plain| plain.text);
            let forms = Vec::from_iter(plain.into_iter().chain([word]));
            if !forms.iter().any(|form| state.untraced.has(form) || others.has(form)) {
                words.public.extend(forms);
            }
        }

        let finder = finder.knowing([&state.untraced, &others]);
        let secrets = finder.all_with(&others, &run.input, false).into_iter();
        let input = mask::replaced(&run.input, secrets.map(|secret| (secret, mask::PLAIN)));
        let input = Digest::of(&mask::anonymous(&input));
        let response = run.behaviour.result.clone().map(|mut result| {
            let secrets = finder.all_with(&others, &result.start, result.is_cut());
            let masks = self.masks_in_output(&result.start, secrets);
            replace_in(&mut result, masks);
            result.digest
        });
        drop(state);

        let changed = self.run_knowing(run, units, others, &words);
        if let Some((result, digest)) = run.behaviour.result.as_mut().zip(response) {
            result.digest = digest;
        }
        (input, changed)
    }

    fn untagged(&self, secret: &[u8]) -> String {
        self.variables.get(secret).map_or(mask::PLAIN.to_owned(), |name| mask::of_variable(name))
    }
}
