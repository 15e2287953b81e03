//! A call as a program would write it: its values are literals, names, and the results of other calls.
//!
//! Nothing in it sets a private field, so any object in it is one that a caller can make.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    Null,
    Truth(bool),
    /// Its digits.
    Integer(String),
    /// As Rust would parse it.
    Float(String),
    Text(String),
    /// With a character for each byte.
    Bytes(String),
    /// The language's word for the container, such as `list`, and its items.
    Items(String, Vec<Term>),
    Map(Vec<(Term, Term)>),
    Name(GlobalName),
    Code(LocalCode),
    Made(Box<MadeObject>),
    /// A value of a type that nothing says the function takes.
    Unexpected(Box<Term>),
}

/// A function, class or constant that can be imported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GlobalName {
    pub module: String,
    /// Within the module, or empty for the module itself.
    pub path: String,
}

/// A function or class that a test defines. It is never edited.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LocalCode {
    pub text: String,
    /// What the text defines. Empty if it is an expression.
    pub name: String,
    /// The outer variables that it uses.
    pub needs: Vec<(String, Term)>,
}

/// The result of a call, after some of its methods were called.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MadeObject {
    pub call: CallTerm,
    pub then: Vec<CallStep>,
    /// The qualified names of its class and that class's ancestors, if they are the project's.
    pub classes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallTerm {
    /// The function, the class or the receiver.
    pub on: Term,
    pub step: CallStep,
}

/// What is done with a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallStep {
    pub form: StepForm,
    /// Of the method or property. Empty if the value itself is called.
    pub name: String,
    pub arguments: Vec<CallArgument>,
    /// The qualified name of the project's function that this enters. Empty for a library's. An
    /// overload's name ends in its parameters, as in `shop.Cart.add(String, int)`.
    pub function: String,
    #[serde(default)]
    pub types: Option<Box<StaticTypes>>,
}

/// What a compiler knows of a step, in a language with static types.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StaticTypes {
    /// A type that has the method.
    pub holder: String,
    pub parameters: Vec<String>,
    /// The type of its result, and then those above that.
    pub result: Vec<String>,
    /// Another method of its name takes as many arguments.
    pub is_overloaded: bool,
}

/// A step's function as its unit names it, which is alike for all overloads.
pub fn without_overload(function: &str) -> &str {
    function.split('(').next().unwrap_or(function)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepForm {
    Call,
    Get,
    Set,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallArgument {
    /// Of its parameter. It starts with `*` if that takes any number of them.
    pub name: String,
    pub by_name: bool,
    pub value: Term,
}

/// How a function of the project is called.
#[derive(Clone, Debug, Deserialize)]
pub struct FunctionSignature {
    /// Without arguments.
    pub step: CallStep,
    /// None if it needs an object of its class.
    pub on: Option<Term>,
    pub access: FunctionAccess,
    pub parameters: Vec<SignatureParameter>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct SignatureParameter {
    pub name: String,
    pub by_name: bool,
    pub is_optional: bool,
    pub default: Option<Term>,
    /// The words of its declared type.
    pub types: Vec<String>,
}

/// Who may call a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FunctionAccess {
    Private,
    /// Its name is public, but the project does not export it, and only its own code called it.
    Inner,
    Public,
}

impl CallStep {
    /// The qualified name of the class or module that has its function.
    pub fn owner(&self) -> &str {
        self.function.rsplit_once('.').map_or("", |(owner, _)| owner)
    }
}

impl CallTerm {
    /// The receiver and the arguments.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        [&self.on].into_iter().chain(self.step.arguments.iter().map(|argument| &argument.value))
    }

    /// Visits every term in it, each before its parts.
    pub fn each_term<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        self.terms().for_each(|term| term.each_term(visit));
    }

    /// Its own last.
    pub fn steps(&self) -> Vec<&CallStep> {
        let mut steps = Vec::new();
        self.each_term(&mut |term| {
            if let Term::Made(made) = term {
                steps.extend([&made.call.step].into_iter().chain(&made.then));
            }
        });
        steps.push(&self.step);
        steps
    }

    pub fn has_unexpected_type(&self) -> bool {
        let mut has_one = false;
        self.each_term(&mut |term| has_one |= matches!(term, Term::Unexpected(_)));
        has_one
    }

    /// About how long it is to read.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.each_term(&mut |term| {
            size += match term {
                Term::Integer(text) | Term::Float(text) => 1 + text.len(),
                Term::Text(text) | Term::Bytes(text) => 2 + text.len(),
                Term::Code(code) => code.text.len(),
                Term::Made(made) => 12 * (1 + made.then.len()),
                Term::Unexpected(_) => 20,
                _ => 2,
            }
        });
        size + self.steps().iter().map(|step| 3 * step.arguments.len()).sum::<usize>()
    }
}

impl Term {
    pub fn integer(number: impl ToString) -> Self {
        Self::Integer(number.to_string())
    }

    pub fn each_term<'t>(&'t self, visit: &mut impl FnMut(&'t Self)) {
        visit(self);
        match self {
            Self::Items(_, items) => items.iter().for_each(|item| item.each_term(visit)),
            Self::Map(pairs) => {
                pairs
                    .iter()
                    .flat_map(|(key, value)| [key, value])
                    .for_each(|own| own.each_term(visit));
            }
            Self::Code(code) => code.needs.iter().for_each(|(_, needed)| needed.each_term(visit)),
            Self::Made(made) => {
                made.call.each_term(visit);
                let arguments = made.then.iter().flat_map(|step| &step.arguments);
                arguments.for_each(|argument| argument.value.each_term(visit));
            }
            Self::Unexpected(inner) => inner.each_term(visit),
            _ => {}
        }
    }
}
