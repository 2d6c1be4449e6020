//! The menu bar.

use egui::{Align2, Button, MenuBar, RichText, Ui, vec2};
use lucide_icons::Icon;
use strum::{IntoEnumIterator, VariantArray};

use crate::export::ExportFormat;
use crate::format::builtin_levels::{self, LevelCategory};
use crate::gui::command::{
    AnalysisAction, Command, EditAction, FileAction, PlaybackAction, ViewAction,
};
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::Overlay;

pub fn show(app: &mut App, ui: &mut Ui) {
    let bar_rect = ui.max_rect();
    ui.add_space(6.0);
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = vec2(10.0, 4.0);
        ui.spacing_mut().item_spacing.x = 2.0;
        show_menu(ui, "File", |ui| show_file_menu(app, ui));
        show_menu(ui, "Edit", |ui| {
            let separators = [
                EditAction::Cut,
                EditAction::SelectAll,
                EditAction::FlipHorizontal,
                EditAction::Generate,
            ]
            .map(Command::Edit);
            show_items(app, ui, EditAction::iter().map(Command::Edit), &separators);
        });
        show_menu(ui, "View", |ui| {
            show_items(app, ui, Overlay::VARIANTS.iter().copied().map(Command::Overlay), &[]);
            let actions =
                ViewAction::iter().take_while(|&action| action != ViewAction::CommandPalette);
            show_items(
                app,
                ui,
                actions.map(Command::View),
                &[ViewAction::FitMap, ViewAction::ToggleTheme, ViewAction::TogglePresentation]
                    .map(Command::View),
            );
        });
        show_menu(ui, "Run", |ui| {
            show_items(
                app,
                ui,
                PlaybackAction::iter().map(Command::Playback),
                &[PlaybackAction::SeekToStart, PlaybackAction::DecreaseRate, PlaybackAction::Pin]
                    .map(Command::Playback),
            );
        });
        show_menu(ui, "Study", |ui| {
            let actions =
                AnalysisAction::iter().take_while(|&action| action != AnalysisAction::Gallery);
            show_items(
                app,
                ui,
                actions.map(Command::Analysis),
                &[Command::Analysis(AnalysisAction::Script)],
            );
        });
        show_menu(ui, "Lessons", |ui| {
            show_items(app, ui, [Command::Analysis(AnalysisAction::Gallery)], &[]);
            show_category_menus(app, ui);
            show_items(
                app,
                ui,
                [
                    AnalysisAction::ToggleLesson,
                    AnalysisAction::ClearAnswers,
                    AnalysisAction::EditLesson,
                ]
                .map(Command::Analysis),
                &[Command::Analysis(AnalysisAction::ToggleLesson)],
            );
        });
        show_menu(ui, "Help", |ui| {
            show_items(
                app,
                ui,
                [ViewAction::Help, ViewAction::CommandPalette].map(Command::View),
                &[],
            )
        });
        let menus_end = ui.cursor().left();

        let buttons_start = widgets::align_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 8.0;
            show_wide_button(
                app,
                ui,
                Command::View(ViewAction::TogglePresentation),
                "Present",
                86.0,
            );
            let search = Command::View(ViewAction::CommandPalette);
            show_wide_button(
                app,
                ui,
                search,
                &format!("Search   {}", search.format_shortcut(ui)),
                128.0,
            )
            .left()
        });
        let title_rect = bar_rect.with_min_x(menus_end + 12.0).with_max_x(buttons_start - 12.0);
        let title = format!("{}{}", app.level_name(), if app.is_modified() { "  •" } else { "" });
        let title = widgets::layout_truncated_line(
            ui,
            &title,
            theme::make_regular_font(13.0),
            theme::get_colours(ui).weak_text,
            title_rect.width(),
        );
        let centred = Align2::CENTER_CENTER.align_size_within_rect(title.size(), bar_rect).min;
        let title_position = egui::pos2(
            centred.x.min(title_rect.right() - title.size().x).max(title_rect.left()),
            centred.y,
        );
        ui.painter().galley(title_position, title, theme::get_colours(ui).weak_text);
    });
}

