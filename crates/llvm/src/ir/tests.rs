//! Parsing and editing the text of LLVM IR.

use proptest::prelude::*;

use super::syntax::{array_of, parts, string_constant, words};
use super::*;

fn operand<'t>(kind: &'t str, value: &'t str) -> Operand<'t> {
    Operand { kind, value }
}

#[test]
fn an_operand_is_found_among_its_attributes_in_old_and_new_syntax() {
    let element = "getelementptr inbounds ([2 x i8], [2 x i8]* @.str, i64 0, i64 0)";
    let cases = [
        ("ptr noundef nonnull align 8 dereferenceable(32) %0", operand("ptr", "%0")),
        ("void (i8*, ...)* noundef @\"a, b\"", operand("void (i8*, ...)*", "@\"a, b\"")),
        ("%\"class.a<(b)>\"* byval(%\"class.a<(b)>\") %x", operand("%\"class.a<(b)>\"*", "%x")),
        ("<2 x float> <float 1.0, float 2.0>", operand("<2 x float>", "<float 1.0, float 2.0>")),
        (&format!("i8* noundef {element}"), operand("i8*", element)),
    ];
    for (text, expected) in cases {
        assert_eq!(Operand::parse(text), Some(expected));
    }
}

#[test]
fn every_way_out_of_a_block_is_known() {
    let cases = [
        "br i1 %c, label %a, label %b, !dbg !3, !llvm.loop !4",
        "switch i8 %k, label %a [\n    i8 -1, label %b\n  ], !dbg !3",
        "%r = invoke i32 (ptr, ...) @f(ptr %p) #2\n          to label %a unwind label %b, !dbg !3",
        "indirectbr ptr %p, [label %a, label %b], !dbg !3",
        "callbr void asm \"jmp label\", \"!i\"()\n          to label %a [label %b], !dbg !3",
    ];
    for text in cases {
        let instruction = Instruction::parse(text, 0..text.len());
        assert_eq!((instruction.targets(), instruction.location), (vec!["%a", "%b"], Some(3)));
    }
}

#[test]
fn offsets_follow_alignment_unless_a_struct_is_packed() {
    let module =
        Module::parse("%a = type { i8, [3 x i16], ptr }\n%b = type <{ i8, %a, double }>\n");
    let layout = DataLayout::of(&module);
    assert_eq!((layout.size("%a"), layout.field("%a", 2)), (Some(16), Some((8, "ptr"))));
    assert_eq!((layout.size("%b"), layout.field("%b", 2)), (Some(25), Some((17, "double"))));
}

#[test]
fn stripping_keeps_other_metadata_and_strings_that_look_like_it() {
    let text = "@s = constant [9 x i8] c\", !dbg !1\", !dbg !1\n  br label %a, !dbg !1, !llvm.loop !2\n\
                !1 = !DILocation(line: 1)\n!2 = distinct !{!2, !1}\n!3 = !DIFile()\n";
    let expected = "@s = constant [9 x i8] c\", !dbg !1\"\n  br label %a, !llvm.loop !2\n\
                    !2 = distinct !{!2, !1}\n!1 = !{!\"location\"}\n";
    assert_eq!(without_debug_info(text, &Module::parse(text).metadata), expected);
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_bytes_come_back_from_a_constant(bytes: Vec<u8>) {
        let text = array_of(&bytes);
        prop_assert_eq!(parts(&text).count(), 1);
        prop_assert_eq!(string_constant(Operand::parse(&text).unwrap().value), Some(bytes));
    }

    #[test]
    fn words_and_parts_lose_nothing_but_separators(text in "[a%@ ,\"(){}<>\\[\\]é]{0,24}") {
        let without = |text: &str, separators: &[char]| text.replace(separators, "");
        prop_assert_eq!(without(&words(&text).collect::<String>(), &[' ']), without(&text, &[' ']));
        prop_assert_eq!(without(&parts(&text).collect::<String>(), &[' ', ',']), without(&text, &[' ', ',']));
    }
}
