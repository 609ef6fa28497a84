//! The ground rules as a factored transition system: parts of the state that can each be followed without the others.
//!
//! A factor is a variable, the place of one thing that moves carry about, or a few variables that pass values among
//! themselves. Each rule is a partial function on each factor, so any set of factors is an abstraction.

use super::exclusive::{Group, groups};
use crate::lang::listed;
use crate::limits::Effort;
use crate::model::derived::{Derived, routing};
use crate::model::ground::{Code, Codes, NO_CODE, Rule, Var, codes_of};
use crate::sorting::SharedSort;
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use std::sync::Arc;

const MAX_BLOCK_VALUES: usize = 1 << 13;

/// A partial function on the values of a factor.
pub type Map = Arc<[Code]>;

#[derive(Hash)]
pub enum Factor {
    /// Its values are the positions of a variable's code among those listed.
    Variable(Var, Vec<Code>),
    /// Its values are these places, of which just one holds.
    Token(Vec<(Var, Code)>),
    /// Its values have the variables' codes as digits, the first one lowest.
    Block(Vec<(Var, usize)>),
    /// Its values are 0, where each variable has its code in the group, and then these atoms, of which at most one holds.
    Exclusive(Group, Vec<(Var, Code)>),
}

#[derive(Hash)]
pub struct Label {
    pub cost: u64,
    pub gain: i64,
    /// For the factors that it tests or changes.
    pub maps: Vec<(usize, Map)>,
    /// It changes at most one factor of each list, and no other.
    pub changes: Vec<Vec<usize>>,
}

#[derive(Hash)]
pub struct Factored {
    pub factors: Vec<Factor>,
    pub labels: Vec<Label>,
    /// For each goal, the values that it allows each factor.
    pub goals: Vec<Vec<Codes>>,
}

impl Factor {
    pub fn size(&self) -> usize {
        match self {
            Factor::Variable(_, codes) => codes.len(),
            Factor::Token(places) => places.len(),
            Factor::Exclusive(_, atoms) => atoms.len() + 1,
            Factor::Block(digits) => digits.iter().map(|(_, size)| size).product(),
        }
    }

    /// Its value is the sum of the terms of the atoms that hold.
    pub fn terms(&self) -> Vec<((Var, Code), usize)> {
        match self {
            Factor::Variable(var, codes) => codes.iter().map(|&code| (*var, code)).zip(0..).collect(),
            Factor::Token(places) => places.iter().copied().zip(0..).collect(),
            Factor::Exclusive(_, atoms) => atoms.iter().copied().zip(1..).collect(),
            Factor::Block(digits) => {
                let strides =
                    digits.iter().scan(1, |stride, &(_, size)| Some(std::mem::replace(stride, *stride * size)));
                let each = |(&(var, size), stride): (&(Var, usize), usize)| {
                    (0..size).map(move |code| ((var, code as Code), code * stride))
                };
                digits.iter().zip(strides).flat_map(each).collect()
            }
        }
    }

    pub fn value(&self, codes: &[Code]) -> usize {
        match self {
            Factor::Variable(var, own) => own.partition_point(|&code| code < codes[*var]),
            Factor::Token(places) => places.iter().position(|&(var, code)| codes[var] == code).unwrap_or(0),
            Factor::Exclusive(_, atoms) => {
                atoms.iter().position(|&(var, code)| codes[var] == code).map_or(0, |at| at + 1)
            }
            Factor::Block(digits) => {
                digits.iter().rev().fold(0, |value, &(var, size)| value * size + usize::from(codes[var]))
            }
        }
    }

