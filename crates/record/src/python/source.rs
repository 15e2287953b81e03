//! Writes a call as Python source.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use runsayer_trace::term::{CallStep, CallTerm, GlobalName, LocalCode, MadeObject, StepForm, Term};

/// Special methods as a person would call them. `{}` is the receiver, and `{1}` the argument.
const OPERATORS: [(&str, &str); 36] = [
    ("__eq__", "{} == {1}"),
    ("__ne__", "{} != {1}"),
    ("__lt__", "{} < {1}"),
    ("__le__", "{} <= {1}"),
    ("__gt__", "{} > {1}"),
    ("__ge__", "{} >= {1}"),
    ("__add__", "{} + {1}"),
    ("__sub__", "{} - {1}"),
    ("__mul__", "{} * {1}"),
    ("__truediv__", "{} / {1}"),
    ("__floordiv__", "{} // {1}"),
    ("__mod__", "{} % {1}"),
    ("__and__", "{} & {1}"),
    ("__or__", "{} | {1}"),
    ("__xor__", "{} ^ {1}"),
    ("__radd__", "{1} + {}"),
    ("__rsub__", "{1} - {}"),
    ("__rmul__", "{1} * {}"),
    ("__rand__", "{1} & {}"),
    ("__ror__", "{1} | {}"),
    ("__contains__", "{1} in {}"),
    ("__getitem__", "{}[{1}]"),
    ("__getattr__", "getattr({}, {1})"),
    ("__format__", "format({}, {1})"),
    ("__neg__", "-{}"),
    ("__abs__", "abs({})"),
    ("__len__", "len({})"),
    ("__bool__", "bool({})"),
    ("__int__", "int({})"),
    ("__float__", "float({})"),
    ("__str__", "str({})"),
    ("__repr__", "repr({})"),
    ("__iter__", "iter({})"),
    ("__next__", "next({})"),
    ("__reversed__", "reversed({})"),
    // A hash may be anything, so long as it can be taken.
    ("__hash__", "len({{}})"),
];
/// Python's own words, and those that the driver and a test use.
const TAKEN: &str = "False None True and as assert async await break class continue def del elif \
    else except finally for from global if import in is lambda nonlocal not or pass raise return \
    try while with yield result printed raises message itertools asyncio pytest capsys error list \
    dict set frozenset tuple str int float bool bytes len iter next repr map sorted range type \
    object format getattr abs reversed";

/// Statements that lead up to a call.
#[derive(Default)]
pub struct CallSource {
    pub imports: BTreeSet<String>,
    pub statements: Vec<String>,
    pub expression: String,
    /// What each name in it stands for, if that is a global.
    names: BTreeMap<String, Option<GlobalName>>,
    defined: Vec<LocalCode>,
}

impl CallSource {
    /// The receiver, and each argument that the call could change, gets a variable.
    pub fn of(call: &CallTerm) -> Self {
        let mut source = Self::default();
        call.each_term(&mut |term| {
            if let Term::Code(code) = term {
                let names = code.needs.iter().map(|(name, _)| name).chain([&code.name]);
                source.names.extend(names.map(|name| (name.clone(), None)));
            }
        });
        let on = source.watched(&call.on, "");
        let given = call.step.arguments.iter().map(|own| source.watched(&own.value, &own.name));
        let arguments = given.collect();
        source.expression = step_text(&on, &call.step, arguments, false);
        source
    }

    /// Its last line is the call.
    pub fn text(&self, wrapper: &str) -> String {
        let mut imports = self.imports.clone();
        imports.extend(imports_for(wrapper));
        let lines = imports.into_iter().chain(self.statements.iter().cloned());
        Vec::from_iter(lines.chain([self.wrapped(wrapper)])).join("\n")
    }

    pub fn wrapped(&self, wrapper: &str) -> String {
        if wrapper.is_empty() {
            self.expression.clone()
        } else {
            wrapper.replace("{}", &self.expression)
        }
    }

    fn watched(&mut self, term: &Term, parameter: &str) -> String {
        let text = self.term(term);
        let can_change = match term {
            Term::Unexpected(inner) => matches!(**inner, Term::Items(..) | Term::Map(_)),
            Term::Items(kind, _) => !["tuple", "frozenset"].contains(&kind.as_str()),
            Term::Made(made) => made.then.is_empty() && !is_a_value(made),
            other => matches!(other, Term::Map(_)),
        };
        if can_change { self.variable(&name_for(term, parameter), &text) } else { text }
    }

