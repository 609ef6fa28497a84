//! The graph as GraphML.

use super::Sink;
use crate::lang::printable;
use crate::limits::Limit;
use crate::tools::analysis::Diagram;
use petgraph::visit::EdgeRef;
use std::fmt::Display;

/// What each attribute belongs to, its name and its type.
const KEYS: [(&str, &str, &str); 9] = [
    ("node", "label", "string"),
    ("node", "depth", "long"),
    ("node", "start", "boolean"),
    ("node", "goal", "boolean"),
    ("node", "dead_end", "boolean"),
    ("node", "to_goal", "long"),
    ("edge", "label", "string"),
    ("edge", "cost", "long"),
    ("edge", "best", "boolean"),
];

pub fn write(name: &str, diagram: &Diagram, out: &mut Sink) -> Result<(), Limit> {
    out.put("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n")?;
    for (owner, key, kind) in KEYS {
        out.put(&format!("  <key id=\"{owner}_{key}\" for=\"{owner}\" attr.name=\"{key}\" attr.type=\"{kind}\"/>\n"))?;
    }
    out.put(&format!("  <graph id=\"{}\" edgedefault=\"directed\">\n", escaped(name)))?;
    for (id, place) in diagram.node_weights().enumerate() {
        let fields = [
            data("node_label", Some(escaped(&place.board))),
            data("node_depth", Some(place.depth)),
            data("node_start", Some(place.depth == 0)),
            data("node_goal", Some(place.is_goal)),
            data("node_dead_end", place.to_goal.is_dead_end()),
            data("node_to_goal", place.to_goal.cost()),
        ];
        out.put(&format!("    <node id=\"{id}\">{}</node>\n", fields.concat()))?;
    }
    for edge in diagram.edge_references() {
        let (from, to, step) = (edge.source().index(), edge.target().index(), edge.weight());
        let fields = [
            data("edge_label", Some(escaped(&step.label))),
            data("edge_cost", Some(step.cost)),
            data("edge_best", step.is_best),
        ];
        out.put(&format!("    <edge source=\"{from}\" target=\"{to}\">{}</edge>\n", fields.concat()))?;
    }
    out.put("  </graph>\n</graphml>\n")
}

fn data(key: &str, value: Option<impl Display>) -> String {
    value.map_or(String::new(), |value| format!("<data key=\"{key}\">{value}</data>"))
}

/// XML has no way to write most control characters, or the last two characters of the basic plane.
fn escaped(text: &str) -> String {
    quick_xml::escape::partial_escape(printable(text))
        .replace('"', "&quot;")
        .replace('\u{fffe}', "\\u{fffe}")
        .replace('\u{ffff}', "\\u{ffff}")
}