    /// What a rule does to it. `sources` is the rule's routing.
    fn map(&self, rule: &Rule, sources: &[Var], derived: &Derived) -> Vec<Code> {
        let allows = |var: Var, code: Code| derived.reachable.allowed(rule, var).contains(code.into());
        match self {
            Factor::Variable(var, codes) => {
                let next = |code: Code| rule.effect(*var).map_or(code, |write| write.of(code.into()));
                let value = |&code: &Code| codes.binary_search(&if allows(*var, code) { next(code) } else { NO_CODE });
                codes.iter().map(|code| value(code).map_or(NO_CODE, |at| at as Code)).collect()
            }
            Factor::Token(places) => {
                let holds_it = |(var, codes): &&(Var, Codes)| {
                    codes.ones().all(|code| places.binary_search(&(*var, code as Code)).is_ok())
                };
                let holder = rule.conditions.iter().find(holds_it).map(|(var, _)| *var);
                let next = |&(var, code): &(Var, Code)| {
                    let carried = sources.iter().position(|&source| source == var).map(|at| &rule.effects[at]);
                    let place = || carried.map_or((var, code), |(target, write)| (*target, write.of(code.into())));
                    (allows(var, code) && holder.is_none_or(|holder| holder == var))
                        .then(|| places.binary_search(&place()).ok())?
                };
                places.iter().map(|place| next(place).map_or(NO_CODE, |at| at as Code)).collect()
            }
            Factor::Exclusive(group, atoms) => {
                let next = |held: Option<&(Var, Code)>| {
                    let mut holding = None;
                    for &(var, elsewhere) in group {
                        let code = held.filter(|own| own.0 == var).map_or(elsewhere, |own| own.1);
                        allows(var, code).then_some(())?;
                        let code = rule.effect(var).map_or(code, |write| write.of(code.into()));
                        (code == elsewhere || holding.replace((var, code)).is_none()).then_some(())?;
                    }
                    holding.map_or(Some(0), |atom| Some(atoms.binary_search(&atom).ok()? as Code + 1))
                };
                [None].into_iter().chain(atoms.iter().map(Some)).map(|held| next(held).unwrap_or(NO_CODE)).collect()
            }
            Factor::Block(digits) => {
                let mut codes = derived.reachable.witness(rule);
                let next = |mut value: usize| {
                    for &(var, size) in digits {
                        (codes[var], value) = ((value % size) as Code, value / size);
                    }
                    let is_legal = digits.iter().all(|&(var, _)| allows(var, codes[var]));
                    if is_legal { self.value(&rule.applied(&codes)) as Code } else { NO_CODE }
                };
                (0..self.size()).map(next).collect()
            }
        }
    }

    fn variables(&self) -> Vec<Var> {
        let mut variables: Vec<Var> = self.terms().into_iter().map(|((var, _), _)| var).collect();
        variables.dedup();
        variables
    }
}

/// The ways to see the state. Where values can be followed, and so can the variables that hold them, there are two.
pub fn views(derived: &Derived, effort: &Effort) -> Option<Vec<Factored>> {
    let (tokens, mut views) = (derived.conserved.kinds.iter().filter(|kind| kind.count == 1), Vec::new());
    let tokens: Vec<Factor> = tokens.map(|kind| Factor::Token(kind.places.clone())).collect();
    let holds_tokens: Codes = codes_of(derived.ground.variables.len(), tokens.iter().flat_map(Factor::variables));
    let (held, mut others): (Vec<Factor>, Vec<Factor>) = by_variable(derived)
        .into_iter()
        .partition(|factor| factor.variables().iter().all(|&var| holds_tokens.contains(var)));
    if held.iter().any(|factor| matches!(factor, Factor::Variable(..))) {
        views.push(Factored::new(by_variable(derived), derived, effort)?);
    }
    others.retain(|other| !tokens.iter().any(|token| says_where(other, token, derived)));
    let mut others = with_exclusive_joined(others, derived);
    others.extend(tokens);
    others.sort_on(|factor| factor.variables()[0]);
    views.push(Factored::new(others, derived, effort)?);
    Some(views)
}

fn with_exclusive_joined(mut factors: Vec<Factor>, derived: &Derived) -> Vec<Factor> {
    let alone = |factor: &Factor| if let Factor::Variable(var, _) = factor { Some(*var) } else { None };
    for group in groups(derived, codes_of(derived.ground.variables.len(), factors.iter().filter_map(alone))) {
        factors.retain(|factor| group.iter().all(|&(var, _)| alone(factor) != Some(var)));
        let atoms = group
            .iter()
            .flat_map(|&(var, _)| derived.reachable.values[var].ones().map(move |code| (var, code as Code)));
        let atoms = atoms.filter(|atom| !group.contains(atom)).collect();
        factors.push(Factor::Exclusive(group, atoms));
    }
    factors
}

