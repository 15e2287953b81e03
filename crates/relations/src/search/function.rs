//! A function of the user's, as the process that can call it describes it.

use serde::Deserialize;

use super::value::PlainValue;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct SubjectFunction {
    /// Qualified with dots. Overloads share it.
    pub name: String,
    pub signature: String,
    pub place: Option<String>,
    /// Names its graph.
    pub key: String,
    /// Where the child process lists it.
    #[serde(skip)]
    pub index_in_child: usize,
    pub parameters: Vec<SubjectParameter>,
    /// It takes or gives 32-bit floats.
    pub is_single_precision: bool,
    /// Why it cannot be called.
    pub obstacle: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct SubjectParameter {
    /// The ways to pass it, the likeliest first.
    pub forms: Vec<ArgumentForm>,
}

/// One way to pass a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct ArgumentForm {
    /// 1 for a sequence, and 2 for a matrix.
    pub rank: u8,
    pub element: ElementType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    Number,
    Integer,
    Boolean,
    Text,
}

/// A function, and the form of each parameter, all by index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallVariant {
    pub function: usize,
    pub forms: Vec<usize>,
}

impl SubjectFunction {
    /// Whether `name` is its name, less any qualifiers in front.
    pub fn is_named(&self, name: &str) -> bool {
        let qualifiers = self.name.strip_suffix(name);
        qualifiers.is_some_and(|start| start.is_empty() || start.ends_with(['.', '$']))
    }

    /// Its name with its parameters.
    pub fn title(&self) -> String {
        format!("{}{}", self.name, self.signature)
    }

    /// Which relations fit it, going by its likeliest forms alone.
    pub fn likely_kind(&self) -> Option<DataKind> {
        DataKind::of(self.parameters.iter().filter_map(|parameter| parameter.forms.first()))
    }

    pub fn forms(&self, variant: &CallVariant) -> Vec<ArgumentForm> {
        let chosen = self.parameters.iter().zip(&variant.forms);
        chosen.map(|(parameter, &form)| parameter.forms[form]).collect()
    }
}

impl ArgumentForm {
    pub fn is_numeric(self) -> bool {
        matches!(self.element, ElementType::Number | ElementType::Integer)
    }

    /// How much converting `value` needs to be passed so, if it can be.
    pub fn distance(self, value: &PlainValue) -> Option<u8> {
        let distance = |leaf: &&PlainValue| match (leaf, self.element) {
            (PlainValue::Integer(_), ElementType::Integer)
            | (PlainValue::Number(_), ElementType::Number)
            | (PlainValue::Text(_), ElementType::Text) => Some(0),
            (PlainValue::Integer(_), ElementType::Number) => Some(1),
            (PlainValue::Integer(0 | 1), ElementType::Boolean) => Some(2),
            (PlainValue::Number(number), ElementType::Integer) if number.fract() == 0.0 => Some(3),
            _ => None,
        };
        let worst =
            value.leaves().iter().try_fold(0, |worst, leaf| Some(distance(leaf)?.max(worst)));
        worst.filter(|_| value.rank() == self.rank)
    }
}

/// What a function takes, which decides the known relations that fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DataKind {
    Sequence,
    Matrix,
}

impl DataKind {
    pub fn of<'f>(forms: impl IntoIterator<Item = &'f ArgumentForm>) -> Option<Self> {
        match forms.into_iter().filter(|form| form.is_numeric()).map(|form| form.rank).max()? {
            0 => None,
            1 => Some(Self::Sequence),
            _ => Some(Self::Matrix),
        }
    }
}
