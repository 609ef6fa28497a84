//! Finds where each variable's life ends, so that another can take its place. Cranelift keeps a table of all blocks for
//! each of its variables, which without that takes memory of the square of a function's length.

use crate::codegen::middle::{Function, Operation, Stmt, Word};

#[derive(Clone, Copy, PartialEq)]
enum Life {
    Unmet,
    /// It was first met where it is set, in a list of statements that is open, or that has ended.
    Open,
    Closed,
    /// It is met elsewhere too, so it lasts for the whole function.
    Whole,
}

pub struct Lifetimes {
    lives: Vec<Life>,
    last_uses: Vec<usize>,
    /// Statements are numbered from 1, as they begin.
    pub statements: usize,
}

impl Lifetimes {
    pub fn of(function: &Function) -> Lifetimes {
        let count = function.variables as usize;
        let mut found = Lifetimes { lives: vec![Life::Unmet; count], last_uses: vec![0; count], statements: 0 };
        found.lives[..function.parameters as usize].fill(Life::Whole);
        found.list(&function.body);
        found.meet(function.result);
        found
    }

    /// The last statement that has it, if its value is dead from then until it is next set.
    pub fn end(&self, variable: u32) -> Option<usize> {
        (self.lives[variable as usize] != Life::Whole).then(|| self.last_uses[variable as usize])
    }

    pub fn lasting(&self) -> usize {
        self.lives.iter().filter(|life| **life == Life::Whole).count()
    }

    fn meet(&mut self, word: Word) {
        let Word::Variable(variable) = word else { return };
        let life = &mut self.lives[variable as usize];
        *life = if *life == Life::Open { Life::Open } else { Life::Whole };
        self.last_uses[variable as usize] = self.statements;
    }

    fn list(&mut self, body: &[Stmt]) {
        let mut opened = Vec::new();
        for stmt in body {
            self.statements += 1;
            match stmt {
                Stmt::Set(variable, operation) => {
                    operands(operation).into_iter().for_each(|word| self.meet(word));
                    if self.lives[*variable as usize] == Life::Unmet {
                        self.lives[*variable as usize] = Life::Open;
                        opened.push(*variable as usize);
                    }
                    self.meet(Word::Variable(*variable));
                }
                Stmt::Store(address, _, word) => [address, word].into_iter().for_each(|&word| self.meet(word)),
                Stmt::If(test, then, otherwise) => {
                    self.meet(*test);
                    self.list(then);
                    self.list(otherwise);
                }
                Stmt::Block(_, inner) | Stmt::Loop(inner) => self.list(inner),
                Stmt::Leave(_) | Stmt::Fail | Stmt::Source(..) => {}
            }
        }
        for variable in opened {
            let life = &mut self.lives[variable];
            *life = if *life == Life::Open { Life::Closed } else { *life };
        }
    }
}

fn operands(operation: &Operation) -> Vec<Word> {
    match *operation {
        Operation::Copy(a) | Operation::Unary(_, a) | Operation::Load(a, _) => vec![a],
        Operation::Binary(_, a, b) | Operation::Checked(_, a, b) => vec![a, b],
        Operation::Select(a, b, c) | Operation::Service(_, [a, b, c]) => vec![a, b, c],
        Operation::Call(_, ref words) | Operation::Runtime { arguments: ref words, .. } => words.clone(),
    }
}
