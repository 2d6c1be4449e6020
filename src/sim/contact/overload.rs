//! The limits on contacts and bullets. Contacts grow with the product of chasers and prey, and
//! bullets with time, so a small level can exceed any memory. The run fails instead.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ContactResolver;
use crate::i18n::numbers::{format_count, format_point};
use crate::level::limits::{MAX_BULLETS, MAX_CONTACTS};
use crate::level::{Cell, round_to_cell};
use crate::sim::{ActorId, SimulationError};

/// The limit that a tick exceeds.
pub enum ExceededLimit {
    Contacts,
    Bullets,
}

impl ContactResolver<'_> {
    /// `detected_count` is the number of contacts detected so far for the current moving set.
    #[inline]
    pub(super) fn check_limits(&self, detected_count: usize) -> Result<(), ExceededLimit> {
        // Under `InOrder`, events and active contacts accumulate from one actor's turn to the next.
        let contact_count =
            detected_count.max(self.report.events.len()).max(self.world.active_contacts.len());
        if self.world.bullets.len() > MAX_BULLETS {
            Err(ExceededLimit::Bullets)
        } else if contact_count > MAX_CONTACTS {
            Err(ExceededLimit::Contacts)
        } else {
            Ok(())
        }
    }

    /// Ends the run with this tick. The error depends only on the world, not on which contacts the
    /// threads had detected when they stopped.
    #[cold]
    pub(super) fn fail_run(&mut self, exceeded_limit: ExceededLimit) {
        let (actor, message) = match exceeded_limit {
            ExceededLimit::Contacts => {
                let (actor, cell, actor_count) = self.find_fullest_cell();
                let message = format!(
                    "the tick has more than the limit of {MAX_CONTACTS} contacts; spread the \
                     actors out, starting with the {} in {}",
                    format_count(actor_count as f64, "actor"),
                    format_point(cell.as_dvec2())
                );
                (actor, message)
            }
            ExceededLimit::Bullets => {
                let message = format!(
                    "more than the limit of {MAX_BULLETS} bullets are in flight; raise the guns' \
                     `every` or lower their `range`"
                );
                (self.world.bullets[MAX_BULLETS].owner, message)
            }
        };
        let error = SimulationError { actor, tick: self.world.tick, line: None, message };
        self.world.error = Some(Arc::new(error));
        self.world.is_over = true;
    }

    /// Returns the first actor, the cell and the actor count of the cell with the most actors.
    fn find_fullest_cell(&self) -> (ActorId, Cell, usize) {
        let mut cells = FxHashMap::default();
        for id in self.scenario.ids().filter(|&id| self.world.actor_states[id].is_active()) {
            let cell = round_to_cell(self.world.actor_states[id].position);
            let (_, _, actor_count) = cells.entry(cell).or_insert((id, cell, 0));
            *actor_count += 1;
        }
        let fullest = cells.into_values().max_by_key(|&(id, _, count)| (count, Reverse(id)));
        fullest.unwrap_or((ActorId::new(0), Cell::ZERO, 0))
    }
}
