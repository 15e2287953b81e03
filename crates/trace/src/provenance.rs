//! Where a run came from. It is stored with the run, since a user's input may have any name.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// One of the user's inputs or tests, under its own name.
    #[default]
    Given,
    /// One of the user's inputs, whose own name, this one, belonged to a labelled run of another.
    Renamed(String),
    /// runsayer made the input, from that of the run of this name if from any.
    Generated(Option<String>),
    /// It repeats the run of this name.
    Repeated(Repetition, String),
    /// It ran under a seeded fault. The parent is the run of the same case without one.
    Mutant { fault: String, parent: Option<String> },
}

impl Provenance {
    /// The name of the run that it repeats, or whose input or program was changed to make it.
    pub fn parent(&self) -> Option<&str> {
        match self {
            Self::Given | Self::Renamed(_) => None,
            Self::Repeated(_, parent) => Some(parent),
            Self::Generated(parent) | Self::Mutant { parent, .. } => parent.as_deref(),
        }
    }

    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Generated(_))
    }

    /// The name of the user's input or test, if the run has another.
    pub fn case(&self) -> Option<&str> {
        if let Self::Renamed(name) | Self::Repeated(_, name) = self { Some(name) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// The same again: `NAME#2`. The first attempt has the plain name.
    Attempt,
    /// One input of a property-based test: `NAME@1`.
    Example,
}

impl Repetition {
    /// The name and provenance of the repetition with this number, counted from 1. None for the
    /// first attempt, which is the original.
    pub fn numbered(self, original: &str, number: usize) -> Option<(String, Provenance)> {
        let mark = match (self, number) {
            (Self::Attempt, 1) => return None,
            (Self::Attempt, _) => '#',
            (Self::Example, _) => '@',
        };
        Some((format!("{original}{mark}{number}"), Provenance::Repeated(self, original.to_owned())))
    }
}
