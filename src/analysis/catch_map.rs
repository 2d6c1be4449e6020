//! Catch map: the tick at which the chasers win, over a grid of start positions or of two
//! parameters' values.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use super::{
    ActorProperty, Cancelled, Parameter, ParameterSweep, Progress, ProgressCallback, SweepAxis,
    SweepRow, parallel,
};
use crate::level::{CatchResponse, Cell, CellRect, Level, Map, Tick};
use crate::timeline::{InputLog, Outcome, Simulation};

const MAX_CELLS: u64 = 2048 * 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellOutcome {
    /// The chasers win at this tick. For prey that respawn or stay, it is the tick of the first
    /// catch.
    Caught(Tick),
    Escaped(Tick),
    /// The state repeats, so the chasers never win.
    Never,
    TimeUp,
    /// The level cannot run, for example because of a start inside a wall or a failing script.
    Invalid,
}

/// Call [`Self::run_all`] on a clone in a worker thread, and pass its batches to
/// [`Self::insert_outcomes`] on the displayed instance.
#[derive(Clone, Debug)]
pub struct CatchMap {
    /// The y axis comes first, then the x axis.
    sweep: Arc<ParameterSweep>,
    size: Cell,
    /// The level's map, if the cells are start positions.
    start_map: Option<Map>,
    /// In row-major order. Empty until the first insertion.
    outcomes: Vec<Option<CellOutcome>>,
    tick_range: Option<RangeInclusive<Tick>>,
    filled_count: u64,
}

impl CatchMap {
    /// Each cell of the level's map is a start position for the actor at `actor_index`.
    pub fn from_start_positions(level: &Level, actor_index: usize) -> Result<Self, String> {
        let name =
            &level.actors.get(actor_index).ok_or("pick the actor whose start is to move")?.name;
        let [x_axis, y_axis] = [ActorProperty::X, ActorProperty::Y].map(|property| {
            let parameter = Parameter::Actor(name.clone(), property);
            let values = parameter.example_values(level);
            SweepAxis::new(level, parameter, &values)
        });
        Ok(Self { start_map: Some(level.map.clone()), ..Self::from_axes(level, x_axis?, y_axis?)? })
    }

    /// Cell (x, y) is the run with `x_axis.get(x)` and `y_axis.get(y)`.
    pub fn from_axes(level: &Level, x_axis: SweepAxis, y_axis: SweepAxis) -> Result<Self, String> {
        let width = x_axis.count();
        let height = y_axis.count();
        if width.saturating_mul(height) > MAX_CELLS {
            return Err(format!(
                "a catch map of {width} × {height} is over the limit of {MAX_CELLS} cells"
            ));
        }
        let sweep = Arc::new(ParameterSweep::new(level, vec![y_axis, x_axis], None)?);
        let size = Cell::new(width as i32, height as i32);
        Ok(Self {
            sweep,
            size,
            start_map: None,
            outcomes: Vec::new(),
            tick_range: None,
            filled_count: 0,
        })
    }

    /// See [`ParameterSweep::with_input_log`].
    pub fn with_input_log(self, input_log: Option<InputLog>) -> Self {
        let sweep = Arc::unwrap_or_clone(self.sweep).with_input_log(input_log);
        Self { sweep: Arc::new(sweep), ..self }
    }

    /// Returns how many cells have an exact outcome.
    pub fn progress(&self) -> Progress {
        Progress { completed: self.filled_count, total: self.sweep.run_count() }
    }

    pub fn rect(&self) -> CellRect {
        CellRect::from_min_size(Cell::ZERO, self.size)
    }

    /// Returns whether the cells are those of the level's map.
    pub fn varies_start_position(&self) -> bool {
        self.start_map.is_some()
    }

    /// Returns the x axis and the y axis.
    pub fn axes(&self) -> [&SweepAxis; 2] {
        [&self.sweep.axes()[1], &self.sweep.axes()[0]]
    }

    /// Returns `level` with the values of `cell`, or the reason why it cannot run.
    pub fn apply_combination(&self, cell: Cell, level: &Level) -> Result<Level, String> {
        self.sweep.apply_combination(
            self.cell_index(cell).ok_or("that is outside the catch map")? as u64,
            level,
        )
    }

