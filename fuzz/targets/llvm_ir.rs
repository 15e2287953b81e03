//! Any text gets probes, or is left as it is.

#![no_main]

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use runsayer_llvm::{IrOptions, RustCrate, instrument};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Taking the options from the length keeps every seed a plain module.
    let is_set = |bit: usize| bytes.len() >> bit & 1 == 1;
    let options = IrOptions {
        own_source: &|file| is_fixture(file).then(|| file.into()),
        inputs: &[],
        rust: &RustCrate { is_one_test: is_set(0), ..RustCrate::default() },
        keeps_debug_info: is_set(1),
        has_mutants: is_set(2),
    };
    instrument(&String::from_utf8_lossy(bytes), &options);
});

/// The sources that a module names are read, so it must not lead anywhere else.
fn is_fixture(path: &Path) -> bool {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("testdata");
    path.canonicalize().is_ok_and(|path| path.starts_with(root))
}

// Edits of bytes mostly make a line unreadable. These keep it readable, and change what it refers to.
libfuzzer_sys::fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let (mut random, text) = (Rng::with_seed(seed.into()), &bytes[..size]);
    let edit = match random.u8(..8) {
        _ if text.is_empty() => None,
        0..4 => other_word(text, &mut random),
        4 => Some((line(text, &mut random), Vec::new())),
        5 => Some((line(text, &mut random), text[line(text, &mut random)].to_vec())),
        _ => None,
    };
    match edit.map(|(old, new)| [&text[..old.start], &new, &text[old.end..]].concat()) {
        Some(edited) if edited.len() <= most => {
            bytes[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(bytes, size, most),
    }
});

/// Puts an extreme for a number, and for a word another that starts alike, such as `!7` for `!12`.
fn other_word(text: &[u8], random: &mut Rng) -> Option<(Range<usize>, Vec<u8>)> {
    let mut word = || around(text, random, |byte| b" \n,()[]{}".contains(&byte));
    let old = word();
    let first = *text[old.clone()].first()?;
    if first.is_ascii_digit() {
        let power = 1_i128 << random.choice([0, 1, 3, 7, 16, 31, 32, 61, 63, 64])?;
        return Some((old, random.choice([power, power - 1, -power])?.to_string().into()));
    }
    let is_alike =
        |byte: &u8| *byte == first || byte.is_ascii_lowercase() && first.is_ascii_lowercase();
    let new = (0..200).map(|_| &text[word()]).find(|word| word.first().is_some_and(is_alike))?;
    Some((old, new.to_vec()))
}

fn line(text: &[u8], random: &mut Rng) -> Range<usize> {
    around(text, random, |byte| byte == b'\n')
}

fn around(text: &[u8], random: &mut Rng, is_end: impl Fn(u8) -> bool) -> Range<usize> {
    let (before, after) = text.split_at(random.usize(..text.len()));
    let length =
        |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|byte| !is_end(**byte)).count();
    before.len() - length(&mut before.iter().rev())..before.len() + length(&mut after.iter())
}