/// A factor for each variable, or for each few that pass values among themselves.
fn by_variable(derived: &Derived) -> Vec<Factor> {
    let (Derived { ground, reachable, .. }, mut linked) =
        (derived, UnionFind::<Var>::new(derived.ground.variables.len()));
    for (target, write) in ground.rules.iter().flat_map(|rule| &rule.effects) {
        linked.union(*target, write.source().unwrap_or(*target));
    }
    for two in coordinates(derived).windows(2) {
        linked.union(two[0], two[1]);
    }
    let mut classes: IndexMap<Var, Vec<(Var, usize)>> = IndexMap::new();
    reachable
        .varying()
        .for_each(|var| classes.entry(linked.find_mut(var)).or_default().push((var, ground.variables[var].size())));
    let factor = |class: Vec<(Var, usize)>| match class[..] {
        [(var, _)] => Some(Factor::Variable(var, reachable.values[var].ones().map(|code| code as Code).collect())),
        _ => {
            let size = class.iter().try_fold(1, |values: usize, digit| values.checked_mul(digit.1))?;
            (size <= MAX_BLOCK_VALUES).then_some(Factor::Block(class))
        }
    };
    classes.into_values().filter_map(factor).collect()
}

/// Two or three variables that most rules pin down, among many that it does not: a place, written in parts.
fn coordinates(Derived { ground, reachable, .. }: &Derived) -> Vec<Var> {
    let is_pinned = |&var: &Var| {
        let pins =
            |rule: &&Rule| 2 * reachable.allowed(rule, var).count_ones(..) <= reachable.values[var].count_ones(..);
        reachable.values[var].count_ones(..) > 2 && 2 * ground.rules.iter().filter(pins).count() >= ground.rules.len()
    };
    let pinned: Vec<Var> = reachable.varying().filter(is_pinned).collect();
    let places: usize = pinned.iter().take(4).map(|&var| ground.variables[var].size()).product();
    let is_place = pinned.len() <= 3 && places <= MAX_BLOCK_VALUES && reachable.varying().count() > 2 * pinned.len();
    if is_place && ground.rules.iter().all(|rule| rule.gain == 0) { pinned } else { Vec::new() }
}

/// Whether a variable does no more than record the place of a token.
fn says_where(factor: &Factor, token: &Factor, Derived { reachable, .. }: &Derived) -> bool {
    let (Factor::Variable(var, codes), Factor::Token(places)) = (factor, token) else { return false };
    let fits = |atom: usize| {
        places.iter().filter(|&&(var, code)| reachable.pairs[atom].contains(reachable.atom(var, code.into()))).count()
    };
    !reachable.pairs.is_empty() && codes.len() == places.len() && reachable.atoms_of(*var).all(|atom| fits(atom) == 1)
}

pub fn is_identity(map: &[Code]) -> bool {
    map.iter().enumerate().all(|(value, &next)| usize::from(next) == value)
}

/// The values that a map changes, with what each becomes.
pub fn changed(map: &[Code]) -> impl Iterator<Item = (usize, usize)> {
    map.iter()
        .map(|&next| usize::from(next))
        .enumerate()
        .filter(|&(value, next)| next != value && next != usize::from(NO_CODE))
}

impl Factored {
    fn new(factors: Vec<Factor>, derived: &Derived, effort: &Effort) -> Option<Factored> {
        let mut on_variable = vec![Vec::new(); derived.ground.variables.len()];
        for (at, factor) in factors.iter().enumerate() {
            factor.variables().into_iter().for_each(|var| on_variable[var].push(at));
        }
        let mut view = Factored { factors, labels: Vec::new(), goals: Vec::new() };
        for rule in &derived.ground.rules {
            view.labels.push(view.label(rule, &on_variable, derived, effort)?);
        }
        for goal in &derived.ground.goals {
            effort.spend(view.factors.iter().map(Factor::size).sum())?;
            let goal = Rule::testing(goal.clone());
            let defined = |map: Vec<Code>| codes_of(map.len(), (0..map.len()).filter(|&value| map[value] != NO_CODE));
            view.goals.push(view.factors.iter().map(|factor| defined(factor.map(&goal, &[], derived))).collect());
        }
        Some(view)
    }

