//! User-written behaviours, in Rhai.
//!
//! A script runs once per decision. It can access only what `builtins` and `sandbox` register, and
//! gives the same result on every machine.

mod builtins;
mod error;
mod highlight;
mod math;
mod reference;
mod sandbox;
mod value;

use std::fmt;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rhai::{AST, Dynamic, Scope};
use rustc_hash::FxHashMap;

pub use builtins::ScriptActor;
pub use highlight::{TokenKind, tokenise};
pub use reference::{REFERENCE, TEMPLATES};
pub use sandbox::{ScriptEnvironment, limits};
pub use value::ScriptState;

use crate::i18n::numbers::truncate_text;
use crate::level::{Point, Tick};

/// An error in a script. `line` and `column` are 1-based, and `column` counts characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ScriptError {
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Checks `source` for static errors: invalid syntax and unknown variables.
pub fn check_source(source: &str) -> Result<(), ScriptError> {
    Script::compile_cached(source).map(drop)
}

pub struct Script {
    ast: AST,
    reads_tick: bool,
    /// The line and column at which its last line of code starts.
    last_line: (usize, usize),
}

/// The inputs of one script evaluation.
pub struct ScriptInput {
    pub me: ScriptActor,
    pub target: Option<ScriptActor>,
    pub tick: Tick,
}

pub type CompileResult = Result<Arc<Script>, ScriptError>;

const VARIABLES: [&str; 4] = ["memory", "me", "target", "tick"];

impl Script {
    /// Compiles `source`, or returns the cached result.
    pub fn compile_cached(source: &str) -> CompileResult {
        /// Bounded, because every keystroke in the editor produces a new source.
        const CACHE_CAPACITY: usize = 256;
        static CACHE: LazyLock<Mutex<FxHashMap<String, CompileResult>>> =
            LazyLock::new(Mutex::default);
        if source.len() > limits::MAX_SOURCE_BYTES {
            let limit = limits::MAX_SOURCE_BYTES >> 10;
            let message = format!("the script is longer than the limit of {limit} KB");
            return Err(ScriptError { line: 1, column: 1, message });
        }
        let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(compiled) = cache.get(source) {
            return compiled.clone();
        }
        if cache.len() == CACHE_CAPACITY {
            cache.clear();
        }
        cache.entry(source.into()).or_insert(Self::compile(source).map(Arc::new)).clone()
    }

    fn compile(source: &str) -> Result<Self, ScriptError> {
        let compile_with_variables = |names: &[&str]| {
            let mut scope = Scope::new();
            names.iter().for_each(|&name| _ = scope.push(name, ()));
            sandbox::engine().compile_with_scope(&scope, source)
        };
        let last_line = highlight::find_last_code_line(source);
        let ast = compile_with_variables(&VARIABLES)
            .map_err(|error| error::convert_parse_error(&error, source, last_line))?;
        let reads_tick =
            source.contains("tick") && compile_with_variables(&VARIABLES[..3]).is_err();
        Ok(Self { ast, reads_tick, last_line })
    }

    /// Returns whether the script reads `tick`, and so may act differently in the same state on a
    /// later tick.
    pub fn reads_tick(&self) -> bool {
        self.reads_tick
    }

    /// Runs the script once, and returns the requested direction, if any.
    pub fn evaluate(
        &self,
        ScriptInput { me, target, tick }: ScriptInput,
        state: &mut ScriptState,
        environment: &mut ScriptEnvironment,
    ) -> Result<Option<Point>, ScriptError> {
        let mut scope = Scope::with_capacity(8);
        scope.push_dynamic("memory", state.to_dynamic());
        scope.push_constant("me", me);
        scope.push_constant_dynamic("target", target.map_or(Dynamic::UNIT, Dynamic::from));
        scope.push_constant("tick", tick as rhai::INT);
        let result = sandbox::evaluate_ast(&self.ast, &mut scope, environment)
            .map_err(|error| error::convert_runtime_error(&error, self.last_line))?;

        let (line, column) = self.last_line;
        let error_at_last_line = |message| ScriptError { line, column, message };
        // The script may have shadowed `memory` with a variable of its own.
        scope.rewind(1);
        state.store(scope.get("memory").unwrap_or(&Dynamic::UNIT)).map_err(error_at_last_line)?;
        parse_direction(&result).map_err(error_at_last_line)
    }
}

fn parse_direction(result: &Dynamic) -> Result<Option<Point>, String> {
    if result.is_unit() {
        return Ok(None);
    }
    let point = result.as_array_ref().ok().and_then(|array| match array.as_slice() {
        [x, y] => Some(Point::new(math::to_float(x)?, math::to_float(y)?)),
        _ => None,
    });
    // The squared length must be finite, because movement computes it.
    point.filter(|point| point.length_squared().is_finite()).map(Some).ok_or_else(|| {
        let result = truncate_text(&value::format_value(result));
        format!(
            "the script's answer is {result}; it must be a direction of two numbers, as in [1, 0]"
        )
    })
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Script").finish_non_exhaustive()
    }
}
