//! Questions, challenges and lesson validation. The built-in lessons are tested in `builtin`.

mod builtin;

use std::path::Path;

use chaselab::format::{self, from_ron};
use chaselab::lesson::{
    self, AnswerKey, ChallengeResult, ChallengeStatus, ExpectedAnswer, PupilResponse,
};
use chaselab::level::{
    Actor, Behaviour, Cell, Challenge, ChallengeSolution, LessonStep, Level, Overlay, Point,
    StopCondition, Tile,
};
use chaselab::validation;

use crate::support::{TempDirectory, load_builtin_level, parse_level_from_rows};

fn compute_answer(level: &Level, question: &str) -> Result<AnswerKey, String> {
    lesson::compute_answer_key(
        level,
        &LessonStep { ask: Some(from_ron(question).unwrap()), ..LessonStep::default() },
    )
}

fn get_correct_option(answer: &AnswerKey) -> &str {
    let ExpectedAnswer::Choice { options, correct_index: right } = &answer.expected else {
        panic!("{answer:?}")
    };
    &options[*right]
}

/// Builds a level in which Cat catches Mouse in six steps.
fn build_yard_level() -> Level {
    let actors = r#"(name: "Cat", at: (0, 0), motion: Grid4, behaviour: ShortestPath, chases: "Mouse"),
        (name: "Mouse", at: (6, 0))"#;
    parse_level_from_rows("....... ....... ......E", actors)
}

fn grade_attempt(challenge: &str, edit: impl FnOnce(&mut Level)) -> ChallengeResult {
    let mut edited = build_yard_level();
    edit(&mut edited);
    lesson::grade_challenge(&build_yard_level(), &edited, &from_ron(challenge).unwrap())
}

