//! IR with parts that this crate has never met, and descriptions that were overwritten.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use runsayer_llvm::abi::{Assignment, Briefing, Plain};
use runsayer_llvm::{IrOptions, ModuleDescription, instrument};

static MODULE: LazyLock<String> = LazyLock::new(|| {
    let source =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/native/filtered/main.c");
    let clang =
        Command::new("clang-19").args(["-g", "-S", "-emit-llvm", "-o", "-"]).arg(source).output();
    String::from_utf8(clang.expect("scripts/test installs clang-19").stdout).unwrap()
});

fn with_probes(text: &str, has_mutants: bool) -> String {
    instrument(
        text,
        &IrOptions {
            own_source: &|file| Some(file.into()),
            inputs: &[],
            rust: &Default::default(),
            keeps_debug_info: true,
            has_mutants,
        },
    )
}

fn description() -> Vec<u8> {
    let text = with_probes(&MODULE, true);
    let line = text.lines().find(|line| line.starts_with("@runsayer.description")).unwrap();
    let mut pieces = line.split('"').nth(1).unwrap().split('\\');
    let start = pieces.next().unwrap().bytes();
    let coded = |piece: &str| {
        [&[u8::from_str_radix(&piece[..2], 16).unwrap()], &piece.as_bytes()[2..]].concat()
    };
    start.chain(pieces.flat_map(coded)).collect()
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_module_describes_its_functions() {
    let description = ModuleDescription::from_bytes(&description()).unwrap();
    let mut names: Vec<_> =
        description.functions.iter().map(|traced| &traced.function.name).collect();
    names.sort();
    assert_eq!(names, ["inner", "main", "middle"]);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    #[ignore = "needs clang; run scripts/test"]
    fn an_unknown_word_anywhere_is_kept(at: Index, word in "[a-z]{3}9|%9|!9|-1", has_mutants: bool) {
        let mut words: Vec<_> = MODULE.split(' ').collect();
        let position = at.index(words.len());
        prop_assume!(!words[position].contains('\n'));
        words[position] = &word;
        let (text, mut rest) = (words.join(" "), with_probes(&words.join(" "), has_mutants));
        for line in text.lines().filter(|line| !line.starts_with("define")) {
            // A fault's switch takes over the name of an instruction's result.
            let line = line.split_once(" = ").filter(|_| has_mutants).map_or(line, |(_,rest)| rest);
            prop_assert!(rest.contains(line), "{line}");
            rest.drain(..rest.find(line).unwrap());
        }
    }

    #[test]
    #[ignore = "needs clang; run scripts/test"]
    fn a_changed_description_is_refused(at: Index, bits in 1..=u8::MAX) {
        let mut bytes = description();
        *at.get_mut(&mut bytes) ^= bits;
        prop_assert!(ModuleDescription::from_bytes(&bytes).is_none());
    }

    #[test]
    #[ignore = "needs clang; run scripts/test"]
    fn a_briefing_comes_back_whole_or_not_at_all(unit: u64, roles: Vec<u32>, cut: Index) {
        let shapes = ModuleDescription::from_bytes(&description()).unwrap().shapes;
        let briefing = Briefing { switch: 7, functions: vec![Assignment { unit, roles, ..Default::default() }], shapes };
        let mut bytes = Vec::new();
        briefing.write(&mut bytes);
        prop_assert_eq!(Briefing::read(&mut &bytes[..cut.index(bytes.len())]), None);
        prop_assert_eq!(Briefing::read(&mut &bytes[..]), Some(briefing));
    }
}