    /// Passes every cell to `on_batch` once, from the coarsest lattice to the finest.
    pub fn run_all(
        &self,
        on_progress: ProgressCallback,
        on_batch: impl FnMut(Vec<(Cell, CellOutcome)>) -> ControlFlow<()>,
    ) -> Result<(), Cancelled> {
        let base_level = self.sweep.build_base_level();
        let run_job = |cell: Cell, should_continue: &dyn Fn() -> bool| {
            if self.is_wall(cell) {
                return Some(((cell, CellOutcome::Invalid), 1));
            }
            let index = self.cell_index(cell)? as u64;
            let (row, cost) = self.sweep.compute_row(
                &base_level,
                index,
                has_caught_persistent_prey,
                should_continue,
            )?;
            Some(((cell, to_cell_outcome(&row)), cost))
        };
        parallel::map_ordered(
            self.iter_coarse_to_fine(),
            self.sweep.run_count(),
            on_progress,
            run_job,
            on_batch,
        )
    }

    pub fn insert_outcomes(&mut self, results: &[(Cell, CellOutcome)]) {
        self.outcomes.resize(self.sweep.run_count() as usize, None);
        for &(cell, outcome) in results {
            let Some(index) = self.cell_index(cell) else { continue };
            if self.outcomes[index].replace(outcome).is_none() {
                self.filled_count += 1;
            }
            if let CellOutcome::Caught(tick) = outcome {
                let (earliest, latest) =
                    self.tick_range.take().map_or((tick, tick), |range| range.into_inner());
                self.tick_range = Some(earliest.min(tick)..=latest.max(tick));
            }
        }
    }

    /// Returns the outcome of `cell`, if it has been computed.
    pub fn exact_outcome(&self, cell: Cell) -> Option<CellOutcome> {
        *self.outcomes.get(self.cell_index(cell)?)?
    }

    /// Returns the outcome to display: that of `cell` or, until it is computed, that of the nearest
    /// coarser cell.
    pub fn estimate_outcome(&self, cell: Cell) -> Option<CellOutcome> {
        self.cell_index(cell)?;
        if self.is_wall(cell) {
            return Some(CellOutcome::Invalid);
        }
        let mut coarser_outcomes =
            (1..=self.max_shift()).filter_map(|shift| self.exact_outcome(cell >> shift << shift));
        self.exact_outcome(cell)
            .or_else(|| coarser_outcomes.find(|&outcome| outcome != CellOutcome::Invalid))
    }

    /// Returns the earliest and latest winning ticks so far, which bound the legend.
    pub fn tick_range(&self) -> Option<RangeInclusive<Tick>> {
        self.tick_range.clone()
    }

    /// Maps `tick` from `tick_range` to the range 0 to 1.
    pub fn normalise_tick(&self, tick: Tick) -> f64 {
        let (earliest, latest) = self.tick_range().map_or((0, 0), RangeInclusive::into_inner);
        tick.saturating_sub(earliest) as f64 / (latest - earliest).max(1) as f64
    }

    fn cell_index(&self, cell: Cell) -> Option<usize> {
        self.rect().contains(cell).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    fn is_wall(&self, cell: Cell) -> bool {
        self.start_map.as_ref().is_some_and(|map| map.is_solid(cell))
    }

    /// Returns the base-2 logarithm of the cell spacing of the coarsest lattice.
    fn max_shift(&self) -> i32 {
        self.size.max_element().ilog2() as i32
    }

    fn iter_coarse_to_fine(&self) -> impl Iterator<Item = Cell> {
        let max_shift = self.max_shift();
        (0..=max_shift).rev().flat_map(move |shift| {
            let lattice = CellRect { min: Cell::ZERO, max: (self.size - 1) >> shift }.cells();
            let is_new = move |cell: &Cell| shift == max_shift || (cell.x | cell.y) & 1 == 1;
            lattice.filter(is_new).map(move |cell| cell << shift)
        })
    }
}

/// Returns whether this tick has a catch of prey that is not removed. Such a run would otherwise
/// continue to its tick limit.
fn has_caught_persistent_prey(simulation: &Simulation) -> bool {
    let mut catches = simulation.current_frame.report.catches();
    catches
        .any(|catch| simulation.scenario().actor(catch.actor).when_caught != CatchResponse::Remove)
}

fn to_cell_outcome(row: &SweepRow) -> CellOutcome {
    let Ok(result) = &row.result else { return CellOutcome::Invalid };
    match result.outcome {
        Outcome::Escaped => CellOutcome::Escaped(result.tick_count),
        Outcome::Caught => CellOutcome::Caught(result.tick_count),
        Outcome::Endless { .. } => CellOutcome::Never,
        Outcome::TimeUp => CellOutcome::TimeUp,
        Outcome::Failed => CellOutcome::Invalid,
    }
}
