//! The right-hand panel. It displays one page at a time, the actors by default, so that nothing
//! covers the map.

mod actor_list;
mod appearance;
mod behaviour;
mod breakpoints;
mod events;
mod form;
mod generate;
mod history;
mod inspector;
mod issues;
mod settings;
mod spawn;

use egui::{Panel, RichText, ScrollArea, Ui};
use lucide_icons::Icon;

use super::command::{AnalysisAction, Command, EditAction, PlaybackAction, ViewAction};
use super::panels::explanation;
use super::{App, analysis, lesson, theme, widgets};
use crate::editor::tools::{PointerState, Tool};
use crate::geometry::Direction;
use crate::level::Overlay;
use crate::timeline::Breakpoint;
pub use actor_list::ActorFilter;

#[derive(Default)]
pub enum SidePage {
    #[default]
    Actors,
    Settings(settings::ResizeForm),
    Issues,
    History,
    Events,
    Breakpoints,
    Generate(generate::GeneratePage),
    Spawn(spawn::SpawnPage),
    Comparison,
    CatchMap,
    Sweep,
    Script,
    Solver,
    /// Holds the index of the step being edited.
    Lesson(usize),
}

impl SidePage {
    pub fn for_command(command: Command, app: &App) -> Option<Self> {
        Some(match command {
            Command::Edit(EditAction::Settings) => {
                Self::Settings(settings::ResizeForm::new(app.level()))
            }
            Command::Edit(EditAction::History) => Self::History,
            Command::Edit(EditAction::Generate) => {
                Self::Generate(generate::GeneratePage::new(app.level()))
            }
            Command::Edit(EditAction::SpawnActors) => {
                Self::Spawn(spawn::SpawnPage::new(app.level()))
            }
            Command::View(ViewAction::Issues) => Self::Issues,
            Command::Playback(PlaybackAction::Events) => Self::Events,
            Command::Playback(PlaybackAction::Breakpoints) => Self::Breakpoints,
            Command::Analysis(AnalysisAction::Comparison) => Self::Comparison,
            Command::Analysis(AnalysisAction::CatchMap) => Self::CatchMap,
            Command::Analysis(AnalysisAction::Sweep) => Self::Sweep,
            Command::Analysis(AnalysisAction::Script) => Self::Script,
            Command::Analysis(AnalysisAction::Solver) => Self::Solver,
            Command::Analysis(AnalysisAction::EditLesson) => Self::Lesson(0),
            _ => return None,
        })
    }

    pub fn command(&self) -> Option<Command> {
        Some(match self {
            Self::Actors => return None,
            Self::Settings(_) => Command::Edit(EditAction::Settings),
            Self::History => Command::Edit(EditAction::History),
            Self::Generate(_) => Command::Edit(EditAction::Generate),
            Self::Spawn(_) => Command::Edit(EditAction::SpawnActors),
            Self::Issues => Command::View(ViewAction::Issues),
            Self::Events => Command::Playback(PlaybackAction::Events),
            Self::Breakpoints => Command::Playback(PlaybackAction::Breakpoints),
            Self::Comparison => Command::Analysis(AnalysisAction::Comparison),
            Self::CatchMap => Command::Analysis(AnalysisAction::CatchMap),
            Self::Sweep => Command::Analysis(AnalysisAction::Sweep),
            Self::Script => Command::Analysis(AnalysisAction::Script),
            Self::Solver => Command::Analysis(AnalysisAction::Solver),
            Self::Lesson(_) => Command::Analysis(AnalysisAction::EditLesson),
        })
    }

    /// Returns whether the page previews an edit that is committed only on confirmation.
    pub fn holds_transaction(&self) -> bool {
        matches!(self, Self::Generate(_) | Self::Spawn(_))
    }

    pub fn width(&self, is_narrow: bool) -> f32 {
        match (self, is_narrow) {
            (Self::Script | Self::Sweep, true) => 400.0,
            (Self::Script | Self::Sweep, false) => 480.0,
            (_, true) => 308.0,
            (_, false) => 332.0,
        }
    }
}

impl App {
    pub(super) fn open_page(&mut self, page: SidePage) {
        self.tool_controller.release(&mut self.document);
        if self.page.holds_transaction() {
            self.document.cancel()
        } else {
            self.document.commit()
        }
        if matches!(page, SidePage::Lesson(_)) {
            self.close_lesson();
        }
        self.page = page;
    }

