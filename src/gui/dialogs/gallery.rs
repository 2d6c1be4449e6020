//! The gallery of built-in levels, with thumbnails.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use egui::{Align2, Context, Rect, ScrollArea, TextureHandle, TextureOptions, Ui, vec2};

use crate::export::{ExportRequest, ImageSize, Renderer};
use crate::format::builtin_levels::{self, BuiltinLevel};
use crate::gui::jobs::JobKind;
use crate::gui::textures::to_colour_image;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::{Level, Overlay};
use crate::scene::{ColourScheme, RgbaColour};

const THUMBNAIL_SIZE: egui::Vec2 = vec2(200.0, 128.0);

const THUMBNAIL_ZOOM: f32 = 1.2;

struct Card {
    builtin: &'static BuiltinLevel,
    level: Level,
    thumbnail: OnceLock<TextureHandle>,
}

pub struct Gallery {
    /// Lessons first.
    cards: Arc<[Card]>,
}

impl Gallery {
    pub fn new(app: &mut App) -> Self {
        let make_card = |builtin: &'static BuiltinLevel| {
            Some(Card { builtin, level: builtin.parse_level().ok()?, thumbnail: OnceLock::new() })
        };
        let mut cards: Vec<Card> = builtin_levels::ALL.iter().filter_map(make_card).collect();
        cards.sort_by_key(|card| card.level.lesson.is_empty());
        let cards: Arc<[Card]> = cards.into();
        let job_cards = cards.clone();
        let ctx = app.ctx.clone();
        let colour_scheme = theme::get_colours(&app.ctx).scene;
        let render_thumbnails = move |_: &_| {
            let renderer = Renderer::new(Path::new("."));
            let cards_while_open =
                job_cards.iter().take_while(|_| Arc::strong_count(&job_cards) > 1);
            cards_while_open
                .for_each(|card| _ = card.render_thumbnail(&ctx, &renderer, colour_scheme));
        };
        app.spawn_job(JobKind::Background, render_thumbnails, |_, ()| {});
        Self { cards }
    }

    pub(super) fn show(self, app: &mut App, ui: &mut Ui) -> Option<Self> {
        const SPACING: f32 = 10.0;
        let is_closed = super::show_title(ui, "Gallery");
        let mut selected = None;
        let height = ui.content_rect().height() - 140.0;
        ScrollArea::vertical()
            .auto_shrink(false)
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing = vec2(SPACING, SPACING);
                let column_count = ((ui.available_width() + SPACING)
                    / (THUMBNAIL_SIZE.x + SPACING))
                    .floor()
                    .max(1.0);
                let width =
                    ((ui.available_width() + SPACING - 8.0) / column_count - SPACING).floor();
                for category_cards in
                    self.cards.chunk_by(|a, b| a.builtin.category == b.builtin.category)
                {
                    widgets::heading(ui, &category_cards[0].builtin.category.to_string());
                    ui.horizontal_wrapped(|ui| {
                        for (number, card) in (1..).zip(category_cards) {
                            selected =
                                card.show(ui, width, number).then_some(card.builtin).or(selected);
                        }
                    });
                    ui.add_space(4.0);
                }
            });
        if let Some(builtin) = selected {
            app.open_builtin_level(builtin);
        }
        (selected.is_none() && !is_closed).then_some(self)
    }
}

impl Card {
    fn render_thumbnail(
        &self,
        ctx: &Context,
        renderer: &Renderer,
        colour_scheme: ColourScheme,
    ) -> Option<()> {
        let level = self.level.clone();
        // A lesson's thumbnail must not reveal its answers.
        let should_simulate =
            level.lesson.is_empty() && !level.actors.iter().any(|actor| actor.is_player());
        let tick = if should_simulate { (level.rules.ticks_per_second * 4.0) as u64 } else { 0 };
        // The page margin for rulers is cropped when the thumbnail is displayed.
        let size = ImageSize::Exact(
            (THUMBNAIL_SIZE.x * THUMBNAIL_ZOOM * 2.0) as u32,
            (THUMBNAIL_SIZE.y * THUMBNAIL_ZOOM * 2.0) as u32,
        );
        let overlays = [Overlay::Trails, Overlay::Arrows].into();
        let request = ExportRequest {
            tick: Some(tick),
            overlays,
            colour_scheme,
            size,
            has_caption: false,
            ..ExportRequest::new(level)
        };
        let mut display_list = request.build_display_list(&|_| true).ok()?;
        display_list.shapes.retain(|shape| !matches!(shape, crate::scene::Shape::Label { .. }));
        let image = to_colour_image(&renderer.render_image(&display_list, RgbaColour::TRANSPARENT));
        self.thumbnail.get_or_init(|| ctx.load_texture("thumbnail", image, TextureOptions::LINEAR));
        ctx.request_repaint();
        Some(())
    }

    /// Returns whether the card was clicked.
    fn show(&self, ui: &mut Ui, width: f32, number: usize) -> bool {
        let level = &self.level;
        let (response, colour) = widgets::blank_button(
            ui,
            vec2(width, THUMBNAIL_SIZE.y + 66.0),
            &level.name,
            ButtonStyle::Normal,
            9.0,
        );
        let rect = response.rect.shrink(4.0);
        let colours = theme::get_colours(ui);
        let thumbnail_rect = rect.with_max_y(rect.top() + THUMBNAIL_SIZE.y);
        ui.painter().rect_filled(thumbnail_rect, 6, theme::to_color32(colours.scene.background));
        if let Some(thumbnail) = self.thumbnail.get() {
            egui::Image::new(thumbnail)
                .uv(Rect::from_center_size(
                    egui::pos2(0.5, 0.5),
                    egui::Vec2::splat(1.0 / THUMBNAIL_ZOOM),
                ))
                .paint_at(
                    ui,
                    Rect::from_center_size(
                        thumbnail_rect.center(),
                        THUMBNAIL_SIZE * (thumbnail_rect.width() / THUMBNAIL_SIZE.x).min(1.0),
                    ),
                );
        }
        let title = if level.lesson.is_empty() {
            level.name.clone()
        } else {
            format!("{number}. {}", level.name)
        };
        let corner = Align2::LEFT_BOTTOM.pos_in_rect(&thumbnail_rect) + vec2(7.0, 7.0);
        let layout_title = |size| {
            widgets::layout_truncated_line(
                ui,
                &title,
                theme::make_bold_font(size),
                colour,
                rect.width() - 14.0,
            )
        };
        let unelided = [13.0, 12.0].map(layout_title).into_iter().find(|title| !title.elided);
        ui.painter().galley(corner, unelided.unwrap_or_else(|| layout_title(11.0)), colour);
        let mut notes = egui::text::LayoutJob::simple(
            level.notes.clone(),
            theme::make_regular_font(11.5),
            colours.weak_text,
            rect.width() - 14.0,
        );
        notes.wrap.max_rows = 2;
        ui.painter().galley(
            corner + vec2(0.0, 19.0),
            ui.painter().layout_job(notes),
            colours.weak_text,
        );
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        response.on_hover_text(&level.notes).clicked()
    }
}