    fn label(&self, rule: &Rule, on_variable: &[Vec<usize>], derived: &Derived, effort: &Effort) -> Option<Label> {
        let sources = routing(rule, &derived.ground, &derived.reachable);
        let involved = rule.conditions.iter().map(|own| own.0).chain(rule.effects.iter().map(|own| own.0));
        let touched = codes_of(self.factors.len(), involved.flat_map(|var| on_variable[var].iter().copied()));
        let mut label = Label { cost: rule.cost, gain: rule.gain, maps: Vec::new(), changes: Vec::new() };
        // Tokens that leave one variable exclude each other.
        let mut leaving: IndexMap<Var, Vec<usize>> = IndexMap::new();
        for (at, factor) in touched.ones().map(|at| (at, &self.factors[at])) {
            effort.spend(4 + factor.size())?;
            let map = factor.map(rule, &sources, derived);
            match factor {
                Factor::Token(places) => {
                    changed(&map).for_each(|(place, _)| leaving.entry(places[place].0).or_default().push(at))
                }
                _ => label.changes.extend(changed(&map).next().map(|_| vec![at])),
            }
            label.maps.extend((!is_identity(&map)).then(|| (at, map.into())));
        }
        label.changes.extend(leaving.into_values());
        Some(label)
    }

    /// Some factors, in the spec's own names.
    pub fn describe(&self, pattern: &[usize], Derived { ground, .. }: &Derived) -> String {
        let (mut names, mut tokens) = (Vec::new(), IndexMap::<&str, Vec<String>>::new());
        let name = |var: Var| format!("`{}`", ground.variables[var].name);
        for factor in pattern.iter().map(|&at| &self.factors[at]) {
            match factor {
                Factor::Variable(var, _) => names.push(name(*var)),
                Factor::Block(digits) if digits.len() <= 3 => {
                    names.push(Vec::from_iter(digits.iter().map(|digit| name(digit.0))).join(" with "))
                }
                Factor::Block(digits) => names.extend(ground.owners(digits.iter().map(|digit| digit.0))),
                Factor::Exclusive(group, _) => {
                    names.push(Vec::from_iter(group.iter().map(|own| name(own.0))).join(" or else "))
                }
                Factor::Token(places) => {
                    let (variable, code) = (&ground.variables[places[0].0], usize::from(places[0].1));
                    tokens.entry(&variable.owner).or_default().push(variable.table.values[code].brief());
                }
            }
        }
        names.extend(tokens.iter().map(|(owner, values)| format!("the places of {} in `{owner}`", values.join(", "))));
        listed(&names, "and")
    }

    /// About how many states some factors have together. Tokens do not share a variable.
    pub fn states(&self, pattern: &[usize]) -> f64 {
        let shares_places =
            |a: &Factor, b: &Factor| matches!((a, b), (Factor::Token(a), Factor::Token(b)) if a[0].0 == b[0].0);
        let free = |(rank, &at): (usize, &usize)| {
            let taken =
                pattern[..rank].iter().filter(|&&other| shares_places(&self.factors[at], &self.factors[other])).count();
            self.factors[at].size().saturating_sub(taken).max(1) as f64
        };
        pattern.iter().enumerate().map(free).product()
    }

    /// The factors to keep in every pattern, so that no move changes two of the others and their costs can be added.
    pub fn shared_for_adding(&self, most: usize) -> Option<Vec<usize>> {
        let mut shared = Vec::new();
        while shared.len() <= most {
            let mut votes = vec![0; self.factors.len()];
            let mut has_conflict = false;
            for label in &self.labels {
                let open = || label.changes.iter().filter(|own| own.iter().any(|at| !shared.contains(at)));
                if open().count() > 1 {
                    has_conflict = true;
                    open().filter(|own| own.len() == 1).for_each(|own| votes[own[0]] += 1);
                }
            }
            if !has_conflict {
                return Some(shared);
            }
            shared.push((0..votes.len()).max_by_key(|&at| votes[at]).filter(|&at| votes[at] > 0)?);
        }
        None
    }

    /// The one factor that must have a particular value for most others to change, as a walker or a hand must.
    pub fn hub(&self) -> Option<usize> {
        let mut needing = vec![codes_of(self.factors.len(), []); self.factors.len()];
        for label in &self.labels {
            for (at, map) in &label.maps {
                if 2 * map.iter().filter(|&&next| next != NO_CODE).count() <= map.len() {
                    needing[*at].extend(label.changes.iter().flatten().copied().filter(|other| other != at));
                }
            }
        }
        let mut hubs = (0..needing.len()).filter(|&at| 2 * needing[at].count_ones(..) >= needing.len());
        hubs.next().filter(|_| hubs.next().is_none())
    }
}
