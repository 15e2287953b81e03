//! Small classes that could take gigabytes to read or to rewrite.

use runsayer_classfile::{ClassFile, ClassOptions, Error, ProbeDetail, ProbedClass, instrument};

const NOP: u8 = 0;
const ICONST_0: u8 = 3;
const RETURN: u8 = 177;
/// The constants of every class here; the descriptor comes next.
const TEXTS: [&str; 3] = ["A", "Code", "StackMapTable"];

fn short(number: usize) -> [u8; 2] {
    u16::try_from(number).unwrap().to_be_bytes()
}

fn sized(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// A class with one static method, whose first instructions have a frame each.
fn class(descriptor: &str, locals: usize, frames: usize, code: &[u8]) -> Vec<u8> {
    let mut class = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52, 0, 6];
    for text in TEXTS.into_iter().chain([descriptor]) {
        class.extend([&[1][..], &short(text.len()), text.as_bytes()].concat());
    }
    class.extend([7, 0, 1]);
    let table = sized(&[&short(frames)[..], &vec![0; frames]].concat());
    let body = [&short(5000)[..], &short(locals), &sized(code), &[0, 0, 0, 1, 0, 3], &table];
    class.extend([0, 5, 0, 0, 0, 1, 8, 1, 4, 1, 2].into_iter().flat_map(short));
    [class, sized(&body.concat()), vec![0, 0]].concat()
}

fn repeated(opcode: u8, count: usize) -> Vec<u8> {
    [vec![opcode; count], vec![RETURN]].concat()
}

fn rewrite(bytes: &[u8]) -> Result<ProbedClass, Error> {
    let options = ClassOptions {
        source: "",
        traces: &|_| true,
        splits_at: &|_| false,
        ignores_assertions: false,
        traces_initialisers: true,
        fault: None,
    };
    instrument(&ClassFile::read(bytes)?, &options)
}

#[test]
fn a_method_with_too_many_locals_in_too_many_frames_gets_no_probes() {
    let reduced = |locals| rewrite(&class("()V", locals, 20_000, &repeated(NOP, 20_000)));
    assert_eq!(reduced(10).unwrap().reduced, []);
    assert_eq!(reduced(60_000).unwrap().reduced, [("A.A".to_owned(), ProbeDetail::Nothing)]);
}

#[test]
fn a_frame_cannot_have_more_locals_than_its_method() {
    assert!(rewrite(&class("(II)V", 2, 1, &repeated(NOP, 1))).is_ok());
    assert_eq!(rewrite(&class("(II)V", 1, 1, &repeated(NOP, 1))).err(), Some(Error::Malformed));
}

#[test]
fn more_parameters_than_the_jvm_allows_are_refused() {
    let taking = |count| class(&format!("({})V", "I".repeat(count)), count, 0, &[RETURN]);
    assert!(rewrite(&taking(255)).is_ok());
    assert_eq!(rewrite(&taking(256)).err(), Some(Error::Malformed));
}

#[test]
fn a_pool_that_ends_in_half_a_constant_is_refused() {
    let mut class = class("()V", 0, 0, &[RETURN]);
    let pool_end = class.windows(3).position(|bytes| bytes == [7, 0, 1]).unwrap() + 3;
    class.splice(pool_end..pool_end, [5, 0, 0, 0, 0, 0, 0, 0, 0]);
    for (count, is_whole) in [(8, true), (7, false)] {
        class[9] = count;
        assert_eq!(ClassFile::read(&class).is_ok(), is_whole);
    }
}

#[test]
fn code_that_is_longer_than_the_jvm_allows_is_refused() {
    assert!(rewrite(&class("()V", 0, 0, &repeated(NOP, 65_534))).is_ok());
    assert_eq!(rewrite(&class("()V", 0, 0, &repeated(NOP, 65_535))).err(), Some(Error::Malformed));
}

#[test]
fn a_stack_that_is_too_deep_to_copy_at_each_jump_is_refused() {
    assert!(rewrite(&class("()V", 0, 0, &repeated(ICONST_0, 1024))).is_ok());
    assert_eq!(rewrite(&class("()V", 0, 0, &repeated(ICONST_0, 1025))).err(), Some(Error::TooDeep));
}
