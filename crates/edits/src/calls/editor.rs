//! Random edits of a call, which keep to the types that its parameters take unless they say so.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use runsayer_trace::term::{
    CallArgument, CallStep, CallTerm, FunctionSignature, MadeObject, SignatureParameter, StepForm,
    Term,
};

use super::literals::CodeLiterals;
use super::material::{CallMaterial, ValuePlace};
use super::scalars::ScalarEditor;
use super::types::{any_type, converted, declared_type, declares, is_container, type_of};

/// How often an edit is drawn before it is given up.
const DRAWS: usize = 12;
const MOST_STEPS: usize = 10;
const MOST_ITEMS: usize = 40;
const MOST_TELLING: usize = 60;
/// A parameter that has been given so many types, and not only plain ones, is taken to accept any.
const TYPES_OF_A_GENERIC: usize = 4;

pub struct CallEditor {
    material: CallMaterial,
    scalars: ScalarEditor,
    /// Values that are worth trying anywhere.
    telling: Vec<Term>,
    random: Rng,
}

impl CallEditor {
    pub fn new(
        seed: u64,
        signatures: BTreeMap<String, FunctionSignature>,
        literals: CodeLiterals,
    ) -> Self {
        let mut material = CallMaterial::default();
        material.signatures = signatures;
        Self {
            material,
            scalars: ScalarEditor::new(literals),
            telling: Vec::new(),
            random: Rng::with_seed(seed),
        }
    }

    /// A call that the program made. Later edits borrow its parts, and trust its types.
    pub fn add_call(&mut self, call: &CallTerm) {
        self.material.add_call(call, &mut self.random);
    }

    /// A value that has shown a difference somewhere.
    pub fn add_telling(&mut self, term: &Term) {
        let term = if let Term::Unexpected(inner) = term { inner } else { term };
        if self.telling.len() < MOST_TELLING && !self.telling.contains(term) {
            self.telling.push(term.clone());
        }
    }

    /// A text or number that the code compared something with.
    pub fn add_operand(&mut self, term: Term) {
        let literals = &mut self.scalars.literals;
        let (known, text) = match term {
            Term::Text(text) => (&mut literals.texts, text),
            Term::Integer(text) | Term::Float(text) => (&mut literals.numbers, text),
            _ => return,
        };
        if known.len() < 300 && !known.contains(&text) {
            known.push(text);
        }
    }

    /// The call after one edit, or after a few.
    pub fn edit(&mut self, call: &CallTerm) -> CallTerm {
        let mut edited = call.clone();
        for _ in 0..[1, 1, 1, 2, 2, 3, 4, 6][self.random.usize(..8)] {
            (0..DRAWS).find_map(|_| self.edit_root(&mut edited));
        }
        edited
    }

    /// A call of a function that the program may never have called, made of what others were given.
    pub fn invent(&mut self, function: &str) -> Option<CallTerm> {
        let signature = self.material.signatures.get(function)?.clone();
        let on = match signature.on {
            Some(on) => on,
            None => match self.material.of_type(signature.step.owner(), &mut self.random) {
                Some(known) => known.clone(),
                None => self.invent_object(signature.step.owner())?,
            },
        };
        Some(CallTerm { on, step: self.invent_step(function)? })
    }

    fn invent_object(&mut self, class: &str) -> Option<Term> {
        let is_constructor =
            |own: &&FunctionSignature| own.step.owner() == class && own.step.name.is_empty();
        let signature = self.material.signatures.values().find(is_constructor)?.clone();
        let call =
            CallTerm { on: signature.on?, step: self.invent_step(&signature.step.function)? };
        Some(Term::Made(Box::new(MadeObject {
            call,
            then: Vec::new(),
            classes: vec![class.into()],
        })))
    }

    fn invent_step(&mut self, function: &str) -> Option<CallStep> {
        let FunctionSignature { mut step, parameters, .. } =
            self.material.signatures.get(function)?.clone();
        for parameter in parameters.iter().filter(|parameter| !parameter.is_optional) {
            step.arguments.push(self.argument_for(&step, parameter));
        }
        Some(step)
    }

