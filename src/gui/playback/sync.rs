//! Synchronises the worker with the UI state, once or twice per frame.

use std::time::Duration;

use super::worker::{LoadRequest, WorkerRequest};
use super::{PlaybackController, PlaybackState};
use crate::gui::App;
use crate::level::{Level, Overlay};
use crate::sim::ActorId;
use crate::timeline::{Breakpoint, PlaybackCommand};

/// If the worker's last latency was below this, the UI blocks for up to this long, so that the
/// response is displayed in the same frame.
const RESPONSE_TIMEOUT: Duration = Duration::from_millis(6);

/// The settings last sent to the worker, so that each change is sent once.
#[derive(Clone, Default, PartialEq)]
pub struct WorkerSettings {
    /// The level's revision, and whether it is to be solved.
    pub revision: Option<(u64, bool)>,
    explained_actor: Option<ActorId>,
    is_preview_enabled: bool,
    breakpoints: Vec<Breakpoint>,
    is_measuring: bool,
}

impl PlaybackController {
    /// Resolves the breakpoints' actor name in `level`. Omits a breakpoint whose actor does not
    /// exist.
    fn resolve_breakpoints(&self, level: &Level) -> Vec<Breakpoint> {
        let resolve = |&breakpoint: &Breakpoint| match (breakpoint, &self.breakpoint_actor_name) {
            (Breakpoint::CellEntered(_, cell), Some(name)) => Some(Breakpoint::CellEntered(
                Some(ActorId::new(level.find_actor_index(name)?)),
                cell,
            )),
            _ => Some(breakpoint),
        };
        self.breakpoints.iter().filter_map(resolve).collect()
    }

    fn receive_response(&mut self) {
        let is_waiting = self.response.processed_count < self.worker.sent_count()
            && self.response.latency < RESPONSE_TIMEOUT;
        let Some(mut response) =
            self.worker.take_response(if is_waiting { RESPONSE_TIMEOUT } else { Duration::ZERO })
        else {
            return;
        };
        if response.processed_count < self.epoch {
            return;
        }
        // Keep the previous snapshot while the edited level is simulated up to the displayed tick.
        if response.snapshot.is_none() && response.seek_progress.is_some() {
            response.snapshot = self.response.snapshot.take();
            response.analysis.matches_snapshot = false;
        }
        self.worker.retire_response(std::mem::replace(&mut self.response, response));
        if self.snapshot().is_none() && self.is_up_to_date() {
            self.state = PlaybackState::Paused;
        }
    }
}

impl App {
    /// Advances the playback clock. Called once per frame.
    pub(in crate::gui) fn advance_playback(&mut self) {
        self.sync_worker();
        let seconds = self.ctx.input(|input| input.stable_dt).clamp(1e-4, 0.5);
        if self.playback.advance_clock(seconds.into()) {
            self.ctx.request_repaint();
        }
    }

    /// Sends the changed settings to the worker, and receives its response.
    pub(in crate::gui) fn sync_worker(&mut self) {
        let is_solution_requested = self.is_solver_page_open();
        let playback = &mut self.playback;
        let current = WorkerSettings {
            revision: Some((self.document.revision(), is_solution_requested)),
            explained_actor: self.document.selection().single_actor().map(ActorId::new),
            // Disabled during a live game, where each key press would invalidate the preview.
            is_preview_enabled: self.overlays.contains(&Overlay::Preview)
                && !(playback.has_player() && playback.is_playing()),
            breakpoints: playback.resolve_breakpoints(self.document.level()),
            is_measuring: self.overlays.contains(&Overlay::Theory),
        };
        let previous = std::mem::replace(&mut playback.sent_settings, current.clone());
        if current.revision != previous.revision {
            let level = self.document.level().clone();
            let asset_directory = self.files.asset_directory().into();
            playback.worker.send(WorkerRequest::Load(Box::new(LoadRequest {
                level,
                asset_directory,
                is_solution_requested,
            })));
        }
        if current.explained_actor != previous.explained_actor {
            playback.send_command(PlaybackCommand::WatchActor(current.explained_actor));
        }
        if current.is_preview_enabled != previous.is_preview_enabled {
            playback.send_command(PlaybackCommand::SetPreview(current.is_preview_enabled));
        }
        if current.breakpoints != previous.breakpoints {
            playback.send_command(PlaybackCommand::SetBreakpoints(current.breakpoints));
        }
        if current.is_measuring != previous.is_measuring {
            playback.worker.send(WorkerRequest::SetMeasuring(current.is_measuring));
        }
        playback.receive_response();
    }

    /// Returns whether future ticks may be displayed.
    pub(in crate::gui) fn is_preview_enabled(&self) -> bool {
        self.playback.sent_settings.is_preview_enabled
    }
}
