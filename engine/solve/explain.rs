//! What is proved of a case, what is only claimed, and what will run.

use super::algorithms::Method;
use super::candidates::{Role, methods};
use super::plan::{Question, Wants};
use super::planner::{Ending, Planner, advice_on_unproved, described};
use super::replay::Walker;
use super::rewritten::{Rewriting, sorts_more};
use super::search::Search;
use super::{Algorithm, Shortcut, Solver};
use crate::lang::{Case, Evaluated, counted};
use crate::limits::{Budget, Halt};
use crate::model::derived::Statement;
use crate::model::{HintKind, Problem};
use crate::search::{DEAD, Heuristic, Space};

/// The steps allowed for the ground rules, and for searching to see which plan leads.
const GROUNDING_STEPS: u64 = 1 << 26;
const SEARCH_STEPS: f64 = 2e7;
/// For the ground rules of a case that is solved without them, where they would only be shown.
const SPARE_GROUNDING_STEPS: u64 = 1 << 21;
/// The tables that are shown for a case that is solved without any.
const TABLE_STEPS: f64 = 1e6;

pub struct Explanation {
    pub facts: Vec<Statement>,
    pub algorithm: &'static str,
    pub remarks: Vec<String>,
    /// The lines of the unproved hints that the plan leans on.
    pub assumes: Vec<usize>,
    pub warnings: Vec<crate::lang::Diagnostic>,
}

/// An error of rewritten rules is left to the spec's own.
fn unless_faulty<T>(result: Evaluated<T>) -> Evaluated<Option<T>> {
    if let Err(Halt::Fault(_)) = result { Ok(None) } else { result.map(Some) }
}

impl Solver {
    pub fn explain(&self, case: &Case, budget: &Budget) -> Evaluated<Explanation> {
        let problem = self.problem(case, budget)?;
        if self.spec.valuation.is_some() || self.spec.game.is_some() || self.spec.counts() {
            return self.explain_without_plan(&problem, budget);
        }
        let rewriting = self.rewritings(&problem).into_iter().next();
        if let Some(Rewriting { method: Method::Merged, solver, remark }) = &rewriting
            && let case = &case.for_rules(&solver.spec)
            && solver.problem(case, budget).is_ok_and(|merged| sorts_more(&merged, &problem))
            && let Some(mut merged) = unless_faulty(solver.explain(case, budget))?
        {
            merged.remarks.push(remark.clone());
            return Ok(Explanation { warnings: problem.cautions.clone(), ..merged });
        }
        let search = Search::new(
            self,
            &problem,
            budget,
            self.request(Wants::Cost),
            Walker::new(&problem, budget).start_states()?,
        )?;
        let (claims, quick) = search.examine_hints()?;
        let facts = search.facts(claims.trusted())?;
        let drops_starts = search.hopeful(&facts)?.len() < search.starts.len();
        let mut planner =
            Planner::new(&search, facts, claims.untrusted(), if quick.is_some() { 0.0 } else { SEARCH_STEPS });
        let ended = planner.run();
        let quick = quick.map(|(_, attempt)| attempt).filter(|_| self.options.algorithm == Algorithm::Auto);
        let is_cut_short = matches!(ended?, Ending::Unfinished) && quick.is_none();
        let attempt = quick.or(planner.leader.clone()).expect("a planner that has run has a leader");
        let grounding = if is_cut_short { GROUNDING_STEPS } else { SPARE_GROUNDING_STEPS };
        planner.learn(if planner.learned.version == 0 { TABLE_STEPS } else { 0.0 }, grounding);

        let mut remarks = attempt.plan.remarks();
        remarks.extend(is_cut_short.then(|| {
            "as the search goes on, tables grow, and the lead passes to any plan that measures better".to_owned()
        }));
        remarks.extend(planner.horizon.map(|horizon| {
            let how_far = if planner.learned.knowledge.is_some() {
                "what is derived holds only of cheap solutions"
            } else {
                "nothing that is derived is used"
            };
            format!("{how_far}, because {}", described(horizon, &self.spec.sources))
        }));
        if let Some(why) = planner.why_nothing_is_derived().filter(|_| planner.reason().is_none()) {
            remarks.push(why);
            remarks
                .extend((!is_cut_short).then(|| "the search soon settles this case, so it needs no proof".to_owned()));
        }
        let unproved = HintKind::lines(&planner.unproved_hints(), &self.spec);
        remarks.extend((!unproved.is_empty()).then(|| advice_on_unproved(&unproved)));
        let by_kernel = |(_, why)| format!("{why}, which `run` takes in place of this plan if the case fits it");
        remarks.extend(self.kernel().map(by_kernel));
        remarks.extend(rewriting.filter(|own| own.method != Method::Merged).map(|own| own.remark));
        remarks.extend(self.index_remarks());
        let mut facts = search.derived_statements(&planner)?;
        facts.extend(search.claimed_statements(&planner, &claims.standing));
        let (algorithm, assumes) = (attempt.plan.method.value.name(), search.assumed(&attempt, &claims, drops_starts));
        Ok(Explanation {
            facts,
            algorithm,
            remarks,
            assumes,
            warnings: [problem.cautions.clone(), claims.warnings, budget.take_warnings()].concat(),
        })
    }

