//! The operations of the IR as WebAssembly instructions.

use crate::codegen::ir::{Binary, Unary};
use wasm_encoder::{Function, InstructionSink, ValType};

/// The index of the function of `multiply_high`.
const MULTIPLY_HIGH: u32 = 1;

/// Pushes one half of a local.
type Half = fn(&mut InstructionSink, u32);

pub fn unary(code: &mut InstructionSink, op: Unary) {
    match op {
        Unary::TrailingZeros => code.i64_ctz(),
        Unary::LeadingZeros => code.i64_clz(),
        Unary::Ones => code.i64_popcnt(),
    };
}

pub fn is_comparison(op: Binary) -> bool {
    matches!(op, Binary::Eq | Binary::Ne | Binary::Lt | Binary::Le | Binary::Below | Binary::NotBelow)
}

/// A comparison gives an `i32`. `Min` and `Max` give the test for a `select`, and `Quotient` traps on 0.
pub fn binary(code: &mut InstructionSink, op: Binary) {
    match op {
        Binary::Add => code.i64_add(),
        Binary::Sub => code.i64_sub(),
        Binary::Mul => code.i64_mul(),
        Binary::MulHigh => code.call(MULTIPLY_HIGH),
        Binary::Quotient => code.i64_div_u(),
        Binary::And => code.i64_and(),
        Binary::Or => code.i64_or(),
        Binary::Xor => code.i64_xor(),
        Binary::Shl => code.i64_shl(),
        Binary::Shr => code.i64_shr_u(),
        Binary::Sar => code.i64_shr_s(),
        Binary::Eq => code.i64_eq(),
        Binary::Ne => code.i64_ne(),
        Binary::Lt | Binary::Min => code.i64_lt_s(),
        Binary::Max => code.i64_gt_s(),
        Binary::Le => code.i64_le_s(),
        Binary::Below => code.i64_lt_u(),
        Binary::NotBelow => code.i64_ge_u(),
    };
}

/// The high word of a signed product, by long multiplication of halves. The upper halves are signed.
pub fn multiply_high() -> Function {
    const LOWER: i64 = 0xffff_ffff;
    let (a, b, middle) = (0, 1, 2);
    let upper: Half = |code, local| _ = code.local_get(local).i64_const(32).i64_shr_s();
    let lower: Half = |code, local| _ = code.local_get(local).i64_const(LOWER).i64_and();
    let mut function = Function::new([(1, ValType::I64)]);
    let code = &mut function.instructions();
    let product = |code: &mut InstructionSink, [of_a, of_b]: [Half; 2]| {
        of_a(code, a);
        of_b(code, b);
        code.i64_mul();
    };
    product(code, [lower, lower]);
    code.i64_const(32).i64_shr_u();
    product(code, [upper, lower]);
    code.i64_add().local_set(middle);
    product(code, [lower, upper]);
    lower(code, middle);
    code.i64_add().i64_const(32).i64_shr_s();
    upper(code, middle);
    product(code, [upper, upper]);
    code.i64_add().i64_add().end();
    function
}
