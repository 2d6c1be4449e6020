//! Validates the fields of one actor.

use std::ops::Bound::{Excluded, Included};
use std::ops::RangeBounds;

use super::IssueCollector;
use crate::geometry::shape_cast;
use crate::i18n::numbers::{format_point, truncate_text};
use crate::level::{
    Actor, ActorField, Behaviour, FieldPath, Level, Map, Point, limits, round_to_cell,
};

struct ActorValidator<'a> {
    index: usize,
    actor: &'a Actor,
    issues: &'a mut IssueCollector,
}

pub fn check_actor(level: &Level, index: usize, actor: &Actor, issues: &mut IssueCollector) {
    let mut validator = ActorValidator { index, actor, issues };
    validator.check_numbers();
    validator.check_start(&level.map);
    validator.check_behaviour(ActorField::Behaviour, &actor.behaviour, &level.map);
    validator.check_behaviour(ActorField::Idle, &actor.idle, &level.map);
    validator.check_unused_settings();
}

impl ActorValidator<'_> {
    fn add_error(&mut self, field: ActorField, format_suffix: impl FnOnce() -> String) {
        let field_path = FieldPath::Actor(self.index, field);
        self.issues.add_error(field_path, || {
            format!("{}{}", truncate_text(&self.actor.name), format_suffix())
        });
    }

    fn add_warning(&mut self, field: ActorField, format_suffix: impl FnOnce() -> String) {
        let field_path = FieldPath::Actor(self.index, field);
        self.issues.add_warning(field_path, || {
            format!("{}{}", truncate_text(&self.actor.name), format_suffix())
        });
    }

    fn check_range(
        &mut self,
        field: ActorField,
        label: &str,
        value: Option<f64>,
        range: impl RangeBounds<f64>,
    ) {
        let Some(value) = value.filter(|value| !value.is_finite() || !range.contains(value)) else {
            return;
        };
        let describe_range = || match (range.start_bound(), range.end_bound()) {
            (Included(min), Included(max)) => format!("from {min} to the limit of {max}"),
            (Excluded(min), Included(max)) => format!("above {min} and at most {max}"),
            (Included(min), _) => format!("{min} or more"),
            (Excluded(min), _) => format!("above {min}"),
            _ => "a finite number".into(),
        };
        self.add_error(field, || format!("'s {label} is {value}; it must be {}", describe_range()));
    }

    fn check_numbers(&mut self) {
        let actor = self.actor;
        let positive_up_to = |max: f64| (Excluded(0.0), Included(max));
        self.check_range(ActorField::Heading, "heading", Some(actor.heading), ..);
        self.check_range(ActorField::Speed, "speed", Some(actor.speed), 0.0..=limits::MAX_SPEED);
        self.check_range(ActorField::Interval, "interval", Some(actor.interval.into()), 1.0..);
        self.check_range(
            ActorField::Radius,
            "radius",
            Some(actor.radius),
            positive_up_to(limits::MAX_RADIUS),
        );
        self.check_range(ActorField::TurnRate, "turn_rate", actor.turn_rate, 0.0..);
        self.check_range(ActorField::Accel, "accel", actor.accel, POSITIVE);
        self.check_range(ActorField::Sight, "sight", actor.sight, 0.0..);
        self.check_range(ActorField::View, "view", Some(actor.view), positive_up_to(360.0));
        self.check_range(
            ActorField::Spacing,
            "spacing",
            Some(actor.spacing),
            0.0..=limits::MAX_MAP_SIZE.into(),
        );
        if let Some(gun) = actor.gun {
            self.check_range(ActorField::Gun, "gun's `every`", Some(gun.every.into()), 1.0..);
            self.check_range(
                ActorField::Gun,
                "gun's speed",
                Some(gun.speed),
                positive_up_to(limits::MAX_SPEED),
            );
            self.check_range(ActorField::Gun, "gun's range", Some(gun.range), POSITIVE);
        }
    }

    fn check_start(&mut self, map: &Map) {
        let Actor { at: position, motion, radius, .. } = *self.actor;
        let radius = if radius.is_finite() { radius.clamp(0.0, limits::MAX_RADIUS) } else { 0.0 };
        let message_suffix = if !is_on_map(map, position) {
            format!(" starts at {}, {}", format_point(position), describe_out_of_bounds(map))
        } else if motion.is_grid() && position.fract() != Point::ZERO {
            format!(
                " moves on the grid but starts at ({}, {}); use whole numbers, or `motion: Free`",
                position.x, position.y
            )
        } else if map.is_solid(round_to_cell(position)) {
            format!(
                " starts inside the wall in {}; move it or erase the wall",
                format_point(round_to_cell(position).as_dvec2())
            )
        } else if let Some(wall) = shape_cast::find_overlap(map, position, radius) {
            let wall = if map.contains(wall) {
                format!("wall in {}", format_point(wall.as_dvec2()))
            } else {
                "edge of the map".into()
            };
            format!(" overlaps the {wall}; move it or make its radius smaller")
        } else {
            return;
        };
        self.add_error(ActorField::At, || message_suffix);
    }

    fn check_behaviour(&mut self, field: ActorField, check_behaviour: &Behaviour, map: &Map) {
        match check_behaviour {
            Behaviour::Navigate { .. } if self.actor.motion.is_grid() => {
                self.add_error(field, || {
                    " uses Navigate, which needs a free body; set `motion: Free`".into()
                });
            }
            Behaviour::Navigate { gain } => {
                self.check_range(field, "gain", Some(*gain), 0.0..=1000.0)
            }
            Behaviour::Arrive { within } => {
                self.check_range(field, "`within`", Some(*within), POSITIVE)
            }
            Behaviour::Patrol { route, .. } if route.is_empty() => {
                let condition = if field == ActorField::Idle { " when idle" } else { "" };
                self.add_warning(field, || {
                    format!("'s route has no points, so it stands{condition}; add some")
                });
            }
            _ => {}
        }
        if check_behaviour.is_chasing() && self.actor.chases.is_none() {
            self.add_warning(field, || {
                format!(" uses {check_behaviour} but chases nobody; give it a target")
            });
        }
        let is_route = matches!(check_behaviour, Behaviour::Patrol { .. });
        for &point in check_behaviour.control_points() {
            if !is_on_map(map, point) {
                self.add_error(field, || {
                    format!("'s point {} is {}", format_point(point), describe_out_of_bounds(map))
                });
            } else if is_route && map.is_solid(round_to_cell(point)) {
                self.add_warning(field, || {
                    format!(
                        "'s route point {} is in a wall; it will go as near as it can",
                        format_point(point)
                    )
                });
            }
        }
    }

    fn check_unused_settings(&mut self) {
        let actor = self.actor;
        let settings = [
            (ActorField::TurnRate, actor.turn_rate.is_some()),
            (ActorField::Accel, actor.accel.is_some()),
            (ActorField::Spacing, actor.spacing > 0.0),
        ];
        for (field, _) in
            settings.into_iter().filter(|(_, is_set)| *is_set && actor.motion.is_grid())
        {
            self.add_warning(field, || {
                format!("'s {field} does nothing on a grid body; set `motion: Free`")
            });
        }
        if actor.spacing > 0.0 && actor.team.is_none() {
            self.add_warning(ActorField::Spacing, || {
                " has spacing but no team-mates to keep it from; give it a team".into()
            });
        }
    }
}

const POSITIVE: (std::ops::Bound<f64>, std::ops::Bound<f64>) =
    (Excluded(0.0), std::ops::Bound::Unbounded);

fn is_on_map(map: &Map, point: Point) -> bool {
    point.is_finite() && map.contains(round_to_cell(point))
}

fn describe_out_of_bounds(map: &Map) -> String {
    format!(
        "outside the map, which runs from (0, 0) to {}",
        format_point((map.size() - 1).as_dvec2())
    )
}
