//! The `let`s that read no input, such as a list of primes, which need not be worked out again for each case.

use crate::lang::{Board, Setup, Spec, Value};

pub struct Lasting {
    /// By constant: whether it depends on nothing but parameters and the board.
    is_lasting: Vec<bool>,
    /// By constant: its latest value, and the board that it was worked out on.
    latest: Vec<Option<(Option<Board>, Value)>>,
}

impl Lasting {
    pub fn of(spec: &Spec) -> Lasting {
        let mut is_lasting = vec![false; spec.constants.len()];
        spec.params.values().for_each(|param| is_lasting[param.constant] = true);
        for step in &spec.setup {
            let Setup::Let { constant, value } = step else { continue };
            let mut read = Vec::new();
            value.constants_read(&mut read);
            is_lasting[*constant] = read.iter().all(|&other| is_lasting[other]);
        }
        Lasting { is_lasting, latest: vec![None; spec.constants.len()] }
    }

    pub fn get(&self, constant: usize, board: Option<Board>) -> Option<Value> {
        self.latest[constant].as_ref().filter(|(own, _)| *own == board).map(|(_, value)| value.clone())
    }

    pub fn keep(&mut self, constant: usize, board: Option<Board>, value: &Value) {
        self.latest[constant] = self.is_lasting[constant].then(|| (board, value.clone()));
    }
}
