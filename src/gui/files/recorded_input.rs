//! The player input that sweeps and catch maps of the open level replay.

use crate::timeline::InputLog;

#[derive(Default)]
pub struct RecordedInput {
    /// The input of the replay file that the level came from.
    replay: Option<InputLog>,
    /// Stored here, because the level has no simulation while it has errors.
    latest: InputLog,
}

impl RecordedInput {
    pub fn new(replay: Option<InputLog>) -> Self {
        Self { latest: replay.clone().unwrap_or_default(), replay }
    }

    pub fn update(&mut self, input_log: &InputLog) {
        self.latest = input_log.clone();
    }

    /// Returns `None` until the player has given input: a run that was only watched is also
    /// recorded, and its length must not truncate every run. A replay's length always applies.
    pub fn input_log(&self) -> Option<&InputLog> {
        let is_applicable = self.latest.has_input() || self.replay.as_ref() == Some(&self.latest);
        is_applicable.then_some(&self.latest)
    }
}
