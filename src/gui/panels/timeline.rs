//! The timeline: a plot of the run with event markers, which can be dragged to seek.

use egui::accesskit::Role;
use egui::{Align2, Color32, Rect, Shape, Stroke, Ui, UiBuilder, WidgetInfo, pos2, vec2};
use egui_plot::{Line, LineStyle, Plot, PlotPoint, PlotTransform, PlotUi};

use crate::gui::App;
use crate::gui::theme::{self, ThemeColours};
use crate::gui::widgets::{self, ButtonStyle};
use crate::i18n::numbers;
use crate::level::Tick;
use crate::scene::get_actor_colour;
use crate::sim::{ActorId, Event, EventKind};
use crate::timeline::{Divergence, FrameWindow, PlaybackCommand, PlaybackSnapshot, TickSample};

/// About one sample per screen point.
const MAX_POINTS: usize = 700;

#[derive(Clone, Copy, Default, PartialEq)]
enum Series {
    #[default]
    Distance,
    Speed,
    RemainingActors,
}

#[derive(Default)]
pub struct TimelineState {
    series: Series,
    /// The last tick on the axis, frozen while the user scrubs.
    frozen_end_tick: Option<Tick>,
}

pub fn show(app: &mut App, ui: &mut Ui, rect: Rect) {
    let colours = theme::get_colours(ui);
    ui.painter().rect_filled(rect, 8, colours.inset);
    let Some(snapshot) = app.playback.snapshot() else { return };
    let state = &app.panels.timeline;
    let shows_future = app.is_preview_enabled();
    let end_tick =
        state.frozen_end_tick.unwrap_or_else(|| compute_axis_end(snapshot, shows_future));
    let last_visible_tick = if shows_future { end_tick } else { snapshot.tick };
    let selected = app.document.selection().single_actor().map(ActorId::new);
    let actor = selected
        .filter(|id| snapshot.frames.metrics.plotted_actors.contains(id))
        .or(snapshot.frames.metrics.plotted_actors.first().copied());

    let plot_rect = Rect::from_min_max(rect.min + vec2(16.0, 22.0), rect.max - vec2(18.0, 22.0));
    let plot = Plot::new("timeline")
        .width(plot_rect.width())
        .height(plot_rect.height())
        .min_size(vec2(8.0, 8.0));
    let plot =
        plot.show_axes(false).show_grid(false).show_background(false).show_x(false).show_y(false);
    let plot = plot
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .sense(egui::Sense::hover());
    let curves = TimelineCurves {
        snapshot,
        series: state.series,
        actor,
        end_tick,
        last_visible_tick,
        colours,
    };
    let plot_ui = ui.new_child(UiBuilder::new().max_rect(plot_rect).id_salt("plot"));
    let output = plot.show(&mut { plot_ui }, |plot| curves.draw_curves(plot));
    output.response.accessible_name("Plot of the run");
    let axis = TimeAxis { transform: output.transform, rect, end_tick };
    axis.draw_tick_labels(ui, colours);

    let response =
        ui.interact(rect, ui.scope_id().with("timeline"), egui::Sense::CLICK | egui::Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Timeline"));
    let hovered_event =
        axis.draw_markers(ui, snapshot, actor, last_visible_tick, response.hover_pos());
    axis.draw_playhead(ui, snapshot.tick as f64 - 1.0 + app.playback.tick_fraction(), colours);

    let pressed_tick = response.interact_pointer_pos().map(|position| axis.tick_at(position.x));
    let target_tick = pressed_tick
        .map(|tick| hovered_event.filter(|_| !response.dragged()).map_or(tick, |event| event.tick));
    let target_tick = target_tick
        .filter(|&target_tick| target_tick != snapshot.tick && app.playback.is_up_to_date());
    if let Some(position) = response.hover_pos().filter(|_| pressed_tick.is_none()) {
        let tick = axis.tick_at(position.x);
        let value_text =
            curves.value_at(tick).map(|value| format!(": {}", numbers::format_number(value)));
        let text = hovered_event
            .map_or(format!("Tick {tick}{}", value_text.unwrap_or_default()), |event| {
                event.format_sentence(&snapshot.frames.scenario)
            });
        response.on_hover_text_at_pointer(text);
    }
    let name = actor.map(|id| snapshot.frames.scenario.name(id).to_owned());
    app.panels.timeline.frozen_end_tick = pressed_tick.map(|_| end_tick);
    if let Some(target_tick) = target_tick {
        app.playback.pause_and_seek(PlaybackCommand::Seek(target_tick));
    }
    show_tabs(&mut app.panels.timeline.series, ui, rect, name.as_deref());
}

/// Returns the run's final tick if it is known, otherwise a round number after the current tick.
fn compute_axis_end(snapshot: &PlaybackSnapshot, shows_future: bool) -> Tick {
    let frame_windows = || {
        std::iter::once(&snapshot.frames)
            .chain(snapshot.comparisons.iter().map(|comparison| &comparison.frames))
    };
    let get_final_tick = |frame_window: &FrameWindow| {
        Some(frame_window.summary.as_ref()?.decisive_event?.tick)
            .filter(|_| shows_future || snapshot.is_over)
    };
    let round_ticks =
        [20, 50, 100, 200, 500, 1000].into_iter().chain((1..50).map(|doublings| 1000 << doublings));
    let min_end_tick =
        if snapshot.frames.scenario.level.rules.ticks_per_second > 12.0 { 200 } else { 50 };
    let next_round_tick = round_ticks
        .filter(|&end_tick| end_tick >= min_end_tick)
        .find(|&end_tick| end_tick > snapshot.tick)
        .unwrap_or(Tick::MAX);
    frame_windows()
        .map(|frame_window| get_final_tick(frame_window).unwrap_or(next_round_tick))
        .max()
        .unwrap_or(next_round_tick)
        .max(snapshot.tick)
        .max(1)
}

fn show_tabs(series: &mut Series, ui: &mut Ui, rect: Rect, actor: Option<&str>) {
    let row = rect.shrink2(vec2(6.0, 3.0)).with_max_y(rect.top() + 20.0);
    let ui = &mut ui.new_child(
        UiBuilder::new().max_rect(row).layout(egui::Layout::right_to_left(egui::Align::Center)),
    );
    ui.spacing_mut().item_spacing.x = 2.0;
    let faint = theme::get_colours(ui).weak_text;
    for (choice, name, width) in [
        (Series::RemainingActors, "actors left", 70.0),
        (Series::Speed, "speed", 48.0),
        (Series::Distance, "gap", 36.0),
    ] {
        let is_selected = *series == choice;
        let (response, colour) = widgets::blank_button(
            ui,
            vec2(width, 17.0),
            &format!("Plot {name}"),
            if is_selected { ButtonStyle::Selected } else { ButtonStyle::Flat },
            5.0,
        );
        ui.painter().text(
            response.rect.center(),
            Align2::CENTER_CENTER,
            name,
            theme::make_regular_font(11.0),
            if is_selected { colour } else { faint },
        );
        if response.clicked() {
            *series = choice;
        }
    }
    let unit = if *series == Series::Distance { "cells" } else { "cells a tick" };
    if let Some(actor) = actor.filter(|_| *series != Series::RemainingActors) {
        ui.add_space(6.0);
        ui.add(
            egui::Label::new(
                egui::RichText::new(format!("{actor}, in {unit}"))
                    .font(theme::make_regular_font(11.0))
                    .color(faint),
            )
            .truncate(),
        );
    }
}

struct TimelineCurves<'a> {
    snapshot: &'a PlaybackSnapshot,
    series: Series,
    actor: Option<ActorId>,
    end_tick: Tick,
    /// The last tick that may be displayed.
    last_visible_tick: Tick,
    colours: &'a ThemeColours,
}

