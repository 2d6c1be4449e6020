//! The interpreter, its resource limits, and the environment that a script can access.

use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use rhai::{AST, Dynamic, Engine, EvalAltResult, OptimizationLevel, Scope};

use super::{builtins, math, value};
use crate::i18n::numbers::truncate_text;
use crate::level::{Map, Point, round_to_cell};
use crate::util::RandomStream;

/// Resource limits of a script.
pub mod limits {
    pub const MAX_SOURCE_BYTES: usize = 64 << 10;
    /// Summed over the distinct scripts of a level. A syntax tree is many times the size of its
    /// source.
    pub const MAX_TOTAL_SOURCE_BYTES: usize = 4 << 20;
    /// Per decision.
    pub const MAX_OPERATIONS: u64 = 250_000;
    /// The sizes of the arrays and maps that one decision accesses, summed over every access.
    pub const MAX_COPIED_BYTES: usize = 512 << 20;
    /// Nested function calls.
    pub const MAX_CALL_DEPTH: usize = 48;
    /// Variables in scope at once.
    pub const MAX_VARIABLES: usize = 256;
    /// Per array, including the items of nested arrays.
    pub const MAX_ARRAY_ITEMS: usize = 2000;
    /// Per map, including the entries of nested maps.
    pub const MAX_MAP_ENTRIES: usize = 1000;
    pub const MAX_STRING_BYTES: usize = 4096;
    pub const MAX_MEMORY_BYTES: usize = 128 << 10;
    /// Divided equally among the scripted actors of a level.
    pub const MAX_TOTAL_MEMORY_BYTES: usize = 256 << 20;
    /// The depth of nested arrays and maps in `memory`.
    pub const MAX_NESTING_DEPTH: usize = 16;
    /// Output lines per decision. Further lines are dropped.
    pub const MAX_OUTPUT_LINES: usize = 20;
}

/// Call depth times expression depth could overflow a thread's stack within the other limits.
const MAX_STACK_BYTES: usize = 512 << 10;

/// The state that `is_wall`, `random` and `say` access.
pub struct ScriptEnvironment {
    pub map: Map,
    pub rng: RandomStream,
    /// The script's output lines, or `None` if output is not recorded.
    pub output: Option<Vec<String>>,
}

thread_local! {
    // All threads share one engine, so its functions read the current actor's environment from
    // here.
    static SURROUNDINGS: RefCell<Option<ScriptEnvironment>> = const { RefCell::new(None) };
    static TRAFFIC: Cell<usize> = const { Cell::new(0) };
    static STACK_START: Cell<usize> = const { Cell::new(0) };
}

pub fn evaluate_ast(
    ast: &AST,
    scope: &mut Scope,
    environment: &mut ScriptEnvironment,
) -> Result<Dynamic, Box<EvalAltResult>> {
    let map = environment.map.clone();
    let rng = environment.rng.clone();
    SURROUNDINGS.set(Some(ScriptEnvironment { map, rng, output: environment.output.take() }));
    TRAFFIC.set(0);
    STACK_START.set(get_stack_address());
    let result = engine().eval_ast_with_scope(scope, ast);
    if let Some(updated) = SURROUNDINGS.take() {
        *environment = updated;
    }
    result
}

#[inline]
fn get_stack_address() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

fn with_environment<T: Default>(action: impl FnOnce(&mut ScriptEnvironment) -> T) -> T {
    SURROUNDINGS.with_borrow_mut(|environment| environment.as_mut().map(action).unwrap_or_default())
}

fn append_output(format_line: impl FnOnce() -> String) {
    with_environment(|environment| {
        if let Some(output) =
            environment.output.as_mut().filter(|output| output.len() < limits::MAX_OUTPUT_LINES)
        {
            output.push(truncate_text(&format_line()));
        }
    });
}

pub fn engine() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
        // A raw engine has no functions. Everything that a script may call is registered
        // explicitly.
        let mut engine = Engine::new_raw();
        builtins::register_all(&mut engine);
        math::register_all(&mut engine);
        register_environment_functions(&mut engine);
        set_limits(&mut engine);
        limit_copied_bytes(&mut engine);
        engine
    });
    &ENGINE
}

fn register_environment_functions(engine: &mut Engine) {
    engine.register_fn("random", || with_environment(|environment| environment.rng.next_f64()));
    engine.register_fn("say", |value: Dynamic| append_output(|| value::format_value(&value)));
    engine.on_print(|text| append_output(|| text.into()));
    engine.on_debug(|text, _, _| append_output(|| text.into()));
    math::register_binary(engine, "is_wall", |x, y| {
        let point = Point::new(x, y);
        Ok(with_environment(|environment| {
            point.is_nan() || environment.map.is_solid(round_to_cell(point))
        })
        .into())
    });
}

fn set_limits(engine: &mut Engine) {
    // Closures, function pointers and `this` access values without passing the size limits, and
    // `try` could continue after a limit error.
    engine.set_allow_anonymous_fn(false);
    for symbol in ["eval", "Fn", "call", "curry", "this", "try"] {
        engine.disable_symbol(symbol);
    }
    engine
        .set_strict_variables(true)
        // Both would use Rhai's own division and powers instead of those in `math`.
        .set_fast_operators(false)
        .set_optimization_level(OptimizationLevel::None)
        .set_max_strings_interned(0)
        .set_max_operations(limits::MAX_OPERATIONS)
        .set_max_call_levels(limits::MAX_CALL_DEPTH)
        .set_max_expr_depths(96, 96)
        .set_max_variables(limits::MAX_VARIABLES)
        .set_max_array_size(limits::MAX_ARRAY_ITEMS)
        .set_max_map_size(limits::MAX_MAP_ENTRIES)
        .set_max_string_size(limits::MAX_STRING_BYTES)
        .on_progress(|_| {
            (STACK_START.get().abs_diff(get_stack_address()) > MAX_STACK_BYTES)
                .then_some(Dynamic::UNIT)
        });
}

/// Any access to a variable may copy it, and Rhai counts that as one operation regardless of size.
fn limit_copied_bytes(engine: &mut Engine) {
    // Rhai marks this hook deprecated because its API is unstable, not because it will be removed.
    #[allow(deprecated)]
    engine.on_var(|name, _, context| {
        TRAFFIC.set(TRAFFIC.get() + context.scope().get(name).map_or(0, estimate_copied_bytes));
        if TRAFFIC.get() <= limits::MAX_COPIED_BYTES {
            return Ok(None);
        }
        Err("it has used large arrays or maps too often; look for a loop that never ends".into())
    });
}

fn estimate_copied_bytes(value: &Dynamic) -> usize {
    let item_bytes = |item: &Dynamic| size_of::<Dynamic>() + estimate_copied_bytes(item);
    if value.is_int() || value.is_float() {
        0
    } else if let Ok(array) = value.as_array_ref() {
        array.iter().map(item_bytes).sum()
    } else if let Ok(map) = value.as_map_ref() {
        map.iter().map(|(key, item)| size_of_val(key) + key.len() + item_bytes(item)).sum()
    } else {
        size_of::<Dynamic>()
    }
}
