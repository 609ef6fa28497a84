//! The graph as one line of JSON, in the node-link form that networkx and d3 read.

use super::Sink;
use crate::cli::terminal;
use crate::limits::Limit;
use crate::tools::analysis::Diagram;
use petgraph::visit::EdgeRef;
use serde_json::{Value as Json, json};

pub fn write(name: &str, diagram: &Diagram, out: &mut Sink) -> Result<(), Limit> {
    out.put(&format!(r#"{{"directed":true,"multigraph":false,"graph":{},"nodes":["#, json!({ "name": name })))?;
    let nodes = diagram.node_weights().enumerate().map(|(id, place)| {
        json!({
            "id": id,
            "label": place.board,
            "depth": place.depth,
            "start": place.depth == 0,
            "goal": place.is_goal,
            "dead_end": place.to_goal.is_dead_end(),
            "to_goal": place.to_goal.cost(),
        })
    });
    items(nodes, out)?;
    out.put(r#"],"edges":["#)?;
    let edges = diagram.edge_references().map(|edge| {
        let (source, target, step) = (edge.source().index(), edge.target().index(), edge.weight());
        json!({ "source": source, "target": target, "label": step.label, "cost": step.cost, "best": step.is_best })
    });
    items(edges, out)?;
    out.put("]}\n")
}

fn items(items: impl Iterator<Item = Json>, out: &mut Sink) -> Result<(), Limit> {
    let separators = std::iter::once("").chain(std::iter::repeat(","));
    separators.zip(items).try_for_each(|(separator, item)| out.put(&terminal::guarded(&format!("{separator}{item}"))))
}