fn show_wide_button(
    app: &mut App,
    ui: &mut Ui,
    command: Command,
    text: &str,
    width: f32,
) -> egui::Rect {
    let (response, colour) = widgets::blank_button(
        ui,
        vec2(width, 25.0),
        &command.spec().label,
        ButtonStyle::Normal,
        6.0,
    );
    let is_search = command == Command::View(ViewAction::CommandPalette);
    let (font, colour) = if is_search {
        (theme::make_regular_font(12.5), theme::get_colours(ui).weak_text)
    } else {
        (theme::make_bold_font(12.5), colour)
    };
    ui.painter().text(response.rect.center(), Align2::CENTER_CENTER, text, font, colour);
    let response = response.on_hover_text(super::format_tooltip(ui, command));
    if response.clicked() {
        app.run_command(command);
    }
    response.rect
}

fn show_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    ui.menu_button(title, |ui| show_menu_contents(ui, contents));
}

fn show_menu_contents(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.set_min_width(230.0);
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.spacing_mut().button_padding.x = 8.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    egui::ScrollArea::vertical()
        .max_height(ui.content_rect().height() - 70.0)
        .min_scrolled_height(2000.0)
        .show(ui, contents);
}

fn show_submenu(ui: &mut Ui, icon: Icon, title: &str, contents: impl FnOnce(&mut Ui)) {
    let button =
        Button::new((widgets::icon(icon, 15.0).color(theme::get_colours(ui).weak_text), title))
            .gap(9.0);
    let button = button.right_text(widgets::icon(Icon::ChevronRight, 14.0));
    egui::containers::menu::SubMenuButton::from_button(button)
        .ui(ui, |ui| show_menu_contents(ui, contents))
        .0
        .accessible_name(title);
}

fn show_items(
    app: &mut App,
    ui: &mut Ui,
    commands: impl IntoIterator<Item = Command>,
    separators_before: &[Command],
) {
    for command in commands {
        if separators_before.contains(&command) {
            ui.separator();
        }
        let spec = command.spec();
        let colours = theme::get_colours(ui);
        let edit_label = match command {
            Command::Edit(EditAction::Undo) => app.document.undo_label(),
            Command::Edit(EditAction::Redo) => app.document.redo_label(),
            _ => None,
        };
        let label = edit_label
            .map_or(spec.label.clone(), |edit_label| format!("{}: {edit_label}", spec.label));
        let (icon, colour) = if app.is_checked(command) {
            (Icon::Check, colours.accent)
        } else {
            (spec.icon, colours.weak_text)
        };
        let shortcut =
            RichText::new(format!("    {}", command.format_shortcut(ui))).color(colours.weak_text);
        let button = Button::new((widgets::icon(icon, 15.0).color(colour), label))
            .gap(9.0)
            .right_text(shortcut);
        if ui.add_enabled(app.is_enabled(command), button).accessible_name(spec.label).clicked() {
            app.run_command(command);
        }
    }
}

fn show_file_menu(app: &mut App, ui: &mut Ui) {
    show_items(app, ui, [FileAction::New, FileAction::Open].map(Command::File), &[]);
    show_submenu(ui, Icon::Clock, "Open recent", |ui| {
        if app.preferences.recent.is_empty() {
            widgets::note(ui, "Files that you open or save are listed here.");
        }
        for path in app.preferences.recent.clone() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
                app.open_file(path);
            }
        }
    });
    let exports = ExportFormat::VARIANTS.iter().copied().map(Command::Export);
    let remaining_commands =
        [FileAction::Save, FileAction::SaveAs, FileAction::SaveReplay, FileAction::CopyImage]
            .map(Command::File)
            .into_iter()
            .chain(exports);
    show_items(
        app,
        ui,
        remaining_commands.chain([Command::File(FileAction::Quit)]),
        &[FileAction::Save, FileAction::CopyImage, FileAction::Quit].map(Command::File),
    );
}

fn show_category_menus(app: &mut App, ui: &mut Ui) {
    for &category in LevelCategory::VARIANTS {
        let levels = builtin_levels::ALL.iter().filter(|level| level.category == category);
        let title = if category == LevelCategory::Lessons { "The course" } else { category.into() };
        show_submenu(ui, Icon::Library, title, |ui| {
            show_items(app, ui, levels.map(Command::Open), &[])
        });
    }
}
