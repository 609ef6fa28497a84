//! Decimals in and out. A number to print is a fraction, or is known to lie between two floats.

use super::{Evaluated, fault, unfit};
use crate::lang::{Diagnostic, Op, Value, counted, shortened};
use crate::limits::Budget;
use num_bigint::{BigInt, BigUint, Sign};

pub const DEFAULT_PLACES: i64 = 6;
const MAX_PLACES: i64 = 100;
/// Bounds that differ in the last digit, and yet lie within this part of a unit of it, are taken to hold the boundary.
const NEARNESS: f64 = 1e-4;

/// The two floats, as the language can hold them.
pub fn between(bounds: [f64; 2]) -> Value {
    Value::list(bounds.map(|bound| Value::Int(bound.to_bits() as i64)))
}

pub fn apply(op: Op, operands: &[&Value], budget: &Budget) -> Evaluated {
    let Some((Value::Int(places), number)) = operands.split_last() else { return unfit(operands) };
    if !(0..=MAX_PLACES).contains(places) {
        return fault(format!("a decimal has 0 to {MAX_PLACES} places, not {places}"));
    }
    let (places, rounds) = (*places as u32, op == Op::Rounded);
    let text = match number {
        [Value::Text(word)] => return Ok(Value::Int(scaled(word, places)?)),
        [Value::Int(_), Value::Int(0)] => return fault("division by zero".to_owned()),
        [Value::Int(above), Value::Int(below)] => {
            let above = BigInt::from(*above) * below.signum();
            written(&units(above, below.unsigned_abs().into(), places, rounds), places)
        }
        [Value::List(bounds)] if let [Value::Int(low), Value::Int(high)] = bounds[..] => {
            proved([low, high].map(|bits| f64::from_bits(bits as u64)), places, rounds, budget)?
        }
        _ => return unfit(operands),
    };
    Ok(Value::text(&text))
}

/// How many units of the last place a fraction has. Halves round away from zero.
fn units(above: BigInt, below: BigUint, places: u32, rounds: bool) -> BigInt {
    let (sign, above) = above.into_parts();
    let doubled = 2u8 * above * BigUint::from(10u8).pow(places) + &below * u8::from(rounds);
    BigInt::from_biguint(sign, doubled / (2u8 * below))
}

fn units_of_float(number: f64, places: u32, rounds: bool) -> BigInt {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let (biased, fraction) = (number.abs().to_bits() >> FRACTION_BITS, number.to_bits() & ((1 << FRACTION_BITS) - 1));
    let mantissa = BigInt::from(fraction | u64::from(biased > 0) << FRACTION_BITS) * number.signum() as i8;
    let exponent = biased.max(1) as i32 - (f64::MAX_EXP - 1) - FRACTION_BITS as i32;
    units(mantissa << exponent.max(0), BigUint::from(1u8) << (-exponent).max(0), places, rounds)
}

fn written(units: &BigInt, places: u32) -> String {
    let digits = format!("{:0>1$}", units.magnitude(), places as usize + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places as usize);
    format!(
        "{}{whole}{}{fraction}",
        if units.sign() == Sign::Minus { "-" } else { "" },
        if places > 0 { "." } else { "" }
    )
}

/// As many of the places as the bounds agree on.
fn proved(bounds @ [low, high]: [f64; 2], wanted: u32, rounds: bool, budget: &Budget) -> Evaluated<String> {
    if low == f64::INFINITY {
        return Ok("infinite".to_owned());
    }
    for places in (0..=wanted).rev().filter(|_| (high - low).is_finite()) {
        let [least, most] = bounds.map(|bound| units_of_float(bound, places, rounds));
        let text = written(if least.magnitude() > most.magnitude() { &least } else { &most }, places);
        if least != most && (high - low) * 10f64.powi(places as i32) > NEARNESS {
            continue;
        } else if places < wanted {
            let warning =
                Diagnostic::warning(format!("only {} of {text} can be proved", counted(places as usize, "place")));
            budget.warn(warning.note(format!("{wanted} were asked for")));
        }
        if least != most {
            let warning = Diagnostic::warning(format!("the last digit of {text} is not proved"));
            budget.warn(
                warning.note(format!("the value lies between {low} and {high}, and is taken to be on the boundary")),
            );
        }
        return Ok(text);
    }
    fault(format!("the value is too large to prove its units: it lies between {low} and {high}"))
}

/// A decimal such as `-0.25`, times ten to the power of `places`.
fn scaled(word: &str, places: u32) -> Result<i64, Diagnostic> {
    let (shown, (whole, fraction)) = (shortened(word, 40), word.split_once('.').unwrap_or((word, "")));
    let digits = [whole.strip_prefix(['-', '+']).unwrap_or(whole), fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(error!("`{shown}` is no decimal, such as 0.25"));
    }
    let fraction = fraction.trim_end_matches('0');
    if fraction.len() > places as usize {
        return Err(error!("`{shown}` has more than {}", counted(places as usize, "place")));
    }
    let whole = if whole.bytes().any(|byte| byte.is_ascii_digit()) { whole.to_owned() } else { format!("{whole}0") };
    let spelled = format!("{whole}{fraction:0<0$}", places as usize);
    spelled.parse().map_err(|_| error!("`{shown}` with {places} places overflows a 64-bit integer"))
}
