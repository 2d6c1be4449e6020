//! Mean and standard deviation for each value of a sweep's first axis, updated incrementally per
//! row.

use super::{ParameterSweep, ParameterValue, SweepRow};
use crate::timeline::Outcome;

/// A plot cannot resolve more groups. Above this, adjacent values share a group.
const MAX_GROUPS: u64 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct SweepStatistics {
    /// In sweep order, up to the last row added.
    pub groups: Vec<GroupStatistics>,
    rows_per_group: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupStatistics {
    /// The value of the first axis. `None` if only seeds are varied.
    pub value: Option<ParameterValue>,
    /// Over the runs that ended with a catch.
    pub ticks: RunningStatistics,
    /// Over all runs except the invalid and failed ones.
    pub catches: RunningStatistics,
}

/// Welford's running mean and variance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RunningStatistics {
    pub count: u64,
    pub mean: f64,
    squared_deviation_sum: f64,
}

impl SweepStatistics {
    pub fn new(sweep: &ParameterSweep) -> Self {
        let value_count = sweep.axes().first().map_or(1, |axis| axis.count());
        let rows_per_group = sweep.run_count() / value_count * value_count.div_ceil(MAX_GROUPS);
        Self { groups: Vec::new(), rows_per_group }
    }

    /// Returns whether every group's value is a number. `None` among numbers has no position on an
    /// axis.
    pub fn is_numeric(&self) -> bool {
        self.groups.iter().all(|group| matches!(group.value, Some(ParameterValue::Number(_))))
    }

    /// Rows must be added in order.
    pub fn add_row(&mut self, row: &SweepRow) {
        if row.index / self.rows_per_group >= self.groups.len() as u64 {
            self.groups.push(GroupStatistics {
                value: row.values.first().cloned(),
                ..GroupStatistics::default()
            });
        }
        if let (Some(group), Ok(result)) = (self.groups.last_mut(), &row.result)
            && result.outcome != Outcome::Failed
        {
            group.catches.add_value(result.catch_count as f64);
            if result.outcome == Outcome::Caught {
                group.ticks.add_value(result.tick_count as f64);
            }
        }
    }
}

impl RunningStatistics {
    fn add_value(&mut self, value: f64) {
        self.count += 1;
        let delta = value - self.mean;
        self.mean += delta / self.count as f64;
        self.squared_deviation_sum += delta * (value - self.mean);
    }

    /// Returns the sample standard deviation, or 0 for fewer than two values.
    pub fn standard_deviation(&self) -> f64 {
        (self.squared_deviation_sum / (self.count.max(2) - 1) as f64).sqrt()
    }
}
