//! What the user's file of relations asks for.

mod file;

use std::path::PathBuf;

use runsayer_job::Error;
use runsayer_relations::OwnRelation;

use super::Checked;
use super::target::{Access, Target};

#[derive(Default)]
pub(super) struct Wishes {
    path: PathBuf,
    expectations: Vec<Expectation>,
    pub own: Vec<Own>,
}

/// That a known relation holds, or that nobody should expect it to.
struct Expectation {
    line: u64,
    function: String,
    relation: &'static str,
    is_expected: bool,
}

/// A relation of the user's, for one function.
pub(super) struct Own {
    pub line: u64,
    pub text: String,
    /// What `f` stands for, or else the first function in the formula.
    pub subject: String,
    pub relation: OwnRelation,
}

impl Wishes {
    /// Gives every function its full name.
    pub fn bound_to(mut self, target: &Target) -> Result<Self, Error> {
        let full_name = |name: &str, line| {
            target
                .full_name(name)
                .map(str::to_owned)
                .map_err(|it| Error::at_line(&self.path, line, it))
        };
        for expectation in &mut self.expectations {
            expectation.function = full_name(&expectation.function, expectation.line)?;
        }
        for own in &mut self.own {
            own.subject = full_name(&own.subject, own.line)?;
            let mut others = own.relation.formula.calls().into_iter().filter(|&name| name != "f");
            others.try_for_each(|name| full_name(name, own.line).map(drop))?;
        }
        Ok(self)
    }

    pub fn expectation(&self, function: &str, relation: &str) -> Option<bool> {
        let is_about = |it: &&Expectation| it.function == function && it.relation == relation;
        self.expectations.iter().find(is_about).map(|it| it.is_expected)
    }

    /// An expectation that nothing checked must not pass for met.
    pub fn insist_on_rows(&self, checked: &Checked, access: &Access) -> Result<(), Error> {
        let wanted =
            self.expectations.iter().filter(|it| it.is_expected && access.includes(&it.function));
        for Expectation { line, function, relation, .. } in wanted {
            let is_it = |at: usize| checked.functions[at].name == *function;
            if !checked.rows.iter().any(|row| is_it(row.function) && row.relation == *relation) {
                let skipped = checked.skipped.iter().find(|it| is_it(it.0));
                let why = skipped.map_or("the relation does not fit its input", |it| &it.1);
                let problem = format!("{function} cannot be checked for `{relation}`, since {why}");
                return Err(Error::at_line(
                    &self.path,
                    *line,
                    problem + "; mend that, or give it inputs in a [[relation]]",
                ));
            }
        }
        Ok(())
    }
}
