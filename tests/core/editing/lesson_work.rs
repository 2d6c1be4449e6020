//! Editing a document in lesson mode: answers, solutions, rejected edits and undo.

use chaselab::editor::tools::Tool;
use chaselab::editor::{Document, LessonMode, Refusal, StepListEdit, actors, transform};
use chaselab::level::{Behaviour, Cell, Level, Point, Tile, Work};
use chaselab::{format, validation};

use super::{EditorFixture, build_cat_and_mouse_editor};

const TEXT: usize = 0;
const WALLS: usize = 1;
const COMMENT: usize = 2;
const FIRST_SCRIPT: usize = 3;
const SPEED: usize = 4;
const SECOND_SCRIPT: usize = 5;

fn build_lesson_level() -> Level {
    let lesson = r#"[
        (say: "Text."),
        (challenge: (goal: Survive(who: "Mouse", ticks: 9), change: Walls(2), solution: Cells([(2, 2)]))),
        (say: "Comment."),
        (challenge: (goal: Catch(who: "Mouse", by: 9), change: Script("Cat"), solution: Behaviour(Script("[9, 9]")))),
        (challenge: (goal: Catch(who: "Mouse", by: 9), change: Number(of: "Cat", dial: Speed, from: 0, to: 2))),
        (challenge: (goal: Catch(who: "Mouse", by: 5), change: Script("Cat"))),
    ]"#;
    Level {
        lesson: format::from_ron(lesson).unwrap(),
        ..build_cat_and_mouse_editor().level().clone()
    }
}

fn open_editor_at_step(index: usize) -> EditorFixture {
    let mut editor = EditorFixture::new(build_lesson_level());
    editor.open_step(index);
    editor
}

impl EditorFixture {
    fn open_step(&mut self, index: usize) {
        self.document.open_lesson_step(index, LessonMode::Pupil);
    }

    fn paint_wall(&mut self, cell: (i32, i32)) {
        self.select_tool(Tool::Brush).click(cell);
    }

    fn write_script(&mut self, source: &str) {
        self.apply_edit(|level, _| level.actors[0].behaviour = Behaviour::Script(source.into()));
    }

    fn list_walls(&self) -> Vec<(i32, i32)> {
        self.level().map.find_cells(Tile::Wall).map(Cell::into).collect()
    }

    /// Asserts that the stored level equals `build_lesson_level()` with `answers`.
    #[track_caller]
    fn assert_stored(&self, answers: &str) {
        let work: Work = format::from_ron(&format!("(answers: {answers})")).unwrap();
        assert_eq!(*self.document.stored_level(), Level { work, ..build_lesson_level() });
    }
}

#[test]
fn answer_is_stored_beside_the_unchanged_level_and_survives_a_reopen() {
    let mut editor = open_editor_at_step(WALLS);
    editor.paint_wall((7, 7));
    editor.open_step(TEXT);
    editor.assert_stored("{2: Cells([(7, 7)])}");
    assert!(editor.list_walls().is_empty() && editor.document.is_modified());

    let text = format::to_ron(editor.document.stored_level()).unwrap();
    assert!(text.ends_with("\n    work: (answers: {2: Cells([(7, 7)])}),\n)\n"), "{text}");
    let mut reopened = EditorFixture::new(format::parse_level(&text).unwrap());
    for (index, expected) in [(COMMENT, vec![(7, 7)]), (SPEED, vec![]), (WALLS, vec![(7, 7)])] {
        reopened.open_step(index);
        assert_eq!(reopened.list_walls(), expected);
    }
    assert!(!reopened.document.is_modified());
}

#[test]
fn answer_edited_back_to_original_level_is_removed() {
    let mut editor = open_editor_at_step(WALLS);
    editor.paint_wall((7, 7));
    editor.select_tool(Tool::Eraser).click((7, 7));
    editor.assert_stored("{}");
}

