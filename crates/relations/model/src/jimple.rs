//! The label of a statement in Jimple, the three-address code in which Soot draws Java methods.

/// None if it is not Jimple. `jumps_back` tells the test at the end of a loop from other branches.
pub fn label(statement: &str, jumps_back: bool) -> Option<&'static str> {
    let mut words: Vec<&str> = statement.split_whitespace().collect();
    if words.first().is_some_and(|word| word.starts_with("label") && word.ends_with(':')) {
        words.remove(0);
    }
    match words[..] {
        ["goto", _, ..] => Some("goto"),
        ["return", _, ..] => Some("return"),
        ["throw", _] => Some("throw"),
        ["if", _, _, "null", "goto", ..] => Some("if"),
        ["if", _, comparison, _, "goto", ..] => branch(comparison, jumps_back),
        [first, ..] if first.starts_with("tableswitch") || first.starts_with("lookupswitch") => {
            Some("switch")
        }
        [_, ":=", source, ..] if source.starts_with('@') => Some("="),
        [first, ..] if first.ends_with("invoke") => call(&words),
        [target, "=", _, ..] if target.ends_with(']') => Some("store"),
        [_, "=", ref value @ ..] => expression(value),
        [owner, _, _, "=", _, ..] if is_field(owner) => Some("put"),
        _ => None,
    }
}

/// A branch is named for the comparison under which the code after it in the source runs: a jump
/// back repeats that code, and a jump forward skips it.
fn branch(comparison: &str, jumps_back: bool) -> Option<&'static str> {
    let (taken, not_taken) = match comparison {
        "==" => ("if==", "if!="),
        "!=" => ("if!=", "if=="),
        "<" => ("if<", "if>="),
        "<=" => ("if<=", "if>"),
        ">" => ("if>", "if<="),
        ">=" => ("if>=", "if<"),
        _ => return None,
    };
    Some(if jumps_back { taken } else { not_taken })
}

fn expression(words: &[&str]) -> Option<&'static str> {
    Some(match *words {
        [first, _, ..] if first.ends_with("invoke") => return call(words),
        [first, ..] if first.starts_with('"') => "=",
        ["new" | "newarray" | "newmultiarray", _, ..] => "new",
        ["lengthof", _] => "length",
        ["neg", _] => "neg",
        ["(byte)" | "(short)" | "(char)" | "(int)" | "(long)" | "(float)" | "(double)", _] => {
            "cast"
        }
        [class, _] if class.starts_with('(') => "=",
        [owner, _, _] if is_field(owner) => "get",
        [_, "+", _] => "+",
        [_, "-", _] => "-",
        [_, "*", _] => "*",
        [_, "/", _] => "/",
        [_, "%", _] => "%",
        [_, "<<" | ">>" | ">>>", _] => "shift",
        [_, "&" | "|" | "^", _] => "bit",
        [_, "cmp" | "cmpl" | "cmpg" | "instanceof", _] => "if",
        [element] if element.ends_with(']') => "load",
        [_] => "=",
        _ => return None,
    })
}

/// Whether it is the first word of `r0.<Owner: int count>`.
fn is_field(word: &str) -> bool {
    word.contains('<') && word.ends_with(':')
}

/// The words are like `staticinvoke <java.lang.Math: double abs(double)>(d0)`.
fn call(words: &[&str]) -> Option<&'static str> {
    let [_, _, result, method, ..] = *words else { return None };
    Some(match method.split_once('(')?.0 {
        "sqrt" => "sqrt",
        "abs" => "abs",
        "min" => "min",
        "max" => "max",
        "pow" => "pow",
        "exp" | "expm1" => "exp",
        "log" | "log10" | "log1p" => "log",
        "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" => {
            "trig"
        }
        "round" | "rint" | "floor" | "ceil" => "round",
        "sum" => "sum",
        "product" => "product",
        "mean" => "mean",
        "sort" => "sort",
        "reverse" => "reverse",
        "transpose" => "transpose",
        "dot" | "dotProduct" => "dot",
        "copy" | "clone" | "copyOf" | "copyOfRange" | "arraycopy" => "copy",
        "size" | "length" => "length",
        _ => match result {
            "float" | "double" => "call:number",
            "byte" | "short" | "char" | "int" | "long" => "call:integer",
            "boolean" => "call:boolean",
            "void" => "call:void",
            _ if result.ends_with("[]") => "call:array",
            _ => "call:object",
        },
    })
}
