//! Which names stand for secrets, and which of their values are secrets.

use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use regex::Regex;

use crate::words;

/// A shorter text, or a number of fewer digits, would be found in much that is no copy of it.
pub(super) const SHORTEST_SECRET: usize = 4;

/// What says "a password goes here", and is none.
const PLACEHOLDERS: [&str; 24] = [
    "true",
    "false",
    "none",
    "null",
    "undefined",
    "empty",
    "enabled",
    "disabled",
    "required",
    "optional",
    "string",
    "pass",
    "passwd",
    "password",
    "secret",
    "token",
    "bearer",
    "basic",
    "test",
    "dummy",
    "example",
    "changeme",
    "hidden",
    "redacted",
];
/// Before `key` or `token`, each makes it a credential.
const CREDENTIAL_KINDS: [&str; 17] = [
    "api",
    "secret",
    "private",
    "access",
    "auth",
    "oauth",
    "bearer",
    "refresh",
    "session",
    "signing",
    "encryption",
    "master",
    "license",
    "csrf",
    "security",
    "ssh",
    "hmac",
];
/// Before `key`, each makes it a way to find something.
const LOOKUP_KINDS: [&str; 9] =
    ["public", "pub", "primary", "foreign", "sort", "cache", "partition", "idempotency", "object"];
/// A function whose name starts so gives what the rest of its name says.
const GETTERS: [&str; 12] = [
    "get", "read", "load", "fetch", "ask", "prompt", "generate", "make", "create", "new", "lookup",
    "decrypt",
];

/// How much a name says about its values, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Secrecy {
    /// `key`, `token`, `password_file`: only a value that looks generated is a secret.
    IfRandom,
    /// `pwd`, `db_pass`, `github_token`: only a value that is no plain word, number or path.
    IfMixed,
    /// `password`, `api_key`: any value but a placeholder or a path.
    Usual,
    /// The user named it, so any value is.
    Declared,
}

impl Secrecy {
    pub fn covers(self, value: &[u8]) -> bool {
        let value = value.trim_ascii();
        if value.len() < SHORTEST_SECRET || super::mask::is_in(value) {
            return false;
        }
        let is_one_word = || value.iter().all(u8::is_ascii_graphic);
        match self {
            Self::Declared => true,
            _ if is_placeholder(value) || is_path(value) => false,
            Self::Usual => true,
            Self::IfMixed => is_one_word() && is_mixed(value) || is_random(value),
            Self::IfRandom => is_random(value),
        }
    }
}

pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_name = |text: &[u8]| text.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_');
    match value {
        [b'{', .., b'}'] => true,
        [b'<', inner @ .., b'>'] | [b'[', inner @ .., b']'] => {
            !is_like_a_password(inner) || may_name_a_secret(inner)
        }
        [b'$', b'{' | b'(', ..] | [b'%', b'(', ..] => true,
        [b'$', name @ ..] if is_name(name) => true,
        _ => {
            value.iter().all(|byte| b"*xX.".contains(byte))
                || PLACEHOLDERS.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
        }
    }
}

fn is_path(value: &[u8]) -> bool {
    // One key in 64 that is written in Base64 starts with a slash.
    let is_base64 = || {
        value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/+=".contains(byte))
            && value.iter().filter(|byte| byte.is_ascii_uppercase()).count() * 5 > value.len()
    };
    ["./", "../", "~/"].iter().any(|start| value.starts_with_str(start))
        || value.starts_with(b"/") && !is_base64() && !is_like_a_password(&value[1..])
}

/// One word with letters of both cases and a digit or a sign, as rules for passwords demand. Few
/// placeholders and folders at the root are named so.
fn is_like_a_password(value: &[u8]) -> bool {
    is_mixed(value)
        && value.iter().all(|byte| byte.is_ascii_graphic() && !b"/.,:\"'".contains(byte))
        && value.iter().any(u8::is_ascii_uppercase)
        && value.iter().any(u8::is_ascii_lowercase)
}

fn is_mixed(value: &[u8]) -> bool {
    value.len() >= 6
        && value.iter().any(u8::is_ascii_alphabetic)
        && value.iter().any(|byte| byte.is_ascii_digit() || b"!#$%&*@^".contains(byte))
}

