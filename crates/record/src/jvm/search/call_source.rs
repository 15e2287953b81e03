//! Writes a call as Java source, and as the same statements in the words of `CallScript.java`.
//!
//! Each value is given the type of its parameter. A call with one that cannot have it has no source.

use std::collections::BTreeSet;
use std::fmt::Write;

use runsayer_trace::term::{CallStep, CallTerm, GlobalName, MadeObject, StepForm, Term};

use super::types::{JavaImports, OBJECT, arguments_of, erased, is_primitive, unboxed};

/// Java's own words, and those that the driver and a test use.
const TAKEN: &str = "abstract assert boolean break byte case catch char class const continue default \
    do double else enum extends false final finally float for goto if implements import instanceof \
    int interface long native new null package private protected public return short static \
    strictfp super switch synchronized this throw throws transient true try void volatile while \
    java result printed raises message error thrown console";
/// The class that is made for a parameter of each type.
const CONTAINERS: [(&str, &str); 7] = [
    ("ArrayList", "List ArrayList Collection Iterable Object"),
    ("LinkedList", "LinkedList Queue Deque"),
    ("LinkedHashSet", "Set HashSet LinkedHashSet"),
    ("TreeSet", "SortedSet NavigableSet TreeSet"),
    ("LinkedHashMap", "Map HashMap LinkedHashMap Object"),
    ("TreeMap", "SortedMap NavigableMap TreeMap"),
    ("Properties", "Properties"),
];

/// Statements that lead up to a call.
pub struct CallSource {
    pub statements: Vec<String>,
    pub expression: String,
    /// As source names it. None if the call gives nothing to look at.
    pub result_type: Option<String>,
    pub script: String,
}

struct JavaExpression {
    text: String,
    script: String,
    /// The type that the compiler gives it, and then those above that.
    types: Vec<String>,
    is_variable: bool,
}

struct SourceWriter<'w> {
    imports: &'w mut JavaImports,
    statements: Vec<String>,
    script: String,
    names: BTreeSet<String>,
}

impl CallSource {
    /// The receiver, and each argument that the call could change, gets a variable.
    pub fn of(call: &CallTerm, imports: &mut JavaImports) -> Option<Self> {
        let (statements, script, names) = Default::default();
        let mut writer = SourceWriter { imports, statements, script, names };
        let last = writer.call(call, true)?;
        // A hash may be anything, so long as it can be taken.
        let result = if call.step.name == "hashCode" { "void" } else { last.types.first()? };
        Some(Self {
            script: format!("{}let result {result} {}", writer.script, last.script),
            result_type: (result != "void").then(|| writer.imports.name(result)),
            statements: writer.statements,
            expression: last.text,
        })
    }
}

impl JavaExpression {
    fn new(text: String, script: String, types: &[&str]) -> Self {
        let types = types.iter().map(|&own| own.to_owned()).collect();
        Self { text, script, types, is_variable: false }
    }

    fn is_a(&self, wanted: &str) -> bool {
        wanted == OBJECT || self.types.iter().any(|own| own == erased(wanted))
    }
}