    fn argument_for(&mut self, step: &CallStep, parameter: &SignatureParameter) -> CallArgument {
        let (place, random) = (ValuePlace::of(step, &parameter.name), &mut self.random);
        let seen = self.material.value(&place, random).cloned();
        let default = parameter.default.clone().filter(|default| *default != Term::Null);
        let word = random.choice(&parameter.types).map_or("", String::as_str);
        let declared = self.material.of_class_named(word, random).cloned().or_else(|| {
            let kind = declared_type(&parameter.types, random)?;
            let known = self.material.of_type(kind, random).cloned().filter(|_| random.bool());
            Some(known.unwrap_or_else(|| converted(&Term::Null, kind, random)))
        });
        let namesake = self.material.value(&place.anywhere(), random).cloned();
        let mut value = match (seen.filter(|_| random.u8(..4) > 0), default) {
            (Some(seen), _) => seen,
            (_, Some(mut default)) => {
                (0..DRAWS).find_map(|_| self.edit_same_type(&mut default, &place));
                default
            }
            _ => match declared.filter(|_| namesake.is_none() || random.bool()).or(namesake) {
                Some(known) => known,
                None => {
                    let guess = converted(&Term::Null, any_type(random), random);
                    self.marked(guess, &place)
                }
            },
        };
        if self.random.u8(..4) == 0 {
            self.edit_term(&mut value, &place);
        }
        CallArgument { name: parameter.name.clone(), by_name: parameter.by_name, value }
    }

    fn edit_root(&mut self, call: &mut CallTerm) -> Option<()> {
        match (&mut call.on, self.random.u8(..12)) {
            // What a method did to private fields shows only in a later call.
            (Term::Made(made), 0) if made.then.len() < MOST_STEPS => {
                let next = self.step_for(&made.classes)?;
                let last = std::mem::replace(&mut call.step, next);
                made.then.extend((last.form != StepForm::Get).then_some(last));
                Some(())
            }
            // So does what a constructor did.
            (Term::Name(_), 0) if call.step.name.is_empty() => {
                let classes = vec![call.step.owner().to_owned()];
                let step = self.step_for(&classes)?;
                let made = MadeObject { call: call.clone(), then: Vec::new(), classes };
                *call = CallTerm { on: Term::Made(Box::new(made)), step };
                Some(())
            }
            _ => self.edit_call(call),
        }
    }

    fn step_for(&mut self, classes: &[String]) -> Option<CallStep> {
        let is_method = |own: &&FunctionSignature| {
            own.on.is_none() && classes.iter().any(|class| class == own.step.owner())
        };
        if self.random.u8(..3) == 0 {
            let methods = Vec::from_iter(self.material.signatures.values().filter(is_method));
            let function = self.random.choice(methods)?.step.function.clone();
            return self.invent_step(&function);
        }
        self.material.step(classes, &mut self.random).cloned()
    }

    fn edit_call(&mut self, call: &mut CallTerm) -> Option<()> {
        let is_on_object = matches!(call.on, Term::Made(_));
        if is_on_object && self.random.usize(..2 + 2 * call.step.arguments.len()) <= 1 {
            let owner = self.material.of_type(call.step.owner(), &mut self.random);
            return match owner.filter(|_| self.random.u8(..6) == 0) {
                Some(other) => {
                    call.on.clone_from(other);
                    Some(())
                }
                None => self.edit_same_type(&mut call.on, &ValuePlace::default()),
            };
        }
        // Equal operands are an edge of their own.
        if let ([argument], true) = (&mut call.step.arguments[..], is_on_object)
            && type_of(&argument.value) == type_of(&call.on)
            && self.random.u8(..6) == 0
        {
            argument.value.clone_from(&call.on);
            return Some(());
        }
        self.edit_step(&mut call.step)
    }

    fn edit_step(&mut self, step: &mut CallStep) -> Option<()> {
        let at = self.random.choice(0..step.arguments.len());
        let place = at.map(|at| ValuePlace::of(step, &step.arguments[at].name));
        match self.random.u8(..20) {
            0..=3 => self.add_argument(step),
            4 => {
                let parameter = self.material.parameter(&place?);
                let may_go = parameter
                    .is_none_or(|own| own.is_optional && step.arguments[at.unwrap_or(0)].by_name);
                (may_go && !step.function.is_empty())
                    .then(|| drop(step.arguments.remove(at.unwrap_or(0))))
            }
            5 => {
                let (at, other) = (at?, self.random.usize(..step.arguments.len()));
                let [one, other] = step.arguments.get_disjoint_mut([at, other]).ok()?;
                (type_of(&one.value) == type_of(&other.value)).then(|| match self.random.bool() {
                    true => one.value.clone_from(&other.value),
                    false => std::mem::swap(&mut one.value, &mut other.value),
                })
            }
            _ if step.function.is_empty() => {
                self.edit_same_type(&mut step.arguments[at?].value, &place?)
            }
            _ => self.edit_term(&mut step.arguments[at?].value, &place?),
        }
    }

