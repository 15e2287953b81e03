//! Takes secrets out of a trace.

use std::borrow::Cow;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::finder::SecretFinder;
use super::known::KnownSecrets;
use super::mask;
use super::names::{
    Secrecy, SecretNames, is_next_name, is_of_identity, is_placeholder, is_value_field,
    lowercase_parts,
};
use crate::{Flags, FunctionRef, Range, Site, SiteKind, Trace, Unit, Units, Value, ValueId, words};

/// What a site's code has to do with secrets.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SiteSecrecy {
    /// Its values are those of such a name, as with `user.password` or `get_password()`.
    is: Option<Secrecy>,
    /// Its values are computed from one, as with `len(password)`.
    mentions: Option<Secrecy>,
}

impl SiteSecrecy {
    pub fn of(site: &Site, unit: &Unit, names: &SecretNames) -> Self {
        let code = site.text.as_str();
        let last_word = |code| words(code).next_back().unwrap_or_default();
        let is = match code.strip_suffix(')').and_then(|call| call.split_once('(')) {
            _ if site.literal => None,
            Some((_, argument)) if is_quoted(argument) && reads_by_name(code) => {
                names.secrecy(last_word(argument))
            }
            Some((function, _)) => names.secrecy_of_result(last_word(function)),
            None if code.contains(['(', ' ']) => None,
            None => names.secrecy(last_word(code)),
        };
        let function = (site.kind == SiteKind::Return).then(|| &unit.function_of(site).name);
        let result = function.and_then(|name| names.secrecy_of_result(last_word(name)));
        let mentions = match names.is_declared(code) {
            true => Some(Secrecy::Declared),
            false => variables(code).filter_map(|name| names.secrecy(name)).max(),
        };
        Self { is: is.max(result), mentions }
    }
}

fn is_quoted(code: &str) -> bool {
    code.starts_with(['"', '\'']) && code.matches(['"', '\'']).count() == 2
}

fn reads_by_name(code: &str) -> bool {
    [".get(", "getenv(", "getProperty(", ".pop("].iter().any(|call| code.contains(call))
}

/// The names in the code that are outside quotes and are not called.
fn variables(code: &str) -> impl Iterator<Item = &str> {
    let outside_quotes = code.split(['"', '\'']).step_by(2);
    let pieces = outside_quotes.flat_map(|code| code.split_inclusive('('));
    pieces.flat_map(|piece| {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        words(piece.strip_suffix('(').map_or(piece, |call| call.trim_end_matches(is_name)))
    })
}

/// Adds what the variables, fields and entries with the names of secrets held, and what is a
/// secret by its form. `sites` is by summary.
pub(super) fn collect(
    trace: &Trace,
    sites: &[SiteSecrecy],
    finder: SecretFinder,
    secrets: &mut KnownSecrets,
) {
    if sites.iter().any(|site| site.is.is_some()) {
        let mut seen = FxHashSet::default();
        for event in &trace.events {
            if let (Some(secrecy), Some(id)) = (sites[event.site.0 as usize].is, event.value)
                && seen.insert((secrecy as u8, id))
            {
                add(trace.value(id), secrecy, secrets);
            }
        }
    }
    trace.values.iter().for_each(|value| collect_within(value, finder, secrets));
}