    fn variable(&mut self, wanted: &str, value: &str) -> String {
        let name = self.free_name(wanted, None);
        self.statements.push(format!("{name} = {value}"));
        name
    }

    fn free_name(&mut self, wanted: &str, global: Option<&GlobalName>) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let is_free = |name: &String| {
            let owner = self.names.get(name).map(Option::as_ref);
            (owner.is_none() || global.is_some() && owner == Some(global))
                && TAKEN.split(' ').all(|word| word != name)
        };
        let name =
            [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.names.insert(name.clone(), global.cloned());
        name
    }

    fn term(&mut self, term: &Term) -> String {
        match term {
            Term::Null => "None".into(),
            Term::Truth(truth) => if *truth { "True" } else { "False" }.into(),
            Term::Integer(digits) => digits.clone(),
            Term::Float(text) => match text.parse::<f64>() {
                Ok(number) if number.is_finite() => format!("{number:?}"),
                _ => format!("float({})", quoted(&text.to_lowercase(), false)),
            },
            Term::Text(text) => quoted(text, false),
            Term::Bytes(text) => format!("b{}", quoted(text, true)),
            Term::Items(kind, items) => {
                let listed = Vec::from_iter(items.iter().map(|item| self.term(item))).join(", ");
                match (kind.as_str(), items.len()) {
                    ("list", _) => format!("[{listed}]"),
                    ("tuple", 1) => format!("({listed},)"),
                    ("tuple", _) => format!("({listed})"),
                    ("set", 1..) => format!("{{{listed}}}"),
                    ("iterator", _) => format!("iter([{listed}])"),
                    ("set", _) => "set()".into(),
                    _ => format!("frozenset([{listed}])"),
                }
            }
            Term::Map(pairs) => {
                let pairs = pairs
                    .iter()
                    .map(|(key, own)| format!("{}: {}", self.term(key), self.term(own)));
                format!("{{{}}}", Vec::from_iter(pairs).join(", "))
            }
            Term::Name(name) => self.global(name),
            Term::Code(code) => self.code(code),
            Term::Made(made) => self.made(term, made),
            Term::Unexpected(inner) => self.term(inner),
        }
    }

    fn global(&mut self, GlobalName { module, path }: &GlobalName) -> String {
        if module == "builtins" {
            return path.clone();
        } else if path.is_empty() {
            self.imports.insert(format!("import {module}"));
            return module.clone();
        }
        let top = path.split('.').next().unwrap_or_default();
        let name =
            self.free_name(top, Some(&GlobalName { module: module.clone(), path: top.into() }));
        let alias = if name == top { String::new() } else { format!(" as {name}") };
        self.imports.insert(format!("from {module} import {top}{alias}"));
        name + &path[top.len()..]
    }

    fn code(&mut self, code: &LocalCode) -> String {
        if !self.defined.contains(code) {
            self.defined.push(code.clone());
            for (name, needed) in &code.needs {
                match needed {
                    Term::Name(GlobalName { module, path }) if path == name => {
                        self.imports.insert(format!("from {module} import {name}"));
                    }
                    _ => {
                        let value = self.term(needed);
                        self.statements
                            .extend((value != *name).then(|| format!("{name} = {value}")));
                    }
                }
            }
            self.statements.extend((!code.name.is_empty()).then(|| code.text.clone()));
        }
        if code.name.is_empty() { code.text.clone() } else { code.name.clone() }
    }

    fn made(&mut self, term: &Term, made: &MadeObject) -> String {
        let on = self.term(&made.call.on);
        let text = self.step(&on, &made.call.step, false);
        let is_operator = OPERATORS
            .iter()
            .any(|(name, form)| *name == made.call.step.name && !form.ends_with([')', ']']));
        if made.then.is_empty() {
            return if is_operator { format!("({text})") } else { text };
        }
        let name = self.variable(&name_for(term, ""), &text);
        for step in &made.then {
            let statement = self.step(&name, step, true);
            self.statements.push(statement);
        }
        name
    }

    fn step(&mut self, on: &str, step: &CallStep, is_statement: bool) -> String {
        let arguments = step.arguments.iter().map(|own| self.term(&own.value)).collect();
        step_text(on, step, arguments, is_statement)
    }
}

/// The modules that an expression of the driver's uses.
pub fn imports_for(expression: &str) -> impl Iterator<Item = String> {
    let used = ["asyncio", "itertools"]
        .into_iter()
        .filter(|module| expression.contains(&format!("{module}.")));
    used.map(|module| format!("import {module}"))
}