impl SourceWriter<'_> {
    fn call(&mut self, call: &CallTerm, is_last: bool) -> Option<JavaExpression> {
        let (step, types) = (&call.step, call.step.types.as_deref()?);
        let class = match &call.on {
            Term::Name(name) => class_of(name),
            Term::Made(made) => {
                let object = self.object(made)?;
                let receiver = self.named(object, "", &types.holder);
                return self.method(&receiver, step, is_last);
            }
            _ => return None,
        };
        let (name, member) = (self.imports.name(&class), &step.name);
        let (list, rest) = self.arguments(step, is_last)?;
        let (text, script) = match step.form {
            StepForm::Get => (format!("{name}.{member}"), format!("field {class} {member}")),
            _ if member.is_empty() => {
                (format!("new {name}({list})"), format!("new {class} {rest}"))
            }
            _ => (format!("{name}.{member}({list})"), format!("static {class} {member} {rest}")),
        };
        Some(JavaExpression { text, script, types: types.result.clone(), is_variable: false })
    }

    fn method(
        &mut self,
        receiver: &JavaExpression,
        step: &CallStep,
        is_last: bool,
    ) -> Option<JavaExpression> {
        let types = step.types.as_deref().filter(|_| !step.name.is_empty())?;
        let (holder, name) = (&types.holder, &step.name);
        let on = match receiver.is_a(holder) {
            true => receiver.text.clone(),
            false => format!("(({}) {})", self.imports.name(holder), receiver.text),
        };
        let (list, rest) = self.arguments(step, is_last)?;
        Some(JavaExpression {
            text: format!("{on}.{name}({list})"),
            script: format!("call {holder} {} {name} {rest}", receiver.script),
            types: types.result.clone(),
            is_variable: false,
        })
    }

    /// As source, and as a script with their types.
    fn arguments(&mut self, step: &CallStep, is_last: bool) -> Option<(String, String)> {
        let types = step.types.as_deref()?;
        if types.parameters.len() != step.arguments.len() {
            return None;
        }
        let (mut texts, mut script) = (Vec::new(), step.arguments.len().to_string());
        script.extend(types.parameters.iter().map(|own| format!(" {}", erased(own))));
        for (argument, wanted) in step.arguments.iter().zip(&types.parameters) {
            let term = plain(&argument.value);
            let mut value = self.value(term, wanted, &argument.name)?;
            match term {
                Term::Items(..) | Term::Bytes(_) if is_last || types.is_overloaded => {
                    value = self.variable(value, &argument.name, wanted);
                }
                Term::Made(made) if is_last && can_change(made) => {
                    value = self.named(value, &argument.name, wanted);
                }
                _ => {}
            }
            // Only the exact type is sure to choose this overload.
            let is_exact = value.types.first().is_some_and(|own| own == erased(wanted));
            let needs_cast = types.is_overloaded && !is_exact
                || matches!(term, Term::Made(_)) && !value.is_a(wanted);
            texts.push(if needs_cast { self.cast(&value.text, wanted) } else { value.text });
            _ = write!(script, " cast {} {}", castable(wanted), value.script);
        }
        Some((texts.join(", "), script))
    }

    fn cast(&mut self, text: &str, wanted: &str) -> String {
        let name = self.imports.name(erased(wanted));
        if text.starts_with('-') {
            format!("({name}) ({text})")
        } else {
            format!("({name}) {text}")
        }
    }

    fn object(&mut self, made: &MadeObject) -> Option<JavaExpression> {
        let mut object = self.call(&made.call, false)?;
        object.types.first().filter(|own| *own != "void")?;
        for step in &made.then {
            object = self.named(object, "", &step.types.as_deref()?.holder);
            let call = self.method(&object, step, false)?;
            self.perform(&call.text, &call.script);
        }
        Some(object)
    }

    fn perform(&mut self, text: &str, script: &str) {
        self.statements.push(format!("{text};"));
        _ = write!(self.script, "do {script} ");
    }

    /// In a variable of its own type. A generic one is raw there, and so takes any argument.
    fn named(&mut self, value: JavaExpression, name: &str, role: &str) -> JavaExpression {
        if value.is_variable {
            return value;
        }
        let (types, own) = (value.types.clone(), value.types[0].clone());
        let class = if own == OBJECT { role } else { &own };
        let class = erased(class).rsplit(['.', '$']).next().unwrap_or_default();
        let name = if name.is_empty() { class } else { name };
        JavaExpression { types, ..self.variable(value, name, &own) }
    }

    fn variable(&mut self, value: JavaExpression, wanted: &str, declared: &str) -> JavaExpression {
        let mut letters = wanted.chars().filter(|own| own.is_ascii_alphanumeric());
        let first = letters.next().filter(char::is_ascii_alphabetic).unwrap_or('v');
        let wanted = String::from_iter([first.to_ascii_lowercase()].into_iter().chain(letters));
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let is_free =
            |name: &String| TAKEN.split(' ').all(|word| word != name) && !self.names.contains(name);
        let name = [wanted.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.names.insert(name.clone());
        self.statements.push(format!("{} {name} = {};", self.imports.name(declared), value.text));
        _ = write!(self.script, "let {name} {} {} ", erased(declared), value.script);
        let script = format!("variable {name}");
        JavaExpression {
            is_variable: true,
            ..JavaExpression::new(name, script, &[erased(declared)])
        }
    }

    /// `name` is for a variable, if it needs one.
    fn value(&mut self, term: &Term, wanted: &str, name: &str) -> Option<JavaExpression> {
        match term {
            Term::Null if is_primitive(wanted) => None,
            Term::Null => Some(JavaExpression::new("null".into(), "null".into(), &[])),
            Term::Bytes(text) if ["byte[]", OBJECT].contains(&wanted) => {
                let bytes = text.chars().map(|own| Term::integer(u32::from(own) as i8));
                self.array(&Vec::from_iter(bytes), "byte")
            }
            Term::Items(_, items) => match wanted.strip_suffix("[]") {
                Some(element) => self.array(items, element),
                None => self.collection(items, wanted),
            },
            Term::Map(pairs) => self.map(pairs, wanted, name),
            Term::Name(class) if ["java.lang.Class", OBJECT].contains(&wanted) => {
                let class = class_of(class);
                let text = format!("{}.class", self.imports.name(&class));
                Some(JavaExpression::new(text, format!("class {class}"), &["java.lang.Class"]))
            }
            Term::Made(made) if !is_primitive(wanted) => self.object(made),
            Term::Unexpected(inner) => self.value(inner, wanted, name),
            _ => literal(term, wanted),
        }
    }

    /// Their source, and their script. The driver checks the class of each, as the compiler would.
    fn items<'t>(
        &mut self,
        items: impl IntoIterator<Item = (&'t Term, &'t str)>,
    ) -> Option<(String, String)> {
        let (mut texts, mut script) = (Vec::new(), String::new());
        for (item, wanted) in items {
            let value = self.value(item, wanted, "map")?;
            let needs_cast = match plain(item) {
                Term::Null => true,
                Term::Made(_) => !value.is_a(wanted),
                _ => false,
            };
            texts.push(if needs_cast { self.cast(&value.text, wanted) } else { value.text });
            _ = write!(script, " cast {} {}", castable(wanted), value.script);
        }
        Some((texts.join(", "), script))
    }

    fn array(&mut self, items: &[Term], element: &str) -> Option<JavaExpression> {
        let (list, script) = self.items(items.iter().map(|item| (item, element)))?;
        let list = list.replace("(byte) ", if element == "byte" { "" } else { "(byte) " });
        Some(JavaExpression::new(
            format!("new {}[] {{{list}}}", self.imports.name(element)),
            format!("array {element} {}{script}", items.len()),
            &[&format!("{element}[]")],
        ))
    }

    fn collection(&mut self, items: &[Term], wanted: &str) -> Option<JavaExpression> {
        let (class, element) = (container(wanted, false)?, arguments_of(wanted).next()?);
        let is_array =
            |item: &Term| element.ends_with("[]") || matches!(plain(item), Term::Bytes(_));
        // `asList` would take a lone array for its items.
        if matches!(items, [only] if is_array(only)) {
            return None;
        }
        let (list, script) = self.items(items.iter().map(|item| (item, element)))?;
        let name = self.imports.name(&class);
        let text = match items.len() {
            0 => format!("new {name}<>()"),
            _ => format!("new {name}<>({}.asList({list}))", self.imports.name("java.util.Arrays")),
        };
        let script = format!(
            "new {class} 1 java.util.Collection static java.util.Arrays asList 1 {OBJECT}[] \
             array {OBJECT} {}{script}",
            items.len()
        );
        Some(JavaExpression::new(text, script, &[&class]))
    }

    fn map(&mut self, pairs: &[(Term, Term)], wanted: &str, name: &str) -> Option<JavaExpression> {
        let class = container(wanted, true)?;
        let diamond = if class.ends_with("Map") { "<>" } else { "" };
        let text = format!("new {}{diamond}()", self.imports.name(&class));
        let empty = JavaExpression::new(text, format!("new {class} 0"), &[]);
        let map =
            self.variable(empty, name, if wanted == OBJECT { "java.util.Map" } else { wanted });
        for (key, value) in pairs {
            let (list, script) = self.items([key, value].into_iter().zip(arguments_of(wanted)))?;
            let script =
                format!("call java.util.Map {} put 2 {OBJECT} {OBJECT}{script}", map.script);
            self.perform(&format!("{}.put({list})", map.text), &script);
        }
        Some(map)
    }
}

