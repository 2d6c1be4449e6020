//! Which of a pupil's answers applies at a step.

use crate::level::{AllowedEdit, Challenge, ChallengeSolution, LessonStep, StepNumber, Work};

/// Returns the challenge whose answer is displayed at step `index`, with its own index: that of
/// the step itself, or of the challenge that the step follows with only text in between.
pub fn find_displayed_challenge(steps: &[LessonStep], index: usize) -> Option<(usize, &Challenge)> {
    let has_action =
        |step: &LessonStep| step.run.is_some() || step.ask.is_some() || step.challenge.is_some();
    let challenge_index = steps.get(..=index)?.iter().rposition(has_action)?;
    Some((challenge_index, steps[challenge_index].challenge.as_ref()?))
}

/// Returns the answer to the challenge at step `index`: its own, or else the inherited one.
pub fn find_answer<'a>(
    steps: &[LessonStep],
    work: &'a Work,
    index: usize,
) -> Option<&'a ChallengeSolution> {
    let own_answer = work.answers.get(&StepNumber::from_index(index));
    own_answer.or_else(|| find_inherited_answer(steps, work, index))
}

/// A script challenge starts from the latest earlier answer for the same actor's script.
pub fn find_inherited_answer<'a>(
    steps: &[LessonStep],
    work: &'a Work,
    index: usize,
) -> Option<&'a ChallengeSolution> {
    let get_allowed_edit = |index: usize| Some(&steps.get(index)?.challenge.as_ref()?.change);
    let allowed_edit = get_allowed_edit(index)
        .filter(|allowed_edit| matches!(allowed_edit, AllowedEdit::Script(_)))?;
    let mut earlier_answers = work.answers.range(..StepNumber::from_index(index));
    let (_, answer) =
        earlier_answers.rfind(|(step, _)| get_allowed_edit(step.index()) == Some(allowed_edit))?;
    Some(answer)
}
