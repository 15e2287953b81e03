//! What stands in a text for a secret.
//!
//! | Mask | Stands for |
//! |---|---|
//! | `[secret:$NAME]` | the value of an environment variable |
//! | `[secret:qwhzkvb]` | the secret with this tag, so that two texts still differ if their secrets do |
//! | `"[secret=qwhzkvb]"` | the same for a number in JSON, which stays valid |
//! | `[secret:scrubbed]` | a match of a `--scrub` pattern that held a secret |
//! | `[secret]` | any secret, in a text that is never compared |

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{LazyLock, Mutex};

use argon2::{Algorithm, Argon2, Params, Version};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::escapes::run_length;

pub(super) const PLAIN: &str = "[secret]";
pub(crate) const SCRUBBED: &str = "[secret:scrubbed]";
const OPENING: &str = "[secret";
/// Letters only, since `--tolerance` would take digits for numbers. Seven are 32 bits.
const TAG_LENGTH: usize = 7;
/// A secret of this length cannot be guessed, so its tag need not be slow to compute.
const UNGUESSABLE: usize = 32;

pub(crate) type MaskTag = [u8; TAG_LENGTH];

pub(crate) fn tag(secret: &[u8]) -> MaskTag {
    static TAGS: LazyLock<Mutex<FxHashMap<Vec<u8>, MaskTag>>> = LazyLock::new(Mutex::default);
    let tags = || TAGS.lock().expect("no thread panics while it has the tags");
    if let Some(&tag) = tags().get(secret) {
        return tag;
    }
    // Labels depend on tags, so none of this may change.
    let kibibytes = if secret.len() < UNGUESSABLE { 2048 } else { Params::MIN_M_COST };
    let params = Params::new(kibibytes, 1, 1, None).expect("they are within its limits");
    let mut hash = [0; TAG_LENGTH];
    Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
        .hash_password_into(secret, b"runsayer mask", &mut hash)
        .expect("no secret is longer than it allows");
    let tag = hash.map(|byte| b'a' + byte % 26);
    tags().insert(secret.to_vec(), tag);
    tag
}

pub(super) fn tagged(secret: &[u8], is_json_number: bool) -> String {
    let tag = tag(secret);
    match is_json_number {
        true => format!("\"{OPENING}={}]\"", tag.as_bstr()),
        false => format!("{OPENING}:{}]", tag.as_bstr()),
    }
}

pub(super) fn of_variable(name: &str) -> String {
    format!("{OPENING}:${name}]")
}

#[derive(Clone, Copy)]
pub(crate) enum Mask<'t> {
    Tagged(MaskTag),
    Variable(&'t str),
    Anonymous,
}

pub(crate) fn masks(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Mask<'_>)> {
    text.find_iter(OPENING).filter_map(|start| {
        let rest = &text[start + OPENING.len()..];
        let length =
            run_length(rest, |byte| byte.is_ascii_alphanumeric() || b":=$_".contains(&byte));
        let end = start + OPENING.len() + length + 1;
        let tagged = |tag: &[u8]| tag.try_into().ok().map(Mask::Tagged);
        match rest.get(..=length)? {
            b"]" | b":scrubbed]" => Some((start..end, Mask::Anonymous)),
            [b':', b'$', name @ .., b']'] => {
                Some((start..end, Mask::Variable(name.to_str().ok()?)))
            }
            [b':', tag @ .., b']'] => Some((start..end, tagged(tag)?)),
            [b'=', tag @ .., b']'] => {
                let is_quoted = text[..start].ends_with(b"\"") && text[end..].starts_with(b"\"");
                Some((if is_quoted { start - 1..end + 1 } else { start..end }, tagged(tag)?))
            }
            _ => None,
        }
    })
}

pub(super) fn ranges(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    masks(text).map(|(range, _)| range)
}

pub fn is_in(text: &[u8]) -> bool {
    masks(text).next().is_some()
}

/// Whether a secret was left out of the text that may be found again. A program may print
/// `[secret]` by itself.
pub fn stands_for_a_secret_in(text: &[u8]) -> bool {
    masks(text).any(|(range, _)| &text[range] != PLAIN.as_bytes())
}

/// With every mask as `[secret]`, so that nothing depends on which secret it was.
pub fn anonymous(text: &[u8]) -> Cow<'_, [u8]> {
    let is_quoted = |range: &Range<usize>| usize::from(text[range.start] == b'"');
    let inner =
        ranges(text).map(|range| range.start + is_quoted(&range)..range.end - is_quoted(&range));
    replaced(text, inner.map(|range| (range, PLAIN)))
}

/// A quick test of whether another text has all that this one has between its masks.
pub fn template(text: &[u8]) -> impl Fn(&[u8]) -> bool {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for range in ranges(text) {
        pieces.extend(text.get(done..range.start));
        done = range.end;
    }
    pieces.push(&text[done..]);
    move |other| {
        let rest = other.strip_prefix(pieces[0]);
        rest.is_some_and(|rest| pieces[1..].iter().all(|piece| rest.contains_str(piece)))
    }
}

/// The ranges are in order. One that overlaps the one before is left.
pub(crate) fn replaced<R: AsRef<[u8]>>(
    text: &[u8],
    replacements: impl IntoIterator<Item = (Range<usize>, R)>,
) -> Cow<'_, [u8]> {
    let (mut result, mut done) = (Vec::new(), 0);
    for (range, replacement) in replacements {
        if let Some(kept) = text.get(done..range.start) {
            result.extend_from_slice(kept);
            result.extend_from_slice(replacement.as_ref());
            done = range.end;
        }
    }
    if done == 0 {
        return Cow::Borrowed(text);
    }
    result.extend_from_slice(&text[done..]);
    Cow::Owned(result)
}

/// The environment, which a recorded program inherits: the variables whose names a mask can hold.
static VARIABLES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let is_name = |name: &String| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let variables = std::env::vars_os().filter_map(|(name, value)| {
        let value = value.as_encoded_bytes().trim_ascii().to_vec();
        Some((name.into_string().ok().filter(is_name)?, value))
    });
    variables.collect()
});

pub(crate) fn variable_value(name: &str) -> Option<&'static [u8]> {
    VARIABLES.get(name).map(Vec::as_slice)
}

/// A variable that holds just this.
pub(super) fn variable_with(secret: &[u8]) -> Option<&'static str> {
    VARIABLES.iter().find(|(_, value)| *value == secret).map(|(name, _)| name.as_str())
}
