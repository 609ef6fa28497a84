//! A small random graph, and its figures worked out straight from their definitions.

use serde_json::{Value as Json, json};

pub const SPEC: &str = r#"puzzle digraph
input each case {
  n: 1..=9, s: 1..=9, g: 0..=9, m: 0..=99
  starts: [0..n; s]
  goals: [0..n; g]
  arcs: [(from: 0..n, to: 0..n, price: 0..=9); m]
}
start(first in set(starts)) as "{first}"
state at: 0..n = first
move go(arc in arcs) as "{arc.to}:{arc.price}" {
  require arc.from == at
  at = arc.to
  cost arc.price
}
goal at in goals"#;

pub struct Digraph {
    nodes: usize,
    starts: Vec<usize>,
    goals: Vec<usize>,
    /// With loops, parallel arcs and free ones.
    arcs: Vec<(usize, usize, u64)>,
}

impl Digraph {
    pub fn random(random: &mut fastrand::Rng) -> Digraph {
        let (nodes, prices) = (random.usize(2..=8), [1..=1, 0..=1, 0..=3][random.usize(..3)].clone());
        let (arcs, starts, goals) = (random.usize(nodes..3 * nodes), random.usize(1..=2), random.usize(1..=2));
        let arcs = (0..arcs).map(|_| (random.usize(..nodes), random.usize(..nodes), random.u64(prices.clone())));
        Digraph {
            nodes,
            arcs: arcs.collect(),
            starts: (0..starts).map(|_| random.usize(..nodes.div_ceil(3))).collect(),
            goals: (0..goals).map(|_| random.usize(nodes / 4..nodes)).collect(),
        }
    }

    pub fn input(&self) -> String {
        let line = |nodes: &[usize]| nodes.iter().map(|node| format!("{node} ")).collect::<String>();
        let arcs: String = self.arcs.iter().map(|(from, to, price)| format!("{from} {to} {price}\n")).collect();
        let sizes = [self.nodes, self.starts.len(), self.goals.len(), self.arcs.len()];
        format!("{}\n{}\n{}\n{arcs}", line(&sizes), line(&self.starts), line(&self.goals))
    }

    fn edge(&self, from: usize, to: usize) -> Option<u64> {
        self.arcs.iter().filter(|arc| (arc.0, arc.1) == (from, to) && from != to).map(|arc| arc.2).min()
    }

    fn price(&self, path: &[usize]) -> u64 {
        path.windows(2).map(|step| self.edge(step[0], step[1]).unwrap()).sum()
    }

    /// Every path from these nodes that has no node twice.
    fn paths(&self, from: &[usize]) -> Vec<Vec<usize>> {
        let (mut paths, mut next): (Vec<Vec<usize>>, _) =
            ((0..self.nodes).filter(|node| from.contains(node)).map(|node| vec![node]).collect(), 0);
        while let Some(path) = paths.get(next).cloned() {
            let onward = (0..self.nodes).filter(|to| !path.contains(to) && self.edge(end(&path), *to).is_some());
            paths.extend(onward.map(|to| [&path[..], &[to]].concat()));
            next += 1;
        }
        paths
    }

    fn is_goal(&self, node: usize) -> bool {
        self.goals.contains(&node)
    }

    /// The paths that do not go on from a goal.
    fn games(&self, from: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        self.paths(from).into_iter().filter(|path| !path[..path.len() - 1].iter().any(|&node| self.is_goal(node)))
    }

    fn solutions(&self, from: &[usize]) -> Vec<Vec<usize>> {
        self.games(from).filter(|path| self.is_goal(end(path))).collect()
    }

    fn least(&self, from: &[usize]) -> Option<u64> {
        self.solutions(from).iter().map(|path| self.price(path)).min()
    }

    pub fn cost(&self) -> Option<u64> {
        self.least(&self.starts)
    }

    /// In ascending order.
    pub fn best_solutions(&self) -> Vec<Vec<usize>> {
        let (mut best, cost) = (self.solutions(&self.starts), self.cost());
        best.retain(|path| Some(self.price(path)) == cost);
        best.sort();
        best
    }

    pub fn bottlenecks(&self) -> Vec<usize> {
        let solutions = self.solutions(&self.starts);
        let between = (0..self.nodes).filter(|node| !self.starts.contains(node) && !self.is_goal(*node));
        between.filter(|node| solutions.iter().all(|path| path.contains(node))).collect()
    }

    pub fn shortest_ruins(&self) -> Vec<Vec<usize>> {
        let mut ruins: Vec<_> = self.games(&self.starts).filter(|path| self.least(&[end(path)]).is_none()).collect();
        let fewest = ruins.iter().map(Vec::len).min().filter(|_| self.cost().is_some());
        ruins.retain(|path| Some(path.len()) == fewest);
        ruins
    }

    fn has_free_cycle(&self, node: usize) -> bool {
        let closes = |path: &Vec<usize>| !self.is_goal(end(path)) && self.edge(end(path), node) == Some(0);
        self.games(&[node]).any(|path| self.price(&path) == 0 && closes(&path))
    }

    pub fn figures(&self) -> Json {
        let (paths, best) = (self.paths(&self.starts), self.best_solutions());
        let depth = |node: usize| paths.iter().filter(|path| end(path) == node).map(|path| path.len() - 1).min();
        let states: Vec<usize> = (0..self.nodes).filter(|&node| depth(node).is_some()).collect();
        let count = |test: &dyn Fn(usize) -> bool| states.iter().filter(|&&node| test(node)).count();
        let reaches = |from: usize, to: usize| self.paths(&[from]).iter().any(|path| end(path) == to);
        let by_depth = (0..).map(|at| count(&|node| depth(node) == Some(at))).take_while(|&count| count > 0);
        let is_infinite = best.iter().flatten().any(|&node| self.has_free_cycle(node));
        json!({
            "states": states.len(),
            "edges": states.iter().map(|&from| count(&|to| self.edge(from, to).is_some())).sum::<usize>(),
            "goals": count(&|node| self.is_goal(node)),
            "cost": self.cost(),
            "solutions": if is_infinite { "infinite".to_owned() } else { best.len().to_string() },
            "dead_ends": count(&|node| self.least(&[node]).is_none()),
            "hardest": states.iter().filter_map(|&node| self.least(&[node])).max(),
            "components": count(&|node| !(0..node).any(|less| reaches(node, less) && reaches(less, node))),
            "by_depth": by_depth.collect::<Vec<_>>(),
        })
    }
}

fn end(path: &[usize]) -> usize {
    path[path.len() - 1]
}
