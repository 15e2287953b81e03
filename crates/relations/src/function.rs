//! A function of the user's, as the process that can call it describes it.

use serde::Deserialize;

use crate::{Family, Value};

#[derive(Clone, Debug, Deserialize)]
pub struct Function {
    /// Qualified with dots. Overloads share it.
    pub name: String,
    pub signature: String,
    pub place: Option<String>,
    /// Names its graph.
    pub code: String,
    pub parameters: Vec<Parameter>,
    /// It takes or gives 32-bit floats.
    pub single: bool,
    /// Why it cannot be called.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Parameter {
    /// The ways to pass it, the likeliest first.
    pub forms: Vec<Form>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Form {
    /// 1 for a sequence, and 2 for a matrix.
    pub rank: u8,
    pub element: Element,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    Number,
    Integer,
    Boolean,
    Text,
}

/// A function, and the form of each parameter, all by index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Way {
    pub function: usize,
    pub forms: Vec<usize>,
}

impl Function {
    /// Whether `name` is its name, less any qualifiers in front.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with(['.', '$']))
    }

    /// Which relations fit it, going by its likeliest forms alone.
    pub fn likely_family(&self) -> Option<Family> {
        Family::of(self.parameters.iter().filter_map(|it| it.forms.first()))
    }

    pub(crate) fn forms(&self, way: &Way) -> Vec<Form> {
        self.parameters.iter().zip(&way.forms).map(|(it, &form)| it.forms[form]).collect()
    }
}

impl Form {
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self.element, Element::Number | Element::Integer)
    }

    /// How much converting `value` needs to be passed so, if it can be.
    pub(crate) fn distance(self, value: &Value) -> Option<u8> {
        let distance = |leaf: &&Value| match (leaf, self.element) {
            (Value::Integer(_), Element::Integer)
            | (Value::Number(_), Element::Number)
            | (Value::Text(_), Element::Text) => Some(0),
            (Value::Integer(_), Element::Number) => Some(1),
            (Value::Integer(0 | 1), Element::Boolean) => Some(2),
            (Value::Number(number), Element::Integer) if number.fract() == 0.0 => Some(3),
            _ => None,
        };
        let worst = value.leaves().iter().try_fold(0, |worst, it| Some(distance(it)?.max(worst)));
        worst.filter(|_| value.rank() == self.rank)
    }
}
