//! The graphs of methods that javac compiled.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use runsayer_classfile::{MethodGraph, MethodGraphs, graphs};

const SOURCE: &str = include_str!("../../../testdata/classfile/Shapes.java");

static GRAPHS: LazyLock<MethodGraphs> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut javac = Command::new("javac");
    javac.args(["-g", "../../testdata/classfile/Shapes.java", "-d"]).arg(folder.path());
    assert!(javac.status().unwrap().success());
    let files =
        fs::read_dir(&folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    graphs(files.collect::<Vec<_>>().iter().map(Vec::as_slice))
});

fn graph(name: &str) -> &'static MethodGraph {
    GRAPHS.methods.iter().find(|method| method.name == name).unwrap()
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn each_method_has_the_labels_written_beside_it() {
    for (heading, expected) in SOURCE.lines().filter_map(|line| line.split_once("// labels: ")) {
        let name = heading.split('(').next().unwrap().rsplit(' ').next().unwrap();
        let labels = graph(&format!("Shapes.{name}")).labels.join(" ");
        assert_eq!(labels, format!("start {expected} exit"), "in {name}");
    }
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_method_has_a_key_and_names_its_parameters() {
    assert_eq!(graph("Shapes.sum").key, "Shapes.sum([D)D");
    assert_eq!(graph("Shapes.sum").parameters, ["values"]);
    assert_eq!(graph("Shapes.Square.area").key, "Shapes$Square.area()D");
    assert_eq!(GRAPHS.malformed, 0);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_loop_returns_to_its_condition() {
    let forward = (0..10).filter(|&node| node != 8).map(|node| (node, node + 1));
    let mut edges: Vec<_> = forward.chain([(4, 9), (8, 3)]).collect();
    edges.sort_unstable();
    assert_eq!(graph("Shapes.sum").edges, edges);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_comparison_whose_value_is_kept_does_not_fork() {
    assert_eq!(graph("Shapes.isLess").edges, [(0, 1), (1, 2), (2, 3)]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_call_goes_to_the_class_that_declares_the_method() {
    let calls = &graph("Shapes.Cube.surface").calls;
    assert_eq!(calls, &["Shapes$Square.area()D", "Shapes$Shape.twice()D"]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn an_abstract_call_goes_to_the_callers_own_kind_or_else_the_first() {
    assert_eq!(graph("Shapes.Square.ratio").calls, ["Shapes$Square.area()D"]);
    assert_eq!(graph("Shapes.Shape.twice").calls, ["Shapes$Circle.area()D"]);
}

#[test]
#[ignore = "needs a JDK; run scripts/test"]
fn a_call_passes_through_a_bridge() {
    assert_eq!(graph("Shapes.grow").calls, ["Shapes$Circle.grown()LShapes$Circle;"]);
}
