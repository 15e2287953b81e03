//! Finds, for the calls, requests or rows of one program, those of another with the same input.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use runsayer_job::Error;
use runsayer_store::{Entry, Store};
use runsayer_trace::typed_json::TYPE;
use runsayer_trace::{Output, Split};
use serde_json::{Map, Value as Json};

/// The runs of one of the two programs.
#[derive(Clone, Copy)]
pub(crate) struct PairedSide<'s> {
    pub store: &'s Store,
    pub runs: &'s [Entry],
    /// Paths that its inputs may hold, each with the one that the other program's would.
    pub paths: &'s [[PathBuf; 2]],
}

/// Which runs of an old and a new program belong together.
pub(crate) struct RunPairing {
    /// Positions on the two sides. Where an input has several behaviours, a run may be in several
    /// pairs, and those that differ come first.
    pub pairs: Vec<[usize; 2]>,
    /// Of the two sides' calls. They are read only if some input is on one side alone.
    pub fields: [KnownFields; 2],
}

impl RunPairing {
    /// With `is_sampled`, a behaviour that one side lacks may only have been left out.
    pub fn new(sides: [PairedSide; 2], split: &Split, is_sampled: bool) -> Result<Self, Error> {
        let [old, mut new] = sides.map(|side| by_input(side.runs, split));
        let (mut groups, mut only_old) = (Vec::new(), Vec::new());
        for (name, runs) in old {
            match new.remove(name) {
                Some(others) => groups.push([runs, others]),
                None => only_old.push(runs),
            }
        }
        let rest = [only_old, new.into_values().collect()];
        let mut fields = <[KnownFields; 2]>::default();
        if matches!(split, Split::Calls(_)) && rest.iter().any(|groups| !groups.is_empty()) {
            let mut inputs = [Vec::new(), Vec::new()];
            for (number, side) in sides.iter().enumerate() {
                side.runs.iter().try_for_each(|entry| {
                    side.input(entry).map(|input| fields[number].add(&input))
                })?;
                let first_input = |runs: &Vec<usize>| side.input(&side.runs[runs[0]]);
                inputs[number] = rest[number].iter().map(first_input).collect::<Result<_, _>>()?;
            }
            let alike = pair_loosely(&inputs, &fields).into_iter();
            groups.extend(alike.map(|[old, new]| [rest[0][old].clone(), rest[1][new].clone()]));
        }
        let pairs_of = |group: &[Vec<usize>; 2]| {
            let [old, new] = [0, 1]
                .map(|side| Vec::from_iter(group[side].iter().map(|&at| &sides[side].runs[at])));
            let pairs = pair_behaviours(&old, &new, is_sampled).into_iter();
            Vec::from_iter(pairs.map(|[old, new]| [group[0][old], group[1][new]]))
        };
        Ok(Self { pairs: groups.iter().flat_map(pairs_of).collect(), fields })
    }

    /// By a position on this side, that of the run on the other side to compare it with.
    pub fn partners_of(&self, side: usize) -> HashMap<usize, usize> {
        self.pairs.iter().rev().map(|pair| (pair[side], pair[1 - side])).collect()
    }

    /// Whether an input of this side has all the fields that the other side's objects have.
    pub fn suits_the_other(&self, side: usize, input: &[u8]) -> bool {
        let (own, other, mut suits) = (&self.fields[side].0, &self.fields[1 - side].0, true);
        each_object(&mut parsed(input), true, &mut |kind, _| {
            let both = own.get(kind).zip(other.get(kind)).filter(|_| !kind.is_empty());
            suits &= both.is_none_or(|(own, other)| other.is_subset(own));
        });
        suits
    }
}

impl PairedSide<'_> {
    /// As the other program would have it.
    pub fn input(&self, entry: &Entry) -> Result<Vec<u8>, Error> {
        let input = self.store.input(entry)?;
        if self.paths.is_empty() {
            return Ok(input);
        }
        Ok(with_paths(Output::of(&input), self.paths).start)
    }
}

/// With the first of each pair of paths replaced by the second.
pub(crate) fn with_paths(output: Output, paths: &[[PathBuf; 2]]) -> Output {
    paths.iter().fold(output, |output, paths| {
        let [theirs, ours] = paths.each_ref().map(|path| path.as_os_str().as_encoded_bytes());
        output.replacing(theirs, ours)
    })
}

/// The positions of the runs of each input, in the order in which they were first seen. The
/// recorder names a part after its input, and numbers a call's later behaviours. A request is
/// compared only with the one in the same turn.
fn by_input<'e>(runs: &'e [Entry], split: &Split) -> BTreeMap<&'e str, Vec<usize>> {
    let numbered = |name: &'e str| {
        let halves = name.rsplit_once('#').filter(|_| matches!(split, Split::Calls(_)));
        halves
            .and_then(|(stem, number)| Some((stem, number.parse().ok()?)))
            .unwrap_or((name, 1_u64))
    };
    let mut order = Vec::from_iter(runs.iter().zip(0..).map(|(run, at)| (numbered(&run.name), at)));
    order.sort_unstable();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    order.into_iter().for_each(|((stem, _), at)| groups.entry(stem).or_default().push(at));
    groups
}