/// Words, names in code and dates seldom switch between letters and digits, or between cases.
fn is_random(value: &[u8]) -> bool {
    if value.len() < 10
        || !value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/=.~".contains(byte))
    {
        return false;
    }
    let count = |is_switch: fn(u8, u8) -> bool| {
        value.windows(2).filter(|pair| is_switch(pair[0], pair[1])).count()
    };
    let with_digits = count(|a, b| {
        a.is_ascii_alphanumeric()
            && b.is_ascii_alphanumeric()
            && a.is_ascii_digit() != b.is_ascii_digit()
    });
    let of_case = count(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase());
    with_digits >= 4
        || with_digits >= 2 && (of_case >= 1 && value.len() >= 14 || value.len() >= 24)
        || value.len() >= 20 && of_case * 5 >= value.len()
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "cannot redact {0:?}; give the bare name of a variable or field, like password or '*_token'"
)]
pub struct BadName(String);

/// The usual names of secrets, with those that the user added and less those that they keep.
#[derive(Debug, Default)]
pub(super) struct SecretNames {
    declared: Option<Regex>,
    kept: Option<Regex>,
    /// With `!*`, nothing is a secret unless the user named it.
    pub keeps_all: bool,
    /// The declared names without `*`, and whether each was met.
    plain: Vec<(String, AtomicBool)>,
}

impl SecretNames {
    pub fn new(patterns: &[String]) -> Result<Self, BadName> {
        let (mut declared, mut kept) = (Vec::new(), Vec::new());
        for pattern in patterns {
            let (list, name) = match pattern.strip_prefix('!') {
                Some(name) => (&mut kept, name),
                None => (&mut declared, pattern.as_str()),
            };
            if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_*".contains(c)) {
                return Err(BadName(pattern.clone()));
            }
            list.push(name);
        }
        let any_of = |names: &[&str]| {
            let any = names.join("|").replace('*', ".*");
            let compile = || Regex::new(&format!("(?i)^(?:{any})$"));
            (!names.is_empty()).then(compile).transpose().map_err(|_| BadName(names.join(",")))
        };
        let plain = declared.iter().filter(|name| !name.contains('*'));
        Ok(Self {
            declared: any_of(&declared)?,
            kept: any_of(&kept)?,
            keeps_all: kept.contains(&"*"),
            plain: plain.map(|&name| (name.to_owned(), false.into())).collect(),
        })
    }

    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        let unmet = self.plain.iter().filter(|(_, is_met)| !is_met.load(Ordering::Relaxed));
        unmet.map(|(name, _)| name.as_str())
    }

    /// Of a variable, field, key or column.
    pub fn secrecy(&self, name: &str) -> Option<Secrecy> {
        if self.is_declared(name) {
            return Some(Secrecy::Declared);
        }
        usual_secrecy(name).filter(|_| !self.is_kept(name))
    }

    /// Whether the user has said that it names no secret.
    pub fn is_kept(&self, name: &str) -> bool {
        self.kept.as_ref().is_some_and(|kept| {
            kept.is_match(name) || kept.is_match(&lowercase_parts(name).join("_"))
        })
    }

    /// Of an environment variable or an option. No parser keeps its tokens there.
    pub fn secrecy_of_setting(&self, name: &str) -> Option<Secrecy> {
        let secrecy = self.secrecy(name)?;
        let parts = lowercase_parts(name);
        Some(secrecy.max(match parts.last()?.as_str() {
            "token" | "pass" | "pw" | "pwd" => Secrecy::Usual,
            "key" | "auth" | "credentials" => Secrecy::IfMixed,
            _ if parts.iter().any(|part| is_password(part)) => Secrecy::IfMixed,
            _ => secrecy,
        }))
    }

    /// Of the `value` of a record whose field `label` holds this text, as in `{"name":
    /// "DB_PASSWORD", "value": …}`.
    pub fn secrecy_of_entry(&self, label: &str, text: &[u8]) -> Option<Secrecy> {
        let is_name =
            || text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-./:".contains(byte));
        let is_label =
            ["name", "key", "ParameterKey"].iter().any(|word| label.eq_ignore_ascii_case(word));
        (is_label && is_name()).then(|| self.secrecy(text.to_str().ok()?))?
    }

    /// Of what a function returns: `get_password` gives a password, and `rate_password` does not.
    pub fn secrecy_of_result(&self, function: &str) -> Option<Secrecy> {
        let secrecy = self.secrecy(function)?;
        let parts = lowercase_parts(function);
        let is_getter = |first: &String| {
            [&GETTERS[..], &CREDENTIAL_KINDS].concat().contains(&first.as_str()) || parts.len() == 1
        };
        Some(match secrecy {
            _ if function == "getpass" => Secrecy::Usual,
            Secrecy::Usual if !parts.first().is_some_and(is_getter) => Secrecy::IfMixed,
            _ => secrecy,
        })
    }

    pub fn has_declared(&self) -> bool {
        self.declared.is_some()
    }

    pub fn may_be_in(&self, text: &[u8]) -> bool {
        self.has_declared() || may_name_a_secret(text)
    }

    pub fn is_declared(&self, text: &str) -> bool {
        let Some(declared) = &self.declared else { return false };
        let mut is_declared = false;
        for word in words(text).filter(|word| declared.is_match(word)).map(str::to_lowercase) {
            let met = self.plain.iter().filter(|(name, _)| name.to_lowercase() == word);
            met.for_each(|(_, is_met)| is_met.store(true, Ordering::Relaxed));
            is_declared = true;
        }
        is_declared
    }
}