fn plain(term: &Term) -> &Term {
    if let Term::Unexpected(inner) = term { plain(inner) } else { term }
}

fn class_of(GlobalName { module, path }: &GlobalName) -> String {
    if module.is_empty() { path.clone() } else { format!("{module}.{path}") }
}

/// A literal of a primitive type has been checked already, and is an object in the driver.
fn castable(wanted: &str) -> &str {
    if is_primitive(wanted) { OBJECT } else { erased(wanted) }
}

/// Constants, and most of what a library makes of a text, are values.
fn can_change(made: &MadeObject) -> bool {
    let result = made.call.step.types.iter().flat_map(|types| &types.result);
    let is_buffer = result.take(1).any(|own| {
        ["Builder", "Writer", "OutputStream"].iter().any(|ending| own.ends_with(ending))
    });
    made.call.step.form != StepForm::Get && (is_buffer || !made.classes.is_empty())
}

fn container(wanted: &str, has_pairs: bool) -> Option<String> {
    let name =
        ["java.util.", "java.lang."].iter().find_map(|own| erased(wanted).strip_prefix(own))?;
    let fits = |(class, types): &&(&str, &str)| {
        (class.ends_with("Map") || *class == "Properties") == has_pairs
            && types.split(' ').any(|own| own == name)
    };
    CONTAINERS.iter().find(fits).map(|(class, _)| format!("java.util.{class}"))
}

