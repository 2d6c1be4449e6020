//! Size limits for a level.

/// Cells along either side of a map.
pub const MAX_MAP_SIZE: i32 = 4096;
pub const MAX_ACTORS: usize = 100_000;
/// Cells per move, for bodies and bullets.
pub const MAX_SPEED: f64 = 100.0;
/// A larger body would not fit in a corridor one cell wide.
pub const MAX_RADIUS: f64 = 0.5;
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// A lesson simulates no further than this, so that changing step stays fast.
pub const MAX_LESSON_TICKS: super::Tick = 100_000;
pub const MAX_LESSON_STEPS: usize = 10_000;
/// Route points and solution cells, summed over the actors, over the lesson or over the answers.
pub const MAX_POINTS: usize = 2_000_000;
/// In the `among` of one question.
pub const MAX_BEHAVIOURS: usize = 100;
/// In the `overlays` of one step, counting duplicates.
pub const MAX_OVERLAYS: usize = 100;
/// In the `input` of a replay.
pub const MAX_INPUT_ENTRIES: usize = 2_000_000;
/// Of an actor's name, which traces and lists of catches repeat on every row.
pub const MAX_NAME_BYTES: usize = 1024;
/// Contacts that are predicted in one tick, and pairs of actors that touch at one time.
pub const MAX_CONTACTS: usize = 4_000_000;
/// In flight at one time.
pub const MAX_BULLETS: usize = 1_000_000;
