//! Reading and writing DOT.

use proptest::prelude::*;

use super::{any_graph, program};
use crate::dot::MOST_DOT_NODES;
use crate::graph::{FlowEdge, FlowGraph};

fn complaint(text: &str) -> String {
    FlowGraph::from_dot(text).unwrap_err().to_string()
}

#[test]
fn the_many_ways_to_write_dot_are_read() {
    let text = "\u{feff}# 1 \"made.dot\"\r\nstrict DiGraph {\r\n\
        rankdir=LR; graph [label=ignored] /* a\r\n comment */\r\n\
        load -> \"load\":n:e -> -1.5 [color=red][weight=2] // another\r\n\
        node [label=\"+\"; shape=box,]\r\n\
        subgraph inner { edge [label=DD] a -> {b; c [label=\"sq\" + \"r\\\r\nt\"]} }\r\n\
        b -> a; é [label=<<b>bold</b>>] own [label=\"\\N\"] }\r\n";
    let graph = FlowGraph::from_dot(text).unwrap();
    assert_eq!(graph.labels(), ["load", "-1.5", "+", "+", "sqrt", "<b>bold</b>", "own"]);
    let (control, data) = (FlowEdge::control, FlowEdge::data);
    let edges = [control(0, 0), control(0, 1), data(2, 3), data(2, 4), control(3, 2)];
    assert_eq!(graph.edges(), edges);
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    assert_eq!(complaint(""), "line 1: expected `digraph`, but found the end of the file");
    assert_eq!(complaint("graph {}"), "line 1: expected `digraph`, but found `graph`");
    assert_eq!(complaint("digraph {\n a ->\n }"), "line 3: expected a node, but found `}`");
    assert_eq!(complaint("digraph {\n a [label=\"b] }"), "line 2: this quote is never closed");
    assert_eq!(complaint("digraph {\n\n a [label=*] }"), "line 3: '*' must be inside quotes");
    assert_eq!(complaint("digraph {}\nb"), "line 2: expected the end of the file, but found `b`");
}

#[test]
fn a_graph_may_be_neither_too_large_nor_too_deep() {
    let nodes = |count: usize| (0..count).map(|node| format!("{node} ")).collect::<String>();
    assert!(complaint(&format!("digraph {{ {} }}", nodes(MOST_DOT_NODES + 1))).ends_with("nodes"));
    let all_to_all = format!("digraph {{ {{{0}}} -> {{{0}}} }}", nodes(1001));
    assert!(complaint(&all_to_all).ends_with("edges"));
    assert!(complaint(&format!("digraph {}", "{".repeat(10_000))).ends_with("subgraphs"));
}

#[test]
fn jimple_is_classified_and_other_text_is_kept() {
    for (statement, label) in [
        ("r7 := @parameter2: long[]", "="),
        ("label3: total = -4.5", "="),
        ("$l1 = r7[k]", "load"),
        ("r7[k] = 9L", "store"),
        ("n = lengthof r7", "length"),
        ("$r1 = newarray (long)[n]", "new"),
        ("x = x % 3", "%"),
        ("x = y >>> 3", "shift"),
        ("x = (float) y", "cast"),
        ("x = (Shape) y", "="),
        ("x = r0.<Box: int width>", "get"),
        ("r0.<Box: int width> = x", "put"),
        ("x = staticinvoke <Maths: float cos(float)>(y)", "trig"),
        ("x = virtualinvoke r0.<Box: long[] sides()>()", "call:array"),
        ("specialinvoke r0.<Box: void <init>()>()", "call:void"),
        ("if x >= y goto return x", "if<"),
        ("if r7 == null goto label1", "if"),
        ("goto [?= x = x + 1]", "goto"),
        ("tableswitch(x) { default: goto label1; }", "switch"),
        ("return x", "return"),
        ("if<=", "if<="),
        ("call:number", "call:number"),
        ("go to the shop", "go to the shop"),
    ] {
        let graph =
            FlowGraph::from_dot(&format!("digraph {{ 0 [label=\"{statement}\"] }}")).unwrap();
        assert_eq!(graph.labels(), [label], "{statement}");
    }
}

#[test]
fn the_test_at_the_end_of_a_loop_keeps_its_comparison() {
    let graph = FlowGraph::from_dot("digraph { body -> \"if k < n goto body\" -> body }").unwrap();
    assert_eq!(graph.labels(), ["body", "if<"]);
}

#[test]
fn a_call_graph_names_its_functions_to_a_depth_of_three() {
    let program = program(&[("a", "b b z a"), ("b", "c"), ("c", "d"), ("d", "e b"), ("e", "")]);
    let graph = FlowGraph::from_dot(&program.function("a").unwrap().calls_to_dot()).unwrap();
    assert_eq!(graph.labels(), ["a", "b", "c", "d"]);
    let calls = [(0, 0), (0, 1), (1, 2), (2, 3), (3, 1)];
    assert_eq!(graph.edges(), calls.map(|(caller, callee)| FlowEdge::control(caller, callee)));
}

proptest! {
    #[test]
    fn a_graph_reads_back(graph in any_graph("[a-nN\"\\\\\r\n<{;é]{3,6}"), name in ".{0,5}") {
        prop_assert_eq!(FlowGraph::from_dot(&graph.to_dot(&name)), Ok(graph));
    }

    #[test]
    fn no_text_causes_a_panic(body in r#"(->|node |subgraph |label|/\*|[-aé1 "\\{}\[\]<>=;:+\n]){0,20}"#) {
        let _ = FlowGraph::from_dot(&format!("digraph {{ {body} }}"));
    }
}