    /// Passes a click on the map to the open page. Returns whether it was consumed.
    pub(super) fn handle_page_click(&mut self, pointer: PointerState) -> bool {
        if let Some(origin) = self.playback.find_step_origin() {
            self.playback.push_step(Direction::from_signs(pointer.cell() - origin));
            self.ctx.request_repaint();
            return true;
        }
        let breakpoint_cell =
            self.playback.breakpoints.iter_mut().find_map(|breakpoint| match breakpoint {
                Breakpoint::CellEntered(_, cell) => Some(cell),
                _ => None,
            });
        match (&self.page, breakpoint_cell) {
            (SidePage::Breakpoints, Some(cell)) => *cell = pointer.cell(),
            (SidePage::CatchMap, _)
                if self.tool_controller.tool() == Tool::Select && !pointer.is_secondary =>
            {
                return self.play_catch_map_cell(pointer.cell(), true);
            }
            _ => return self.handle_response_click(pointer.cell()),
        }
        true
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(command) = app.page.command() else { return show_actors_page(app, ui) };
    ui.spacing_mut().item_spacing.y = 0.0;
    widgets::section(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label(
                RichText::new(command.spec().label.trim_end_matches('…'))
                    .font(theme::make_bold_font(14.0)),
            );
            if widgets::align_right(ui, |ui| {
                widgets::small_button(ui, Icon::X, "Back to the actors (Esc)")
            })
            .clicked()
            {
                app.open_page(SidePage::Actors);
            }
        });
    });
    widgets::separator(ui);
    ui.spacing_mut().item_spacing.y = 6.0;
    let show_scrollable = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        widgets::scrollable_section(ui, "page", contents)
    };
    match app.page {
        SidePage::Actors => {}
        SidePage::Settings(_) => show_scrollable(ui, &mut |ui| settings::show(app, ui)),
        SidePage::Breakpoints => show_scrollable(ui, &mut |ui| breakpoints::show(app, ui)),
        SidePage::Generate(_) => show_scrollable(ui, &mut |ui| generate::show(app, ui)),
        SidePage::Spawn(_) => show_scrollable(ui, &mut |ui| spawn::show(app, ui)),
        SidePage::Issues => show_scrollable(ui, &mut |ui| issues::show(app, ui)),
        SidePage::Comparison => show_scrollable(ui, &mut |ui| analysis::comparison::show(app, ui)),
        SidePage::CatchMap => show_scrollable(ui, &mut |ui| analysis::catch_map::show(app, ui)),
        SidePage::Sweep => show_scrollable(ui, &mut |ui| analysis::sweep::show(app, ui)),
        SidePage::Script => show_scrollable(ui, &mut |ui| analysis::script_editor::show(app, ui)),
        SidePage::Solver => show_scrollable(ui, &mut |ui| analysis::solver::show(app, ui)),
        SidePage::Lesson(_) => show_scrollable(ui, &mut |ui| lesson::editor::show(app, ui)),
        SidePage::History => widgets::section(ui, |ui| history::show(app, ui)),
        SidePage::Events => widgets::section(ui, |ui| events::show(app, ui)),
    }
}

fn show_actors_page(app: &mut App, ui: &mut Ui) {
    let height = ui.available_height();
    let is_short = height < 660.0;
    if app.overlays.contains(&Overlay::Why)
        && app.snapshot().is_some()
        && app.document.selection().single_actor().is_some()
    {
        // The panel grows to fit but shrinks only when the run ends, so that its height is stable
        // during playback.
        let selected = app.document.selection().single_actor();
        let is_over = app.snapshot().is_some_and(|snapshot| snapshot.frames.current.world.is_over);
        let required_height = app
            .panels
            .explanation_height
            .filter(|(cached_selection, _)| *cached_selection == selected && !is_over)
            .map_or(120.0, |(_, required_height)| required_height);
        let panel = Panel::bottom("why")
            .resizable(false)
            .exact_size(required_height.min(height * if is_short { 0.42 } else { 0.45 }));
        let output = panel.frame(egui::Frame::NONE).show(ui, |ui| {
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| widgets::section(ui, |ui| explanation::show(app, ui)))
        });
        let content_height = output.inner.content_size.y.ceil() + 1.0;
        // The displayed explanation may still belong to the previously selected actor.
        if content_height > required_height && !is_over && app.playback.is_up_to_date() {
            app.panels.explanation_height = Some((selected, content_height));
            ui.request_repaint();
        }
    }
    let list_height_fraction = match app.document.selection().actors.len() {
        0 => 0.62,
        1 => 0.19,
        _ => 0.3,
    };
    actor_list::show(app, ui, height * list_height_fraction);
    widgets::separator(ui);
    widgets::scrollable_section(ui, "inspector", |ui| inspector::show(app, ui));
}