impl TimelineCurves<'_> {
    /// Returns a function that reads the plotted value from a sample of `frame_window`, matching
    /// the actor by name.
    fn create_value_getter<'a>(
        &self,
        frame_window: &'a FrameWindow,
    ) -> impl Fn(&TickSample) -> Option<f64> + use<'a> {
        let name = self.actor.map(|id| self.snapshot.frames.scenario.name(id));
        let column = frame_window
            .metrics
            .plotted_actors
            .iter()
            .position(|&id| Some(frame_window.scenario.name(id)) == name);
        let series = self.series;
        move |sample| match series {
            Series::Distance => sample.actor_samples[column?]?.distance,
            Series::Speed => Some(sample.actor_samples[column?]?.speed),
            Series::RemainingActors => Some(sample.remaining_actor_count as f64),
        }
    }

    fn value_at(&self, tick: Tick) -> Option<f64> {
        let frame_window = &self.snapshot.frames;
        let samples = &self.snapshot.frames.metrics.samples;
        let index = samples
            .binary_search_by_key(&tick, |sample| sample.tick)
            .ok()
            .filter(|_| tick <= self.last_visible_tick)?;
        self.create_value_getter(frame_window)(&samples[index])
    }

    fn sample_points(&self, frame_window: &FrameWindow) -> Vec<[f64; 2]> {
        let get_value = self.create_value_getter(frame_window);
        let samples = &frame_window.metrics.samples;
        let sample_count = samples
            .binary_search_by_key(&self.last_visible_tick, |sample| sample.tick)
            .map_or_else(|next| next, |last| last + 1);
        let indices = (0..sample_count)
            .step_by(sample_count.div_ceil(MAX_POINTS).max(1))
            .chain(sample_count.checked_sub(1));
        indices
            .map(|index| &samples[index])
            .filter_map(|sample| Some([sample.tick as f64, get_value(sample)?]))
            .collect()
    }

    fn draw_curves(&self, plot: &mut PlotUi) {
        let snapshot = self.snapshot;
        let colour_scheme = self.colours.scene;
        let primary_colour = self.actor.map_or(colour_scheme.accent, |id| {
            colour_scheme.line_colour(get_actor_colour(snapshot.frames.scenario.actor(id)))
        });
        let comparisons = snapshot.comparisons.iter().enumerate().map(|(index, comparison)| {
            (&comparison.frames, colour_scheme.comparison_colour(index), false)
        });
        let mut max_value = 1e-9_f64;
        for (frame_window, colour, is_primary) in
            comparisons.chain([(&snapshot.frames, primary_colour, true)])
        {
            let points = self.sample_points(frame_window);
            max_value = points.iter().map(|point| point[1]).fold(max_value, f64::max);
            let split_index = points.partition_point(|point| point[0] <= snapshot.tick as f64);
            let build_line = |points: &[[f64; 2]]| {
                Line::new("", points.to_vec()).color(theme::to_color32(colour)).width(1.8)
            };
            plot.line(
                build_line(&points[split_index.saturating_sub(1)..])
                    .width(1.0)
                    .style(LineStyle::Dotted { spacing: 6.0 }),
            );
            plot.line(if is_primary {
                build_line(&points[..split_index]).fill(0.0).fill_alpha(0.14)
            } else {
                build_line(&points[..split_index])
            });
        }
        plot.set_plot_bounds(egui_plot::PlotBounds::from_min_max(
            [0.0, -max_value * 0.02],
            [self.end_tick as f64, max_value * 1.04],
        ));
    }
}

