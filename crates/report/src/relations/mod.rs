//! Metamorphic relations: what holds, what is predicted, and how well.

pub mod check;
pub mod learning;
pub mod predict;

use runsayer_workflow::relations::{Function, Relation};

use crate::escape;

const WIDEST_NAME: usize = 100;
const LEGEND_WIDTH: usize = 100;

fn title(function: &Function) -> String {
    escape::clipped(&format!("{}{}", function.name, function.signature), WIDEST_NAME)
}

/// A line for each function, with a column for each relation. Names come last, since they are long.
fn grid(relations: &[&str], lines: &[(&Function, Vec<String>)]) -> String {
    let heading =
        |name: &str| Relation::named(name).map_or(escape::line(name), |it| it.alias.into());
    let headings: Vec<_> = relations.iter().map(|name| heading(name)).collect();
    let line = |cells: &[String], last: &str| {
        let cell =
            |(cell, heading): (_, &String)| format!("{cell:^0$} ", heading.chars().count().max(4));
        format!("  {} {last}", cells.iter().zip(&headings).map(cell).collect::<String>())
    };
    let mut text = line(&headings, "").trim_end().to_owned() + "\n";
    lines.iter().for_each(|(function, cells)| text += &(line(cells, &title(function)) + "\n"));
    let mut legend = vec![String::new()];
    for Relation { alias, name, .. } in relations.iter().filter_map(|name| Relation::named(name)) {
        if legend.last().is_some_and(|line| line.len() + name.len() > LEGEND_WIDTH) {
            legend.push(String::new());
        }
        legend.last_mut().into_iter().for_each(|line| *line += &format!("  {alias}: {name}"));
    }
    format!("{text}{}\n\n", legend.join("\n"))
}
