//! Modules that could bring the reader down, or keep it busy for hours. Some are of valid C.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use runsayer_llvm::{IrOptions, instrument};

const RETURN: &str = "  ret void, !dbg !3\n";

fn with_probes(text: &str) -> String {
    let options = IrOptions {
        own_source: &|file| Some(file.into()),
        inputs: &[],
        rust: &Default::default(),
        keeps_debug_info: false,
        has_mutants: true,
    };
    instrument(text, &options)
}

fn is_traced(text: &str) -> bool {
    with_probes(text).contains("call void @runsayer.Enter")
}

/// A module with one function. Its `!4` is a parameter or variable, whose type is `!5`.
fn module(body: &str, rest: &str) -> String {
    let folder = env!("CARGO_MANIFEST_DIR");
    format!(
        "target triple = \"x86_64\"\ndefine void @f(ptr %0) !dbg !1 {{\n{body}}}\n\
         !1 = distinct !DISubprogram(name: \"f\", file: !2, line: 1)\n\
         !2 = !DIFile(filename: \"Cargo.toml\", directory: \"{folder}\")\n\
         !3 = !DILocation(line: 2, scope: !1)\n\
         !4 = !DILocalVariable(name: \"x\", arg: 1, scope: !1, type: !5)\n{rest}"
    )
}

fn with_variable(body: &str, rest: &str) -> String {
    let start = "  %x = alloca ptr\n    #dbg_declare(ptr %x, !4, !DIExpression(), !3)\n";
    module(&format!("{start}{body}{RETURN}"), rest)
}

fn compiled(name: &str, source: &str) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, source).unwrap();
    let mut clang = Command::new("clang-19");
    let output = clang.args(["-g", "-S", "-emit-llvm", "-o", "-"]).arg(path).output();
    String::from_utf8(output.expect("scripts/test installs clang-19").stdout).unwrap()
}

#[test]
fn a_function_with_a_block_that_has_no_end_is_left_alone() {
    assert!(is_traced(&with_variable("", "")));
    assert!(!is_traced(&with_variable("", "").replace(RETURN, "")));
    assert!(!is_traced(&module(
        &format!("  %x = alloca i8\nnext:\n  %y = alloca i8\n{RETURN}"),
        ""
    )));
}

#[test]
fn a_label_may_have_any_name() {
    for label in ["é", ","] {
        let call = format!("  %p = invoke ptr @malloc(i64 1)\n          to label {label}\n");
        assert!(is_traced(&module(&format!("{call}next:\n{RETURN}"), "")));
    }
}

#[test]
fn a_parameter_may_have_any_number() {
    assert!(is_traced(&with_variable("", "").replace("arg: 1", "arg: -1")));
}

#[test]
fn a_source_that_is_a_device_is_not_read() {
    assert!(!is_traced(&module(RETURN, "").replace("Cargo.toml", "/dev/null")));
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn unions_of_unions_are_not_searched_for_ever() {
    let mut source = "union u0 { char c; };\n".to_owned();
    for depth in 1..16 {
        writeln!(source, "union u{depth} {{ union u{} a, b, c, d, e; }};", depth - 1).unwrap();
    }
    source += "_Bool f(union u15 *u) { return *(float *)u > 0; }\n";
    assert!(is_traced(&compiled("unions.c", &source)));
}

#[test]
fn a_struct_that_holds_itself_is_not_searched_for_ever() {
    let members = ["!7"; 20].join(", ");
    for (name, scope) in [("S", "null"), ("Vec", "!8")] {
        let types = format!(
            "!5 = !DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", scope: {scope}, size: 8, elements: !6, templateParams: !9)\n\
             !6 = !{{{members}}}\n!7 = !DIDerivedType(tag: DW_TAG_member, baseType: !5)\n\
             !8 = !DINamespace(name: \"std\")\n!9 = !{{!4}}\n"
        );
        let text = with_variable("  %v = load i8, ptr %x, !dbg !3\n", &types);
        assert!(is_traced(&text.replace("name: \"f\"", "name: \"f\", scope: !5")));
    }
}

#[test]
#[ignore = "needs clang; run scripts/test"]
fn a_bit_field_may_lie_at_any_distance() {
    let source = "struct s { int low: 3, high: 5; };\n\
                  int f(struct s *p) { return ((struct s *)((char *)p + (1L << 62)))->high; }\n";
    assert!(is_traced(&compiled("far.c", source)));
}

#[test]
fn sizes_and_offsets_may_be_any_number() {
    let types = "!5 = !DICompositeType(tag: DW_TAG_structure_type, size: -1, elements: !6)\n\
                 !6 = !{!7}\n!7 = !DIDerivedType(tag: DW_TAG_member, baseType: !5, offset: -1)\n";
    assert!(is_traced(&with_variable("", types)));
    let load = format!("  %v = load [{} x i8], ptr %x, !dbg !3\n", 1_u64 << 62);
    assert!(is_traced(&with_variable(&load, &types.replace("-1", "8"))));
}

#[test]
fn endless_nesting_leaves_the_stack_alone() {
    let (opening, closing) = ("bitcast (ptr ".repeat(5000), " to ptr)".repeat(5000));
    assert!(is_traced(&with_variable(&format!("  store ptr {opening}@g{closing}, ptr %x\n"), "")));
    assert!(is_traced(&module(RETURN, &format!("@g = global i8 0{}\n", ", !a !1".repeat(50_000)))));
}

#[test]
fn a_table_of_tests_is_not_as_long_as_it_says() {
    let rest = format!(
        "!0 = distinct !DICompileUnit(language: DW_LANG_Rust)\ndeclare void @test_main_static(ptr)\n\
         @table = constant [{} x i8] undef\n",
        1_u64 << 62
    );
    let text = module(&format!("  call void @test_main_static(ptr @table)\n{RETURN}"), &rest);
    assert!(is_traced(&text.replace("name: \"f\"", "name: \"f\", scope: !2")));
}

#[test]
fn probes_that_would_overlap_are_all_left_out() {
    let body = format!(
        "  %c = call i1 @__rust_begin_short_backtrace(), !dbg !3\n  \
         br i1 %c, label %next, label %next, !dbg !3\nnext:\n{RETURN}"
    );
    let probed = with_probes(&module(&body, ""));
    assert!(probed.contains("%c = call i1") && !probed.contains("runsayer"));
}
