//! Heat maps: per-cell colours for a catch map, or for the values of a solved game.

use std::fmt::Debug;

use rustc_hash::FxHashMap;

use super::{ColourScheme, DisplayList, RgbaColour};
use crate::analysis::{CatchMap, CellOutcome};
use crate::level::{Cell, CellRect};
use crate::solver::GameValue;

/// For cells where the prey is never caught. It is translucent, so that trails stay legible over
/// it.
pub const NEVER_COLOUR: RgbaColour = RgbaColour([0xff, 0x4f, 0x8b, 0x78]);
pub const ESCAPE_COLOUR: RgbaColour = RgbaColour::from_hex(0xe8743b);
pub const TIME_UP_COLOUR: RgbaColour = RgbaColour::from_hex(0x8a8f99);

pub trait HeatMap: Debug + Send + Sync {
    fn colour(&self, cell: Cell) -> Option<RgbaColour>;

    /// Text short enough to fit a cell.
    fn label(&self, cell: Cell) -> Option<String>;
}

/// Returns dark or light text, whichever contrasts with `colour` blended over the scheme's floor.
pub fn choose_text_colour(colour: RgbaColour, colour_scheme: &ColourScheme) -> RgbaColour {
    let blended = colour_scheme.floor.lerp(colour, f64::from(colour.0[3]) / 255.0);
    if blended.is_light() { ColourScheme::LIGHT.text } else { ColourScheme::DARK.text }
}

pub(super) fn draw(display_list: &mut DisplayList, rect: CellRect, heat_map: &dyn HeatMap) {
    let colour_scheme = display_list.colour_scheme;
    display_list.shade_cells(rect, |cell| Some(heat_map.colour(cell)?.with_opacity(0.85)));
    display_list.label_cells(rect, |cell| {
        Some((heat_map.label(cell)?, choose_text_colour(heat_map.colour(cell)?, &colour_scheme)))
    });
}

impl HeatMap for CatchMap {
    fn colour(&self, cell: Cell) -> Option<RgbaColour> {
        match self.estimate_outcome(cell)? {
            CellOutcome::Caught(tick) => Some(RgbaColour::from_gradient(self.normalise_tick(tick))),
            CellOutcome::Escaped(_) => Some(ESCAPE_COLOUR),
            CellOutcome::Never => Some(NEVER_COLOUR),
            CellOutcome::TimeUp => Some(TIME_UP_COLOUR),
            CellOutcome::Invalid => None,
        }
    }

    fn label(&self, cell: Cell) -> Option<String> {
        match self.exact_outcome(cell)? {
            CellOutcome::Caught(tick) => Some(tick.to_string()),
            CellOutcome::Escaped(_) => Some("out".into()),
            CellOutcome::Never => Some("∞".into()),
            CellOutcome::TimeUp => Some("?".into()),
            CellOutcome::Invalid => None,
        }
    }
}

/// The game value under perfect play, for one actor starting in each cell.
#[derive(Debug)]
pub struct SolverHeatMap {
    values: FxHashMap<Cell, GameValue>,
    max_ticks: f64,
}

impl SolverHeatMap {
    pub fn new(values: Vec<(Cell, GameValue)>) -> Self {
        let catches = values.iter().filter(|(_, value)| matches!(value, GameValue::Caught(_)));
        let max_ticks =
            catches.filter_map(|(_, value)| value.ticks()).max().unwrap_or(0).max(1) as f64;
        Self { values: values.into_iter().collect(), max_ticks }
    }
}

impl HeatMap for SolverHeatMap {
    fn colour(&self, cell: Cell) -> Option<RgbaColour> {
        Some(match self.values.get(&cell)? {
            GameValue::Caught(ticks) => RgbaColour::from_gradient(*ticks as f64 / self.max_ticks),
            GameValue::Endless => NEVER_COLOUR,
            GameValue::Exit(_) => ESCAPE_COLOUR,
        })
    }

    fn label(&self, cell: Cell) -> Option<String> {
        Some(self.values.get(&cell)?.ticks().map_or("∞".into(), |ticks| ticks.to_string()))
    }
}
