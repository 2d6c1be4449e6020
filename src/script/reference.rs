//! The templates and reference text of the script editor.

use std::sync::LazyLock;

/// Script templates. Each moves exactly like the behaviour of the same name.
pub const TEMPLATES: &[(&str, &str)] = &[
    ("Direct", crate::level::DEFAULT_SCRIPT),
    (
        "Signs",
        "// Step by the signs of the gaps: each is -1, 0 or 1.
let dx = target.x - me.x;
let dy = target.y - me.y;
let step = [sign(round(dx)), sign(round(dy))];
if step == [0, 0] { [dx, dy] } else { step }
",
    ),
    (
        "Lead",
        "// Aim at where the target will be by the time I could get to where it is.
let dx = target.x - me.x;
let dy = target.y - me.y;
let ticks = sqrt(dx * dx + dy * dy) / me.speed;
let x = dx + target.vx * ticks;
let y = dy + target.vy * ticks;
// An aim that lies behind me is no use.
if x * dx + y * dy > 1e-9 { [x, y] } else { [dx, dy] }
",
    ),
    (
        "Flee",
        "// For an actor that chases nobody, the target is its nearest chaser.
let away = [me.x - target.x, me.y - target.y];
if away == [0, 0] { me.facing } else { away }
",
    ),
];

/// Every variable, function and operator that a script can use, with its description.
pub const REFERENCE: &[(&str, &str)] = &[
    (
        "[x, y]",
        "The last value is the direction to go in. x is to the right and y is down. [0, 0] waits.",
    ),
    ("me", "This actor."),
    ("target", "The nearest actor that it chases or, if it chases nobody, its nearest chaser."),
    (".x, .y", "Where an actor is, in cells."),
    (".vx, .vy", "Its latest move, in cells a tick."),
    (".heading", "The way it faces, in degrees clockwise from east."),
    (".facing", "The same as a direction, such as [1, 0]."),
    (".speed", "Its full speed, in cells a tick."),
    ("tick", "The tick that is being played, from 1."),
    ("memory", "A map that is kept between decisions: memory.count = (memory.count ?? 0) + 1;"),
    ("is_wall(x, y)", "Whether that place is a wall, a brick or off the map."),
    ("random()", "A number from 0 up to 1. The level's seed decides which."),
    ("say(text)", "Shows a line in the Why panel: say(`the gap is ${dx}`);"),
    ("+ - * / % **", "Arithmetic. 1 / 2 is 0.5, -1 % 4 is 3 and 2 ** 3 is 8."),
    (
        "abs(x), sign(x), min(a, b), max(a, b)",
        "Size, sign (-1, 0 or 1), the lesser and the greater.",
    ),
    (
        "round(x), floor(x), ceil(x), to_int(x)",
        "A whole number: the nearest, below, above or towards 0.",
    ),
    (
        "sqrt(x), hypot(x, y), exp(x), ln(x)",
        "Square root, the length of [x, y], e to a power and its inverse.",
    ),
    ("sin(a), cos(a), tan(a), PI()", "Trigonometry, in radians."),
    (
        "atan2(y, x), asin(x), acos(x), atan(x)",
        "The angle of [x, y], and other inverses, in radians.",
    ),
    ("to_radians(a), to_degrees(a)", "From one measure of angle to the other."),
    (
        ".len(), .is_empty(), .contains(item), .index_of(item)",
        "Questions for an array. A map answers the first three.",
    ),
    (
        ".push(item), .pop(), .shift(), .reverse()",
        "Add to the end of an array, take its last or first, or turn it round.",
    ),
    (
        ".remove(index), .clear(), .keys()",
        "Take one thing or all from an array or a map; list a map's names.",
    ),
];

/// Returns the names of the variables and functions in the reference.
pub(super) fn iter_names() -> impl Iterator<Item = &'static str> + Clone {
    // Cached, because highlighting looks up every word.
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let words = REFERENCE.iter().flat_map(|entry| entry.0.split_inclusive(['(', ')']));
        let functions =
            words.filter_map(|word| word.trim_start_matches([',', ' ', '.']).strip_suffix('('));
        super::VARIABLES.into_iter().chain(functions).collect()
    });
    NAMES.iter().copied()
}
