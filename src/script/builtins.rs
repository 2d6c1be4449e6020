//! Built-in script functions for actors, arrays, maps and strings.
//!
//! Rhai's own packages are excluded: some of their functions block, call back into the script, or
//! run for an unbounded time, all outside the limits.

use rhai::packages::{BasicIteratorPackage, Package};
use rhai::{Array, Dynamic, Engine, EvalAltResult, INT, ImmutableString, Map, Position};

use super::math::{RhaiResult, to_script_number};
use super::value::{are_equal, format_value};
use crate::geometry::angle;
use crate::level::Point;

/// The actor state that a script can read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScriptActor {
    pub position: Point,
    /// In cells per tick.
    pub velocity: Point,
    pub facing: Point,
    /// The maximum speed, in cells per tick.
    pub speed: f64,
}

type PropertyGetter = fn(&ScriptActor) -> f64;

pub const PROPERTIES: [(&str, PropertyGetter); 6] = [
    ("x", |actor| actor.position.x),
    ("y", |actor| actor.position.y),
    ("vx", |actor| actor.velocity.x),
    ("vy", |actor| actor.velocity.y),
    ("heading", |actor| angle::compute_bearing(actor.facing)),
    ("speed", |actor| actor.speed),
];

pub fn register_all(engine: &mut Engine) {
    BasicIteratorPackage::new().register_into_engine(engine);
    engine.register_fn("!", |value: bool| !value);
    engine.register_type_with_name::<ScriptActor>("actor");
    for (name, getter) in PROPERTIES {
        engine.register_get(name, move |actor: &mut ScriptActor| to_script_number(getter(actor)));
    }
    engine.register_get("facing", |actor: &mut ScriptActor| {
        actor.facing.to_array().map(to_script_number).to_vec()
    });
    register_array_functions(engine);
    register_map_functions(engine);
    register_string_functions(engine);
}

fn register_array_functions(engine: &mut Engine) {
    let length = |array: &mut Array| array.len() as INT;
    let find =
        |array: &Array, item: &Dynamic| array.iter().position(|element| are_equal(element, item));
    engine
        .register_iterator::<Array>()
        .register_get("len", length)
        .register_fn("len", length)
        .register_fn("is_empty", |array: &mut Array| array.is_empty())
        .register_fn("push", |array: &mut Array, item: Dynamic| array.push(item))
        .register_fn("pop", |array: &mut Array| array.pop().unwrap_or_default())
        .register_fn("shift", |array: &mut Array| remove_at(array, 0).unwrap_or_default())
        .register_fn("remove", remove_at)
        .register_fn("clear", |array: &mut Array| array.clear())
        .register_fn("reverse", |array: &mut Array| array.reverse())
        .register_fn("+", |a: Array, b: Array| [a, b].concat())
        .register_fn("+=", |array: &mut Array, item: INT| array.push(item.into()))
        .register_fn("+=", |array: &mut Array, item: f64| array.push(item.into()))
        .register_fn("==", |a: Array, b: Array| are_equal(&a.into(), &b.into()))
        .register_fn("!=", |a: Array, b: Array| !are_equal(&a.into(), &b.into()))
        .register_fn("contains", move |array: &mut Array, item: Dynamic| {
            find(array, &item).is_some()
        })
        .register_fn("index_of", move |array: &mut Array, item: Dynamic| {
            find(array, &item).map_or(-1, |index| index as INT)
        });
}

fn remove_at(array: &mut Array, index: INT) -> RhaiResult {
    match usize::try_from(index) {
        Ok(index) if index < array.len() => Ok(array.remove(index)),
        _ => Err(EvalAltResult::ErrorArrayBounds(array.len(), index, Position::NONE).into()),
    }
}

fn register_map_functions(engine: &mut Engine) {
    engine
        .register_fn("len", |map: &mut Map| map.len() as INT)
        .register_fn("is_empty", |map: &mut Map| map.is_empty())
        .register_fn("contains", |map: &mut Map, key: &str| map.contains_key(key))
        .register_fn("remove", |map: &mut Map, key: &str| map.remove(key).unwrap_or_default())
        .register_fn("clear", |map: &mut Map| map.clear())
        .register_fn("==", |a: Map, b: Map| are_equal(&a.into(), &b.into()))
        .register_fn("!=", |a: Map, b: Map| !are_equal(&a.into(), &b.into()))
        .register_fn("keys", |map: &mut Map| -> Array {
            map.keys().map(|key| key.as_str().into()).collect()
        });
}

fn register_string_functions(engine: &mut Engine) {
    // Rhai calls these for `${…}` interpolation, and before its print and debug hooks.
    for name in ["to_string", "print", "debug"] {
        engine.register_fn(name, |value: Dynamic| format_value(&value));
    }
    engine
        .register_fn("len", |text: &str| text.chars().count() as INT)
        .register_fn("+", |a: &str, b: &str| [a, b].concat())
        .register_fn("+", |a: &str, b: Dynamic| format!("{a}{}", format_value(&b)))
        .register_fn("+", |a: Dynamic, b: &str| format_value(&a) + b)
        .register_fn("+=", |a: &mut ImmutableString, b: Dynamic| *a += format_value(&b));
}
