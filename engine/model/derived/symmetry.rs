//! Maps of variables and values that take rules to rules and goals to goals. The start need not be kept.

use super::automorphism::{ColouredGraph, mixed};
use super::inverse::Cover;
use super::{Atom, Conserved, Reachable};
use crate::limits::Effort;
use crate::model::ground::{Code, Conditions, Ground, NO_CODE, Rule, Var, Write, codes_of};
use crate::sorting::SharedSort;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// Every state is mapped by the whole group, so a larger one is cut down to a subgroup.
const MAX_ORDER: usize = 48;

/// The image of each atom.
pub type Permutation = Vec<Atom>;
type Rules = IndexSet<Rule, FxBuildHasher>;

#[derive(Debug, Default)]
pub struct Symmetries {
    /// Classes of like things: variables whose values can be exchanged in any way.
    pub alike: Vec<Vec<Var>>,
    /// A group without its identity. Each maps a class of like things onto one, in order and all in the same way.
    pub maps: Vec<Permutation>,
}

struct Prover<'p> {
    reachable: &'p Reachable,
    conserved: &'p Conserved,
    rules: Rules,
    /// The same moves, for an image that is not one rule as it stands.
    cover: Cover<'p>,
    /// As rules that do nothing, each with the number of its class for a cost.
    goals: Rules,
    effort: &'p Effort<'p>,
}

impl Symmetries {
    /// Each class of states is to be mapped onto itself, as the goals are.
    pub fn new(
        ground: &Ground,
        classes: &[&[Conditions]],
        reachable: &Reachable,
        conserved: &Conserved,
        effort: &Effort,
    ) -> Option<Symmetries> {
        // The real moves sort interchangeable members, and an image need not be sorted.
        if !ground.swaps.is_empty() {
            return None;
        }
        let tagged = classes.iter().zip(0..).flat_map(|(class, tag)| class.iter().map(move |part| (part, tag)));
        let goals = tagged.map(|(part, cost)| Rule { cost, ..Rule::testing(part.clone()) }).collect();
        let prover = Prover {
            reachable,
            conserved,
            rules: in_pieces(ground, reachable, effort)?,
            cover: Cover::new(&ground.rules, reachable),
            goals,
            effort,
        };
        let graph = prover.graph()?;
        let mut colours = graph.refined(graph.colours.clone(), effort)?;
        let mut found = Symmetries { alike: prover.like_things(ground, &colours), maps: Vec::new() };
        for (rank, &var) in found.alike.iter().flat_map(|class| class.iter().enumerate()) {
            colours[reachable.atoms() + var] = mixed(colours[reachable.atoms() + var], rank as u64);
        }
        // What was found before the effort ran out is a group all the same.
        let _ = graph.search(colours, reachable.atoms(), effort, |map| {
            let holds = prover.is_symmetry(&map) && found.keeps_like_things(&map, reachable);
            holds.then(|| found.extend(map)).is_some()
        });
        Some(found)
    }

    /// Whether merging states would repay the time. It would not for a map that only exchanges two of many cells.
    pub fn are_far_reaching(&self, reachable: &Reachable) -> bool {
        let moved_share = |var: Var| {
            let moved = reachable.atoms_of(var).filter(|&atom| self.maps.iter().any(|map| map[atom] != atom));
            moved.count() as f64 / reachable.values[var].count_ones(..) as f64
        };
        !self.alike.is_empty() || reachable.varying().map(moved_share).sum::<f64>() >= 0.5
    }

    fn keeps_like_things(&self, map: &Permutation, reachable: &Reachable) -> bool {
        let images = |var: Var| reachable.atoms_of(var).map(|atom| reachable.parts(map[atom]));
        self.alike.iter().all(|class| {
            let targets: Vec<Var> = class.iter().filter_map(|&var| Some(images(var).next()?.0)).collect();
            self.alike.contains(&targets)
                && class.iter().all(|&var| images(var).map(|own| own.1).eq(images(class[0]).map(|own| own.1)))
        })
    }

    /// Adds a map and all its products, unless they are too many.
    fn extend(&mut self, map: Permutation) {
        let identity: Permutation = (0..map.len()).collect();
        let generators: Vec<Permutation> = self.maps.iter().cloned().chain([map]).collect();
        let (mut group, mut next) = (IndexSet::<_, FxBuildHasher>::from_iter([identity]), 0);
        while let Some(member) = group.get_index(next).filter(|_| group.len() <= MAX_ORDER).cloned() {
            group
                .extend(generators.iter().map(|other| member.iter().map(|&atom| other[atom]).collect::<Permutation>()));
            next += 1;
        }
        if group.len() <= MAX_ORDER {
            self.maps = group.into_iter().skip(1).collect();
        }
    }
}