    fn add_argument(&mut self, step: &mut CallStep) -> Option<()> {
        let is_missing =
            |name: &str| name.starts_with('*') || step.arguments.iter().all(|own| own.name != name);
        let parameters = &self.material.signatures.get(&step.function)?.parameters;
        let options = Vec::from_iter(
            parameters.iter().filter(|own| own.is_optional && is_missing(&own.name)),
        );
        let extras = self.material.extras.get(&step.function).into_iter().flatten();
        let extras = Vec::from_iter(extras.filter(|(name, _)| is_missing(name)));
        // An option that the edit names is likelier to matter.
        let named = options.iter().find(|own| self.scalars.literals.new_words.contains(&own.name));
        let at = self.random.choice(0..options.len() + extras.len())?;
        let argument = match named.filter(|_| self.random.bool()).or(options.get(at)) {
            Some(&parameter) => self.argument_for(step, &parameter.clone()),
            None => {
                let (name, by_name) = extras[at - options.len()].clone();
                let value =
                    self.material.value(&ValuePlace::of(step, &name), &mut self.random)?.clone();
                CallArgument { name, by_name, value }
            }
        };
        step.arguments.push(argument);
        Some(())
    }

    fn edit_term(&mut self, term: &mut Term, place: &ValuePlace) -> Option<()> {
        let is_fixed = matches!(term, Term::Null | Term::Name(_) | Term::Code(_));
        *term = match self.random.u8(..if is_fixed { 5 } else { 24 }) {
            0..=2 => self.material.value(place, &mut self.random)?.clone(),
            3 => {
                let other = self.material.value(&place.anywhere(), &mut self.random)?.clone();
                self.marked(other, place)
            }
            4 => {
                // Some draws are for the few types that are expected.
                let wants_expected = self.random.u8(..4) > 0;
                let kinds = Vec::from_iter((0..4).map(|_| any_type(&mut self.random)));
                let is_wanted = |kind: &&str| {
                    *kind != type_of(term) && (!wants_expected || self.is_expected(kind, place))
                };
                let other = converted(term, kinds.into_iter().find(is_wanted)?, &mut self.random);
                self.marked(other, place)
            }
            5..=9 if !self.telling.is_empty() => {
                let alike =
                    Vec::from_iter(self.telling.iter().filter(|own| type_of(own) == type_of(term)));
                let any = self.random.choice(&self.telling).filter(|_| self.random.u8(..4) == 0);
                match any.or(self.random.choice(alike)) {
                    Some(other) => self.marked(other.clone(), place),
                    None => return self.edit_same_type(term, place),
                }
            }
            // `> 10` and `>= 11` differ only between two integers.
            10 if matches!(term, Term::Integer(_)) && self.random.bool() => {
                let known: f64 = self.scalars.literals.number(&mut self.random)?.parse().ok()?;
                self.marked(Term::Float(format!("{:?}", known + 0.5)), place)
            }
            _ => return self.edit_same_type(term, place),
        };
        Some(())
    }

    fn marked(&self, term: Term, place: &ValuePlace) -> Term {
        if self.is_expected(type_of(&term), place) {
            term
        } else {
            Term::Unexpected(Box::new(term))
        }
    }

    /// Whether a test has given it such a value, or its declaration or the edit names the type.
    fn is_expected(&self, kind: &str, place: &ValuePlace) -> bool {
        let (seen, parameter) = (self.material.types.get(place), self.material.parameter(place));
        let has = |kind: &str| seen.is_some_and(|seen| seen.contains(kind));
        let is_generic = |seen: &BTreeSet<String>| {
            let plain = ["null", "integer", "float", "text"];
            seen.len() >= TYPES_OF_A_GENERIC
                && seen.iter().any(|own| !plain.contains(&own.as_str()))
        };
        let declared = parameter.iter().flat_map(|parameter| &parameter.types);
        let default =
            parameter.and_then(|own| own.default.as_ref()).filter(|_| place.path.is_empty());
        has(kind)
            || seen.is_some_and(is_generic)
            || kind == "integer" && has("float")
            || kind == "tuple" && has("list")
            || kind == "list" && (has("iter") || has("range") || has("tuple"))
            || default.is_some_and(|default| type_of(default) == kind)
            || declared.clone().any(|word| ["Any", "object"].contains(&word.as_str()))
            // A container that is declared is the parameter's own, and no item's.
            || (place.path.is_empty() || !is_container(kind)) && declared.chain(&self.scalars.literals.new_words).any(|word| declares(word, kind))
    }

