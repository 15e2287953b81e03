//! The names of functions as a programmer writes them, without parameters or generic arguments.

use super::{DebugInfo, DiNode, SourceLang};

impl<'t> DebugInfo<'t> {
    /// The last part of a function's name, without generic arguments.
    pub fn function_name(&'t self, symbol: &str) -> Option<String> {
        self.subprogram(symbol).map(DiNode::short_name).or_else(|| own_name(symbol))
    }
}

impl DiNode<'_> {
    fn short_name(self) -> String {
        without_generics(&self.text("name"))
    }

    /// Such as `shop::Cart::total`, and `shop::Cart::total::<lambda>` for a lambda in it.
    pub fn qualified_name(self) -> String {
        let symbol = self.text("linkageName");
        let mut parts = Vec::new();
        for scope in self.scopes() {
            let name = scope.short_name();
            let is_nameless_class = name.is_empty() && scope.kind() == "!DICompositeType";
            match parts.last_mut() {
                Some(last) if is_nameless_class && last == "operator()" => {
                    *last = "<lambda>".into()
                }
                _ if name.is_empty() => {}
                _ if name.starts_with("{impl#") => parts.extend(implementing_type(&symbol)),
                _ if name.starts_with("{async_fn#") => parts.push("<async>".into()),
                _ if name.starts_with('{') => parts.push("<closure>".into()),
                _ => parts.push(name),
            }
        }
        parts.reverse();
        parts.join("::")
    }

    pub fn is_constructor(self) -> bool {
        let owner = self.link("scope").filter(|scope| scope.kind() == "!DICompositeType");
        self.debug.language == SourceLang::Cpp
            && owner.is_some_and(|owner| owner.short_name() == self.short_name())
    }

    /// Whether a function is called on an object.
    pub fn is_method(self) -> bool {
        match self.debug.language {
            SourceLang::Rust => {
                let mut variables = self.list("retainedNodes").flatten();
                variables.next().is_some_and(|first| first.raw("name") == Some("self"))
            }
            _ => {
                let first = self.signature().nth(1).flatten();
                first.is_some_and(|first| first.has_flag("DIFlagArtificial"))
            }
        }
    }
}

pub fn without_generics(name: &str) -> String {
    let operator = name.strip_prefix("operator").filter(|_| !name.starts_with("operator "));
    let symbols = ["<=>", "<<=", "<<", "<=", "<"];
    let symbol = operator.and_then(|rest| symbols.iter().find(|symbol| rest.starts_with(*symbol)));
    let from = symbol.map_or(0, |symbol| "operator".len() + symbol.len());
    name[..name[from..].find('<').map_or(name.len(), |at| from + at)].trim_end().to_owned()
}

/// `Cart` for a method of `<shop::Cart<T> as Display>` or `<impl Display for shop::Cart>`.
fn implementing_type(symbol: &str) -> Option<String> {
    let name = format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?);
    let Some((_, inside)) =
        name.split_once('<').filter(|(before, _)| before.is_empty() || before.ends_with("::"))
    else {
        let path = without_generics(&name);
        let is_type = |part: &&str| part.starts_with(char::is_uppercase);
        return path.rsplit("::").find(is_type).map(str::to_owned);
    };
    let kind = match inside.strip_prefix("impl ") {
        Some(rest) => rest.split_once(" for ").map_or(rest, |(_, kind)| kind),
        None => inside,
    };
    let path = kind.trim_start_matches(['&', '*']).trim_start_matches("mut ");
    Some(path.split([' ', '<', '>']).next()?.rsplit("::").next()?.to_owned())
}

/// The last part of the name of a function that has no debug information.
pub fn own_name(symbol: &str) -> Option<String> {
    if let Ok(name) = rustc_demangle::try_demangle(symbol) {
        let name = format!("{name:#}");
        let mut depth = 0;
        let is_outside = |character: &char| {
            depth += i32::from(*character == '<') - i32::from(*character == '>');
            depth == 0 && *character != '>'
        };
        let path: String = name.chars().filter(is_outside).collect();
        return path.rsplit("::").find(|part| !part.is_empty()).map(str::to_owned);
    }
    let Some(mangled) = symbol.strip_prefix("_Z") else { return Some(symbol.to_owned()) };
    let is_nested = mangled.starts_with('N');
    let mut rest = mangled.trim_start_matches(['N', 'K', 'L']).trim_start_matches("St");
    loop {
        let digits = rest.find(|c: char| !c.is_ascii_digit())?;
        let (name, after) = rest[digits..].split_at_checked(rest[..digits].parse().ok()?)?;
        if !is_nested || after.starts_with(['E', 'B']) {
            return Some(name.to_owned());
        }
        rest = after;
    }
}
