//! Checks the lessons with free movement against their closed-form solutions.

use std::f64::consts::TAU;
use std::ops::RangeInclusive;

use chaselab::level::{Actor, Point, round_to_cell};

use super::{LessonClaims, spell_count};

/// Rounds `value` to six decimals, to remove floating-point error.
fn round_to_6_decimals(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// Returns `value` ± 2%, because discrete ticks only approximate continuous motion.
fn build_tolerance_range(value: f64) -> RangeInclusive<f64> {
    value * 0.98..=value * 1.02
}

/// Returns Bouguer's pursuit time for `prey` that starts at right angles, less the time to close
/// the contact distance.
fn compute_pursuit_time(chaser: &Actor, prey: &Actor) -> f64 {
    let distance = chaser.at.distance(prey.at);
    let v = chaser.speed;
    let u = prey.speed;
    distance * v / (v * v - u * u) - (chaser.radius + prey.radius) / (v - u)
}

pub fn check_aim_ahead(claims: &mut LessonClaims) {
    let [shark, fish] = claims.clone_actors();
    let distance = shark.at.distance(fish.at);
    let v = shark.speed;
    let u = fish.speed;
    claims.assert_phrase(format!(
        "starts {distance} cells away and swims straight down at {u} cells a tick"
    ));
    claims.assert_phrase(format!("The shark does {v}"));
    let pursuit_time = compute_pursuit_time(&shark, &fish);
    claims.assert_cell_answer(round_to_cell(fish.at + Point::Y * u * pursuit_time));

    let intercept_time = round_to_6_decimals(distance / (v * v - u * u).sqrt());
    assert!(intercept_time < pursuit_time);
    claims.assert_choice_answer("Intercept");
    let fish_distance = round_to_6_decimals(u * intercept_time);
    let shark_distance = round_to_6_decimals(v * intercept_time);
    claims.assert_phrase(format!("In {intercept_time} ticks the fish swims {fish_distance} cells and the shark {shark_distance}"));
    claims.assert_phrase(format!("{distance}² + {fish_distance}² = {shark_distance}²"));
    claims.assert_phrase(format!("0° is east and {}° is south", fish.heading));
}

pub fn check_four_mice(claims: &mut LessonClaims) {
    let mice: [Actor; 4] = claims.clone_actors();
    let side_length = mice[0].at.distance(mice[1].at);
    let speed = mice[0].speed;
    for (mouse, next) in mice.iter().zip(mice.iter().cycle().skip(1)) {
        assert_eq!((mouse.at.distance(next.at), mouse.speed), (side_length, speed));
    }
    let count = spell_count(mice.len());
    let contact_distance = 2.0 * mice[0].radius;
    let ticks = 50.0;
    claims.assert_phrase(format!("{count} mice"));
    claims.assert_phrase(format!(
        "{count} mice sit at the corners of a square with sides of {side_length} cells"
    ));
    claims.assert_phrase(format!("at {speed} cells a tick"));
    claims.assert_number_answer(build_tolerance_range(side_length - ticks * speed));
    claims
        .assert_phrase(format!("{ticks} ticks take {} cells off the {side_length}", ticks * speed));
    claims.assert_number_answer(build_tolerance_range(side_length - contact_distance));
    claims.assert_phrase(format!("less the {contact_distance} cells"));
    claims.assert_choice_answer("A tie");
}

pub fn check_dog_and_duck(claims: &mut LessonClaims) {
    let [dog, duck] = claims.clone_actors();
    let radius = dog.at.distance(duck.at);
    let ratio = dog.speed / duck.speed;
    claims.assert_phrase(format!("radius {radius}, at {} cells a tick", duck.speed));
    claims.assert_phrase(format!("at only {}", dog.speed));
    let inner_radius = round_to_6_decimals(ratio * radius);
    let distance = round_to_6_decimals(radius * (1.0 - ratio * ratio).sqrt());
    let percent = round_to_6_decimals(100.0 * ratio);
    claims.assert_choice_answer("It goes on and on");
    claims.assert_phrase(format!("It has {percent}% of the duck's speed"));
    claims.assert_phrase(format!("its radius is {percent}% of {radius}, which is {inner_radius}"));
    claims.assert_number_answer(build_tolerance_range(distance));
    claims.assert_phrase(format!(
        "{inner_radius}² + {distance}² = {radius}². The duck stays {distance} cells ahead"
    ));
}

pub fn check_turning_circles(claims: &mut LessonClaims) {
    let [shark, fish, dog, ball] = claims.clone_actors();
    let speed = shark.speed;
    let turn_rate = shark.turn_rate.unwrap();
    claims.assert_phrase(format!(
        "swims {speed} cells a tick, but it can turn only {turn_rate}° a tick"
    ));
    claims.assert_phrase(format!("just {} cells below it", fish.at.y - shark.at.y));
    let lap_ticks = 360.0 / turn_rate;
    let radius = lap_ticks * speed / TAU;
    assert_eq!(lap_ticks / 2.0, 60.0, "the question is about half a lap");
    claims.assert_cell_answer(round_to_cell(shark.at + Point::Y * 2.0 * radius));
    claims.assert_phrase(format!(
        "takes {lap_ticks} ticks, in which it swims {} cells",
        lap_ticks * speed
    ));
    claims.assert_phrase(format!("a circle of radius {radius:.1}"));
    let centre = shark.at + Point::Y * radius;
    assert!(centre.distance(fish.at) + shark.radius + fish.radius < radius);

    let max_speed = dog.speed;
    let accel = dog.accel.unwrap();
    let compute_stopping_distance = |speed: f64| round_to_6_decimals(speed * speed / (2.0 * accel));
    claims.assert_phrase(format!(
        "top speed is {max_speed}, but its speed can change by only {accel} a tick"
    ));
    assert!(
        compute_stopping_distance(max_speed) < dog.at.distance(ball.at),
        "it has room to reach its top speed"
    );
    claims.assert_cell_answer(round_to_cell(
        ball.at + Point::X * (compute_stopping_distance(max_speed) - dog.radius - ball.radius),
    ));
    claims.assert_phrase(format!(
        "takes {} ticks, at an average speed of {}",
        round_to_6_decimals(max_speed / accel),
        max_speed / 2.0
    ));
    claims.assert_phrase(format!("skids about {} cells", compute_stopping_distance(max_speed)));
    let factor = spell_count(
        (compute_stopping_distance(2.0 * max_speed) / compute_stopping_distance(max_speed))
            as usize,
    );
    claims.assert_phrase(format!("At twice the speed it would skid {factor} times as far"));
}

pub fn check_beat_direct(claims: &mut LessonClaims) {
    let [dog, mouse] = claims.clone_actors();
    claims.assert_phrase(format!(
        "runs {} cells a tick. The mouse does only {}",
        dog.speed, mouse.speed
    ));
    let exit_y = claims.level.map.size().y - 1;
    assert!(
        (f64::from(exit_y) - 0.5 - mouse.at.y) / mouse.speed < compute_pursuit_time(&dog, &mouse)
    );
    claims.assert_choice_answer("With an escape");
    let lead_ticks = 10.0;
    claims.assert_phrase(format!(
        "In {lead_ticks} ticks it will be {} cells further down",
        lead_ticks * mouse.speed
    ));
    claims.assert_phrase(format!("target.vy * {lead_ticks}"));
}
