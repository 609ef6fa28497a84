//! Holds each kind of fact against the whole graph of a case. `Err` names the kind that is false.

use crate::codegen::Rules;
use crate::lang::Evaluated;
use crate::limits::{Budget, Halt};
use crate::model::derived::{Congruences, Derived, Orbits, Ranks};
use crate::model::ground::{Code, Rule};
use crate::search::graph::CostTable;
use crate::search::layers::Ranking;
use crate::search::{DEAD, Measure, Space, Successors, Symmetry};
use std::collections::BTreeMap;

pub type Held = Result<(), &'static str>;
/// The least cost of a move to each other state.
type Moves = BTreeMap<Vec<Code>, u64>;

pub struct Truth<'t> {
    pub rules: &'t Rules<'t>,
    pub table: &'t CostTable,
    pub budget: &'t Budget,
    /// Whether the costs are what the spec asks for.
    pub seeks_goal: bool,
}

pub fn require(holds: bool, kind: &'static str) -> Held {
    if holds { Ok(()) } else { Err(kind) }
}

/// Says that a case has used up its steps, which makes nothing false.
pub const TOO_LONG: &str = "case: too long";

/// The result of work that has no error in it.
pub fn finished<T>(result: Evaluated<T>) -> Result<T, &'static str> {
    result.map_err(|halt| if matches!(halt, Halt::Limit(_)) { TOO_LONG } else { "no error" })
}

fn cheapest(from: &[Code], moves: impl Iterator<Item = (Vec<Code>, u64)>) -> Moves {
    let mut least = Moves::new();
    for (to, cost) in moves.filter(|(to, _)| to != from) {
        least.entry(to).and_modify(|known| *known = cost.min(*known)).or_insert(cost);
    }
    least
}

fn by_rules(rules: &[Rule], from: &[Code]) -> Moves {
    cheapest(from, rules.iter().filter(|rule| rule.applies(from)).map(|rule| (rule.applied(from), rule.cost)))
}

