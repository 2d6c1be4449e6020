//! Image and colour pickers.

use egui::{Ui, Vec2};
use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::form::ActorForm;
use crate::editor::{Selection, transform};
use crate::format::asset_paths;
use crate::gui::files::FileDialogOptions;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::{Appearance, Colour, MapLayer, Sprite};
use crate::scene::{ImageSource, get_actor_colour};

const SWATCHES: [u32; 7] = [0x6cc0ff, 0xffa04d, 0x3ecf72, 0xf0483e, 0xd9a0ff, 0xf5e65c, 0xf4f6f9];

/// The entry that the user selected in the image picker.
enum AppearanceChoice {
    Appearance(Option<Appearance>),
    File,
}

pub fn show_for_actors(app: &mut App, ui: &mut Ui) {
    let Some(actor) = ActorForm::new(&mut app.document).map(|form| form.actor) else { return };
    let actor_sprites = Sprite::VARIANTS.iter().copied().filter(|sprite| !sprite.is_scenery());
    let choice = widgets::labelled_row(ui, "Picture", |ui| {
        show_image_picker(
            app,
            ui,
            "Picture",
            actor.look.as_ref(),
            actor_sprites,
            get_actor_colour(&actor),
        )
    });
    if choice.is_some() {
        // Identify the actors by name, because the level stays editable while the native file
        // dialog is open.
        let actors = app.document.selection().actors.iter();
        let names: FxHashSet<String> =
            actors.filter_map(|&index| Some(app.level().actors.get(index)?.name.clone())).collect();
        apply_choice(app, choice, move |app, appearance| {
            app.document.edit("Set picture", |level, _| {
                let is_selected = |&index: &usize| names.contains(&level.actors[index].name);
                let selection = Selection::from_actors((0..level.actors.len()).filter(is_selected));
                transform::for_each_actor(level, &selection, |actor| {
                    actor.look = appearance.clone()
                });
            });
        });
    }

    let Some(mut form) = ActorForm::new(&mut app.document) else { return };
    let mut colour = get_actor_colour(&actor);
    if widgets::labelled_row(ui, "Colour", |ui| show_swatches(ui, &mut colour)) {
        form.update_selected("Colour", |actor| actor.colour = Some(colour));
    }
}

pub fn show_for_layer(app: &mut App, ui: &mut Ui, layer: MapLayer) {
    let (name, sprites): (_, &[Sprite]) = match layer {
        MapLayer::Background => ("Floor", &[Sprite::Reef, Sprite::Grass, Sprite::Sand]),
        MapLayer::Wall => ("Walls", &[Sprite::Stone, Sprite::Hedge, Sprite::Brick]),
        MapLayer::Brick => ("Bricks", &[Sprite::Brick, Sprite::Hedge, Sprite::Stone]),
        MapLayer::Exit => ("Exits", &[Sprite::Door]),
    };
    let current = app.level().looks.get(&layer).cloned();
    let choice = widgets::labelled_row(ui, name, |ui| {
        show_image_picker(app, ui, name, current.as_ref(), sprites.iter().copied(), Colour([0; 3]))
    });
    apply_choice(app, choice, move |app, appearance| {
        app.document.edit("Set picture", |level, _| {
            level.looks.remove(&layer);
            level.looks.extend(appearance.map(|appearance| (layer, appearance)));
        });
    });
}

fn apply_choice(
    app: &mut App,
    choice: Option<AppearanceChoice>,
    set_appearance: impl FnOnce(&mut App, Option<Appearance>) + Send + 'static,
) {
    match choice {
        Some(AppearanceChoice::Appearance(appearance)) => set_appearance(app, appearance),
        Some(AppearanceChoice::File) => {
            app.show_file_dialog(FileDialogOptions::for_open_image(), move |app, path| {
                app.textures.invalidate_files();
                set_appearance(
                    app,
                    Some(Appearance::File(asset_paths::make_relative_path(
                        &path,
                        app.files.asset_directory(),
                    ))),
                );
            })
        }
        None => {}
    }
}

fn show_image_picker(
    app: &mut App,
    ui: &mut Ui,
    name: &str,
    current: Option<&Appearance>,
    sprites: impl Iterator<Item = Sprite>,
    colour: Colour,
) -> Option<AppearanceChoice> {
    let choice = widgets::drop_down(
        ui,
        name,
        &current.map_or("the usual".into(), Appearance::to_string),
        |ui| {
            let mut choice = ui
                .selectable_label(current.is_none(), "the usual")
                .clicked()
                .then_some(AppearanceChoice::Appearance(None));
            for sprite in sprites {
                let appearance = Appearance::Sprite(sprite);
                let button = egui::Button::selectable(
                    current == Some(&appearance),
                    format!("        {sprite}"),
                );
                let response = ui.add(button).accessible_name(sprite.to_string());
                let icon_rect = egui::Rect::from_center_size(
                    response.rect.left_center() + egui::vec2(18.0, 0.0),
                    Vec2::splat(20.0),
                );
                app.textures.paint_image(ui, &ImageSource::Sprite(sprite, colour), icon_rect);
                choice = response
                    .clicked()
                    .then_some(AppearanceChoice::Appearance(Some(appearance)))
                    .or(choice);
            }
            ui.selectable_label(false, "your own PNG, JPEG or SVG…")
                .clicked()
                .then_some(AppearanceChoice::File)
                .or(choice)
        },
    );
    choice.flatten()
}

fn show_swatches(ui: &mut Ui, colour: &mut Colour) -> bool {
    ui.spacing_mut().item_spacing.x = 1.0;
    let swatch_size = ((ui.available_width() - 44.0) / SWATCHES.len() as f32).min(24.0) - 1.0;
    let mut changed = false;
    for swatch in SWATCHES.map(Colour::from_hex) {
        let style = if swatch == *colour { ButtonStyle::Outlined } else { ButtonStyle::Flat };
        let (response, _) = widgets::blank_button(
            ui,
            Vec2::splat(swatch_size),
            &format!("Colour {swatch}"),
            style,
            swatch_size / 2.0,
        );
        ui.painter().circle(
            response.rect.center(),
            swatch_size / 2.0 - 4.0,
            theme::to_color32(swatch.into()),
            (1.0, theme::get_colours(ui).border),
        );
        if response.clicked() {
            *colour = swatch;
            changed = true;
        }
    }
    ui.add_space(3.0);
    changed | ui.color_edit_button_srgb(&mut colour.0).accessible_name("Any colour").changed()
}
