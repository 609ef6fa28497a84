//! The values that variables can reach, and the pairs of values that can hold together (h²). All else is excluded.

use crate::limits::Effort;
use crate::model::ground::{Code, Codes, Ground, Rule, Var, Write, allowed_by, codes_of};
use fixedbitset::FixedBitSet;

/// One variable having one value, numbered across all variables.
pub type Atom = usize;

/// With more atoms, only single values are followed.
const MAX_PAIRED_ATOMS: usize = 4096;
/// A condition excludes other values only if it allows no more codes than this.
const MAX_TELLING_CODES: usize = 4;

#[derive(Debug)]
pub struct Reachable {
    /// By variable.
    pub values: Vec<Codes>,
    /// The first atom of each variable, and last the number of atoms.
    firsts: Vec<Atom>,
    /// The variable of each atom.
    owners: Vec<Var>,
    /// Those of `values`, if pairs were followed.
    reached: FixedBitSet,
    /// For each atom, those that can hold with it. It is empty if pairs were not followed.
    pub pairs: Vec<FixedBitSet>,
}

impl Reachable {
    /// `None` if the effort does not suffice even for single values.
    pub fn new<'b>(ground: &Ground, starts: &[Vec<Code>], effort: impl Fn() -> Effort<'b>) -> Option<Reachable> {
        let sizes = || ground.variables.iter().map(|variable| variable.size());
        let firsts = sizes()
            .chain([0])
            .scan(0, |next: &mut Atom, size: usize| Some(std::mem::replace(next, *next + size)))
            .collect();
        let owners = sizes().enumerate().flat_map(|(var, size)| std::iter::repeat_n(var, size)).collect();
        let at_start =
            |(var, size): (Var, usize)| codes_of(size, starts.iter().map(|start: &Vec<Code>| usize::from(start[var])));
        let mut reachable = Reachable {
            values: sizes().enumerate().map(at_start).collect(),
            firsts,
            owners,
            reached: FixedBitSet::new(),
            pairs: Vec::new(),
        };
        let rules: Vec<&Rule> = ground.rules.iter().chain(&ground.swaps).collect();
        reachable.grow(&rules, &effort(), Reachable::add_values)?;
        if reachable.atoms() <= MAX_PAIRED_ATOMS && rules.iter().any(|rule| !rule.conditions.is_empty()) {
            reachable.follow_pairs(&rules, starts, &effort()).unwrap_or_else(|| reachable.pairs.clear());
        }
        Some(reachable)
    }

    pub fn atoms(&self) -> usize {
        self.firsts[self.values.len()]
    }

    pub fn atom(&self, var: Var, code: usize) -> Atom {
        self.firsts[var] + code
    }

    pub fn parts(&self, atom: Atom) -> (Var, usize) {
        (self.owners[atom], atom - self.firsts[self.owners[atom]])
    }

    pub fn atoms_of(&self, var: Var) -> impl Iterator<Item = Atom> {
        self.values[var].ones().map(move |code| self.atom(var, code))
    }

    /// The variables that can have more than one value.
    pub fn varying(&self) -> impl Iterator<Item = Var> + Clone {
        (0..self.values.len()).filter(|&var| self.values[var].count_ones(..) > 1)
    }

    pub fn allowed<'r>(&'r self, rule: &'r Rule, var: Var) -> &'r Codes {
        allowed_by(&rule.conditions, var, &self.values)
    }

    /// Codes that meet the rule's conditions.
    pub fn witness(&self, rule: &Rule) -> Vec<Code> {
        (0..self.values.len()).map(|var| self.allowed(rule, var).minimum().unwrap_or(0) as Code).collect()
    }

    pub fn admits(&self, codes: &[Code]) -> bool {
        let hold_together = |atoms: FixedBitSet| atoms.ones().all(|atom| atoms.is_subset(&self.pairs[atom]));
        codes.iter().zip(&self.values).all(|(&code, values)| values.contains(code.into()))
            && (self.pairs.is_empty() || hold_together(self.atoms_in(codes)))
    }

    fn atoms_in(&self, codes: &[Code]) -> FixedBitSet {
        codes_of(self.atoms(), codes.iter().enumerate().map(|(var, &code)| self.atom(var, code.into())))
    }

    /// The rule with every value taken from its conditions that cannot hold with them. `None` if it can never apply.
    pub fn narrowed(&self, rule: &Rule) -> Option<Rule> {
        let conditions = match self.pairs.is_empty() {
            true => rule.conditions.iter().map(|(var, codes)| (*var, codes & &self.values[*var])).collect(),
            false => {
                let possible = self.possible(rule, &self.reached)?;
                let mut narrower: Vec<Var> = self.reached.difference(&possible).map(|atom| self.owners[atom]).collect();
                narrower.dedup();
                narrower.into_iter().map(|var| (var, self.codes_in(&possible, var))).collect()
            }
        };
        let rule = Rule { conditions, effects: rule.effects.clone(), ..*rule };
        rule.conditions.iter().all(|(_, codes)| !codes.is_clear()).then(|| rule.normalized(&self.values))
    }

    /// A narrowed rule for each code that the rule allows a variable.
    pub fn split<'r>(&'r self, rule: &'r Rule, var: Var) -> impl Iterator<Item = Rule> + 'r {
        rule.split(var, &self.values).filter_map(|rule| self.narrowed(&rule))
    }

    /// About how many steps it takes to narrow a rule.
    pub fn price(&self, rule: &Rule) -> usize {
        let pairs = if self.pairs.is_empty() { 0 } else { self.atoms() / 32 };
        8 + 3 * rule.conditions.len() + 4 * rule.effects.len() + pairs
    }

    /// Gives the rules as they were.
    pub(super) fn narrow_rules(&self, ground: &mut Ground, effort: &Effort) -> Option<Vec<Rule>> {
        let mut rules = indexmap::IndexSet::new();
        for rule in ground.rules.iter().filter_map(|rule| self.narrowed(rule)) {
            effort.spend(self.price(&rule))?;
            rules.insert(rule);
        }
        let useful = rules.into_iter().filter(|rule| !rule.effects.is_empty() || rule.gain != 0).collect();
        ground.swaps = ground.swaps.iter().filter_map(|rule| self.narrowed(rule)).collect();
        Some(std::mem::replace(&mut ground.rules, useful))
    }

    pub(super) fn narrow_goals(&self, ground: &mut Ground) {
        let narrowed = |conditions| Some(self.narrowed(&Rule::testing(conditions))?.conditions);
        ground.goals = std::mem::take(&mut ground.goals).into_iter().filter_map(narrowed).collect();
    }

    fn range(&self, var: Var) -> std::ops::Range<Atom> {
        self.firsts[var]..self.firsts[var + 1]
    }

    fn codes_in(&self, atoms: &FixedBitSet, var: Var) -> Codes {
        let range = self.range(var);
        codes_of(range.len(), (0..range.len()).filter(|code| atoms.contains(range.start + code)))
    }

    /// Those of the reached atoms that can hold where the rule applies. `None` if some variable is left without any.
    fn possible(&self, rule: &Rule, reached: &FixedBitSet) -> Option<FixedBitSet> {
        let (mut atoms, mut beside) = (reached.clone(), FixedBitSet::with_capacity(self.atoms()));
        for (var, codes) in &rule.conditions {
            atoms.remove_range(self.range(*var));
            atoms.extend(codes.ones().map(|code| self.atom(*var, code)).filter(|&atom| reached.contains(atom)));
        }
        for (var, codes) in &rule.conditions {
            if atoms.count_ones(self.range(*var)) <= MAX_TELLING_CODES {
                let left = codes.ones().map(|code| self.atom(*var, code)).filter(|&atom| atoms.contains(atom));
                beside.clear();
                left.for_each(|atom| beside.union_with(&self.pairs[atom]));
                atoms.intersect_with(&beside);
            }
        }
        let is_left = |ends: &[Atom]| atoms.contains(ends[0]) || atoms.contains_any_in_range(ends[0]..ends[1]);
        self.firsts.windows(2).all(is_left).then_some(atoms)
    }

    /// Applies the rules, forwards and backwards in turn, until none adds anything.
    fn grow(
        &mut self,
        rules: &[&Rule],
        effort: &Effort,
        mut add: impl FnMut(&mut Self, &Rule, &Effort) -> Option<bool>,
    ) -> Option<()> {
        let mut rules = rules.to_vec();
        while rules.iter().try_fold(false, |has_grown, rule| Some(add(self, rule, effort)? || has_grown))? {
            rules.reverse();
        }
        Some(())
    }

    fn add_values(&mut self, rule: &Rule, effort: &Effort) -> Option<bool> {
        effort.spend(1 + rule.conditions.len() / 4)?;
        if rule.conditions.iter().any(|(var, codes)| codes.is_disjoint(&self.values[*var])) {
            return Some(false);
        }
        let mut has_grown = false;
        for (target, write) in &rule.effects {
            let sources: Vec<usize> = match write.source() {
                Some(source) => self.allowed(rule, source).intersection(&self.values[source]).collect(),
                None => vec![0],
            };
            effort.spend(1 + sources.len() / 8)?;
            sources.into_iter().for_each(|code| has_grown |= !self.values[*target].put(write.of(code).into()));
        }
        Some(has_grown)
    }

    fn follow_pairs(&mut self, rules: &[&Rule], starts: &[Vec<Code>], effort: &Effort) -> Option<()> {
        let mut reached = FixedBitSet::with_capacity(self.atoms());
        self.pairs = vec![reached.clone(); self.atoms()];
        for start in starts {
            effort.spend(start.len() * (1 + self.atoms() / 512))?;
            let atoms = self.atoms_in(start);
            atoms.ones().for_each(|atom| self.pairs[atom].union_with(&atoms));
            reached.union_with(&atoms);
        }
        self.grow(rules, effort, |this, rule, effort| this.add_pairs(rule, &mut reached, effort))?;
        self.values = (0..self.values.len()).map(|var| self.codes_in(&reached, var)).collect();
        self.reached = reached;
        Some(())
    }

    fn add_pairs(&mut self, rule: &Rule, reached: &mut FixedBitSet, effort: &Effort) -> Option<bool> {
        effort.spend(self.price(rule) / 2)?;
        let Some(before) = self.possible(rule, reached) else { return Some(false) };
        let mut has_grown = false;
        for (target, write) in &rule.effects {
            let sources: Vec<(usize, Option<Atom>)> = match write.source() {
                Some(var) => self
                    .range(var)
                    .enumerate()
                    .filter(|own| before.contains(own.1))
                    .map(|(code, atom)| (code, Some(atom)))
                    .collect(),
                None => vec![(0, None)],
            };
            for (code, source) in sources {
                let mut beside = before.clone();
                source.into_iter().for_each(|source| beside.intersect_with(&self.pairs[source]));
                let (made, mut after) = (self.atom(*target, write.of(code).into()), self.after(rule, &beside, effort)?);
                after.difference_with(&self.pairs[made]);
                has_grown |= !after.is_clear();
                after.ones().for_each(|other| self.pairs[other].insert(made));
                self.pairs[made].union_with(&after);
                reached.insert(made);
            }
        }
        Some(has_grown)
    }

    /// The atoms that can hold after the rule, if these can before it.
    fn after(&self, rule: &Rule, before: &FixedBitSet, effort: &Effort) -> Option<FixedBitSet> {
        let mut after = before.clone();
        rule.effects.iter().for_each(|(target, _)| after.remove_range(self.range(*target)));
        for (target, write) in &rule.effects {
            match write {
                Write::Constant(code) => after.insert(self.atom(*target, (*code).into())),
                Write::Mapped(source, map) => {
                    effort.spend(map.len() / 16)?;
                    let codes = self.range(*source).zip(map.iter()).filter(|(atom, _)| before.contains(*atom));
                    codes.for_each(|(_, &code)| after.insert(self.atom(*target, code.into())));
                }
            }
        }
        effort.spend(2 + self.atoms() / 512).map(|()| after)
    }
}
