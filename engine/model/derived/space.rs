//! Ground rules as a space to search, which is how a search goes backwards where moves cannot be undone.

use super::Derived;
use crate::limits::Halt;
use crate::model::ground::{Rule, RuleIndex};
use crate::search::{Measure, Shape, Space, Successors};
use std::sync::Arc;

pub struct GroundSpace {
    derived: Arc<Derived>,
    rules: Vec<Rule>,
    index: RuleIndex,
    shape: Shape,
}

impl GroundSpace {
    pub fn new(derived: &Arc<Derived>, rules: &[Rule], shape: Shape) -> GroundSpace {
        GroundSpace {
            derived: derived.clone(),
            rules: rules.to_vec(),
            index: RuleIndex::new(rules, &derived.reachable.values),
            shape,
        }
    }

    /// About how many steps of effort it takes to expand a state like this one.
    pub fn price(&self, state: &[u64]) -> usize {
        let codes = self.derived.ground.codes(state);
        let tested = |at: usize| {
            let conditions = self.rules[at].conditions.iter();
            1 + conditions.take_while(|(var, allowed)| allowed.contains(codes[*var].into())).count()
        };
        (codes.len() + self.index.candidates(|var| codes[var]).map(tested).sum::<usize>()) / 4
    }
}

impl Space for GroundSpace {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn expand(&self, states: &[u64], out: &mut Successors) -> Result<(), Halt> {
        out.clear();
        let mut codes = Vec::new();
        for state in states.chunks_exact(self.shape.words) {
            codes.clear();
            codes.extend(self.derived.ground.each_code(state));
            for rule in
                self.index.candidates(|var| codes[var]).map(|at| &self.rules[at]).filter(|rule| rule.applies(&codes))
            {
                let first = out.states.len();
                out.states.extend_from_slice(state);
                rule.written(&codes).for_each(|(var, code)| {
                    self.derived.ground.variables[var].bits.write(&mut out.states[first..], code)
                });
                out.costs.extend(self.shape.step_cost.is_none().then_some(rule.cost));
            }
            out.ends.push((out.states.len() / self.shape.words) as u32);
        }
        Ok(())
    }

    /// It tells goals from other states, and has no objective.
    fn measure(&self, _: Measure, states: &[u64], out: &mut Vec<i64>) -> Result<(), Halt> {
        *out = states
            .chunks_exact(self.shape.words)
            .map(|state| self.derived.ground.is_goal(state, |_, _| false).into())
            .collect();
        Ok(())
    }
}
