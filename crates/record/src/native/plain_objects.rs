//! Which of a program's C and C++ files were compiled without probes, as its symbol table tells.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::fs::FileExt;

const SECTION_BYTES: usize = 64;
const SYMBOL_BYTES: usize = 24;
const SYMBOL_TABLE: usize = 2;
const FILE_SYMBOL: u8 = 4;
const LARGEST_TABLE: usize = 256 << 20;

/// Their names, without folders. A name that a file with probes has too is left out.
pub fn files_without_probes(program: &File) -> Option<BTreeSet<String>> {
    let read = |start: usize, length: usize| {
        let mut bytes = vec![0; (length <= LARGEST_TABLE).then_some(length)?];
        program.read_exact_at(&mut bytes, start as u64).ok().map(|()| bytes)
    };
    let header = read(0, 64).filter(|header| header.starts_with(b"\x7fELF\x02\x01"))?;
    let sections = read(number(&header[40..48]), number(&header[60..62]) * SECTION_BYTES)?;
    let sections: Vec<_> = sections.chunks_exact(SECTION_BYTES).collect();
    let table = sections.iter().find(|section| number(&section[4..8]) == SYMBOL_TABLE)?;
    let names = sections.get(number(&table[40..44]))?;
    let names = read(number(&names[24..32]), number(&names[32..40]))?;
    // The local symbols come first, each after the name of its file.
    let locals = read(number(&table[24..32]), number(&table[44..48]) * SYMBOL_BYTES)?;

    let (mut all, mut with_probes, mut file) = (BTreeSet::new(), BTreeSet::new(), &b""[..]);
    for symbol in locals.chunks_exact(SYMBOL_BYTES) {
        let name = names.get(number(&symbol[..4])..)?;
        if symbol[4] & 15 == FILE_SYMBOL {
            file = name.split(|&byte| byte == 0).next()?.rsplit(|&byte| byte == b'/').next()?;
            all.insert(file);
        } else if name.starts_with(b"runsayer.") {
            with_probes.insert(file);
        }
    }
    Some(all.difference(&with_probes).map(|name| String::from_utf8_lossy(name).into()).collect())
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A program with one table, in which only `a.c` has probes.
    fn program() -> Vec<u8> {
        let mut bytes = vec![0; 64 + 2 * SECTION_BYTES + 3 * SYMBOL_BYTES];
        let names = b"a.c\0runsayer.start\0b.c\0";
        let fields = [(40, 64), (60, 2), (68, 2), (88, 192), (104, 1), (108, 3), (160, 23)];
        let symbols = [(196, FILE_SYMBOL), (216, 4), (240, 19), (244, FILE_SYMBOL)];
        bytes[..6].copy_from_slice(b"\x7fELF\x02\x01");
        bytes[152..154].copy_from_slice(&264u16.to_le_bytes());
        fields.into_iter().chain(symbols).for_each(|(at, value)| bytes[at] = value);
        [&bytes, &names[..]].concat()
    }

    fn read(bytes: &[u8]) -> Option<BTreeSet<String>> {
        let file = tempfile::tempfile().unwrap();
        file.write_all_at(bytes, 0).unwrap();
        files_without_probes(&file)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn a_damaged_table_names_no_more_files_than_it_has(at in 0..program().len(), byte: u8) {
            let mut bytes = program();
            prop_assert_eq!(read(&bytes), Some(["b.c".to_owned()].into()));
            bytes[at] = byte;
            prop_assert!(read(&bytes).is_none_or(|names| names.len() <= 4));
        }
    }
}