fn step_text(on: &str, step: &CallStep, arguments: Vec<String>, is_statement: bool) -> String {
    let (name, is_plain) = (step.name.as_str(), step.arguments.iter().all(|own| !own.by_name));
    let on = if on.starts_with("lambda") { &format!("({on})") } else { on };
    match (step.form, name, &arguments[..]) {
        (StepForm::Get, ..) => return format!("{on}.{name}"),
        (StepForm::Set, _, [value]) if is_statement => return format!("{on}.{name} = {value}"),
        (StepForm::Set, _, [value]) => return format!("setattr({on}, {name:?}, {value})"),
        (_, "__setitem__", [key, value]) if is_statement => {
            return format!("{on}[{key}] = {value}");
        }
        (_, "__delitem__", [key]) if is_statement => return format!("del {on}[{key}]"),
        _ => {}
    }
    let form = OPERATORS.iter().find(|(own, _)| *own == name).map(|(_, form)| form);
    let fits = |form: &&&str| is_plain && usize::from(form.contains("{1}")) == arguments.len();
    if let Some(form) = form.filter(fits) {
        let other = arguments.first().map_or("", String::as_str);
        let other = if other.starts_with("lambda") { &format!("({other})") } else { other };
        return Vec::from_iter(form.split("{1}").map(|piece| piece.replace("{}", on))).join(other);
    }
    let written = step.arguments.iter().zip(arguments).map(|(own, text)| match own.by_name {
        true if is_identifier(&own.name) => (true, format!("{}={text}", own.name)),
        true => (true, format!("**{{{}: {text}}}", quoted(&own.name, false))),
        false => (false, text),
    });
    let mut written = Vec::from_iter(written);
    written.sort_by_key(|&(by_name, _)| by_name);
    let method = if ["", "__call__"].contains(&name) { String::new() } else { format!(".{name}") };
    format!(
        "{on}{method}({})",
        Vec::from_iter(written.into_iter().map(|(_, text)| text)).join(", ")
    )
}

fn is_identifier(name: &str) -> bool {
    let keywords = TAKEN.split(' ').take_while(|&word| word != "result");
    name.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter == '_' || letter.is_ascii_alphanumeric())
        && keywords.into_iter().all(|word| word != name)
}

/// Of a library's type that cannot change, so that it needs no variable.
fn is_a_value(made: &MadeObject) -> bool {
    let modules =
        ["builtins", "datetime", "decimal", "fractions", "pathlib", "re", "uuid", "zoneinfo"];
    let is_get = made.call.step.form == StepForm::Get;
    made.classes.is_empty()
        && (is_get
            || matches!(&made.call.on, Term::Name(name) if modules.contains(&name.module.as_str()) && name.path != "bytearray"))
}

/// The parameter's name, or else the class's in lower case.
fn name_for(term: &Term, parameter: &str) -> String {
    let parameter = parameter.trim_start_matches(['*', '_']);
    let class = if let Term::Made(made) = term { made.classes.first() } else { None };
    let class = class.and_then(|class| class.rsplit('.').next()).unwrap_or("value");
    if is_identifier(parameter) {
        return parameter.to_owned();
    }
    let mut name = String::new();
    for (letter, before) in class
        .trim_start_matches('_')
        .chars()
        .zip(" ".chars().chain(class.trim_start_matches('_').chars()))
    {
        name.extend((letter.is_uppercase() && before.is_lowercase()).then_some('_'));
        name.extend(letter.to_lowercase());
    }
    if is_identifier(&name) { name } else { "value".into() }
}

/// It stays on one line, and shows what a terminal would hide.
pub fn quoted(text: &str, is_bytes: bool) -> String {
    let mark = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    let mut literal = String::from(mark);
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match character {
            '\n' => write!(literal, "\\n"),
            '\r' => write!(literal, "\\r"),
            '\t' => write!(literal, "\\t"),
            _ if character == mark || character == '\\' => write!(literal, "\\{character}"),
            ' '..='~' => write!(literal, "{character}"),
            _ if is_bytes => write!(literal, "\\x{:02x}", code & 0xff),
            _ if character.is_alphanumeric() => write!(literal, "{character}"),
            '\0'..='\u{ffff}' => write!(literal, "\\u{code:04x}"),
            _ => write!(literal, "\\U{code:08x}"),
        };
    }
    literal.push(mark);
    literal
}
