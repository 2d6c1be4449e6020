//! Runs every built-in lesson to its last step, and recomputes every number in it independently.

mod free;
mod grid;

use chaselab::format::builtin_levels::{ALL, BuiltinLevel, LevelCategory};
use chaselab::lesson::{self, AnswerKey, ChallengeStatus, ExpectedAnswer, PupilResponse};
use chaselab::level::{Actor, Cell, Level, StopCondition};

use crate::support::parse_level;

/// Verifies every number and every answer of one lesson.
type LessonCheck = fn(&mut LessonClaims);

const LESSON_CHECKS: &[(&str, LessonCheck)] = &[
    ("compass", grid::check_compass),
    ("intervals", grid::check_intervals),
    ("aim-ahead", free::check_aim_ahead),
    ("u-trap", grid::check_u_trap),
    ("a-star", grid::check_a_star),
    ("four-mice", free::check_four_mice),
    ("dog-and-duck", free::check_dog_and_duck),
    ("ghosts", grid::check_ghosts),
    ("minotaur", grid::check_minotaur),
    ("guard", grid::check_guard),
    ("turning-circles", free::check_turning_circles),
    ("first-script", grid::check_first_script),
    ("beat-direct", free::check_beat_direct),
    ("two-cops", grid::check_two_cops),
    ("pillar", grid::check_pillar),
];

/// Starts at two, because "one" is often a pronoun.
const COUNT_WORDS: [&str; 11] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const OTHER_NUMBER_WORDS: [&str; 9] =
    ["second", "third", "half", "quarter", "twice", "double", "twenty", "hundred", "thousand"];

fn load_lessons() -> impl Iterator<Item = (&'static BuiltinLevel, Level)> {
    ALL.iter()
        .filter(|builtin| builtin.category == LevelCategory::Lessons)
        .map(|builtin| (builtin, parse_level(builtin.text)))
}

fn spell_count(count: usize) -> &'static str {
    COUNT_WORDS[count - 2]
}

/// The text and answers of one lesson that have not been verified yet.
struct LessonClaims {
    level: Level,
    /// In lower case.
    text: String,
    answers: std::vec::IntoIter<AnswerKey>,
}

impl LessonClaims {
    fn from_level(level: Level) -> Self {
        let step_texts: Vec<&str> = level.lesson.iter().map(|step| step.say.as_str()).collect();
        let text =
            format!("{} {} {}", level.name, level.notes, step_texts.join(" ")).to_lowercase();
        let question_steps = level.lesson.iter().filter(|step| step.ask.is_some());
        let answers: Vec<_> =
            question_steps.map(|step| lesson::compute_answer_key(&level, step).unwrap()).collect();
        Self { level, text, answers: answers.into_iter() }
    }

    fn clone_actors<const N: usize>(&self) -> [Actor; N] {
        self.level.actors.iter().cloned().collect::<Vec<_>>().try_into().unwrap()
    }

    /// Asserts that `text` contains `phrase`, and removes it to mark its numbers as verified.
    #[track_caller]
    fn assert_phrase(&mut self, phrase: String) {
        let phrase = phrase.to_lowercase();
        let has_number_boundaries = |&(offset, _): &(usize, &str)| {
            let is_digit = |character: char| character.is_ascii_digit();
            let suffix = self.text[offset + phrase.len()..].trim_start_matches('.');
            !self.text[..offset].ends_with(is_digit) && !suffix.starts_with(is_digit)
        };
        let first_match = self.text.match_indices(&phrase).find(has_number_boundaries);
        let (offset, _) =
            first_match.unwrap_or_else(|| panic!("{phrase:?} is not in {:?}", self.text));
        self.text.replace_range(offset..offset + phrase.len(), "…");
    }

    fn list_unchecked_numbers(&self) -> Vec<&str> {
        let is_number = |word: &&str| {
            word.contains(char::is_numeric)
                || COUNT_WORDS.contains(word)
                || OTHER_NUMBER_WORDS.contains(word)
        };
        self.text.split(|character: char| !character.is_alphanumeric()).filter(is_number).collect()
    }

