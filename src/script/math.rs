//! Arithmetic for scripts. Integers and floats mix, `1 / 2` is 0.5, and an integral result can
//! index an array. The functions come from libm, so results are bit-identical on every machine.

use std::f64::consts::PI;

use rhai::{Dynamic, Engine, EvalAltResult, INT, NativeCallContext};

use crate::i18n::numbers;

pub type RhaiResult = Result<Dynamic, Box<EvalAltResult>>;
type UnaryFn = fn(f64) -> f64;
type BinaryFn = fn(f64, f64) -> f64;

/// Converts an integral `value` to an integer. Beyond 2³¹ it stays a float, so that products cannot
/// overflow.
pub fn to_script_number(value: f64) -> Dynamic {
    let integer = value as i32;
    if f64::from(integer) == value { INT::from(integer).into() } else { value.into() }
}

pub fn to_float(value: &Dynamic) -> Option<f64> {
    value.as_float().ok().or_else(|| Some(value.as_int().ok()? as f64))
}

fn check_finite(value: f64, format_expression: impl FnOnce() -> String) -> RhaiResult {
    if value.is_finite() {
        Ok(to_script_number(value))
    } else {
        Err(format!("{} has no answer; test for that case first", format_expression()).into())
    }
}

/// Registers `function` for every combination of integer and float arguments.
pub fn register_binary(
    engine: &mut Engine,
    name: &str,
    function: impl Fn(f64, f64) -> RhaiResult + Copy + Send + Sync + 'static,
) {
    engine.register_fn(name, function);
    engine.register_fn(name, move |a: INT, b: f64| function(a as f64, b));
    engine.register_fn(name, move |a: f64, b: INT| function(a, b as f64));
    engine.register_fn(name, move |a: INT, b: INT| function(a as f64, b as f64));
}

const UNARY_FUNCTIONS: &[(&str, UnaryFn)] = &[
    ("abs", f64::abs),
    ("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }),
    ("floor", libm::floor),
    ("ceil", libm::ceil),
    ("round", libm::round),
    ("to_int", libm::trunc),
    ("sqrt", libm::sqrt),
    ("exp", libm::exp),
    ("ln", libm::log),
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("to_radians", f64::to_radians),
    ("to_degrees", f64::to_degrees),
];

const BINARY_FUNCTIONS: &[(&str, BinaryFn)] =
    &[("atan2", libm::atan2), ("hypot", libm::hypot), ("min", f64::min), ("max", f64::max)];

/// The operators whose result is checked to be finite.
const CHECKED_OPERATORS: &[(&str, BinaryFn)] =
    &[("/", |a, b| a / b), ("**", libm::pow), ("%", modulo)];

/// The remainder has the divisor's sign, so `-1 % 4` is 3.
fn modulo(a: f64, b: f64) -> f64 {
    let remainder = libm::fmod(a, b);
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder }
}

pub fn register_all(engine: &mut Engine) {
    let format_number = numbers::format_number;
    engine.register_fn("PI", || PI);
    for &(name, function) in UNARY_FUNCTIONS {
        let apply =
            move |x: f64| check_finite(function(x), || format!("{name}({})", format_number(x)));
        engine.register_fn(name, apply).register_fn(name, move |x: INT| apply(x as f64));
    }
    for &(name, function) in BINARY_FUNCTIONS {
        register_binary(engine, name, move |a, b| {
            check_finite(function(a, b), || {
                format!("{name}({}, {})", format_number(a), format_number(b))
            })
        });
    }
    for &(symbol, function) in CHECKED_OPERATORS {
        let apply = move |a, b| {
            check_finite(function(a, b), || {
                format!("{} {symbol} {}", format_number(a), format_number(b))
            })
        };
        register_binary(engine, symbol, apply);
        register_compound_assignment(engine, symbol, apply);
    }
    let unchecked_operators: [(&str, BinaryFn); 3] =
        [("+", |a, b| a + b), ("-", |a, b| a - b), ("*", |a, b| a * b)];
    for (symbol, function) in unchecked_operators {
        let apply = move |a, b| Ok(to_script_number(function(a, b)));
        register_binary(engine, symbol, apply);
        register_compound_assignment(engine, symbol, apply);
    }
    engine
        .register_fn("-", |x: f64| to_script_number(-x))
        .register_fn("-", |x: INT| to_script_number(-(x as f64)));
    engine.register_fn("+", to_script_number).register_fn("+", |x: INT| x);
}

/// Registers a compound assignment such as `a += b`, which may change `a` between integer and
/// float.
fn register_compound_assignment(
    engine: &mut Engine,
    symbol: &'static str,
    function: impl Fn(f64, f64) -> RhaiResult + Copy + Send + Sync + 'static,
) {
    let assign = move |context: NativeCallContext, a: &mut Dynamic, b: f64| {
        let Some(x) = to_float(a) else {
            let type_name = context.engine().map_type_name(a.type_name());
            let signature = format!("{symbol} ({type_name}, a number)");
            return Err(
                EvalAltResult::ErrorFunctionNotFound(signature, context.call_position()).into()
            );
        };
        function(x, b).map(|result| *a = result)
    };
    let name = format!("{symbol}=");
    engine.register_fn(&name, assign);
    engine.register_fn(&name, move |context: NativeCallContext, a: &mut Dynamic, b: INT| {
        assign(context, a, b as f64)
    });
}
