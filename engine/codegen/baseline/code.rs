//! Machine code for one program: compiling it, keeping it for other cases, calling it and freeing it.
#![allow(unsafe_code)]

use super::codegen::{Linkage, generate};
use super::host::Host;
use super::lifetimes::Lifetimes;
use crate::codegen::middle::{FAILED, Program, Service};
use crate::codegen::native::isa_for;
use crate::limits::{Budget, locked};
use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const KEPT_PROGRAMS: usize = 64;
/// What Cranelift takes. It looks at no limits, so it is not begun without that much to spare.
const BYTES_A_STATEMENT: usize = 2560;
const TIME_A_STATEMENT: Duration = Duration::from_micros(10);
const SERVICES: [Service; 7] =
    [Service::Grow, Service::Move, Service::Poll, Service::Request, Service::Print, Service::Emit, Service::Reached];

/// What every function is given first. The code reads the first two words.
#[repr(C)]
struct Frame<'f, 'h, 'm> {
    heap: *mut u64,
    /// The heap has a power of two words, and this is one less.
    mask: usize,
    host: &'f mut Host<'h, 'm>,
}

type EntryPoint = unsafe extern "C" fn(*mut Frame) -> i64;

pub struct Code {
    /// Owns the memory that `entry` points into.
    module: Mutex<Option<JITModule>>,
    entry: EntryPoint,
}

impl Frame<'_, '_, '_> {
    fn point_at_heap(&mut self) {
        let words = &mut *self.host.memory.words;
        (self.heap, self.mask) = (words.as_mut_ptr(), (1 << words.len().ilog2()) - 1);
    }
}

extern "C" fn serve(frame: &mut Frame, service: usize, first: i64, second: i64, third: i64) -> i64 {
    let result = frame.host.serve(SERVICES[service], [first, second, third]);
    frame.point_at_heap();
    result.unwrap_or(FAILED)
}

impl Code {
    /// The same program is compiled once, for all the cases that lower to it.
    pub fn of(program: Program, budget: &Budget) -> Result<Arc<Code>, String> {
        static KEPT: Mutex<Vec<(Program, Arc<Code>)>> = Mutex::new(Vec::new());
        if let Some((_, code)) = locked(&KEPT).iter().find(|(own, _)| *own == program) {
            return Ok(code.clone());
        }
        let (code, mut kept) = (Arc::new(Code::compile(&program, budget)?), locked(&KEPT));
        kept.insert(0, (program, code.clone()));
        kept.truncate(KEPT_PROGRAMS);
        Ok(code)
    }

    fn compile(program: &Program, budget: &Budget) -> Result<Code, String> {
        let mut module = JITModule::new(JITBuilder::with_isa(isa_for(true)?.clone(), default_libcall_names()));
        let (mut context, mut scratch, mut defined) =
            (module.make_context(), FunctionBuilderContext::new(), Vec::new());
        let signature = |module: &JITModule, words: usize| {
            let mut signature = module.make_signature();
            (signature.params, signature.returns) = (vec![AbiParam::new(I64); 1 + words], vec![AbiParam::new(I64)]);
            signature
        };
        for function in &program.functions {
            let lifetimes = &Lifetimes::of(function);
            let bytes = lifetimes.statements.saturating_mul(BYTES_A_STATEMENT + 4 * lifetimes.lasting());
            if !budget.affords(bytes, TIME_A_STATEMENT * lifetimes.statements as u32) {
                return Err("compiling would take more time or memory than is left".to_owned());
            }
            context.func.signature = signature(&module, function.parameters as usize);
            let linkage = Linkage {
                functions: defined.iter().map(|&id| module.declare_func_in_func(id, &mut context.func)).collect(),
                serve: (context.func.import_signature(signature(&module, 4)), (serve as *const ()).expose_provenance()),
            };
            let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
            generate(&mut builder, function, lifetimes, linkage);
            builder.finalize(module.target_config());
            let id = module.declare_anonymous_function(&context.func.signature).map_err(|error| error.to_string())?;
            module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
            module.clear_context(&mut context);
            defined.push(id);
        }
        module.finalize_definitions().map_err(|error| error.to_string())?;
        let last = defined.last().filter(|_| program.functions[defined.len() - 1].parameters == 0);
        let address = module.get_finalized_function(*last.ok_or("the program has no entry")?);
        // SAFETY: the function was just defined with this signature, in the host's default calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(address) };
        Ok(Code { module: Mutex::new(Some(module)), entry })
    }

    /// `None` if the program fails.
    #[inline]
    pub fn run(&self, host: &mut Host) -> Option<i64> {
        let mut frame = Frame { heap: std::ptr::null_mut(), mask: 0, host };
        frame.point_at_heap();
        // SAFETY: the code masks every address, and reads `heap` and `mask` again after each call, so it stays within the
        // heap whatever the program says. It passes the frame on only to its own functions and to `serve`.
        Some(unsafe { (self.entry)(&raw mut frame) }).filter(|&result| result != FAILED)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: `entry` is called only through `&self`, so no call is running and none can follow.
            unsafe { module.free_memory() }
        }
    }
}