struct TimeAxis {
    transform: PlotTransform,
    rect: Rect,
    end_tick: Tick,
}

impl TimeAxis {
    fn position_at(&self, tick: f64) -> egui::Pos2 {
        pos2(
            self.transform.position_from_point(&PlotPoint::new(tick, 0.0)).x,
            self.transform.frame().bottom(),
        )
    }

    fn tick_at(&self, x: f32) -> Tick {
        (self.transform.value_from_position(pos2(x, 0.0)).x.round().max(0.0) as Tick)
            .min(self.end_tick)
    }

    fn draw_tick_labels(&self, ui: &Ui, colours: &ThemeColours) {
        ui.painter().line_segment(
            [self.position_at(0.0), self.position_at(self.end_tick as f64)],
            Stroke::new(1.0, colours.border),
        );
        let min_step = self.end_tick as f64 * 90.0 / f64::from(self.transform.frame().width());
        let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let step = steps.into_iter().find(|&step| step as f64 >= min_step).unwrap_or(self.end_tick);
        for tick in (0..=self.end_tick / step).map(|index| index * step) {
            ui.painter().text(
                self.position_at(tick as f64) + vec2(0.0, 12.0),
                Align2::CENTER_CENTER,
                tick,
                theme::make_regular_font(11.0),
                colours.weak_text,
            );
        }
    }

