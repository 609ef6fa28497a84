//! The graph in Graphviz's DOT language.

use super::Sink;
use crate::lang::printable;
use crate::limits::Limit;
use crate::tools::analysis::{Diagram, Place, ToGoal};
use petgraph::visit::EdgeRef;

/// Graphviz refuses a quoted string of over 16,384 bytes, but takes any number of them joined by `+`.
const CHARACTERS_IN_A_STRING: usize = 2000;

pub fn write(name: &str, diagram: &Diagram, out: &mut Sink) -> Result<(), Limit> {
    out.put(&format!("digraph {} {{\n", quoted(name)))?;
    out.put("  node [shape=box, style=filled, fillcolor=white, fontname=Courier];\n  edge [fontname=Courier];\n")?;
    for (id, place) in diagram.node_weights().enumerate() {
        out.put(&format!("  {id} [label={}{}];\n", quoted(&format!("{}\n", place.board)), look(place)))?;
    }
    let shows_costs = diagram.edge_weights().any(|step| step.cost != 1);
    for edge in diagram.edge_references() {
        let (from, to, step) = (edge.source().index(), edge.target().index(), edge.weight());
        let label = if shows_costs { format!("{} ({})", step.label, step.cost) } else { step.label.clone() };
        let look = if step.is_best == Some(true) { ", color=royalblue, penwidth=2" } else { "" };
        out.put(&format!("  {from} -> {to} [label={}{look}];\n", quoted(&label)))?;
    }
    out.put("}\n")
}

fn look(place: &Place) -> String {
    let fill = match place.to_goal {
        _ if place.is_goal => ", fillcolor=palegreen",
        ToGoal::DeadEnd => ", fillcolor=mistyrose",
        _ => "",
    };
    format!("{}{fill}", if place.depth == 0 { ", peripheries=2" } else { "" })
}

/// Lines end in `\l`, which sets them flush left. Graphviz reads `&lt;` as `<` even here, so `&` is spelled out.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for (at, character) in printable(text).chars().enumerate() {
        if at > 0 && at % CHARACTERS_IN_A_STRING == 0 {
            quoted += "\" + \"";
        }
        match character {
            '\n' => quoted += "\\l",
            '&' => quoted += "&amp;",
            '"' | '\\' => quoted.extend(['\\', character]),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
