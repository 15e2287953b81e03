//! Which types a parameter takes, and a value's counterparts of other types.

use fastrand::Rng;
use runsayer_trace::term::Term;

/// The types of the terms that can be made from nothing, each with the words that declare it.
const DECLARED: [(&str, &[&str]); 11] = [
    ("null", &["None", "NoneType", "Optional", "null", "Nullable"]),
    ("truth", &["bool", "boolean"]),
    ("integer", &["int", "float", "long", "Number", "Real", "SupportsIndex"]),
    ("float", &["float", "double", "Number", "Real", "isnan", "isinf", "isfinite", "nan", "inf"]),
    ("text", &["str", "String", "AnyStr", "CharSequence"]),
    ("bytes", &["bytes", "AnyStr", "decode"]),
    ("list", &["list", "List", "Sequence", "Iterable", "Collection"]),
    ("tuple", &["tuple", "Tuple", "Sequence", "Iterable", "Collection"]),
    ("set", &["set", "Set", "Iterable", "Collection"]),
    ("iterator", &["Iterator", "Iterable", "iter", "tee"]),
    ("map", &["dict", "Dict", "Mapping", "MutableMapping", "Map"]),
];

pub(super) fn type_of(term: &Term) -> &str {
    match term {
        Term::Null => "null",
        Term::Truth(_) => "truth",
        Term::Integer(_) => "integer",
        Term::Float(_) => "float",
        Term::Text(_) => "text",
        Term::Bytes(_) => "bytes",
        Term::Items(kind, _) => kind,
        Term::Map(_) => "map",
        Term::Name(_) | Term::Code(_) => "code",
        Term::Made(made) => match (made.classes.last(), &made.call.on) {
            (Some(class), _) => class,
            (_, Term::Name(name)) => &name.path,
            _ => "object",
        },
        Term::Unexpected(inner) => type_of(inner),
    }
}

pub(super) fn declares(word: &str, kind: &str) -> bool {
    DECLARED.iter().any(|(own, words)| *own == kind && words.contains(&word))
}

pub(super) fn is_container(kind: &str) -> bool {
    ["list", "tuple", "set", "iterator", "map"].contains(&kind)
}

pub(super) fn any_type(random: &mut Rng) -> &'static str {
    DECLARED[random.usize(..DECLARED.len())].0
}

/// The first that these words declare, or any of them if `random` says so.
pub(super) fn declared_type(words: &[String], random: &mut Rng) -> Option<&'static str> {
    let word = if random.bool() { words.first() } else { random.choice(words) }?;
    let kinds = DECLARED.iter().filter(|(kind, _)| declares(word, kind));
    random.choice(Vec::from_iter(kinds)).map(|(kind, _)| *kind)
}

/// As much like `term` as a value of that type can be.
pub(super) fn converted(term: &Term, kind: &str, random: &mut Rng) -> Term {
    let number = match term {
        Term::Integer(text) | Term::Float(text) | Term::Text(text) => text.parse::<f64>().ok(),
        _ => None,
    };
    match (kind, term) {
        (_, Term::Unexpected(inner)) => converted(inner, kind, random),
        ("null", _) => Term::Null,
        ("truth", _) => Term::Truth(random.bool()),
        ("integer", _) => Term::integer(number.map_or(random.i64(0..4), |number| number as i64)),
        ("float", _) => {
            let fraction = if random.bool() { 0.5 } else { 0.0 };
            Term::Float(format!("{:?}", number.unwrap_or(0.0) + fraction))
        }
        ("text", Term::Integer(text) | Term::Float(text) | Term::Bytes(text)) => {
            Term::Text(text.clone())
        }
        ("text", _) => Term::Text(if random.bool() { "a" } else { "" }.into()),
        ("bytes", Term::Text(text)) => Term::Bytes(text.bytes().map(char::from).collect()),
        ("bytes", _) => Term::Bytes("a".into()),
        ("map", _) if random.bool() => Term::Map(Vec::new()),
        ("map", _) => Term::Map(vec![(Term::Text("a".into()), Term::integer(1))]),
        (_, Term::Items(_, items)) => Term::Items(kind.into(), items.clone()),
        (_, Term::Null | Term::Made(_)) => {
            Term::Items(kind.into(), (0..random.u8(..4)).map(Term::integer).collect())
        }
        _ => Term::Items(kind.into(), vec![term.clone(); random.usize(..2)]),
    }
}