    /// Draws the event markers, and returns the event under `pointer`.
    fn draw_markers(
        &self,
        ui: &Ui,
        snapshot: &PlaybackSnapshot,
        actor: Option<ActorId>,
        last_visible_tick: Tick,
        pointer: Option<egui::Pos2>,
    ) -> Option<Event> {
        let metrics = &snapshot.frames.metrics;
        let colours = theme::get_colours(ui);
        let painter = ui.painter();
        let column = metrics.plotted_actors.iter().position(|&id| Some(id) == actor);
        if let Some(column) = column.filter(|_| {
            self.end_tick <= 120
                && actor.is_some_and(|id| snapshot.frames.scenario.actor(id).interval > 1)
        }) {
            let moves =
                metrics.samples.iter().take_while(|sample| sample.tick <= last_visible_tick);
            for sample in moves.filter(|sample| {
                sample.actor_samples[column].is_some_and(|actor_sample| actor_sample.has_moved)
            }) {
                painter.circle_filled(
                    self.position_at(sample.tick as f64),
                    2.6,
                    theme::to_color32(colours.scene.accent),
                );
            }
        }
        if let [comparison] = &snapshot.comparisons[..]
            && let Divergence::DiffersAt(tick) = comparison.divergence
            && comparison.is_pinned
            && tick <= last_visible_tick
        {
            let bottom = self.position_at(tick as f64);
            let colour = theme::to_color32(colours.scene.comparison_colour(0));
            painter.extend(Shape::dashed_line(
                &[bottom, pos2(bottom.x, self.rect.top() + 20.0)],
                Stroke::new(1.5, colour),
                4.0,
                3.0,
            ));
            painter.text(
                pos2(bottom.x + 5.0, self.rect.top() + 26.0),
                Align2::LEFT_CENTER,
                "differs",
                theme::make_regular_font(11.0),
                colour,
            );
        }

        let event_count = metrics.count_events_until(last_visible_tick);
        let indices = (0..event_count)
            .step_by(event_count.div_ceil(MAX_POINTS / 2).max(1))
            .chain(event_count.checked_sub(1));
        let mut events: Vec<&Event> = indices.map(|index| &metrics.events[index]).collect();
        events.sort_by_key(|event| get_marker_style(event, colours).0 as u32);
        for event in &events {
            let (radius, colour) = get_marker_style(event, colours);
            painter.circle(
                self.position_at(event.tick as f64),
                radius,
                colour,
                Stroke::new(1.0, colours.inset),
            );
        }
        let is_hovered = |event: &&&Event| {
            pointer
                .is_some_and(|pointer| self.position_at(event.tick as f64).distance(pointer) <= 9.0)
        };
        events.iter().rfind(is_hovered).map(|event| **event)
    }

    fn draw_playhead(&self, ui: &Ui, tick: f64, colours: &ThemeColours) {
        let bottom = self.position_at(tick.max(0.0));
        // The playhead is shortened where it would overlap the tabs.
        let top = pos2(
            bottom.x,
            self.rect.top() + if bottom.x > self.rect.right() - 290.0 { 21.0 } else { 2.0 },
        );
        ui.painter().line_segment([top, bottom], Stroke::new(1.5, colours.text));
        let corners = vec![top - vec2(6.0, 0.0), top + vec2(6.0, 0.0), top + vec2(0.0, 9.0)];
        ui.painter().add(Shape::convex_polygon(corners, colours.text, Stroke::NONE));
    }
}

/// Returns the radius and colour of the marker for `event`.
pub fn get_marker_style(event: &Event, colours: &ThemeColours) -> (f32, Color32) {
    match event.kind {
        EventKind::Caught { .. } => (5.5, colours.error),
        EventKind::Escaped => (5.5, colours.success),
        EventKind::Respawned => (3.5, colours.accent),
        EventKind::Fired => (3.0, colours.warning),
        EventKind::BrokeBrick => (2.5, theme::to_color32(colours.scene.brick)),
    }
}
