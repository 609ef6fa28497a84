//! Candidates for the automorphisms of a coloured graph, by colour refinement and individualization.
//!
//! Colours are hashes and the search backtracks little, so it may miss some and propose false ones. The caller checks each.

use crate::limits::Effort;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many images are tried for a vertex below the first level.
const MAX_TRIES: usize = 4;

#[derive(Default)]
pub struct ColouredGraph {
    pub colours: Vec<u64>,
    /// The two ends, and the kind.
    edges: Vec<(u32, u32, u8)>,
}

pub fn mixed(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b.wrapping_mul(2) ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

impl ColouredGraph {
    pub fn vertex(&mut self, colour: u64) -> usize {
        self.colours.push(colour);
        self.colours.len() - 1
    }

    pub fn edge(&mut self, from: usize, to: usize, kind: u8) {
        self.edges.push((from as u32, to as u32, kind));
    }

    /// Tells vertices apart by the colours of their neighbours, for as long as that tells more apart.
    pub fn refined(&self, mut colours: Vec<u64>, effort: &Effort) -> Option<Vec<u64>> {
        let mut classes = 0;
        loop {
            effort.spend(self.edges.len() / 8 + colours.len() / 2)?;
            let mut next: Vec<u64> = colours.iter().map(|&colour| mixed(colour, 0)).collect();
            for &(from, to, kind) in &self.edges {
                let (from, to, kind) = (from as usize, to as usize, u64::from(kind));
                next[from] = next[from].wrapping_add(mixed(colours[to], 2 * kind + 1));
                next[to] = next[to].wrapping_add(mixed(colours[from], 2 * kind + 2));
            }
            let count = next.iter().collect::<FxHashSet<_>>().len();
            if std::mem::replace(&mut classes, count) == count {
                return Some(next);
            }
            colours = next;
        }
    }

    fn individualized(&self, colours: &[u64], vertex: usize, effort: &Effort) -> Option<Vec<u64>> {
        let mut colours = colours.to_vec();
        colours[vertex] = mixed(colours[vertex], u64::MAX);
        self.refined(colours, effort)
    }

    /// Proposes maps of the first `moved` vertices, until `accept` has taken enough to make the group, or the effort is spent.
    pub fn search(
        &self,
        colours: Vec<u64>,
        moved: usize,
        effort: &Effort,
        mut accept: impl FnMut(Vec<usize>) -> bool,
    ) -> Option<()> {
        let mut levels = vec![self.refined(colours, effort)?];
        while let Some(&vertex) = smallest_class(&levels[levels.len() - 1][..moved]).first() {
            levels.push(self.individualized(&levels[levels.len() - 1], vertex, effort)?);
        }
        let mut orbits = UnionFind::new(moved);
        for depth in (0..levels.len() - 1).rev() {
            let class = smallest_class(&levels[depth][..moved]);
            for &image in &class {
                if orbits.equiv(class[0], image) {
                    continue;
                }
                let theirs = self.individualized(&levels[depth], image, effort)?;
                if let Some(map) =
                    self.matched(&levels[depth + 1..], theirs, moved, effort).filter(|map| accept(map.clone()))
                {
                    map.into_iter().enumerate().for_each(|(from, to)| _ = orbits.union(from, to));
                }
            }
        }
        Some(())
    }

    /// Individualizes `theirs` in step with our levels, until each vertex has one image.
    fn matched(&self, ours: &[Vec<u64>], theirs: Vec<u64>, moved: usize, effort: &Effort) -> Option<Vec<usize>> {
        let total = |colours: &[u64]| colours.iter().fold(0u64, |sum, &colour| sum.wrapping_add(colour));
        if total(&ours[0]) != total(&theirs) {
            return None;
        }
        let Some(&vertex) = smallest_class(&ours[0][..moved]).first() else {
            let places: FxHashMap<u64, usize> = theirs[..moved].iter().copied().zip(0..).collect();
            return ours[0][..moved].iter().map(|colour| places.get(colour).copied()).collect();
        };
        let images = (vertex..moved).chain(0..vertex).filter(|&image| theirs[image] == ours[0][vertex]);
        images
            .take(MAX_TRIES)
            .find_map(|image| self.matched(&ours[1..], self.individualized(&theirs, image, effort)?, moved, effort))
    }
}

/// The vertices of the smallest colour that has several, or none.
fn smallest_class(colours: &[u64]) -> Vec<usize> {
    let mut classes: indexmap::IndexMap<u64, Vec<usize>> = indexmap::IndexMap::new();
    colours.iter().enumerate().for_each(|(vertex, &colour)| classes.entry(colour).or_default().push(vertex));
    classes.into_values().filter(|class| class.len() > 1).min_by_key(Vec::len).unwrap_or_default()
}