fn collect_within(value: &Value, finder: SecretFinder, secrets: &mut KnownSecrets) {
    let mut visit = |name: Option<&str>, part: &Value| {
        if let Some(secrecy) = name.and_then(|name| finder.names.secrecy(name)) {
            add(part, secrecy, secrets);
        }
        collect_within(part, finder, secrets);
    };
    match value {
        Value::Object { type_name, fields, .. } => {
            for (name, field) in fields {
                let is_its_key = name.trim_start_matches('_') == "key" && holds_a_key(type_name);
                let is_secret = is_its_key && finder.names.secrecy(name).is_some();
                visit(Some(if is_secret { "secret_key" } else { name }), field);
            }
            collect_entry(fields.iter().map(|(name, field)| (&**name, field)), finder, secrets);
        }
        Value::Map { entries, .. } => {
            for (key, entry) in entries {
                visit(None, key);
                visit(key.as_text(), entry);
            }
            let fields = entries.iter().filter_map(|(key, entry)| Some((key.as_text()?, entry)));
            collect_entry(fields, finder, secrets);
        }
        Value::Enum { value, .. } => visit(None, value),
        Value::Set { items, .. } => items.iter().for_each(|item| visit(None, item)),
        Value::Sequence { items, last, .. } => {
            // A pair may be a header or an entry, and a list may be a command line.
            let is_pair = value.length() == Some(2);
            let may_be_a_name = |text: &&str| is_pair || text.starts_with("--");
            let before = items.iter().map(|item| item.as_text().filter(may_be_a_name));
            for (name, item) in [None].into_iter().chain(before).zip(items) {
                let text = item.as_text().unwrap_or_default();
                let name = name.filter(|name| !is_next_name(name, text.as_bytes()));
                if let Some(secrecy) = name.and_then(|name| finder.names.secrecy(name)) {
                    add(item, secrecy.min(Secrecy::IfMixed), secrets);
                }
                collect_within(item, finder, secrets);
            }
            last.iter().for_each(|last| collect_within(last, finder, secrets));
        }
        Value::Text { start, .. } => finder.collect(start.as_bytes(), secrets),
        Value::Bytes { start, .. } => finder.collect(start, secrets),
        _ => {}
    }
}

/// Whether the `key` of such an object is one for signing or encrypting, whatever it looks like.
fn holds_a_key(type_name: &str) -> bool {
    let kinds = ["signer", "hmac", "cipher", "encryptor", "secret"];
    lowercase_parts(type_name).iter().any(|part| kinds.contains(&part.as_str()))
}

/// Adds the `value` of a record whose `name` is that of a secret.
fn collect_entry<'v>(
    mut fields: impl Iterator<Item = (&'v str, &'v Value)> + Clone,
    finder: SecretFinder,
    secrets: &mut KnownSecrets,
) {
    let secrecy = |(label, text): (&str, &Value)| {
        finder.names.secrecy_of_entry(label, text.as_text()?.as_bytes())
    };
    if let Some((_, value)) = fields.clone().find(|(name, _)| is_value_field(name))
        && let Some(secrecy) = fields.find_map(secrecy)
    {
        add(value, secrecy, secrets);
    }
}

fn add(value: &Value, secrecy: Secrecy, secrets: &mut KnownSecrets) {
    if let Some(text) = bytes_of(value).filter(|text| secrecy.covers(text)) {
        secrets.add(&text, unread(value));
    }
    // An object of credentials also holds a user's name and the like.
    let mut add_field = |name: Option<&str>, field| match secrecy {
        Secrecy::Declared => add(field, secrecy, secrets),
        _ if name.is_some_and(is_of_identity) => add(field, Secrecy::IfRandom, secrets),
        _ => add(field, secrecy.min(Secrecy::IfMixed), secrets),
    };
    match value {
        Value::Sequence { items, last, .. } => {
            items.iter().chain(last.as_deref()).for_each(|item| add(item, secrecy, secrets));
        }
        Value::Set { items, .. } => items.iter().for_each(|item| add(item, secrecy, secrets)),
        _ if secrecy == Secrecy::IfRandom => {}
        Value::Enum { value, .. } => add_field(None, value),
        Value::Map { entries, .. } => {
            entries.iter().for_each(|(key, part)| add_field(key.as_text(), part))
        }
        Value::Object { fields, .. } => {
            fields.iter().for_each(|(name, part)| add_field(Some(name), part))
        }
        _ => {}
    }
}