    #[track_caller]
    fn assert_cell_answer(&mut self, cell: Cell) {
        let answer = self.answers.next().unwrap();
        assert!(
            answer.grade_response(PupilResponse::Cell(cell)).is_correct,
            "{cell}: {}",
            answer.message
        );
    }

    #[track_caller]
    fn assert_number_answer(&mut self, range: std::ops::RangeInclusive<f64>) {
        let AnswerKey { expected, message: sentence, .. } = self.answers.next().unwrap();
        let is_correct =
            matches!(expected, ExpectedAnswer::Number { value, .. } if range.contains(&value));
        assert!(is_correct, "{range:?}: {sentence}");
    }

    #[track_caller]
    fn assert_integer_answer(&mut self, value: i32) {
        self.assert_number_answer(value.into()..=value.into());
    }

    #[track_caller]
    fn assert_choice_answer(&mut self, option: &str) {
        let AnswerKey { expected, message: sentence, .. } = self.answers.next().unwrap();
        let is_correct = matches!(expected, ExpectedAnswer::Choice { options, correct_index: right } if options[right] == option);
        assert!(is_correct, "{option}: {sentence}");
    }
}

#[test]
fn builtin_lesson_runs_to_its_last_step() {
    for (builtin, level) in load_lessons() {
        let file = builtin.file;
        assert!(level.map.size().max_element() <= 20, "{file} is too large for a projector");
        assert!(level.lesson.iter().any(|step| step.ask.is_some()), "{file}");
        for (index, step) in level.lesson.iter().enumerate() {
            let view_state = lesson::compute_view_state(&level, index);
            if let Some(StopCondition::Tick(tick)) = step.run {
                assert_eq!(view_state.tick, tick, "{file} ends before step {index}");
            }
            if step.ask.is_some() {
                let answer = lesson::compute_answer_key(&level, step).unwrap();
                assert!(view_state.tick < answer.tick.max(1), "{file} gives step {index} away");
            }
        }
    }
}

#[test]
fn builtin_challenge_is_solvable_and_initially_unmet() {
    for (BuiltinLevel { file, .. }, level) in load_lessons() {
        let challenges: Vec<_> = level.lesson.iter().flat_map(|step| &step.challenge).collect();
        assert!(!challenges.is_empty(), "{file}");
        for challenge in challenges {
            let unedited = lesson::grade_challenge(&level, &level, challenge);
            assert_eq!(unedited.status, ChallengeStatus::NotMet, "{file}: {unedited:?}");
            let solved = lesson::grade_challenge(
                &level,
                &chaselab::validation::apply_challenge_solution(&level, challenge).unwrap(),
                challenge,
            );
            assert!(solved.is_met(), "{file}: {solved:?}");
        }
    }
}

#[test]
fn builtin_lesson_numbers_and_answers_are_all_verified() {
    assert_eq!(load_lessons().count(), LESSON_CHECKS.len());
    for ((builtin, level), (name, check_lesson)) in load_lessons().zip(LESSON_CHECKS) {
        assert_eq!(builtin.file, format!("lessons/{name}"));
        let mut claims = LessonClaims::from_level(level);
        check_lesson(&mut claims);
        assert!(claims.list_unchecked_numbers().is_empty(), "{name}: {}", claims.text);
        assert_eq!(claims.answers.next(), None, "{name}");
    }
}

#[test]
fn lesson_claims_report_an_added_number_as_unchecked() {
    let (_, mut level) = load_lessons().next().unwrap();
    level.lesson[0].say += " Three sharks need 4 ticks.";
    let mut claims = LessonClaims::from_level(level);
    grid::check_compass(&mut claims);
    assert_eq!(claims.list_unchecked_numbers(), ["three", "4"]);
}
