//! Program to space.

mod interpreter;

pub use interpreter::{Interpreter, measured, step_cost};

use crate::compile::Program;
use crate::limits::Budget;
#[derive(Default)]
pub struct CodeCache;
pub type Rules<'p> = Interpreter<'p>;
impl<'p> Interpreter<'p> {
    pub fn interpreted(program: &'p Program<'p>, budget: &'p Budget) -> Self {
        Self::new(program, budget)
    }
    pub fn native(_: &'p Program<'p>, _: &'p Budget, _: &CodeCache) -> Result<Self, crate::limits::Halt> {
        Err(crate::source::Diagnostic::error("there is no native back end").into())
    }
    pub fn adaptive(program: &'p Program<'p>, budget: &'p Budget, _: &CodeCache) -> Self {
        Self::new(program, budget)
    }
    pub fn name(&self) -> &'static str {
        "interpreter"
    }
    pub fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
    pub fn compile_time(&self) -> std::time::Duration {
        Default::default()
    }
}