/// For the runs of one input. The same behaviours in another order, or as many calls shared out
/// among them in another way, are a change too.
fn pair_behaviours(old: &[&Entry], new: &[&Entry], is_sampled: bool) -> Vec<[usize; 2]> {
    let count = |entry: &&Entry| entry.provenance.part().map_or(1, |part| part.count);
    let mut only_new: HashMap<_, _> =
        new.iter().zip(0..).map(|(run, at)| (run.behaviour, at)).collect();
    let (mut equal, mut only_old) = (Vec::new(), Vec::new());
    for (at, run) in old.iter().enumerate() {
        match only_new.remove(&run.behaviour) {
            Some(other) => equal.push([at, other]),
            None => only_old.push(at),
        }
    }
    let mut only_new = Vec::from_iter(only_new.into_values());
    only_new.sort_unstable();
    let mut pairs = Vec::from_iter(only_old.iter().zip(&only_new).map(|(&old, &new)| [old, new]));
    if !is_sampled {
        let counts = |&[before, after]: &[usize; 2]| count(&old[before]).cmp(&count(&new[after]));
        let fewer = equal.iter().find(|pair| counts(pair).is_gt()).map(|pair| pair[0]);
        let more = equal.iter().find(|pair| counts(pair).is_lt()).map(|pair| pair[1]);
        let matched = pairs.len();
        pairs.extend(only_old[matched..].iter().map(|&old| [old, more.unwrap_or(0)]));
        pairs.extend(only_new[matched..].iter().map(|&new| [fewer.unwrap_or(0), new]));
        if pairs.is_empty() && equal.iter().any(|[before, after]| before != after) {
            return (0..old.len()).map(|at| [at, at]).collect();
        }
        if pairs.is_empty()
            && old.iter().map(count).sum::<u64>() == new.iter().map(count).sum::<u64>()
        {
            pairs.extend(fewer.zip(more).map(<[usize; 2]>::from));
        }
    }
    pairs.extend(equal);
    pairs
}

/// The names of the arguments in some inputs, under the empty name, and the fields of each class.
#[derive(Default)]
pub(crate) struct KnownFields(HashMap<String, HashSet<String>>);

impl KnownFields {
    pub fn add(&mut self, input: &[u8]) {
        each_object(&mut parsed(input), true, &mut |kind, object| {
            let fields = object.keys().filter(|name| !name.starts_with('$')).cloned();
            self.0.entry(kind.to_owned()).or_default().extend(fields);
        });
    }

    /// The input, less the arguments and fields that are never among these.
    fn common_part(&self, input: &[u8]) -> String {
        let mut input = parsed(input);
        each_object(&mut input, true, &mut |kind, object| {
            if let Some(known) = self.0.get(kind) {
                object.retain(|name, _| name.starts_with('$') || known.contains(name));
            }
            object.sort_keys();
        });
        input.to_string()
    }
}

/// Pairs the inputs that differ only in arguments or fields that one side never has, as when a
/// version adds a parameter. An input with more than one match gets none.
pub(crate) fn pair_loosely(
    inputs: &[Vec<Vec<u8>>; 2],
    fields: &[KnownFields; 2],
) -> Vec<[usize; 2]> {
    let mut alike = BTreeMap::<_, [Vec<usize>; 2]>::new();
    for side in [0, 1] {
        for (at, input) in inputs[side].iter().enumerate() {
            alike.entry(fields[1 - side].common_part(input)).or_default()[side].push(at);
        }
    }
    let is_sole = |sides: &[Vec<usize>; 2]| sides.iter().all(|side| side.len() == 1);
    alike.into_values().filter(is_sole).map(|sides| sides.map(|side| side[0])).collect()
}

/// What is no JSON stands for itself.
fn parsed(input: &[u8]) -> Json {
    serde_json::from_slice(input).unwrap_or_else(|_| String::from_utf8_lossy(input).into())
}

/// Visits the arguments, under the empty name, and each object that has a type.
fn each_object(
    json: &mut Json,
    is_root: bool,
    visit: &mut dyn FnMut(&str, &mut Map<String, Json>),
) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| each_object(item, false, visit)),
        Json::Object(object) => {
            let kind = if is_root { Some("") } else { object.get(TYPE).and_then(Json::as_str) };
            kind.map(str::to_owned).into_iter().for_each(|kind| visit(&kind, object));
            object.values_mut().for_each(|field| each_object(field, false, visit));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loose_pairs(sides: [&[&str]; 2]) -> Vec<[usize; 2]> {
        let inputs =
            sides.map(|side| Vec::from_iter(side.iter().map(|input| input.as_bytes().to_vec())));
        let mut fields = <[KnownFields; 2]>::default();
        for (fields, inputs) in fields.iter_mut().zip(&inputs) {
            inputs.iter().for_each(|input| fields.add(input));
        }
        pair_loosely(&inputs, &fields)
    }

    #[test]
    fn a_new_parameter_or_field_does_not_keep_calls_apart() {
        let old = [r#"{"cart":{"$type":"Cart","n":1}}"#, r#"{"cart":{"$type":"Cart","n":2}}"#];
        let new = [r#"{"cart":{"$type":"Cart","tax":0,"n":2},"digits":2}"#];
        assert_eq!(loose_pairs([&old, &new]), [[1, 0]]);
    }

    #[test]
    fn a_key_of_a_map_does_and_so_does_a_second_match() {
        assert!(loose_pairs([&[r#"{"row":{"n":1}}"#], &[r#"{"row":{"n":1,"tax":0}}"#]]).is_empty());
        assert!(
            loose_pairs([&[r#"{"n":1}"#], &[r#"{"n":1,"m":1}"#, r#"{"n":1,"m":2}"#]]).is_empty()
        );
    }
}