impl Truth<'_> {
    pub fn states(&self) -> impl Iterator<Item = (&[u64], i64)> {
        self.table.states.states().chunks(self.rules.words()).zip(self.table.costs.iter().copied())
    }

    fn moves(&self, derived: &Derived, state: &[u64]) -> Result<Moves, &'static str> {
        let mut out = Successors::default();
        finished(self.rules.expand(state, &mut out))?;
        let each = |at| (derived.ground.codes(out.state(at, state.len())), out.cost(at, self.rules.shape().step_cost));
        Ok(cheapest(&derived.ground.codes(state), out.of(0).map(each)))
    }

    pub fn hold(&self, derived: &Derived) -> Held {
        for (state, cost) in self.states() {
            require(derived.admits(state), "reachable")?;
            require(cost == DEAD || !self.seeks_goal || derived.obstacle(state).is_none(), "obstacle")?;
            self.hold_moves(derived, state)?;
        }
        self.hold_symmetry(derived)
            .and(self.hold_resources(derived))
            .and(self.hold_equations(derived))
            .and(self.hold_ranks(derived))
    }

    pub fn hold_congruences(&self, proved: &mut Congruences) -> Held {
        let is_hopeless = proved.obstacle().is_some();
        self.states().try_for_each(|(state, cost)| {
            require(proved.admits(state) != Some(false), "congruence")?;
            require(cost == DEAD || !is_hopeless, "obstacle by congruence")
        })
    }

    fn hold_moves(&self, derived: &Derived, state: &[u64]) -> Held {
        let (ground, codes, moves, mut goal) =
            (&derived.ground, derived.ground.codes(state), self.moves(derived, state)?, Vec::new());
        finished(self.rules.measure(Measure::Goal, state, &mut goal))?;
        require(!self.seeks_goal || ground.is_goal(state, |_, _| false) == (goal[0] == 1), "goal")?;
        // The real moves also sort interchangeable members.
        require(!ground.swaps.is_empty() || by_rules(&ground.rules, &codes) == moves, "rules")?;
        for (next, &cost) in &moves {
            let is_kept = derived.invariants.iter().all(|own| own.sums(derived, &codes) == own.sums(derived, next));
            require(is_kept, "invariant")?;
            require(
                derived
                    .one_way
                    .iter()
                    .all(|&(var, rises)| next[var] == codes[var] || (next[var] > codes[var]) == rises),
                "one way",
            )?;
            let back = derived.predecessors.as_ref().filter(|_| ground.swaps.is_empty());
            require(back.is_none_or(|rules| by_rules(rules, next).get(&codes) == Some(&cost)), "predecessors")?;
            if derived.is_reversible && self.seeks_goal {
                let undoings = self.moves(derived, &ground.packed(next, state.len()))?;
                require(undoings.get(&codes) == Some(&cost), "reversible")?;
            }
        }
        let mut earlier = derived.predecessors.iter().flat_map(|rules| by_rules(rules, &codes));
        require(
            earlier.all(|(before, cost)| by_rules(&ground.rules, &before).get(&codes) == Some(&cost)),
            "predecessors",
        )
    }

    /// The true costs from states that need not be reachable. `None` if the rules fail there, or lead too far.
    fn costs_from(&self, states: &[u64]) -> Option<Vec<i64>> {
        let table = CostTable::new(self.rules, states, 50_000, self.budget).ok()??;
        states.chunks(self.rules.words()).map(|state| table.cost(state)).collect()
    }

    fn hold_symmetry(&self, derived: &Derived) -> Held {
        if !self.seeks_goal {
            return Ok(());
        }
        let (words, mut least) = (self.rules.words(), self.table.states.states().to_vec());
        let orbits = Orbits::new(derived, words);
        finished(orbits.canonicalize(&mut least))?;
        require(self.costs_from(&least).is_none_or(|costs| costs == self.table.costs), "symmetry")?;
        for ((state, _), least) in self.states().zip(least.chunks(words)).step_by(7) {
            let mut images = derived.images(state);
            require(images.chunks(words).all(|image| derived.admits(image)), "symmetry")?;
            finished(orbits.canonicalize(&mut images))?;
            require(images.chunks(words).all(|image| image == least), "symmetry")?;
        }
        Ok(())
    }

    fn hold_resources(&self, derived: &Derived) -> Held {
        for resource in derived.resources.iter().filter(|own| own.holds_at_goal && self.seeks_goal) {
            let (mut better, mut costs) = (Vec::new(), Vec::new());
            for ((state, cost), &var) in self.states().flat_map(|own| resource.parts.iter().map(move |var| (own, var)))
            {
                let (variable, mut state) = (&derived.ground.variables[var], state.to_vec());
                let code = variable.bits.read(&state).wrapping_add_signed(if resource.is_more_better { 1 } else { -1 });
                if variable.valid().contains(code.into()) {
                    variable.bits.write(&mut state, code);
                    better.extend(state);
                    costs.push(cost);
                }
            }
            require(
                self.costs_from(&better).is_none_or(|own| own.iter().zip(costs).all(|(own, cost)| *own <= cost)),
                "dominance",
            )?;
        }
        Ok(())
    }

    fn hold_equations(&self, derived: &Derived) -> Held {
        let Some(counters) = derived.counters.as_ref().filter(|_| self.seeks_goal) else { return Ok(()) };
        self.states().take(40).try_for_each(|(state, cost)| {
            let Some(uses) = finished(counters.solve(&derived.ground.codes(state), self.budget).map_err(Halt::from))?
            else {
                return Ok(());
            };
            let price = |uses: Vec<u8>| {
                uses.iter().zip(&derived.ground.rules).map(|(&times, rule)| i64::from(times) * rule.cost as i64).sum()
            };
            require(uses.map_or(DEAD, price) == cost, "equations")
        })
    }

    fn hold_ranks(&self, derived: &Derived) -> Held {
        let (states, mut ranks, mut again) = (self.table.states.states(), Vec::new(), Vec::new());
        let starts = &states[..1];
        let Some(ranking) = (self.rules.words() == 1 && self.seeks_goal).then(|| Ranks::new(derived, starts)).flatten()
        else {
            return Ok(());
        };
        ranking.rank(states, &mut ranks);
        ranking.unrank(&ranks, &mut again);
        require(again == states && ranks.iter().all(|&rank| rank < ranking.count()), "ranks")
    }
}
