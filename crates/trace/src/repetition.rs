//! The names of the runs that one case or test gives when it runs many times.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// The same again: `NAME#2`. The first attempt has the plain name.
    Attempt,
    /// One input of a property-based test: `NAME@1`.
    Example,
}

impl Repetition {
    fn mark(self) -> char {
        match self {
            Self::Attempt => '#',
            Self::Example => '@',
        }
    }

    /// They are counted from 1.
    pub fn name(self, original: &str, number: usize) -> String {
        match (self, number) {
            (Self::Attempt, 1) => original.to_owned(),
            _ => format!("{original}{}{number}", self.mark()),
        }
    }

    /// What a name looks like a repetition of. Only a run of that name can tell whether it is one.
    pub fn of(name: &str) -> Option<(Self, &str)> {
        let rest = name.trim_end_matches(|last: char| last.is_ascii_digit());
        let original = |kind: Self| Some((kind, rest.strip_suffix(kind.mark())?));
        [Self::Attempt, Self::Example].into_iter().find_map(original).filter(|_| rest != name)
    }
}