    fn edit_same_type(&mut self, term: &mut Term, place: &ValuePlace) -> Option<()> {
        let (scalars, random) = (&self.scalars, &mut self.random);
        let donor = match self.material.value(place, random).filter(|_| random.u8(..5) > 0) {
            Some(donor) => Some(donor),
            None => self.material.of_type(type_of(term), random),
        };
        match term {
            Term::Null | Term::Name(_) | Term::Code(_) => return None,
            Term::Truth(truth) => *truth = !*truth,
            Term::Integer(digits) => *digits = scalars.integer(digits, random)?,
            Term::Float(text) => *text = scalars.float(text, random)?,
            Term::Text(text) => {
                let donor = if let Some(Term::Text(donor)) = donor { donor } else { &*text };
                *text = scalars.text(text, donor, random)?;
            }
            Term::Bytes(text) => {
                let donor = if let Some(Term::Bytes(donor)) = donor { donor } else { &*text };
                let edited = scalars.text(text, donor, random)?;
                *text = edited.chars().map(|own| char::from(u32::from(own) as u8)).collect();
            }
            Term::Items(_, items) => {
                let place = place.below('i');
                let known = self.material.value(&place, random).cloned();
                let known = known.unwrap_or_else(|| self.marked(Term::integer(1), &place));
                return self.edit_list(items, known, |editor, item| editor.edit_term(item, &place));
            }
            Term::Map(pairs) => {
                let [of_key, of_value] = ['k', 'v'].map(|step| place.below(step));
                let key =
                    self.material.value(&of_key, random).cloned().unwrap_or(Term::Text("a".into()));
                let value = self.material.value(&of_value, random).cloned();
                let value = value.unwrap_or_else(|| self.marked(Term::integer(1), &of_value));
                return self.edit_list(pairs, (key, value), |editor, (key, value)| {
                    match editor.random.u8(..3) {
                        0 => editor.edit_term(key, &of_key),
                        _ => editor.edit_term(value, &of_value),
                    }
                });
            }
            Term::Made(made) => return self.edit_object(made),
            Term::Unexpected(inner) => return self.edit_same_type(inner, place),
        }
        Some(())
    }

    fn edit_object(&mut self, made: &mut MadeObject) -> Option<()> {
        let share_of_steps = if made.then.is_empty() { 1 } else { 3 };
        if self.random.u8(..5) >= share_of_steps {
            return self.edit_call(&mut made.call);
        }
        if made.classes.is_empty() {
            return match self.random.choice(0..made.then.len()) {
                Some(at) => self.edit_step(&mut made.then[at]),
                None => self.edit_call(&mut made.call),
            };
        }
        let step = self.step_for(&made.classes).filter(|step| step.form != StepForm::Get)?;
        if made.then.len() >= MOST_STEPS {
            made.then.remove(self.random.usize(..MOST_STEPS));
        }
        self.edit_list(&mut made.then, step, Self::edit_step)
    }

    /// `known` is an item that such a list has had.
    fn edit_list<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        known: T,
        edit_item: impl Fn(&mut Self, &mut T) -> Option<()>,
    ) -> Option<()> {
        let Some(at) = self.random.choice(0..items.len()) else {
            items.push(known);
            return Some(());
        };
        let (other, has_room) = (self.random.usize(..items.len()), items.len() < MOST_ITEMS);
        match self.random.u8(..20) {
            0 => items.clear(),
            1 => items.truncate(at + 1),
            2 | 3 => drop(items.remove(at)),
            4 | 5 if has_room => items.insert(other, items[at].clone()),
            6 | 7 if has_room => items.insert(at + self.random.usize(..2), known),
            8 if has_room => {
                let mut copy = items[at].clone();
                edit_item(self, &mut copy)?;
                items.push(copy);
            }
            9 => items.swap(at, other),
            10 => items.reverse(),
            _ => return edit_item(self, &mut items[at]),
        }
        Some(())
    }
}
