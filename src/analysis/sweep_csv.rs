//! Writes a parameter sweep as CSV.

use std::io::{self, Write};
use std::ops::ControlFlow;

use super::{ParameterSweep, ParameterValue, ProgressCallback, SweepRow};
use crate::format::csv::escape_field;

impl ParameterSweep {
    /// Runs the sweep and streams the rows to `output` in constant memory, passing each to
    /// `on_row`. An interrupted sweep returns an error, and leaves valid CSV.
    pub fn write_csv(
        &self,
        mut output: impl Write,
        on_progress: ProgressCallback,
        mut on_row: impl FnMut(SweepRow),
    ) -> io::Result<()> {
        let escape = |raw_text: &str| escape_field(raw_text).into_owned();
        write_records(
            &mut output,
            [self.column_names().iter().map(|column| escape(column)).collect()],
        )?;
        let mut write_result = Ok(());
        let sweep_result = self.run_all(on_progress, |rows| {
            write_result =
                write_records(&mut output, rows.iter().map(|row| row.to_record_with(escape)));
            rows.into_iter().for_each(&mut on_row);
            if write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        write_result.and(sweep_result.map_err(io::Error::other))
    }
}

/// Writes complete `records` in a single call.
fn write_records(
    output: &mut impl Write,
    records: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.into_iter().try_for_each(|record| writer.write_record(record))?;
    output.write_all(&writer.into_inner().map_err(|error| error.into_error())?)?;
    output.flush()
}

impl SweepRow {
    /// Returns one string for each of [`ParameterSweep::column_names`].
    pub fn to_record(&self) -> Vec<String> {
        self.to_record_with(str::to_owned)
    }

    fn to_record_with(&self, escape: impl Fn(&str) -> String) -> Vec<String> {
        let mut record = Vec::with_capacity(self.values.len() + 5);
        for value in &self.values {
            match value {
                ParameterValue::Position(position) => record.extend(
                    [position.x, position.y].map(|coordinate| (coordinate + 0.0).to_string()),
                ),
                ParameterValue::Text(raw_text) => record.push(escape(raw_text)),
                ParameterValue::Number(_) => record.push(value.to_string()),
            }
        }
        record.push(self.seed.to_string());
        record.extend(match &self.result {
            Ok(result) => {
                let outcome: &str = result.outcome.into();
                [outcome.into(), result.tick_count.to_string(), result.catch_count.to_string()]
            }
            Err(_) => ["invalid".into(), String::new(), String::new()],
        });
        record
    }
}
