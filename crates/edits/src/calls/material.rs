//! What edits of a call borrow: the values and steps that other calls had.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use runsayer_trace::term::{CallStep, CallTerm, FunctionSignature, SignatureParameter, Term};

use super::types::type_of;

const MOST_OF_A_KIND: usize = 150;
const LARGEST_TERM: usize = 60;

/// Where a value stands: in a parameter of a function, or so many containers deep in one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ValuePlace {
    pub function: String,
    pub parameter: String,
    /// A letter for each step down: to an item, a key or a value.
    pub path: String,
}

impl ValuePlace {
    pub fn of(step: &CallStep, parameter: &str) -> Self {
        Self { function: step.function.clone(), parameter: parameter.into(), path: String::new() }
    }

    pub fn below(&self, step: char) -> Self {
        Self { path: format!("{}{step}", self.path), ..self.clone() }
    }

    /// Stands for the parameters of this name in any function.
    pub fn anywhere(&self) -> Self {
        Self { function: "*".into(), ..self.clone() }
    }
}

#[derive(Default)]
pub(super) struct CallMaterial {
    pub signatures: BTreeMap<String, FunctionSignature>,
    values: BTreeMap<ValuePlace, Vec<Term>>,
    pub types: BTreeMap<ValuePlace, BTreeSet<String>>,
    /// By the name of a class, or of another type.
    by_type: BTreeMap<String, Vec<Term>>,
    /// By the class that has the method.
    steps: BTreeMap<String, Vec<CallStep>>,
    /// By function: the arguments that went to a parameter for any number of them.
    pub extras: BTreeMap<String, BTreeSet<(String, bool)>>,
}

fn offer<T: Clone + PartialEq>(known: &mut Vec<T>, value: &T, random: &mut Rng) {
    if known.contains(value) {
    } else if known.len() < MOST_OF_A_KIND {
        known.push(value.clone());
    } else if let Some(older) = known.get_mut(random.usize(..3 * MOST_OF_A_KIND)) {
        older.clone_from(value);
    }
}

impl CallMaterial {
    pub fn add_call(&mut self, call: &CallTerm, random: &mut Rng) {
        self.add_term(&call.on, &ValuePlace::default(), random);
        self.add_step(&call.step, matches!(call.on, Term::Made(_)), random);
    }

    fn add_step(&mut self, step: &CallStep, is_on_object: bool, random: &mut Rng) {
        if is_on_object && !step.function.is_empty() {
            offer(self.steps.entry(step.owner().into()).or_default(), step, random);
        }
        for argument in &step.arguments {
            let place = ValuePlace::of(step, &argument.name);
            if !step.function.is_empty() && self.parameter(&place).is_none() {
                let extra = (argument.name.clone(), argument.by_name);
                self.extras.entry(step.function.clone()).or_default().insert(extra);
            }
            self.add_term(&argument.value, &place, random);
        }
    }

    fn add_term(&mut self, term: &Term, place: &ValuePlace, random: &mut Rng) {
        let mut parts = 0;
        term.each_term(&mut |_| parts += 1);
        if parts <= LARGEST_TERM {
            if !place.function.is_empty() {
                for place in [place.clone(), place.anywhere()] {
                    offer(self.values.entry(place).or_default(), term, random);
                }
            }
            let classes = if let Term::Made(made) = term { &made.classes[..] } else { &[] };
            for kind in classes.iter().map(String::as_str).chain([type_of(term)]) {
                offer(self.by_type.entry(kind.into()).or_default(), term, random);
            }
        }
        self.types.entry(place.clone()).or_default().insert(type_of(term).into());
        match term {
            Term::Items(_, items) => {
                let place = place.below('i');
                items.iter().take(8).for_each(|item| self.add_term(item, &place, random));
            }
            Term::Map(pairs) => {
                for (key, value) in pairs.iter().take(8) {
                    self.add_term(key, &place.below('k'), random);
                    self.add_term(value, &place.below('v'), random);
                }
            }
            Term::Made(made) => {
                self.add_call(&made.call, random);
                made.then.iter().for_each(|step| self.add_step(step, true, random));
            }
            _ => {}
        }
    }

    pub fn parameter(&self, place: &ValuePlace) -> Option<&SignatureParameter> {
        let signature = self.signatures.get(&place.function)?;
        signature.parameters.iter().find(|parameter| parameter.name == place.parameter)
    }

    pub fn value(&self, place: &ValuePlace, random: &mut Rng) -> Option<&Term> {
        random.choice(self.values.get(place)?)
    }

    pub fn of_type(&self, kind: &str, random: &mut Rng) -> Option<&Term> {
        random.choice(self.by_type.get(kind)?)
    }

    /// A value of a class whose own name is this word.
    pub fn of_class_named(&self, word: &str, random: &mut Rng) -> Option<&Term> {
        let is_meant = |kind: &&String| {
            kind.rsplit('.').next() == Some(word) && !word.starts_with(char::is_lowercase)
                || ["date", "datetime", "timedelta"].contains(&word) && *kind == word
        };
        self.of_type(self.by_type.keys().find(is_meant)?, random)
    }

    /// A method that an object of these classes has been seen to take. Each method is as likely.
    pub fn step(&self, classes: &[String], random: &mut Rng) -> Option<&CallStep> {
        let steps = || classes.iter().filter_map(|class| self.steps.get(class)).flatten();
        let function = random.choice(BTreeSet::from_iter(steps().map(|step| &step.function)))?;
        random.choice(Vec::from_iter(steps().filter(|step| step.function == *function)))
    }
}