/// Whether the value is hidden under such a name even if it is too short to look for elsewhere.
fn is_hidden_as(value: &Value, secrecy: Secrecy) -> bool {
    match (secrecy, value) {
        (Secrecy::Declared, _) => true,
        (Secrecy::Usual, Value::Text { start, .. }) => {
            !start.is_empty() && !is_placeholder(start.as_bytes())
        }
        // As in C or Java, where a password is often an array of characters.
        (Secrecy::Usual, Value::Bytes { length, .. } | Value::Sequence { length, .. }) => {
            *length > 0
        }
        (Secrecy::Usual, Value::Int(number)) => secrecy.covers(number.to_string().as_bytes()),
        _ => false,
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hidden {
    Nothing,
    Part,
    Whole,
}

/// Makes unreadable the secrets, their copies, and what code that mentions one gave.
pub(super) fn hide(trace: &mut Trace, sites: &[SiteSecrecy], finder: SecretFinder, units: &Units) {
    let Trace { summaries, events, values, .. } = trace;
    let changes: Vec<_> = values.iter_mut().map(|value| hide_within(value, finder)).collect();
    let is_named = |site: &SiteSecrecy| site.is.max(site.mentions) >= Some(Secrecy::Usual);
    if !finder.knows_a_number()
        && !sites.iter().any(is_named)
        && changes.iter().all(|&change| change == Hidden::Nothing)
    {
        return;
    }

    let mut hidden = vec![Hidden::Nothing; sites.len()];
    let mut has_seen_a_name = false;
    for (site, id) in
        events.iter().filter_map(|event| Some((event.site.0 as usize, event.value?.0 as usize)))
    {
        let is_by_name = sites[site].is.is_some_and(|secrecy| is_hidden_as(&values[id], secrecy));
        hidden[site] = hidden[site].max(if is_by_name { Hidden::Whole } else { changes[id] });
        has_seen_a_name |= sites[site].is == Some(Secrecy::Usual);
    }
    let code = |site: usize| units.site(summaries[site].site);
    let holding = || (0..sites.len()).filter(|&site| hidden[site] == Hidden::Whole);
    // Where every password was none or empty, what is computed from one tells nothing.
    let may_have_one = !has_seen_a_name || holding().any(|site| sites[site].is.is_some());
    let function = |site: usize| units.function_of(summaries[site].site);
    let holders = holding().filter(|&site| code(site).kind.assigns());
    let holders: FxHashSet<_> =
        holders.map(|site| (function(site), code(site).text.as_str())).collect();
    let reading_lines = lines_that_read(&holders, units);
    let is_derived = |site: usize| match sites[site].mentions {
        Some(Secrecy::Declared) => true,
        // As in `size = len(password)` or `for letter in password`.
        _ if code(site).kind.assigns() => {
            let is_scalar = !summaries[site].flags.has_any(Flags::OBJECT);
            let place = (function(site), code(site).line);
            is_scalar && code(site).kind != SiteKind::Argument && reading_lines.contains(&place)
        }
        Some(Secrecy::Usual) if may_have_one => true,
        _ if holders.is_empty() => false,
        _ => variables(&code(site).text).any(|name| holders.contains(&(function(site), name))),
    };
    let derived: Vec<_> = (0..sites.len()).map(is_derived).collect();

    let unreadable = ValueId(values.len() as u32);
    values.push(Value::Unreadable);
    for event in events {
        let (site, Some(id)) = (event.site.0 as usize, &mut event.value) else { continue };
        let (value, SiteSecrecy { is, mentions }) = (&values[id.0 as usize], sites[site]);
        let is_revealing = !matches!(value, Value::Null | Value::Bool(_));
        if is.is_some_and(|secrecy| is_hidden_as(value, secrecy))
            || derived[site] && (is_revealing || mentions == Some(Secrecy::Declared))
        {
            *id = unreadable;
        }
    }
    let truths = Flags::NULL.with(Flags::TRUE).with(Flags::FALSE);
    for (site, summary) in summaries.iter_mut().enumerate() {
        if sites[site].is.max(sites[site].mentions) == Some(Secrecy::Declared) {
            (summary.numbers, summary.lengths, summary.flags) = (None, None, Flags::default());
        } else if derived[site] || hidden[site] == Hidden::Whole {
            (summary.numbers, summary.lengths) = (None, None);
            summary.flags.0 &= truths.0;
        } else if hidden[site] == Hidden::Part
            && summary.flags.has_any(Flags::ASCII.with(Flags::NON_ASCII))
        {
            summary.lengths = None;
        }
        summary.numbers.take_if(|range| shows_a_secret(*range, finder));
    }
    trace.drop_unused_values();
}

/// The lines on which a statement reads one of these variables of its function.
fn lines_that_read(
    variables: &FxHashSet<(FunctionRef, &str)>,
    units: &Units,
) -> FxHashSet<(FunctionRef, u32)> {
    let ids: FxHashSet<_> = variables.iter().map(|(function, _)| function.unit).collect();
    let sites = ids.into_iter().flat_map(|unit| {
        let sites = units.unit(unit).sites.iter();
        sites.map(move |site| (FunctionRef { unit, index: site.function }, site))
    });
    let reading = sites.filter(|(function, site)| {
        site.uses.iter().any(|name| variables.contains(&(*function, name.as_str())))
    });
    reading.map(|(function, site)| (function, site.line)).collect()
}

fn shows_a_secret(Range { min, max, first, last }: Range, finder: SecretFinder) -> bool {
    // Past 15 digits a float is no exact copy, and still gives most of one away.
    const REVEALING_DIGITS: usize = 12;
    let is_secret = |number: &f64| {
        let digits = number.to_string();
        let start = &digits.as_bytes()[..digits.len().min(REVEALING_DIGITS)];
        !finder.copies(start, digits.len() > REVEALING_DIGITS).is_empty()
    };
    finder.knows_a_number() && [min, max, first, last].iter().any(is_secret)
}

fn hide_within(value: &mut Value, finder: SecretFinder) -> Hidden {
    let hide_part = |name: Option<&str>, part: &mut Value| {
        let secrecy = name.and_then(|name| finder.names.secrecy(name));
        if secrecy.is_some_and(|secrecy| is_hidden_as(part, secrecy)) {
            *part = Value::Unreadable;
            return Hidden::Part;
        }
        hide_within(part, finder).min(Hidden::Part)
    };
    let most = match value {
        Value::Object { fields, .. } => {
            fields.iter_mut().map(|(name, field)| hide_part(Some(name), field)).max()
        }
        Value::Map { entries, .. } => (entries.iter_mut())
            .map(|(key, entry)| hide_part(key.as_text(), entry).max(hide_part(None, key)))
            .max(),
        Value::Enum { value, .. } => Some(hide_part(None, value)),
        Value::Set { items, .. } => items.iter_mut().map(|item| hide_part(None, item)).max(),
        Value::Sequence { items, last, .. } => {
            items.iter_mut().chain(last.as_deref_mut()).map(|item| hide_part(None, item)).max()
        }
        Value::Int(_) | Value::Float(_) if !finder.knows_a_number() => None,
        _ if finder.has_no_secrets() => None,
        _ => hide_copies(value, finder),
    };
    most.unwrap_or(Hidden::Nothing)
}

/// A longer text keeps what is around the secret.
fn hide_copies(value: &mut Value, finder: SecretFinder) -> Option<Hidden> {
    let (text, unread) = (bytes_of(value)?, unread(value));
    let copies = finder.copies(&text, unread > 0);
    let is_whole = copies.first()?.len() >= text.trim_ascii().len();
    let masked = mask::replaced(&text, copies.into_iter().map(|copy| (copy, mask::PLAIN)));
    let start = masked.to_str_lossy().into_owned();
    *value = match value {
        Value::Text { .. } if !is_whole => {
            Value::Text { length: (start.chars().count() + unread) as u64, start }
        }
        _ => Value::Unreadable,
    };
    Some(if *value == Value::Unreadable { Hidden::Whole } else { Hidden::Part })
}

/// How much of a text the probe did not read.
fn unread(value: &Value) -> usize {
    match value {
        Value::Text { start, length } => (*length as usize).saturating_sub(start.chars().count()),
        Value::Bytes { start, length } => (*length as usize).saturating_sub(start.len()),
        _ => 0,
    }
}

fn bytes_of(value: &Value) -> Option<Cow<'_, [u8]>> {
    match value {
        Value::Int(number) => Some(number.to_string().into_bytes().into()),
        Value::Float(number) => Some(number.to_string().into_bytes().into()),
        Value::BigInt(text) | Value::Decimal(text) | Value::Text { start: text, .. } => {
            Some(text.as_bytes().into())
        }
        Value::Bytes { start, .. } => Some(start.into()),
        _ => None,
    }
}
