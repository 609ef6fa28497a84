//! Code that the cases of an input share.
//!
//! Cases with one board and one layout are a family. Its first is compiled with all its constants built in. Once a
//! constant has been seen to differ within the family, the code is given it as an input, and so serves all the rest.

use super::Compiled;
use super::code::{Code, Data};
use super::convention::Output;
use super::tiered::Account;
use crate::codegen::Interpreter;
use crate::codegen::ir::{Routine, Specialization};
use crate::codegen::lower::inputs::{Input, words_of};
use crate::codegen::lower::{Lowering, lower, lower_sweep};
use crate::lang::{Cases, Value, are_same};
use crate::limits::{Budget, locked};
use crate::model::{Problem, StateForm, Task};
use crate::search::sweep::Pass;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// The most routines that are kept for later cases.
const CACHED_ROUTINES: usize = 64;
/// For a task: the most families that are kept, of those with one member and of all, and the most bytes of their code.
const LONE_FAMILIES: usize = 256;
const CACHED_FAMILIES: usize = 4096;
const CACHED_BYTES: usize = 12 << 20;
/// The most versions of a family's code, each for inputs of other forms.
const MAX_VERSIONS: usize = 8;
/// A case with more states gains more by code of its own than that costs.
const MANY_STATES: u64 = 50_000;
/// With more families than this, they gain more by sharing machine code than by its being exact.
const FEW_FAMILIES: usize = 4;
/// What Cranelift takes. It looks at no limits, so it is not begun without that much to spare.
const BYTES_AN_INSTRUCTION: usize = 2560;
const TIME_AN_INSTRUCTION: Duration = Duration::from_micros(8);

#[derive(Default)]
pub struct CodeCache {
    routines: Mutex<FxHashMap<(Routine, Output), Arc<Code>>>,
    /// By task.
    families: [Mutex<Families>; Task::ALL.len()],
    pub(super) accounts: [Mutex<Account>; Task::ALL.len()],
    /// The states of the case that ended last, which is the best guess at those of the next.
    pub(super) latest_states: AtomicU64,
}

#[derive(Default)]
struct Families {
    by_form: FxHashMap<StateForm, Family>,
    bytes: usize,
    /// Since those with one member were last dropped.
    new_families: usize,
}

#[derive(Default)]
struct Family {
    first_case: usize,
    has_several: bool,
    /// The constants that every member has had alike, and those that have differed.
    common: Vec<(usize, Value)>,
    varying: Vec<usize>,
    /// Each is right for as long as `varying` stays as it is. `Err` says why there is no code.
    versions: Vec<Result<Arc<Version>, String>>,
}

struct Version {
    code: Arc<Code>,
    tables: Arc<Vec<u8>>,
    inputs: Vec<Input>,
}

pub fn affords(routine: &Routine, budget: &Budget) -> bool {
    budget.affords(routine.size() * BYTES_AN_INSTRUCTION, TIME_AN_INSTRUCTION * routine.size() as u32)
}

impl Version {
    /// About what it adds to the cache. Its code counts if no other family has it.
    fn bytes(&self) -> usize {
        const CODE_BYTES: usize = 16 << 10;
        self.tables.len() + if Arc::strong_count(&self.code) <= 2 { CODE_BYTES } else { 0 }
    }

    fn given(&self, Interpreter { problem, budget }: &Interpreter) -> Option<Compiled> {
        let inputs =
            if self.inputs.is_empty() { Vec::new() } else { words_of(&self.inputs, &mut problem.machine(budget))? };
        Some(Compiled::new(self.code.clone(), Data { tables: self.tables.clone(), inputs }))
    }
}

impl Families {
    /// The family of a case, with the case taken into it.
    fn of(&mut self, problem: &Problem, task: Task) -> &mut Family {
        if self.by_form.len() > CACHED_FAMILIES || self.bytes > CACHED_BYTES && self.by_form.len() > 1 {
            *self = Families::default();
        }
        if self.new_families > LONE_FAMILIES {
            self.by_form.retain(|_, family| family.has_several);
            self.new_families = 0;
        }
        let values = &problem.case.constants.values;
        let family = self.by_form.entry(StateForm::new(problem)).or_insert_with(|| {
            self.new_families += 1;
            let read = problem.rule_facts.constants_read[task as usize].iter();
            Family {
                common: read.map(|&at| (at, values[at].clone())).collect(),
                first_case: problem.case.number,
                ..Family::default()
            }
        });
        family.has_several |= family.first_case != problem.case.number;
        for (constant, _) in family.common.extract_if(.., |(at, value)| !are_same(value, &values[*at])) {
            family.varying.push(constant);
            family.versions.clear();
        }
        family
    }
}

