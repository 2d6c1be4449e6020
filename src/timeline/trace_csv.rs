//! Writes a run as CSV: `tick,actor,x,y,heading,state`.

use std::io::{self, Write};

use crate::format::csv::escape_field;
use crate::sim::{ActorStatus, Scenario, World};

pub struct TraceWriter<W: Write> {
    writer: csv::Writer<W>,
    /// Whether each actor's last row has been written.
    is_removed: Vec<bool>,
}

impl<W: Write> TraceWriter<W> {
    pub fn new(output: W, scenario: &Scenario) -> io::Result<Self> {
        let mut writer = csv::Writer::from_writer(output);
        writer
            .write_record(["tick", "actor", "x", "y", "heading", "state"])
            .map_err(to_io_error)?;
        Ok(Self { writer, is_removed: vec![false; scenario.compiled_actors.len()] })
    }

    /// Must be called for every tick, in order.
    pub fn write_tick(&mut self, scenario: &Scenario, world: &World) -> io::Result<()> {
        for id in scenario.ids() {
            let actor_state = &world.actor_states[id];
            if std::mem::replace(&mut self.is_removed[id], !actor_state.is_in_play()) {
                continue;
            }
            let state = match actor_state.status {
                ActorStatus::Active => "active",
                ActorStatus::Caught | ActorStatus::Respawning => "caught",
                ActorStatus::Escaped => "escaped",
            };
            let [x, y, heading] =
                [actor_state.position.x, actor_state.position.y, actor_state.heading()]
                    .map(|number| (number + 0.0).to_string());
            let row = [
                &world.tick.to_string(),
                &*escape_field(scenario.name(id)),
                &x,
                &y,
                &heading,
                state,
            ];
            self.writer.write_record(row).map_err(to_io_error)?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Preserves the `io::ErrorKind`, so that callers can detect a broken pipe.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(io_error) => io::Error::new(io_error.kind(), error),
        _ => io::Error::other(error),
    }
}
