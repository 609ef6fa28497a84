//! A routine as machine code: compiling it with Cranelift, and freeing it.
#![allow(unsafe_code)]

use super::codegen::generate;
use super::convention::{EntryPoint, Output};
use crate::codegen::ir::Routine;
use crate::lang::Span;
use cranelift_codegen::ir::{AbiParam, types::I64};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use std::sync::{Mutex, OnceLock};

pub struct Function {
    /// Owns the memory that `entry` points into.
    module: Mutex<Option<JITModule>>,
    pub entry: EntryPoint,
}

/// The host's instruction set, or why Cranelift cannot compile for it. The word IR arrives optimised and scheduled, so
/// for that Cranelift's own passes would only cost time.
pub fn isa_for(optimizes: bool) -> Result<&'static OwnedTargetIsa, &'static str> {
    static HOST: [OnceLock<Result<OwnedTargetIsa, String>>; 2] = [const { OnceLock::new() }; 2];
    let detect = || {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [
            ("opt_level", if optimizes { "speed" } else { "none" }),
            ("enable_verifier", verifies),
            ("is_pic", "false"),
            ("unwind_info", "false"),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        if memmap2::MmapMut::map_anon(1).and_then(memmap2::MmapMut::make_exec).is_err() {
            return Err("the system does not let it make memory executable".to_owned());
        }
        let isa =
            cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())?;
        if isa.pointer_type() == I64 && cfg!(target_endian = "little") {
            Ok(isa)
        } else {
            Err("it is not a 64-bit little-endian machine".to_owned())
        }
    };
    HOST[usize::from(optimizes)].get_or_init(detect).as_ref().map_err(String::as_str)
}

impl Function {
    pub fn require_support() -> Result<(), &'static str> {
        isa_for(false).map(drop)
    }

    /// With the place of each bail, by its number.
    pub fn compile(routine: &Routine, output: Output) -> Result<(Function, Vec<Span>), String> {
        let mut module = JITModule::new(JITBuilder::with_isa(isa_for(false)?.clone(), default_libcall_names()));
        let mut context = module.make_context();
        context.func.signature.params.push(AbiParam::new(I64));
        context.func.signature.returns.push(AbiParam::new(I64));
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let bails = generate(&mut builder, routine, output);
        builder.finalize(module.target_config());
        let function = module.declare_anonymous_function(&context.func.signature).map_err(|error| error.to_string())?;
        module.define_function(function, &mut context).map_err(|error| format!("{error:?}"))?;
        module.finalize_definitions().map_err(|error| error.to_string())?;
        // SAFETY: the function was just defined with this signature, in the host's default calling convention.
        let entry = unsafe { std::mem::transmute::<*const u8, EntryPoint>(module.get_finalized_function(function)) };
        Ok((Function { module: Mutex::new(Some(module)), entry }, bails))
    }
}

impl Drop for Function {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: `entry` is called only while this is borrowed, so no call is running and none can follow.
            unsafe { module.free_memory() }
        }
    }
}