/// The rules, with each that maps just one variable cut into its cases. How those were grouped depends on the wording.
fn in_pieces(ground: &Ground, reachable: &Reachable, effort: &Effort) -> Option<Rules> {
    let mut pieces = Rules::default();
    for rule in &ground.rules {
        let sources: Vec<Var> = rule.effects.iter().filter_map(|(_, write)| write.source()).collect();
        match sources[..] {
            [var] if rule.effect(var).and_then(Write::source) == Some(var) => {
                effort.spend(reachable.price(rule) * reachable.allowed(rule, var).count_ones(..))?;
                pieces.extend(reachable.split(rule, var).filter(|piece| !piece.effects.is_empty()));
            }
            _ => _ = pieces.insert(rule.clone()),
        }
    }
    Some(pieces)
}

impl Prover<'_> {
    /// Its vertices are the atoms, the variables, and then whatever ties them together.
    fn graph(&self) -> Option<ColouredGraph> {
        let (reachable, mut graph) = (self.reachable, ColouredGraph::default());
        graph.colours = (0..reachable.atoms() + reachable.values.len()).map(|fixed| mixed(1, fixed as u64)).collect();
        for var in reachable.varying() {
            graph.colours[reachable.atoms() + var] = 2;
            for atom in reachable.atoms_of(var) {
                graph.colours[atom] = 3;
                graph.edge(reachable.atoms() + var, atom, 0);
            }
        }
        for (rule, kind) in self.rules.iter().map(|rule| (rule, 4)).chain(self.goals.iter().map(|goal| (goal, 5))) {
            self.effort.spend(reachable.price(rule))?;
            let vertex = graph.vertex(mixed(mixed(kind, rule.cost), rule.gain as u64));
            self.add_conditions(&mut graph, vertex, &rule.conditions);
            for (target, write) in &rule.effects {
                let Some(source) = write.source() else {
                    graph.edge(vertex, reachable.atom(*target, write.of(0).into()), 3);
                    continue;
                };
                for code in reachable.allowed(rule, source).ones() {
                    let step = graph.vertex(6);
                    graph.edge(vertex, step, 4);
                    graph.edge(step, reachable.atom(source, code), 5);
                    graph.edge(step, reachable.atom(*target, write.of(code).into()), 6);
                }
            }
        }
        Some(graph)
    }

    /// A condition is tied to the values that it allows or to those that it forbids, whichever are fewer.
    fn add_conditions(&self, graph: &mut ColouredGraph, vertex: usize, conditions: &Conditions) {
        for (var, codes) in conditions {
            let is_short = 2 * codes.count_ones(..) <= self.reachable.values[*var].count_ones(..);
            for code in self.reachable.values[*var].ones().filter(|&code| codes.contains(code) == is_short) {
                graph.edge(vertex, self.reachable.atom(*var, code), 1 + u8::from(is_short));
            }
        }
    }

    fn like_things(&self, ground: &Ground, colours: &[u64]) -> Vec<Vec<Var>> {
        let (reachable, mut lists) = (self.reachable, IndexMap::<_, IndexMap<_, Vec<Var>>>::new());
        for var in reachable.varying() {
            let atoms: Vec<(usize, u64)> =
                reachable.values[var].ones().map(|code| (code, colours[reachable.atom(var, code)])).collect();
            let variable = &ground.variables[var];
            let key = (Arc::as_ptr(&variable.table), &variable.owner, &reachable.values[var]);
            lists.entry(key).or_default().entry(atoms).or_default().push(var);
        }
        let mut classes: Vec<Vec<Var>> = Vec::new();
        // One swap and one rotation make every order.
        let are_all_alike = |class: &[Var]| class.len() > 1 && self.can_rotate(&class[..2]) && self.can_rotate(class);
        let mut candidates = Vec::new();
        for by_colour in lists.into_values() {
            // Rules that count may be cut unevenly, which gives like things different colours.
            let mut whole: Vec<Var> = by_colour.values().flatten().copied().collect();
            whole.sort_unstable();
            match by_colour.len() > 1 && are_all_alike(&whole) {
                true => classes.push(whole),
                false => candidates.extend(by_colour.into_values()),
            }
        }
        for candidate in candidates {
            if are_all_alike(&candidate) {
                classes.push(candidate);
                continue;
            }
            let first = classes.len();
            for var in candidate {
                match classes[first..].iter_mut().find(|class| self.can_rotate(&[class[0], var])) {
                    Some(class) => class.push(var),
                    None => classes.push(vec![var]),
                }
            }
        }
        classes.retain(|class| class.len() > 1);
        classes
    }

    /// Whether each of these variables can pass its value on to the next.
    fn can_rotate(&self, ring: &[Var]) -> bool {
        let mut map: Permutation = (0..self.reachable.atoms()).collect();
        for (at, &var) in ring.iter().enumerate() {
            self.reachable
                .atoms_of(var)
                .zip(self.reachable.atoms_of(ring[(at + 1) % ring.len()]))
                .for_each(|(from, to)| map[from] = to);
        }
        self.is_symmetry(&map)
    }

    /// The whole proof. The rules are exact only on states that the other facts admit, so those must be kept too.
    fn is_symmetry(&self, map: &Permutation) -> bool {
        let reachable = self.reachable;
        let Some(targets) = self.variable_images(map) else { return false };
        let is_goal = |goal: &Rule| {
            self.effort.spend(reachable.price(goal)).is_some() && self.goals.contains(&self.image(goal, map, &targets))
        };
        let is_move = |rule: &Rule| {
            let image = self.image(rule, map, &targets);
            self.effort.spend(reachable.price(rule)).is_some()
                && (self.rules.contains(&image) || rule.gain == 0 && self.cover.has(image, self.effort))
        };
        let keeps_pairs =
            |atom: Atom| reachable.pairs[atom].ones().all(|other| reachable.pairs[map[atom]].contains(map[other]));
        self.goals.iter().all(is_goal)
            && (0..reachable.pairs.len()).all(keeps_pairs)
            && self.keeps_kinds(map)
            && self.rules.iter().all(is_move)
    }

    /// The image of each variable, if the map takes all its values to those of one.
    fn variable_images(&self, map: &Permutation) -> Option<Vec<Var>> {
        let reachable = self.reachable;
        let image = |var: Var| {
            let mut images: Vec<Atom> = reachable.atoms_of(var).map(|atom| map[atom]).collect();
            images.sort_unstable();
            let target = reachable.parts(*images.first()?).0;
            images.into_iter().eq(reachable.atoms_of(target)).then_some(target)
        };
        let targets: Vec<Var> = (0..reachable.values.len()).map(image).collect::<Option<_>>()?;
        self.effort.spend(map.len())?;
        (targets.iter().collect::<IndexSet<_>>().len() == targets.len()).then_some(targets)
    }

    fn keeps_kinds(&self, map: &Permutation) -> bool {
        let Conserved { kinds, kind_of, .. } = self.conserved;
        kinds.iter().all(|kind| {
            let image = |&(var, code): &(Var, Code)| kind_of[map[self.reachable.atom(var, code.into())]];
            let first = image(&kind.places[0]);
            first
                .is_some_and(|other| (kinds[other].count, kinds[other].places.len()) == (kind.count, kind.places.len()))
                && kind.places.iter().all(|place| image(place) == first)
        })
    }

    fn image(&self, rule: &Rule, map: &Permutation, targets: &[Var]) -> Rule {
        let reachable = self.reachable;
        let code = |var: Var, code: usize| map[reachable.atom(var, code)] - reachable.atom(targets[var], 0);
        let size = |var: Var| reachable.values[targets[var]].len();
        let mut image = Rule { cost: rule.cost, gain: rule.gain, ..Rule::default() };
        for (var, codes) in &rule.conditions {
            image.conditions.push((targets[*var], codes_of(size(*var), codes.ones().map(|own| code(*var, own)))));
        }
        for (target, write) in &rule.effects {
            let written = |own: usize| code(*target, write.of(own).into()) as Code;
            let write = write.source().map_or_else(
                || Write::Constant(written(0)),
                |source| {
                    let mut codes = vec![NO_CODE; size(source)];
                    reachable.allowed(rule, source).ones().for_each(|own| codes[code(source, own)] = written(own));
                    Write::Mapped(targets[source], codes.into())
                },
            );
            image.effects.push((targets[*target], write));
        }
        image.conditions.sort_on(|(var, _)| *var);
        image.effects.sort_on(|(var, _)| *var);
        image
    }
}