impl CodeCache {
    fn expects_many_states(&self) -> bool {
        self.latest_states.load(Relaxed) > MANY_STATES
    }

    /// What an earlier case has left for this one.
    pub(super) fn shared(&self, interpreter: &Interpreter, task: Task) -> Option<Result<Compiled, String>> {
        if interpreter.problem.spec.cases == Cases::One {
            return None;
        }
        let mut families = locked(&self.families[task as usize]);
        let family = families.of(interpreter.problem, task);
        let is_exact = family.varying.is_empty();
        let versions = (is_exact || !self.expects_many_states()).then(|| family.versions.clone())?;
        drop(families);
        versions.into_iter().find_map(|version| match version {
            Ok(version) => version.given(interpreter).map(Ok),
            Err(why) => is_exact.then_some(Err(why)),
        })
    }

    /// Compiles the task within the budget, for the whole family if that pays. `Err` says why it is left to the interpreter.
    pub(super) fn compile(&self, interpreter: &Interpreter, task: Task, budget: &Budget) -> Result<Compiled, String> {
        let (problem, families) = (interpreter.problem, || locked(&self.families[task as usize]));
        let given = |version: &Version| version.given(interpreter).ok_or_else(|| "its inputs changed".to_owned());
        if problem.spec.cases == Cases::One {
            return given(&self.version(interpreter, task, Specialization::ToCase, &[], budget)?);
        }
        let (varying, may_add, family_count) = {
            let mut families = families();
            let family = families.of(problem, task);
            let may_add = family.versions.len() < MAX_VERSIONS && family.versions.iter().all(Result::is_ok);
            (family.varying.clone(), may_add, families.by_form.len())
        };
        if varying.is_empty() || may_add && !self.expects_many_states() {
            let specialization =
                if family_count <= FEW_FAMILIES { Specialization::ToCase } else { Specialization::ToForm };
            let version = self.version(interpreter, task, specialization, &varying, budget).map(Arc::new);
            let mut families = families();
            let family = families.of(problem, task);
            // A case that ran out of time or memory says nothing of the next.
            let is_wanted = family.varying == varying && (family.has_several || family_count <= FEW_FAMILIES);
            if is_wanted && (version.is_ok() || budget.poll().is_ok()) {
                family.versions.push(version.clone());
                families.bytes += version.as_ref().map_or(0, |version| version.bytes());
            }
            match version.and_then(|version| given(&version)) {
                Err(_) if !varying.is_empty() => {}
                result => return result,
            }
        }
        given(&self.version(interpreter, task, Specialization::ToForm, &[], budget)?)
    }

    fn version(
        &self,
        interpreter: &Interpreter,
        task: Task,
        specialization: Specialization,
        varying: &[usize],
        budget: &Budget,
    ) -> Result<Version, String> {
        let lowering = lower(interpreter.problem, task, specialization, varying, budget)?;
        let with_costs = interpreter.problem.gives_costs(task);
        let output = if task.gives_states() { Output::Successors { with_costs } } else { Output::Numbers };
        let code = self.code(lowering.routine, output, interpreter.budget)?;
        Ok(Version { code, tables: Arc::new(lowering.tables), inputs: lowering.inputs })
    }

    pub(super) fn fused(&self, Interpreter { problem, budget }: &Interpreter, pass: Pass) -> Result<Compiled, String> {
        let Lowering { routine, tables, .. } = lower_sweep(problem, pass, budget)?;
        let data = Data { tables: Arc::new(tables), inputs: vec![0; 2] };
        Ok(Compiled::new(self.code(routine, Output::Swept, budget)?, data))
    }

    fn code(&self, routine: Routine, output: Output, budget: &Budget) -> Result<Arc<Code>, String> {
        let (key, cache) = ((routine, output), || locked(&self.routines));
        if let Some(code) = cache().get(&key) {
            return Ok(code.clone());
        }
        if !affords(&key.0, budget) {
            return Err("compiling would take more time or memory than is left".to_owned());
        }
        let code = Arc::new(Code::compile(&key.0, output)?);
        let mut cache = cache();
        if cache.len() >= CACHED_ROUTINES {
            cache.clear();
        }
        cache.insert(key, code.clone());
        Ok(code)
    }
}
