//! The ways to make a call smaller.

use runsayer_trace::term::{CallStep, CallTerm, MadeObject, Term};

use crate::shrinking::{chunks, reduce_text};

/// Of a long list, only so many items are made smaller in themselves.
const MOST_ITEMS: usize = 12;
/// In terms.
const LARGE: usize = 12;

/// Each is smaller than the call, the smallest first.
pub fn call_reductions(call: &CallTerm) -> Vec<CallTerm> {
    let mut smaller = of_call(call);
    smaller.extend(earlier_calls(call));
    let size = call.size();
    smaller.retain(|own| own.size() < size);
    smaller.sort_by_cached_key(CallTerm::size);
    smaller.dedup();
    smaller
}

/// Those that make its receiver and arguments.
pub fn earlier_calls(call: &CallTerm) -> Vec<CallTerm> {
    let mut calls = Vec::new();
    call.each_term(&mut |term| {
        let Term::Made(made) = term else { return };
        calls.push(made.call.clone());
        for (at, step) in made.then.iter().enumerate() {
            let earlier = MadeObject { then: made.then[..at].to_vec(), ..(**made).clone() };
            calls.push(CallTerm { on: Term::Made(Box::new(earlier)), step: step.clone() });
        }
    });
    calls.sort_by_cached_key(CallTerm::size);
    calls
}

fn of_call(call: &CallTerm) -> Vec<CallTerm> {
    let receivers =
        of_term(&call.on).into_iter().map(|on| CallTerm { on, step: call.step.clone() });
    let steps = of_step(&call.step).into_iter().map(|step| CallTerm { on: call.on.clone(), step });
    receivers.chain(steps).collect()
}

fn of_step(step: &CallStep) -> Vec<CallStep> {
    let mut smaller = Vec::new();
    for (at, argument) in step.arguments.iter().enumerate() {
        if argument.by_name || argument.name.starts_with('*') {
            smaller.push(step.clone());
            smaller.last_mut().into_iter().for_each(|own| drop(own.arguments.remove(at)));
        }
        // An object that the call hardly looks at can take most of the example.
        let mut parts = 0;
        argument
            .value
            .each_term(&mut |term| parts += if let Term::Code(_) = term { LARGE } else { 1 });
        let nothing =
            (parts > LARGE && matches!(argument.value, Term::Made(_))).then_some(Term::Null);
        for value in of_term(&argument.value).into_iter().chain(nothing) {
            let mut own = step.clone();
            own.arguments[at].value = value;
            smaller.push(own);
        }
    }
    smaller
}

fn of_list<T: Clone>(items: &[T], of_item: impl Fn(&T) -> Vec<T>) -> Vec<Vec<T>> {
    let cuts = chunks(items.len()).map(|gone| [&items[..gone.start], &items[gone.end..]].concat());
    let mut smaller = Vec::from_iter(cuts);
    for (at, item) in items.iter().enumerate().filter(|_| items.len() <= MOST_ITEMS) {
        smaller.extend(
            of_item(item).into_iter().map(|own| [&items[..at], &[own], &items[at + 1..]].concat()),
        );
    }
    smaller
}

fn of_text(text: &str) -> impl Iterator<Item = String> {
    reduce_text(text)
        .into_iter()
        .filter_map(|cut| String::from_utf8(cut.apply(text.as_bytes())).ok())
}

fn of_term(term: &Term) -> Vec<Term> {
    match term {
        Term::Integer(digits) => {
            let numbers = of_text(digits).filter_map(|text| text.parse::<i128>().ok());
            numbers.map(Term::integer).collect()
        }
        Term::Float(text) => {
            let number = text.parse::<f64>().unwrap_or_default();
            let rounded = (0..6).filter_map(|digits| format!("{number:.digits$e}").parse().ok());
            rounded.chain([1.0, 0.0]).map(|own: f64| Term::Float(format!("{own:?}"))).collect()
        }
        Term::Text(text) => of_text(text).map(Term::Text).collect(),
        Term::Bytes(text) => of_text(text).map(Term::Bytes).collect(),
        Term::Items(kind, items) => of_list(items, of_term)
            .into_iter()
            .map(|items| Term::Items(kind.clone(), items))
            .collect(),
        Term::Map(pairs) => {
            let of_pair = |(key, value): &(Term, Term)| {
                let keys = of_term(key).into_iter().map(|own| (own, value.clone()));
                keys.chain(of_term(value).into_iter().map(|own| (key.clone(), own))).collect()
            };
            of_list(pairs, of_pair).into_iter().map(Term::Map).collect()
        }
        Term::Made(made) => {
            let with = |call, then| {
                Term::Made(Box::new(MadeObject { call, then, classes: made.classes.clone() }))
            };
            let histories =
                of_list(&made.then, of_step).into_iter().map(|then| with(made.call.clone(), then));
            histories
                .chain(of_call(&made.call).into_iter().map(|call| with(call, made.then.clone())))
                .collect()
        }
        Term::Unexpected(inner) => {
            of_term(inner).into_iter().map(|own| Term::Unexpected(Box::new(own))).collect()
        }
        Term::Null | Term::Truth(_) | Term::Name(_) | Term::Code(_) => Vec::new(),
    }
}
