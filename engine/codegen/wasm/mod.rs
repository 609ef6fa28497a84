//! A routine as WebAssembly, for where the engine is WebAssembly itself. Its module shares the engine's memory, and
//! whoever embeds the engine puts its function in the engine's table.
#![allow(unsafe_code)]

mod generator;
mod operations;

use super::Interpreter;
use super::ir::{Node, Routine};
use super::native::convention::{EntryPoint, Output};
use crate::lang::Span;
use crate::limits::Halt;
use crate::model::Task;
use crate::search::Successors;
use std::convert::Infallible;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, FunctionSection, ImportSection, MemoryType, Module, TypeSection, ValType,
};

static LINKER: OnceLock<Linker> = OnceLock::new();

/// How a program that is WebAssembly lets the engine compile rules. Without one, they are interpreted.
#[derive(Clone, Copy, Debug)]
pub struct Linker {
    /// Instantiates a module with this program's memory as its import `engine.memory`, puts its export `run` in this
    /// program's table of functions, and gives its index there. 0 says that it could not.
    pub link: fn(&[u8]) -> usize,
    /// Frees that index.
    pub unlink: fn(usize),
}

impl Linker {
    /// Makes this the linker, unless there is one.
    ///
    /// # Safety
    ///
    /// `link` must do just as it says, since the engine calls what stands at the index.
    pub unsafe fn install(self) {
        LINKER.get_or_init(|| self);
    }

    fn installed() -> Result<&'static Linker, &'static str> {
        LINKER.get().filter(|_| cfg!(target_arch = "wasm32")).ok_or("it has no linker for WebAssembly")
    }
}

pub struct Function {
    pub entry: EntryPoint,
    /// The code has this address built in. A memory that is not shared has one thread, so no two calls overlap.
    _arrays: Box<[AtomicU64]>,
}

impl Function {
    pub fn require_support() -> Result<(), &'static str> {
        Linker::installed().map(drop)
    }

    /// With the place of each bail, by its number.
    pub fn compile(routine: &Routine, output: Output) -> Result<(Function, Vec<Span>), String> {
        let linker = Linker::installed()?;
        let words = |node: &Node| if let Node::Array { length, .. } = node { 0..*length.max(&1) } else { 0..0 };
        let arrays: Box<[AtomicU64]> = routine.nodes.iter().flat_map(words).map(|_| AtomicU64::new(0)).collect();
        let (body, bails) = generator::generate(routine, output, arrays.as_ptr().expose_provenance());
        let index = (linker.link)(&module(&body));
        if index == 0 {
            return Err("its WebAssembly was refused".to_owned());
        }
        // SAFETY: in WebAssembly a pointer to a function is its index in the table, where the linker has put one of this type.
        let entry = unsafe { std::mem::transmute::<usize, EntryPoint>(index) };
        Ok((Function { entry, _arrays: arrays }, bails))
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        LINKER.get().into_iter().for_each(|linker| (linker.unlink)(self.entry as usize));
    }
}

/// Function 0 is the routine, and `operations::MULTIPLY_HIGH` follows it.
fn module(routine: &wasm_encoder::Function) -> Vec<u8> {
    let mut types = TypeSection::new();
    types.ty().function([ValType::I32], [ValType::I64]);
    types.ty().function([ValType::I64; 2], [ValType::I64]);
    let memory = MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let mut module = Module::new();
    module
        .section(&types)
        .section(ImportSection::new().import("engine", "memory", memory))
        .section(FunctionSection::new().function(0).function(1))
        .section(ExportSection::new().export("run", ExportKind::Func, 0))
        .section(CodeSection::new().function(routine).function(&operations::multiply_high()));
    module.finish()
}

/// The baseline tier is made by Cranelift alone, so here its type has no values.
pub struct CompiledTask<'p> {
    never: &'p Infallible,
    pub failures: AtomicU64,
}

impl CompiledTask<'_> {
    pub fn new(_: Interpreter, _: Task) -> Result<Self, String> {
        Err("WebAssembly has only specialised code".to_owned())
    }

    pub fn successors(&self, _: &[u64], _: &mut Successors) -> Result<(), Halt> {
        match *self.never {}
    }

    pub fn numbers(&self, _: &[u64], _: &mut Vec<i64>) -> Result<(), Halt> {
        match *self.never {}
    }
}
