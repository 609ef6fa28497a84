//! Holds the hints against a solution and some random walks.

use super::Claims;
use crate::lang::{Attempt, Evaluated, Expr, Span};
use crate::limits::Halt;
use crate::model::HintKind;
use crate::search::walk::Visit;
use crate::search::{Aim, DEAD, Measure, Solution, Space, Successors};
use crate::solve::replay::Walker;
use crate::solve::search::Search;
use indexmap::IndexSet;

/// A longer solution is not held against the hints.
const MAX_CHECKED_STATES: usize = 1 << 14;

/// The symmetry hint that gives a state its image of this number.
pub fn symmetry_giving(walker: &mut Walker, state: &[u64], image: usize) -> Evaluated<Option<Span>> {
    let mut made = 0;
    walker.load(state);
    for rule in &walker.problem.spec.hints.symmetries {
        walker.machine.transform(rule, &mut |_, attempt| {
            made += usize::from(matches!(attempt, Attempt::Made));
            Ok(())
        })?;
        if made > image {
            return Ok(Some(rule.span));
        }
    }
    Ok(None)
}

impl Search<'_> {
    pub(super) fn test_on_solution(&self, found: &Solution, claims: &mut Claims) -> Evaluated<()> {
        let (words, mut successors) = (self.rules.words(), Successors::default());
        if claims.standing.is_empty() || found.states.len() / words > MAX_CHECKED_STATES {
            return Ok(());
        }
        self.rules.expand(&found.states[..found.states.len().saturating_sub(words)], &mut successors)?;
        let mut walk: Vec<Visit> = found.states.chunks(words).map(|state| (state.to_vec(), 0)).collect();
        for (at, (state, cost)) in walk.iter_mut().skip(1).enumerate() {
            let ways = successors.of(at).filter(|&next| successors.state(next, words) == state);
            // Where states were merged, the move is not known, and no move costs more than the whole.
            *cost = ways
                .map(|next| successors.cost(next, self.question.shape.step_cost))
                .min()
                .or(self.question.shape.step_cost)
                .unwrap_or(found.cost);
        }
        self.test_on_way(&walk, claims)
    }

    pub(super) fn test_on_walks(&self, walks: &[Vec<Visit>], claims: &mut Claims) -> Evaluated<()> {
        let mut goals = Vec::new();
        for walk in walks {
            let states: Vec<u64> = walk.iter().flat_map(|(state, _)| state).copied().collect();
            self.rules.measure(Measure::Goal, &states, &mut goals)?;
            let end = if self.problem.spec.goal.is_some() {
                goals.iter().position(|&goal| goal != 0)
            } else {
                Some(walk.len() - 1)
            };
            end.map_or(Ok(()), |end| self.test_on_way(&walk[..=end], claims))?;
            if claims.stands(HintKind::Reversible) {
                self.test_undoing(walk, claims)?;
            }
            for (state, _) in walk.iter().step_by(3) {
                if claims.stands(HintKind::Symmetry) {
                    self.test_images(state, claims)?;
                }
            }
        }
        Ok(())
    }

    /// The way ends in a goal, so none of its states is dead, or farther from one than the rest of the way.
    fn test_on_way(&self, way: &[Visit], claims: &mut Claims) -> Evaluated<()> {
        let (hints, mut walker, mut left) = (&self.problem.spec.hints, Walker::new(self.problem, self.budget), 0u64);
        let Some((end, _)) = way.last() else { return Ok(()) };
        let reached = walker.number(crate::model::Task::Objective, end)?;
        for (at, (state, cost)) in way.iter().enumerate().rev() {
            walker.load(state);
            let tests = [
                (HintKind::Dead, &hints.dead[..]),
                (HintKind::Unsolvable, if at == 0 { &hints.unsolvable } else { &[] }),
                (HintKind::Bound, &hints.bounds),
                (HintKind::Best, hints.best.as_slice()),
            ];
            for (kind, hint) in tests.into_iter().flat_map(|(kind, hints)| hints.iter().map(move |hint| (kind, hint))) {
                if claims.stands(kind) {
                    let why = self
                        .objection(kind, hint, &mut walker, left, reached)
                        .map_err(|halt| self.problem.in_context(halt, "in a hint", state))?;
                    why.into_iter().for_each(|why| claims.refute(kind, Some(hint.span), why));
                }
            }
            left = left.saturating_add(*cost);
        }
        Ok(())
    }

    /// What is wrong with a hint in the walker's state, from which a way of this cost ends with this objective.
    fn objection(
        &self,
        kind: HintKind,
        hint: &Expr,
        walker: &mut Walker,
        cost: u64,
        reached: i64,
    ) -> Evaluated<Option<String>> {
        let despite = |claim: &str| format!("it says {claim}, where a goal can be reached at a cost of {cost}");
        Ok(match (kind, self.question.aim) {
            (HintKind::Best, Aim::Best { maximize, .. }) => {
                let best = walker.machine.int(hint)?;
                (best != reached && (best < reached) == maximize)
                    .then(|| format!("it says {best} at best, where {reached} can be reached"))
            }
            (HintKind::Bound, _) => match walker.machine.eval(hint)?.as_int().unwrap_or(DEAD) {
                DEAD => Some(despite("that there is no way")),
                bound => (bound > 0 && bound as u64 > cost).then(|| despite(&format!("at least {bound}"))),
            },
            _ => walker.machine.test(hint)?.then(|| despite("that there is no way")),
        })
    }

    fn test_undoing(&self, walk: &[Visit], claims: &mut Claims) -> Evaluated<()> {
        for two in walk.windows(2).filter(|two| two[0].0 != two[1].0) {
            let ((before, _), (after, cost)) = (&two[0], &two[1]);
            if !self.moves(after)?.iter().any(|(back, price)| back == before && price <= cost) {
                claims.refute(
                    HintKind::Reversible,
                    self.problem.spec.hints.reversible,
                    format!("no move undoes one that costs {cost}, at that cost"),
                );
            }
        }
        Ok(())
    }

    fn moves(&self, state: &[u64]) -> Evaluated<Vec<Visit>> {
        let mut successors = Successors::default();
        self.rules.expand(state, &mut successors)?;
        let visit =
            |at| (successors.state(at, state.len()).to_vec(), successors.cost(at, self.question.shape.step_cost));
        Ok(successors.of(0).map(visit).collect())
    }

    /// A state and its image must both be goals or neither, and have moves of the same costs to states that are images.
    fn test_images(&self, state: &[u64], claims: &mut Claims) -> Evaluated<()> {
        let (least, mut images, mut goals) = (
            |state: &[u64]| Ok::<_, Halt>(self.rules.orbit(state)?.into_iter().min()),
            Successors::default(),
            Vec::new(),
        );
        let mut behaviour = |state: &[u64]| {
            let (own, mut moves) = (least(state)?, IndexSet::new());
            for (next, cost) in self.moves(state)? {
                moves.extend(Some((least(&next)?, cost)).filter(|(next, _)| *next != own));
            }
            self.rules.measure(Measure::Goal, state, &mut goals).map(|()| (goals[0], moves))
        };
        self.rules.images(state, &mut images)?;
        let own = if images.states.is_empty() { return Ok(()) } else { behaviour(state)? };
        for (at, image) in images.states.chunks(state.len()).enumerate() {
            if behaviour(image)? != own {
                let span = symmetry_giving(&mut Walker::new(self.problem, self.budget), state, at)?;
                claims.refute(
                    HintKind::Symmetry,
                    span,
                    "a state and its image differ in their moves, or in being a goal".to_owned(),
                );
            }
        }
        Ok(())
    }
}