#[test]
fn script_challenge_starts_from_the_earlier_answer_and_leaves_it_unchanged() {
    let mut editor = open_editor_at_step(FIRST_SCRIPT);
    editor.write_script("[1, 0]");
    editor.open_step(SPEED);
    assert_eq!(editor.actor("Cat").behaviour, Behaviour::Direct);
    editor.open_step(SECOND_SCRIPT);
    assert_eq!(editor.actor("Cat").behaviour.script(), Some("[1, 0]"));
    editor.write_script("[0, 1]");
    editor.assert_stored(r#"{4: Behaviour(Script("[1, 0]")), 6: Behaviour(Script("[0, 1]"))}"#);
    editor.document.remove_answer();
    assert_eq!(editor.actor("Cat").behaviour.script(), Some("[1, 0]"));
}

#[test]
fn displayed_solution_is_not_stored_as_answer() {
    let mut editor = open_editor_at_step(WALLS);
    editor.paint_wall((7, 7));
    editor.document.mark_saved(Some(editor.document.revision_id()));
    editor.document.show_solution().unwrap();
    editor.paint_wall((5, 5));
    assert_eq!(editor.document.take_refusal(), Some(Refusal::SolutionDisplayed));
    editor.open_step(COMMENT);
    assert_eq!(editor.list_walls(), [(2, 2)]);
    editor.document.undo();
    assert_eq!(editor.list_walls(), [(7, 7)]);

    editor.open_step(FIRST_SCRIPT);
    editor.document.show_solution().unwrap();
    editor.open_step(SECOND_SCRIPT);
    assert_eq!(editor.actor("Cat").behaviour, Behaviour::Direct);
    editor.assert_stored("{2: Cells([(7, 7)])}");
    assert!(!editor.document.is_modified());
}

#[test]
fn edit_outside_challenge_is_rejected_at_every_step() {
    let edits: [fn(&mut Level); 8] = [
        |level| level.actors[1].speed = 0.5,
        |level| level.actors[0].speed = 3.0,
        |level| level.actors[0].look = Some("duck".to_owned().into()),
        |level| level.name = "Mine".into(),
        |level| level.lesson.clear(),
        |level| level.map.set(Cell::new(7, 7), Tile::Exit),
        |level| actors::rename_actor(level, 1, "Jerry"),
        |level| _ = transform::resize_map(level, Cell::splat(12), Cell::splat(2)),
    ];
    for index in TEXT..=SECOND_SCRIPT {
        for edit in edits {
            let mut editor = open_editor_at_step(index);
            editor.apply_edit(|level, _| edit(level));
            assert!(editor.document.take_refusal().is_some(), "step index {index}");
            assert_eq!((editor.level(), editor.history_position()), (&build_lesson_level(), 0));
            editor.assert_stored("{}");
        }
    }
}

#[test]
fn wall_limit_is_enforced_and_a_stored_excess_can_be_reduced() {
    let mut editor = open_editor_at_step(WALLS);
    [(6, 7), (7, 7), (8, 7)].into_iter().for_each(|cell| editor.paint_wall(cell));
    let refusal = Refusal::OutsideChallenge("that is 3 walls, and the most is 2".into());
    assert_eq!(editor.document.take_refusal(), Some(refusal));
    assert_eq!(editor.list_walls(), [(6, 7), (7, 7)]);

    let work = format::from_ron("(answers: {2: Cells([(5, 7), (6, 7), (7, 7), (8, 7)])})").unwrap();
    let mut editor = EditorFixture::new(Level { work, ..build_lesson_level() });
    editor.open_step(WALLS);
    editor.select_tool(Tool::Eraser).click((5, 7));
    editor.paint_wall((0, 0));
    editor.assert_stored("{2: Cells([(6, 7), (7, 7), (8, 7)])}");
}

#[test]
fn undo_returns_to_the_answers_step_and_stops_at_an_edit_of_the_level() {
    let mut editor = EditorFixture::new(build_lesson_level());
    editor.apply_edit(|level, _| level.name = "Edited".into());
    editor.open_step(WALLS);
    editor.paint_wall((7, 7));
    editor.open_step(SPEED);
    editor.document.undo();
    assert_eq!(editor.document.lesson().map(|cursor| cursor.index), Some(WALLS));
    assert_eq!(editor.list_walls(), []);
    editor.document.undo();
    assert_eq!(editor.document.take_refusal(), Some(Refusal::LevelHistory));
    assert_eq!(editor.level().name, "Edited");
    editor.document.close_lesson();
    editor.document.undo();
    editor.assert_stored("{}");
    editor.document.seek_history(2);
    assert_eq!(editor.list_walls(), [(7, 7)]);
}

#[test]
fn rehearsal_answer_is_undoable_and_is_stored_only_as_a_solution() {
    let mut editor = EditorFixture::new(build_lesson_level());
    editor.document.open_lesson_step(WALLS, LessonMode::Rehearsal);
    editor.paint_wall((6, 7));
    editor.paint_wall((7, 7));
    editor.document.undo();
    assert!(editor.list_walls() == [(6, 7)] && !editor.document.is_modified());
    editor.assert_stored("{}");

    editor.document.store_solution();
    let stored = editor.document.stored_level();
    let solution = &stored.lesson[WALLS].challenge.as_ref().unwrap().solution;
    assert_eq!(*solution, Some(format::from_ron("Cells([(6, 7)])").unwrap()));
    assert!(stored.work.answers.is_empty() && editor.document.is_modified());
}

#[test]
fn answers_follow_their_steps_and_a_resized_map() {
    let parse_work = |answers| format::from_ron::<Work>(&format!("(answers: {answers})")).unwrap();
    let answered =
        Level { work: parse_work("{2: Cells([(7, 7)]), 5: Number(2)}"), ..build_lesson_level() };
    for (edit, expected) in [
        (StepListEdit::Insert(4), "{2: Cells([(7, 7)]), 6: Number(2)}"),
        (StepListEdit::Remove(1), "{4: Number(2)}"),
        (StepListEdit::Swap(1, 0), "{1: Cells([(7, 7)]), 5: Number(2)}"),
    ] {
        let mut level = answered.clone();
        edit.apply(&mut level);
        assert_eq!(level.work, parse_work(expected), "{edit:?}");
    }
    let mut level = answered;
    transform::resize_map(&mut level, Cell::new(12, 11), Cell::splat(2));
    assert_eq!(level.actors[0].at, Point::new(3.0, 4.0));
    assert_eq!(level.work, parse_work("{2: Cells([(9, 10)]), 5: Number(2)}"));
}

#[test]
fn answer_that_fits_no_challenge_is_kept_and_reported() {
    let work =
        format::from_ron("(answers: {1: Number(1), 2: Number(1), 5: Number(3), 99: Number(1)})");
    let level = Level { work: work.unwrap(), ..build_lesson_level() };
    let issues = validation::find_issues(&level, ".".as_ref());
    let expected = [
        "the answer to step 1 does not count: that step sets no challenge",
        "the answer to step 99 does not count: that step sets no challenge",
        "the answer to step 2 does not count: it is of the wrong kind for this change; use `Cells`",
        "the answer to step 5 does not count: Cat's speed must be from 0 to 2",
    ];
    assert_eq!(issues.iter().map(|issue| &issue.message).collect::<Vec<_>>(), expected);
    let mut document = Document::new(level.clone());
    document.open_lesson_step(WALLS, LessonMode::Pupil);
    assert_eq!((document.level(), document.stored_level()), (&build_lesson_level(), &level));
}

#[test]
fn work_rejects_step_zero_and_duplicate_steps() {
    for (answers, expected) in
        [("{0: Number(1)}", "numbered from 1"), ("{2: Number(1), 2: Number(2)}", "given twice")]
    {
        let error = format::parse_level(&format!(r#"(map: ["."], work: (answers: {answers}))"#));
        assert!(error.unwrap_err().to_string().contains(expected));
    }
}