/// Whether a field of this name holds what its record stands for.
pub(super) fn is_value_field(name: &str) -> bool {
    name.eq_ignore_ascii_case("value") || name == "ParameterValue"
}

/// As in `("password1", "password2")`, which lists a form's fields.
pub(super) fn is_next_name(name: &str, next: &[u8]) -> bool {
    name.strip_suffix('1').is_some_and(|stem| next.strip_suffix(b"2") == Some(stem.as_bytes()))
}

/// Whether a field of this name says who or what its record is about.
pub(super) fn is_of_identity(name: &str) -> bool {
    let endings = ["name", "username", "user", "email", "login", "id", "label"];
    lowercase_parts(name).last().is_some_and(|last| endings.contains(&last.as_str()))
}

fn is_password(word: &str) -> bool {
    ["password", "passwords", "passwd", "passphrase", "passcode", "secret", "sshpass"]
        .iter()
        .any(|ending| word.ends_with(ending))
}

/// A quick test that most names and texts fail: for a part of a usual name, or of `://`, `Bearer`,
/// `-u` or `--user`.
fn may_name_a_secret(name: &[u8]) -> bool {
    let mut recent = 0;
    name.iter().any(|byte| {
        recent = recent << 8 | u32::from(byte.to_ascii_lowercase());
        matches!(
            &recent.to_be_bytes(),
            b"pass"
                | b"secr"
                | b"toke"
                | b"auth"
                | b"cred"
                | b"cook"
                | b"bear"
                | b"-use"
                | [_, b':', b'/', b'/']
                | [_, b'-', b'u', b' ']
                | [_, b'k', b'e', b'y']
                | [_, b'j', b'w', b't']
                | [_, _, b'p', b'w']
        )
    })
}

fn usual_secrecy(name: &str) -> Option<Secrecy> {
    // A longer key of a map is a text, and no name.
    if name.len() > 64 || !may_name_a_secret(name.as_bytes()) {
        return None;
    }
    let parts = lowercase_parts(name);
    let parts: Vec<_> = parts.iter().map(String::as_str).collect();
    let is_joined = |word: &str| {
        let kind = word.strip_suffix("key").or(word.strip_suffix("token"));
        kind.is_some_and(|kind| CREDENTIAL_KINDS.contains(&kind))
    };
    let of_ending = |parts: &[&str]| match *parts {
        [.., last] if is_password(last) || is_joined(last) => Some(Secrecy::Usual),
        [.., "authorization"] => Some(Secrecy::Usual),
        [.., kind, "key" | "token"] if CREDENTIAL_KINDS.contains(&kind) => Some(Secrecy::Usual),
        [.., kind, "keys" | "tokens"] if CREDENTIAL_KINDS.contains(&kind) => Some(Secrecy::IfMixed),
        [.., kind, "key"] if LOOKUP_KINDS.contains(&kind) => None,
        [.., "pwd" | "pw" | "pass" | "getpass" | "credential" | "credentials" | "creds"]
        | [.., "secrets"] => Some(Secrecy::IfMixed),
        [.., "token" | "key" | "auth" | "cookie" | "jwt"] => Some(Secrecy::IfRandom),
        _ => None,
    };
    match parts.split_last()? {
        (&("value" | "str" | "string" | "text" | "bytes" | "raw" | "plain" | "hash"), rest)
        | (&("confirm" | "confirmation" | "base"), rest) => of_ending(rest),
        _ => of_ending(&parts).or_else(|| {
            let mut starts = (1..parts.len()).map(|length| of_ending(&parts[..length]));
            starts.any(|secrecy| secrecy == Some(Secrecy::Usual)).then_some(Secrecy::IfRandom)
        }),
    }
}

/// The words of a name in snake, kebab, camel or upper case, without its digits.
pub(super) fn lowercase_parts(name: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for word in name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty()) {
        let (bytes, mut start) = (word.as_bytes(), 0);
        for at in 1..bytes.len() {
            let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase()
                && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
            {
                parts.push(word[start..at].to_ascii_lowercase());
                start = at;
            }
        }
        parts.push(word[start..].to_ascii_lowercase());
    }
    parts
}
