//! Moves in the direction of the player's keyboard input.

use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    let pressed = context.behaviour_state_mut().tap.take().or(context.input.held);
    let step_index = context.trajectory.segments().count();
    let later_step =
        context.input.find_later_step(context.id, &context.scenario().players, step_index);
    let key = later_step.unwrap_or(pressed);
    context.recorder.set_default_reason(|| {
        key.map_or("no key is pressed".into(), |key| format!("the keys say {key}"))
    });
    key.map_or(MoveIntent::Stay, MoveIntent::ExactStep)
}
