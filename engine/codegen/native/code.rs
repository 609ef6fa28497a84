//! The code of one routine, and the calls of it.
#![allow(unsafe_code)]

use super::Function;
use super::convention::{Output, frame};
use crate::codegen::ir::{Routine, Stmt};
use crate::lang::Span;
use crate::search::Successors;
use crate::search::sweep::{Call, Stopped};
use std::sync::{Arc, OnceLock};

pub struct Code {
    function: Function,
    output: Output,
    routine: Routine,
    /// The place of each bail, by its number.
    pub bails: Vec<Span>,
    data_length: usize,
    /// The same routine in the output `Unseen`, once that is asked for.
    unseen_only: OnceLock<Option<Box<Code>>>,
}

/// What a routine reads beside the states.
#[derive(Clone)]
pub struct Data {
    pub tables: Arc<Vec<u8>>,
    pub inputs: Vec<u64>,
}

/// Whether the statements write only what the output has room for, and all of it.
fn writes_as(body: &[Stmt], output: Output) -> bool {
    body.iter().all(|stmt| match stmt {
        Stmt::Block(inner) | Stmt::Loop(_, inner) => writes_as(inner, output),
        Stmt::Emit(_, cost) => output == Output::Unseen || output == Output::Successors { with_costs: cost.is_some() },
        Stmt::Yield(_) => matches!(output, Output::Numbers | Output::Swept),
        Stmt::Fetch { .. } | Stmt::Store { .. } | Stmt::Count => output == Output::Swept,
        Stmt::Require(_) | Stmt::Expect(_) | Stmt::Bail(_, _) | Stmt::Until(_) => true,
    })
}

fn lend(frame: &mut [usize; frame::WORDS], array: usize, words: &mut [u64]) {
    (frame[frame::MASKS[array]], frame[frame::ARRAYS[array]]) =
        ((1 << words.len().ilog2()) - 1, words.as_mut_ptr().expose_provenance());
}

impl Code {
    pub fn compile(routine: &Routine, output: Output) -> Result<Code, String> {
        assert!(
            writes_as(&routine.body, output) && routine.words > 0 && (output != Output::Unseen || routine.words == 1)
        );
        if routine.data_length() > i32::MAX as usize {
            return Err("its tables are too large".to_owned());
        }
        let (function, bails) = Function::compile(routine, output)?;
        Ok(Code {
            function,
            output,
            routine: routine.clone(),
            bails,
            unseen_only: OnceLock::new(),
            data_length: routine.data_length(),
        })
    }

    pub fn size(&self) -> usize {
        self.routine.size()
    }

    #[inline]
    pub fn unseen_only(&self, is_affordable: impl Fn(&Routine) -> bool) -> Option<&Code> {
        let compile =
            || is_affordable(&self.routine).then(|| Code::compile(&self.routine, Output::Unseen).ok().map(Box::new));
        self.unseen_only.get_or_init(|| compile().flatten()).as_deref()
    }

    #[inline]
    fn frame(&self, data: &Data, states: &[u64], next: usize) -> [usize; frame::WORDS] {
        assert!(data.tables.len() >= self.data_length && next * self.routine.words <= states.len());
        let mut frame = [0; frame::WORDS];
        frame[frame::STATES] = states.as_ptr().expose_provenance();
        frame[frame::DATA] = data.tables.as_ptr().expose_provenance();
        let inputs = if data.inputs.is_empty() { &[0] } else { &data.inputs[..] };
        (frame[frame::INPUTS], frame[frame::LAST_INPUT]) = (inputs.as_ptr().expose_provenance(), inputs.len() - 1);
        (frame[frame::NEXT], frame[frame::COUNT]) = (next, states.len() / self.routine.words);
        frame
    }

    /// Appends the successors of the states that `out` has none for yet, as far as it can, and says why it stopped.
    #[inline]
    pub fn expand(&self, data: &Data, states: &[u64], mut seen: Option<&mut [u64]>, out: &mut Successors) -> i64 {
        assert!(self.output.has_states() && (self.output == Output::Unseen) == seen.is_some());
        let with_costs = self.output == Output::Successors { with_costs: true };
        let (mut frame, produced) =
            (self.frame(data, states, out.ends.len()), out.ends.last().map_or(0, |&end| end as usize));
        assert!(out.states.len() == produced * self.routine.words && (!with_costs || out.costs.len() == produced));
        let capacity = (out.states.capacity() / self.routine.words).min(u32::MAX as usize);
        out.ends.reserve(frame[frame::COUNT] - out.ends.len());
        out.costs.reserve(if with_costs { capacity - produced } else { 0 });
        frame[frame::OUT] = out.states.as_mut_ptr().expose_provenance();
        frame[frame::COSTS] = out.costs.as_mut_ptr().expose_provenance();
        frame[frame::ENDS] = out.ends.as_mut_ptr().expose_provenance();
        (frame[frame::PRODUCED], frame[frame::CAPACITY]) = (produced, capacity);
        if let Some(seen) = &mut seen {
            lend(&mut frame, 0, seen);
        }
        // SAFETY: the code reads only within `states` and `data`, masks each index into `seen`, writes an end for each state that it finishes, and
        // writes successors and costs only below `capacity`, with no gap (see either generator). All of that room was reserved
        // above, so the lengths set here cover initialised memory.
        let status = unsafe {
            let status = (self.function.entry)(frame.as_mut_ptr());
            out.ends.set_len(frame[frame::NEXT]);
            out.states.set_len(frame[frame::PRODUCED] * self.routine.words);
            out.costs.set_len(if with_costs { frame[frame::PRODUCED] } else { 0 });
            status
        };
        // A state that was left unfinished must leave no trace.
        let finished = out.ends.last().map_or(0, |&end| end as usize);
        if let Some(seen) = seen {
            out.states[finished..].iter().for_each(|&state| seen[(state >> 6) as usize] &= !(1 << (state & 63)));
        }
        out.states.truncate(finished * self.routine.words);
        out.costs.truncate(finished);
        status
    }

    /// See `Fused::run`.
    pub fn sweep(&self, data: &Data, Call { words, marks, arrays, .. }: Call, next: usize) -> Stopped {
        let mut frame = self.frame(data, words, next);
        assert!(self.output == Output::Swept && marks.len() >= frame[frame::COUNT]);
        frame[frame::OUT] = marks.as_mut_ptr().expose_provenance();
        arrays.into_iter().enumerate().for_each(|(array, words)| lend(&mut frame, array, words));
        // SAFETY: the code reads only within `words` and `data`, masks each index into an array, and writes only the mark of each key.
        unsafe { (self.function.entry)(frame.as_mut_ptr()) };
        let moves = frame[frame::PRODUCED];
        Stopped { at: frame[frame::NEXT], moves, begun: moves - frame[frame::FINISHED] }
    }

    /// Fills `out` from `next` on, as far as it can. Gives why it stopped, and where.
    #[inline]
    pub fn measure(&self, data: &Data, states: &[u64], next: usize, out: &mut [i64]) -> (i64, usize) {
        let mut frame = self.frame(data, states, next);
        assert!(self.output == Output::Numbers && out.len() >= frame[frame::COUNT]);
        frame[frame::OUT] = out.as_mut_ptr().expose_provenance();
        // SAFETY: the code reads only within `states` and `data`, and writes only the entry of `out` for each state.
        (unsafe { (self.function.entry)(frame.as_mut_ptr()) }, frame[frame::NEXT])
    }
}