    /// Values, games and counts take no hints and no bounds.
    fn explain_without_plan(&self, problem: &Problem, budget: &Budget) -> Evaluated<Explanation> {
        let (rules, mut walker) = (self.general_rules(problem, budget)?, Walker::new(problem, budget));
        let starts = walker.start_states()?;
        let derived = self.spec.valuation.is_none().then(|| self.game_symmetries(&rules, &starts, budget)).flatten();
        let mut facts = derived.map(|derived| derived.statements()).unwrap_or_default();
        facts.retain(|fact| fact.kind == "symmetry");
        let role = match (&self.spec.valuation, &self.spec.game) {
            (Some(_), _) => Role::Value,
            (_, Some(_)) => Role::Game,
            _ => Role::Count,
        };
        let methods = methods(role, &Question::new(rules.shape(), Wants::Cost, walker.move_cap()?), &self.options);
        let each = methods.iter().enumerate().map(|(at, method)| {
            format!("{}{}, if {}", if at == 0 { "" } else { "or else " }, method.value.name(), method.why)
        });
        Ok(Explanation {
            facts,
            algorithm: methods[0].value.name(),
            remarks: each.chain(self.index_remarks()).collect(),
            assumes: Vec::new(),
            warnings: problem.cautions.clone(),
        })
    }

    fn index_remarks(&self) -> impl Iterator<Item = String> {
        let (sources, is_on) = (&self.spec.sources, self.options.allows(Shortcut::Index));
        self.spec.indexed.iter().filter(move |_| is_on).map(|&span| {
            format!(
                "on line {}, the items of `{}` are looked up in an index",
                sources.line_of(span),
                sources.slice(span)
            )
        })
    }
}

impl Search<'_> {
    fn derived_statements(&self, planner: &Planner) -> Evaluated<Vec<Statement>> {
        let total = self
            .problem
            .rule_facts
            .total
            .and_then(|at| self.problem.spec.variables.get_index(at))
            .filter(|_| !self.solver.options.derives_nothing);
        let mut facts = Vec::from_iter(total.map(|(name, _)| {
            Statement::proved(
                "dominance",
                format!("`{name}` is a running total: of states that differ only in it, the best is enough"),
            )
        }));
        facts.extend(planner.learned.derived().map(|derived| derived.statements()).unwrap_or_default());
        facts.extend(
            planner.reason().map(|reason| Statement::proved("invariant", format!("there is no solution: {reason}"))),
        );
        let Some(derived) = planner.learned.derived() else { return Ok(facts) };
        if let Some(set) = derived.member_set() {
            let name = derived.ground.owners(set.parts.iter().copied()).concat();
            facts.push(Statement::proved(
                "bound",
                format!("a few members of {name} by themselves give a lower bound, and show dead states"),
            ));
        }
        let mut bounds = Vec::new();
        if let Some(bound) = &planner.learned.bound {
            bound.bounds(&self.starts, &mut bounds)?;
        }
        let at_start = bounds.into_iter().min().map(|least| match least {
            DEAD => "the tables show that no goal can be reached".to_owned(),
            least => format!("any solution costs at least {least}"),
        });
        facts.extend(
            at_start.into_iter().chain(planner.learned.bound_parts()).map(|text| Statement::proved("bound", text)),
        );
        Ok(facts)
    }

    /// The hints that are not refuted, and the members that are declared interchangeable.
    fn claimed_statements(&self, planner: &Planner, standing: &[HintKind]) -> Vec<Statement> {
        let (spec, mut statements) = (self.problem.spec, Vec::new());
        for &kind in standing {
            let (name, claim) = match kind {
                HintKind::Reversible => ("reversible", "every move can be undone"),
                HintKind::Bound => ("bound", "no solution costs less than this"),
                HintKind::Dead => ("dead", "no goal can be reached from such a state"),
                HintKind::Unsolvable => ("invariant", "no goal can be reached from such a start"),
                HintKind::Best => ("bound", "the objective gets no better than this"),
                HintKind::Symmetry => ("symmetry", "a state is as good as its images"),
                HintKind::Pattern => ("bound", "these patterns give a lower bound"),
            };
            let is_proved = planner.has_proved(kind);
            let text = |span| format!("the hint on line {} says that {claim}", spec.sources.line_of(span));
            statements.extend(kind.spans(&spec.hints).into_iter().map(|span| Statement {
                kind: name,
                is_proved,
                text: text(span),
            }));
        }
        for (name, stored) in spec.variables.keys().zip(&self.problem.layout.variables) {
            let members = stored.groups.iter().map(|group| group.members.len()).sum::<usize>();
            let text = format!("no rule can tell {} of `{name}` apart", counted(members, "interchangeable member"));
            statements.extend((members > 0).then(|| Statement::proved("symmetry", text)));
        }
        statements
    }
}