#[test]
fn answer_key_is_computed_from_the_simulation() {
    // The recorded shark chase ends at tick 31, in (3, 1). Nemo turns back at x = 7.
    let shark = load_builtin_level("shark");
    let cell = compute_answer(&shark, "CatchCell").unwrap();
    assert_eq!((&cell.expected, cell.tick), (&ExpectedAnswer::Cell(Point::new(3.0, 1.0)), 31));
    assert_eq!(cell.message, "Shark catches Nemo at tick 31, in (3, 1).");
    let position = compute_answer(&shark, r#"Place(of: "Nemo", tick: 9)"#).unwrap();
    assert_eq!(position.message, "At tick 9, Nemo is at (5, 1).");
    let distance =
        compute_answer(&build_yard_level(), r#"Gap(from: "Cat", to: "Mouse", tick: 2)"#).unwrap();
    assert_eq!(distance.message, "At tick 2, Cat is 4 cells from Mouse.");
    assert_eq!(
        compute_answer(&build_yard_level(), r#"Travelled(by: "Cat")"#).unwrap().message,
        "Cat travels 6 cells."
    );
    assert_eq!(get_correct_option(&compute_answer(&shark, "Ending").unwrap()), "With a catch");

    let late_error = compute_answer(&shark, r#"Place(of: "Nemo", tick: 40)"#).unwrap_err();
    assert_eq!(late_error, "the run ends at tick 31, before tick 40");
    assert!(
        compute_answer(&shark, r#"Travelled(by: "Nemmo")"#).unwrap_err().contains("mean `Nemo`")
    );
    assert!(
        compute_answer(&parse_level_from_rows("..", ""), "CatchTick")
            .unwrap_err()
            .contains("nobody is caught")
    );
}

#[test]
fn choice_question_handles_a_winner_a_tie_and_no_catch() {
    let build_level_with_prey_at = |x: i32, behaviour: &str| {
        let format_cat = |name, x| {
            format!(r#"(name: "{name}", at: ({x}, 0), behaviour: {behaviour}, chases: "M")"#)
        };
        parse_level_from_rows(
            ".......",
            &format!(
                r#"{}, {}, (name: "M", at: ({x}, 0))"#,
                format_cat("L", 0),
                format_cat("R", 6)
            ),
        )
    };
    for (level, expected) in [
        (build_level_with_prey_at(2, "Direct"), "L"),
        (build_level_with_prey_at(4, "Direct"), "R"),
        (build_level_with_prey_at(3, "Direct"), "A tie"),
        (build_level_with_prey_at(3, "Still"), "Nobody"),
    ] {
        assert_eq!(get_correct_option(&compute_answer(&level, "FirstCatcher").unwrap()), expected);
    }
    assert_eq!(
        get_correct_option(
            &compute_answer(&build_level_with_prey_at(3, "Direct"), "FirstCaught").unwrap()
        ),
        "M"
    );
    let compute_fastest = |among| {
        compute_answer(&build_yard_level(), &format!(r#"Fastest(chaser: "Cat", among: [{among}])"#))
            .unwrap()
    };
    assert_eq!(
        compute_fastest("Still, Direct").message,
        "Direct takes 6 ticks; Still makes no catch."
    );
    assert_eq!(get_correct_option(&compute_fastest("Still, Direct")), "Direct");
    assert_eq!(get_correct_option(&compute_fastest("Direct, ShortestPath")), "A tie");
    assert_eq!(get_correct_option(&compute_fastest("")), "Nobody");
}

#[test]
fn response_is_graded_against_the_answer_key() {
    let distance_question = r#"Gap(from: "Shark", to: "Nemo", tick: 0)"#;
    for (question, response, expected) in [
        ("CatchCell", PupilResponse::Cell(Cell::new(3, 1)), "Right!"),
        ("CatchCell", PupilResponse::Cell(Cell::new(4, 2)), "Close: 1 cell away."),
        ("CatchCell", PupilResponse::Cell(Cell::new(7, 2)), "Not this time: 4 cells away."),
        ("CatchCell", PupilResponse::Number(3.0), "Not this time."),
        ("CatchTick", PupilResponse::Number(31.0), "Right!"),
        ("CatchTick", PupilResponse::Number(32.0), "Close: 1 tick too many."),
        ("CatchTick", PupilResponse::Number(10.0), "Not this time: 21 ticks too few."),
        ("CatchTick", PupilResponse::Number(f64::NAN), "Not this time: it is 31."),
        (distance_question, PupilResponse::Number(9.0), "Right!"),
        (distance_question, PupilResponse::Number(10.0), "Close: 0.78 cells too many."),
        ("Ending", PupilResponse::Choice(0), "Right!"),
        ("Ending", PupilResponse::Choice(9), "Not this time."),
    ] {
        let grade = compute_answer(&load_builtin_level("shark"), question)
            .unwrap()
            .grade_response(response);
        assert_eq!((grade.message.as_str(), grade.is_correct), (expected, expected == "Right!"));
    }
}

#[test]
fn step_view_state_is_independent_of_navigation_order() {
    for (until, tick) in
        [("Tick(2)", 2), ("Tick(99)", 6), ("Catch", 6), ("GapBelow(2.5)", 4), ("End", 6)]
    {
        assert_eq!(
            lesson::resolve_stop_tick(
                &build_yard_level(),
                from_ron::<StopCondition>(until).unwrap()
            ),
            Ok(tick)
        );
    }
    let steps = r#"[(overlays: [Grid], run: Tick(2)), (select: "Mouse", ask: CatchTick), (), (run: Tick(0))]"#;
    let level = Level { lesson: from_ron(steps).unwrap(), ..build_yard_level() };
    let view_states = [0, 1, 2, 3].map(|index| lesson::compute_view_state(&level, index));
    assert!(view_states.iter().all(|view_state| view_state.overlays == [Overlay::Grid].into()));
    let expected = [(None, 2), (Some(1), 2), (Some(1), 6), (Some(1), 0)];
    assert_eq!(view_states.map(|view_state| (view_state.selected, view_state.tick)), expected);
}

#[test]
fn fastest_question_names_the_tick_of_a_fractional_catch_time() {
    // The distance of 6 closes to the sum of the radii, 0.8, at 0.5 cells per tick.
    let actors = r#"(name: "Cat", at: (0, 0), motion: Free, speed: 0.5, chases: "Mouse"),
        (name: "Mouse", at: (6, 0))"#;
    let answer = compute_answer(
        &parse_level_from_rows(".......", actors),
        r#"Fastest(chaser: "Cat", among: [Direct])"#,
    );
    assert_eq!(answer.unwrap().message, "Direct takes 10.4 ticks, and so ends in tick 11.");
}

#[test]
fn challenge_goal_is_graded_to_the_exact_tick() {
    let add_wall = |level: &mut Level| level.map.set(Cell::new(3, 0), Tile::Wall);
    // One wall lengthens the path to eight steps.
    for (goal, expected) in [
        (r#"Survive(who: "Mouse", ticks: 7)"#, "You did it! Mouse is still free at tick 7."),
        (r#"Survive(who: "Mouse", ticks: 8)"#, "Not yet: Cat catches Mouse at tick 8, in (6, 0)."),
        (r#"Catch(who: "Mouse", by: 8)"#, "You did it! Cat catches Mouse at tick 8, in (6, 0)."),
        (
            r#"Catch(who: "Mouse", by: 7)"#,
            "Not yet: Cat catches Mouse at tick 8, in (6, 0), 1 tick too late.",
        ),
        (r#"Escape(who: "Mouse")"#, "Not yet: Cat catches Mouse at tick 8, in (6, 0)."),
    ] {
        let result = grade_attempt(&format!("(goal: {goal}, change: Walls(1))"), add_wall);
        assert_eq!(result.format_message(), expected);
        assert_eq!(result.is_met(), expected.starts_with("You"));
    }
    let route = from_ron("Patrol(route: [(6, 2)])").unwrap();
    let escape = r#"(goal: Escape(who: "Mouse"), change: Route("Mouse"))"#;
    let result = grade_attempt(escape, |level| level.actors[1].behaviour = route);
    assert_eq!((result.status, result.tick), (ChallengeStatus::Met, 2));
}

#[test]
fn challenge_is_not_met_when_the_script_fails() {
    let challenge = r#"(goal: Survive(who: "Mouse", ticks: 9), change: Script("Mouse"))"#;
    let endless_script = Behaviour::Script("loop {}".into());
    let result = grade_attempt(challenge, |level| level.actors[1].behaviour = endless_script);
    assert!(!result.is_met() && result.format_message().contains("Mouse's script"), "{result:?}");
}

#[test]
fn challenge_rejects_and_names_disallowed_edits() {
    fn add_walls(level: &mut Level, cells: &[(i32, i32)]) {
        cells.iter().for_each(|&cell| level.map.set(cell.into(), Tile::Wall));
    }
    let number_change = r#"Number(of: "Cat", dial: Interval, from: 1, to: 3)"#;
    type Edit = fn(&mut Level);
    let cases: [(&str, Edit, &str); 14] = [
        (
            "Walls(1)",
            |level| add_walls(level, &[(2, 0), (4, 1)]),
            "that is 2 walls, and the most is 1",
        ),
        ("Walls(2)", |level| add_walls(level, &[(5, 0), (6, 1)]), "Mouse is walled off from Cat"),
        ("Walls(2)", |level| add_walls(level, &[(0, 0)]), "Cat starts inside the wall"),
        ("Walls(2)", |level| add_walls(level, &[(6, 2)]), "the exit in (6, 2) cannot be changed"),
        ("Erase(2)", |level| add_walls(level, &[(3, 1)]), "the floor in (3, 1) cannot be changed"),
        ("Walls(2)", |level| level.actors[0].speed = 0.0, "Cat's speed cannot be changed"),
        ("Walls(2)", |level| level.actors[0].chases = None, "Cat's chases cannot be changed"),
        ("Walls(2)", |level| level.rules.max_ticks = 1, "the rule `max_ticks` cannot be changed"),
        ("Walls(2)", |level| drop(level.actors.pop_front()), "Cat cannot be removed"),
        (
            "Walls(2)",
            |level| level.actors.push_back(Actor::new("Dog", Point::ONE)),
            "Dog cannot be added",
        ),
        (
            r#"Start("Mouse")"#,
            |level| level.actors[0].at = Point::ONE,
            "Cat's start cannot be changed",
        ),
        (
            r#"Script("Cat")"#,
            |level| level.actors[0].behaviour = Behaviour::Still,
            "must use a script",
        ),
        (
            r#"Route("Mouse")"#,
            |level| level.actors[1].behaviour = Behaviour::Flee,
            "must follow a route",
        ),
        (number_change, |level| level.actors[0].interval = 4, "Cat's interval must be from 1 to 3"),
    ];
    let format_challenge =
        |change| format!(r#"(goal: Survive(who: "Mouse", ticks: 9), change: {change})"#);
    for (change, edit, expected) in cases {
        let result = grade_attempt(&format_challenge(change), edit);
        let status = result.status;
        let sentence = result.format_message();
        assert!(status == ChallengeStatus::Rejected && sentence.contains(expected), "{sentence}");
    }

    let mut edited = build_yard_level();
    edited.actors[0].interval = 2;
    let challenge: Challenge = from_ron(&format_challenge(number_change)).unwrap();
    assert!(lesson::grade_challenge(&build_yard_level(), &edited, &challenge).is_met());
    assert_eq!(
        ChallengeSolution::from_edited_level(&build_yard_level(), &edited, &challenge.change),
        Ok(ChallengeSolution::Number(2.0))
    );
    let expected_prompt =
        "Keep Mouse free for 9 ticks. You may change only Cat's interval, within 1 to 3.";
    assert_eq!(challenge.to_string(), expected_prompt);
}

#[test]
fn lesson_serialises_one_step_per_line_and_tracks_an_actor_rename() {
    let steps = [
        r#"(say: "A cat's \\'.", overlays: [Grid, Why], select: "Cat", run: GapBelow(3))"#,
        r#"(say: "Guess.", ask: Gap(from: "Mouse", to: "Cat", tick: 2))"#,
        r#"(say: "Try.", challenge: (goal: Catch(who: "Mouse", by: 2), change: Start("Cat"), solution: Start((4, 0))))"#,
    ];
    assert!(!format::to_ron(&build_yard_level()).unwrap().contains("lesson"));
    let mut level =
        Level { lesson: steps.map(|step| from_ron(step).unwrap()).into(), ..build_yard_level() };
    level.actors[0].name = "Tom".into();
    level.rename_actor_in_lesson("Cat", "Tom");
    let text = format::to_ron(&level).unwrap();
    for step in steps {
        assert!(
            text.contains(&format!("\n        {},\n", step.replace("Cat\"", "Tom\""))),
            "{text}"
        );
    }
    assert_eq!(validation::find_issues(&level, Path::new(".")), []);
}

#[test]
fn check_reports_lesson_issues_as_warnings_with_source_positions() {
    let survive_prefix = r#"say: "a", challenge: (goal: Survive(who: "Mouse", ticks: 9)"#;
    for (step, expected) in [
        (
            r#"say: "a", select: "Catt""#.to_owned(),
            ":28: warning: lesson step 1: no actor is called \"Catt\"; did you mean `Cat`?",
        ),
        (String::new(), "it says nothing"),
        (r#"say: "a", run: Tick(100001)"#.into(), "limit of 100000"),
        (
            r#"say: "a", challenge: (goal: Escape(who: "Cat"), change: Walls(1))"#.into(),
            "nobody chases Cat",
        ),
        (format!("{survive_prefix}, change: Walls(1), solution: Number(2))"), "use `Cells`"),
        (
            format!("{survive_prefix}, change: Walls(1), solution: Cells([(2, 0), (3, 0)]))"),
            "the most is 1",
        ),
    ] {
        let level =
            Level { lesson: vec![from_ron(&format!("({step})")).unwrap()], ..build_yard_level() };
        let text = format::to_ron(&level).unwrap();
        let line = text.lines().position(|line| line.contains("(say:")).unwrap() + 1;
        let output = TempDirectory::with_file("l.ron", text)
            .run_chaselab(&["check", "l.ron"])
            .expect_success();
        assert!(
            output.starts_with(&format!("l.ron:{line}:")) && output.contains(expected),
            "{output}"
        );
    }
}

#[test]
fn preview_is_hidden_by_a_question_and_shown_by_a_challenge() {
    let mut level = crate::support::load_builtin_level("shark");
    level.lesson = chaselab::format::from_ron(
        r#"[(ask: Ending, overlays: [Preview]), (overlays: []),
            (challenge: (goal: Escape(who: "Nemo"), change: Walls(1)))]"#,
    )
    .unwrap();
    let shows_preview = |step_index| {
        chaselab::lesson::compute_view_state(&level, step_index)
            .overlays
            .contains(&chaselab::level::Overlay::Preview)
    };
    assert_eq!([0, 1, 2].map(shows_preview), [false, false, true]);
}
