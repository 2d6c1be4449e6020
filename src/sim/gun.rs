//! The decision to fire a gun.

use super::explanation::Annotation;
use super::scenario::GroupSide;
use super::{ActorId, DecisionContext};
use crate::geometry::raycast;
use crate::i18n::numbers::format_count;
use crate::level::{Gun, Tile, limits};

/// Returns whether `gun` fires. It can fire at the start of any tick's turn: only `fire_cooldown`
/// limits it, not the move interval.
#[inline(never)]
pub fn try_fire(context: &mut DecisionContext, gun: Gun) -> bool {
    let fire_cooldown = context.controller.fire_cooldown;
    if fire_cooldown > 0 {
        context.controller.fire_cooldown -= 1;
        context.recorder.add_line("Gun", || {
            format!("reloading for {}", format_count(fire_cooldown.into(), "more tick"))
        });
        return false;
    }
    let should_fire = if context.actor.is_player() {
        let should_fire = context.input.fire;
        context
            .recorder
            .add_line("Gun", || if should_fire { "fires" } else { "loaded; Enter fires" }.into());
        should_fire
    } else if let Some((distance, target)) = find_target_in_line_of_fire(context, gun.range) {
        let name = context.scenario().name(target);
        let position = context.position;
        let displacement = context.facing * distance;
        context.recorder.add_line("Gun", || {
            format!("fires: {name} is {} ahead", format_count(distance, "cell"))
        });
        context.recorder.annotate(|| Annotation::Arrow(position, displacement));
        true
    } else {
        context.recorder.add_line("Gun", || "loaded, but no target is in its line of fire".into());
        false
    };
    if should_fire {
        context.controller.fire_cooldown = gun.every.saturating_sub(1);
    }
    should_fire
}

/// Returns the distance and ID of the first target along the heading within `range`, unless a wall
/// is in between. Bricks are ignored.
fn find_target_in_line_of_fire(context: &DecisionContext, range: f64) -> Option<(f64, ActorId)> {
    let range = range.min(context.map.size().as_dvec2().length());
    let displacement = context.facing * range;
    let mut first_hit = None::<(f64, ActorId)>;
    let target_set = (context.compiled_actor.links.target_group?, GroupSide::Members);
    context.proximity.visit_within_radius(
        target_set,
        context.position + displacement / 2.0,
        range / 2.0 + limits::MAX_RADIUS,
        |id| {
            let offset = context.position - context.proximity.actor_state(id).position;
            let fraction = raycast::find_circle_entry(
                offset,
                displacement,
                context.scenario().actor(id).radius,
            );
            if let Some(fraction) = fraction.filter(|_| id != context.id)
                && first_hit.is_none_or(|first_hit| (fraction, id) < first_hit)
            {
                first_hit = Some((fraction, id));
            }
        },
    );
    let (fraction, target) = first_hit?;
    let wall_hit = raycast::cast_ray(
        context.map,
        context.position,
        context.position + displacement * fraction,
        |tile| tile == Tile::Wall,
    );
    wall_hit.is_none().then_some((fraction * range, target))
}