fn literal(term: &Term, wanted: &str) -> Option<JavaExpression> {
    let is_open = [OBJECT, "java.lang.Comparable", "java.io.Serializable"].contains(&wanted);
    let is_any_number = is_open || wanted == "java.lang.Number";
    let kind = match (term, unboxed(wanted)) {
        (Term::Truth(_), kind) if is_open || kind == "boolean" => "boolean",
        (Term::Integer(digits), _) if is_any_number && digits.parse::<i32>().is_ok() => "int",
        (Term::Integer(_), _) if is_any_number => "long",
        (Term::Float(_), _) if is_any_number => "double",
        (Term::Integer(_), kind @ ("byte" | "short" | "int" | "long"))
        | (Term::Integer(_) | Term::Float(_), kind @ ("float" | "double"))
        | (Term::Text(_), kind @ "char") => kind,
        (Term::Text(_), "java.lang.String" | "java.lang.CharSequence") => "text",
        (Term::Text(_), _) if is_open => "text",
        _ => return None,
    };
    let (text, word) = match term {
        Term::Truth(truth) => (truth.to_string(), truth.to_string()),
        Term::Text(text) => {
            let units = Vec::from_iter(text.encode_utf16());
            (kind == "text" || units.len() == 1).then_some(())?;
            let digits = String::from_iter(units.iter().map(|unit| format!("{unit:04x}")));
            (quoted(text, if kind == "text" { '"' } else { '\'' }), format!("x{digits}"))
        }
        Term::Integer(digits) | Term::Float(digits) => number(digits, kind)?,
        _ => return None,
    };
    let own = if kind == "text" { "java.lang.String" } else { kind };
    Some(JavaExpression::new(text, format!("{kind} {word}"), &[own]))
}

/// As source, and as Java parses it. None if it is out of range.
fn number(digits: &str, kind: &str) -> Option<(String, String)> {
    let (class, finite) = match kind {
        "float" => ("Float", digits.parse::<f32>().ok().map(|own| format!("{own:?}"))?),
        "double" => ("Double", digits.parse::<f64>().ok().map(|own| format!("{own:?}"))?),
        _ => {
            let whole = digits.parse::<i64>().ok()?;
            let text = match kind {
                "byte" => format!("(byte) {}", i8::try_from(whole).ok()?),
                "short" => format!("(short) {}", i16::try_from(whole).ok()?),
                "int" => i32::try_from(whole).ok()?.to_string(),
                _ => format!("{whole}L"),
            };
            return Some((text, whole.to_string()));
        }
    };
    Some(match finite.as_str() {
        "NaN" => (format!("{class}.NaN"), finite),
        "inf" => (format!("{class}.POSITIVE_INFINITY"), "Infinity".into()),
        "-inf" => (format!("{class}.NEGATIVE_INFINITY"), "-Infinity".into()),
        _ => (format!("{finite}{}", if kind == "float" { "f" } else { "" }), finite),
    })
}

/// In ASCII, since a build may read its sources in any encoding.
pub fn quoted(text: &str, quote: char) -> String {
    let mut out = String::from(quote);
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok('\n') => out += "\\n",
            Ok('\r') => out += "\\r",
            Ok('\t') => out += "\\t",
            Ok(letter) if letter == quote || letter == '\\' => out.extend(['\\', letter]),
            Ok(letter @ ' '..='~') => out.push(letter),
            _ => _ = write!(out, "\\u{unit:04x}"),
        }
    }
    out + &quote.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_end_its_literal() {
        assert_eq!(quoted("\"\\u0022\r\né😀", '"'), r#""\"\\u0022\r\n\u00e9\ud83d\ude00""#);
    }

    #[test]
    fn a_literal_takes_the_type_of_its_parameter_or_does_not_fit() {
        let text = |own: &str| Term::Text(own.into());
        let cases = [
            (Term::integer(3), "long", Some("3L")),
            (Term::integer(3), "java.lang.Double", Some("3.0")),
            (Term::integer(1_i64 << 31), "int", None),
            (Term::integer(1_i64 << 31), OBJECT, Some("2147483648L")),
            (Term::integer(-3), "short", Some("(short) -3")),
            (Term::Float("1e300".into()), "float", Some("Float.POSITIVE_INFINITY")),
            (Term::Float("1.5".into()), "int", None),
            (text("'"), "char", Some(r"'\''")),
            (text("ab"), "char", None),
            (text("é\n\""), "java.lang.String", Some(r#""\u00e9\n\"""#)),
            (text("1"), "int", None),
        ];
        for (term, wanted, expected) in cases {
            let written = literal(&term, wanted).map(|own| own.text);
            assert_eq!(written.as_deref(), expected, "{term:?} as {wanted}");
        }
    }
}
