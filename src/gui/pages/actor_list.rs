//! The actor table, in turn order. Only the visible rows are drawn.

use egui::accesskit::Role;
use egui::{Label, RichText, Sense, Ui, Vec2, WidgetInfo};
use egui_extras::{Column, TableBuilder};

use crate::editor::Selection;
use crate::gui::command::{Command, EditAction};
use crate::gui::{App, theme, widgets};
use crate::level::Actor;
use crate::scene::ImageSource;

const ROW_HEIGHT: f32 = 31.0;
/// The search box is displayed when the actor count exceeds this.
const SEARCH_THRESHOLD: usize = 7;

#[derive(Default)]
pub struct ActorFilter {
    text: String,
    /// The query, the actors that were searched, and the indices that matched.
    cached_matches: Option<(String, imbl::Vector<Actor>, Vec<usize>)>,
    /// The selected actor that the table last scrolled to.
    scrolled_to: Option<usize>,
}

impl ActorFilter {
    fn refresh(&mut self, actors: &imbl::Vector<Actor>) {
        let query = self.text.trim().to_lowercase();
        if query.is_empty() {
            self.cached_matches = None;
        } else if !self.cached_matches.as_ref().is_some_and(|(cached_query, cached_actors, _)| {
            *cached_query == query && cached_actors.ptr_eq(actors)
        }) {
            let contains_query = |text: &str| {
                let contains_ascii = || {
                    text.as_bytes()
                        .windows(query.len())
                        .any(|window| window.eq_ignore_ascii_case(query.as_bytes()))
                };
                if text.is_ascii() {
                    contains_ascii()
                } else {
                    text.to_lowercase().contains(&query)
                }
            };
            let is_match = |(_, actor): &(usize, &Actor)| {
                actor.aliases().any(contains_query) || contains_query((&actor.behaviour).into())
            };
            let indices =
                actors.iter().enumerate().filter(is_match).map(|(index, _)| index).collect();
            self.cached_matches = Some((query, actors.clone(), indices));
        }
    }

    fn matching_indices(&self) -> Option<&[usize]> {
        self.cached_matches.as_ref().map(|(.., rows)| &rows[..])
    }
}

pub fn show(app: &mut App, ui: &mut Ui, max_height: f32) {
    let actors = app.level().actors.clone();
    let frame = |left, top, bottom| {
        egui::Frame::new().inner_margin(egui::Margin { left, right: left, top, bottom })
    };
    frame(theme::PANEL_PADDING, 10, 0).show(ui, |ui| {
        ui.horizontal(|ui| {
            widgets::heading(
                ui,
                &if actors.len() > SEARCH_THRESHOLD {
                    format!("{} actors", actors.len())
                } else {
                    "Actors".into()
                },
            );
            if widgets::align_right(ui, |ui| widgets::link(ui, "Level settings")).clicked() {
                app.run_command(Command::Edit(EditAction::Settings));
            }
        });
        if actors.is_empty() {
            widgets::note(ui, "Nobody yet. Pick one under Place, then click the map.");
        }
        let filter = &mut app.panels.actor_filter;
        if actors.len() > SEARCH_THRESHOLD || !filter.text.is_empty() {
            ui.add(widgets::text_input(&mut filter.text, "Search by name, team or behaviour"))
                .accessible_name("Search actors");
        }
        filter.refresh(&actors);
    });
    ui.add_space(if actors.len() > SEARCH_THRESHOLD { 0.0 } else { -5.0 });
    frame(8, 0, 6).show(ui, |ui| {
        show_table(app, ui, &actors, (max_height / ROW_HEIGHT).floor().max(2.0) * ROW_HEIGHT)
    });
}

fn show_table(app: &mut App, ui: &mut Ui, actors: &imbl::Vector<Actor>, max_height: f32) {
    let colours = theme::get_colours(ui);
    let selection = app.document.selection();
    let single_index = selection.single_actor();
    let has_selection_changed =
        std::mem::replace(&mut app.panels.actor_filter.scrolled_to, single_index) != single_index;
    let rows = app.panels.actor_filter.matching_indices();
    let find_row = |index: usize| rows.map_or(Some(index), |rows| rows.binary_search(&index).ok());
    ui.spacing_mut().item_spacing = Vec2::ZERO;
    ui.visuals_mut().selection.bg_fill = colours.accent.gamma_multiply(0.18);

    let width = ui.available_width();
    let mut table = TableBuilder::new(ui)
        .id_salt("actors")
        .striped(false)
        .sense(Sense::click())
        .min_scrolled_height(0.0)
        .max_scroll_height(max_height);
    table = table
        .cell_layout(egui::Layout::left_to_right(egui::Align::Center))
        .column(Column::exact(42.0));
    table =
        table.column(Column::exact(width * 0.29).clip(true)).column(Column::remainder().clip(true));
    if let Some(row) = single_index.filter(|_| has_selection_changed).and_then(find_row) {
        table = table.scroll_to_row(row, None);
    }
    let mut clicked = None;
    table.body(|body| {
        body.rows(ROW_HEIGHT, rows.map_or(actors.len(), <[usize]>::len), |mut row| {
            let index = rows.map_or(row.index(), |rows| rows[row.index()]);
            let Some(actor) = actors.get(index) else { return };
            let is_selected = selection.actors.contains(&index);
            row.set_selected(is_selected);
            row.col(|ui| {
                app.textures.paint_image(
                    ui,
                    &ImageSource::from_actor(actor),
                    egui::Rect::from_center_size(ui.max_rect().center(), Vec2::splat(23.0)),
                )
            });
            row.col(|ui| {
                let font = if is_selected {
                    theme::make_bold_font(13.0)
                } else {
                    theme::make_regular_font(13.0)
                };
                ui.add(Label::new(RichText::new(&actor.name).font(font)).truncate());
            });
            row.col(|ui| {
                let target =
                    actor.chases.as_ref().map(|target| format!(" → {target}")).unwrap_or_default();
                let summary = RichText::new(format!("{}{target}", actor.behaviour))
                    .font(theme::make_regular_font(12.0))
                    .color(colours.weak_text);
                widgets::align_right(ui, |ui| {
                    ui.add_space(8.0);
                    ui.add(Label::new(summary).truncate());
                });
            });
            let response = row.response();
            response.widget_info(|| {
                WidgetInfo::selected(
                    Role::Button,
                    true,
                    is_selected,
                    format!("Select {}", actor.name),
                )
            });
            clicked = response.clicked().then_some(index).or(clicked);
        });
    });

    let Some(index) = clicked else { return };
    let modifiers = ui.input(|input| input.modifiers);
    let mut selected_indices = selection.actors.clone();
    let anchor = selected_indices.first().copied().filter(|_| modifiers.shift);
    if let Some(anchor) = anchor {
        selected_indices.extend(
            (anchor.min(index)..=anchor.max(index)).filter(|&index| find_row(index).is_some()),
        );
    } else if !modifiers.command {
        selected_indices = [index].into();
    } else if !selected_indices.remove(&index) {
        selected_indices.insert(index);
    }
    app.document.set_selection(Selection::from_actors(selected_indices));
    let position = crate::scene::get_actor_snapshot(&app.build_scene_input(), index)
        .map(|snapshot| snapshot.position);
    if let Some(position) = position.filter(|position| position.is_finite()) {
        app.canvas.camera.scroll_into_view(position);
    }
}
