//! The transform between map coordinates and screen coordinates.

use egui::{Pos2, Rect, Vec2};

use crate::level::{Cell, Point};
use crate::scene::Viewport;

pub struct Camera {
    /// The screen rectangle that the camera draws into.
    pub screen_rect: Rect,
    /// The map position at the centre of `screen_rect`.
    pub centre: Point,
    /// Screen points per cell.
    pub scale: f64,
    /// Until the user pans or zooms, the map stays fitted to the canvas.
    pub is_fitted: bool,
    map_size: Cell,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            screen_rect: Rect::ZERO,
            centre: Point::ZERO,
            scale: 1.0,
            is_fitted: true,
            map_size: Cell::ONE,
        }
    }
}

pub fn to_point(vector: Vec2) -> Point {
    Point::new(vector.x.into(), vector.y.into())
}

pub fn to_vec2(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

impl Camera {
    const MAX_SCALE: f64 = 400.0;

    pub fn new_fixed(screen_rect: Rect, centre: Point, scale: f64) -> Self {
        Self { screen_rect, centre, scale, ..Self::default() }
    }

    /// Updates the bounds, then refits or clamps the view. `unobscured_rect` is the part of
    /// `screen_rect` that no widget covers.
    pub fn update_bounds(&mut self, screen_rect: Rect, unobscured_rect: Rect, map_size: Cell) {
        self.screen_rect = screen_rect;
        self.map_size = map_size;
        if self.is_fitted {
            self.scale = Viewport::compute_fit_scale(map_size, to_point(unobscured_rect.size()))
                .min(Self::MAX_SCALE / 2.5);
            self.centre = (map_size - 1).as_dvec2() / 2.0
                + to_point(screen_rect.center() - unobscured_rect.center()) / self.scale;
        } else {
            // Clamped so that the map cannot be panned out of view.
            self.centre = self.centre.clamp(Point::splat(-0.5), map_size.as_dvec2() - 0.5);
        }
    }

    pub fn to_screen(&self, position: Point) -> Pos2 {
        self.screen_rect.center() + to_vec2((position - self.centre) * self.scale)
    }

    pub fn to_map(&self, position: Pos2) -> Point {
        self.centre + to_point(position - self.screen_rect.center()) / self.scale
    }

    pub fn to_screen_rect(&self, [min, max]: [Point; 2]) -> Rect {
        Rect::from_min_max(self.to_screen(min), self.to_screen(max))
    }

    pub fn viewport(&self) -> Viewport {
        Viewport::from_centre(self.centre, self.scale, to_point(self.screen_rect.size()))
    }

    pub fn centre_on(&mut self, position: Point) {
        self.centre = position;
        self.is_fitted = false;
    }

    pub fn pan(&mut self, delta: Vec2) {
        if delta != Vec2::ZERO {
            self.centre_on(self.centre - to_point(delta) / self.scale);
        }
    }

    /// Multiplies the scale by `factor`, keeping the map position under `anchor` fixed.
    pub fn zoom(&mut self, factor: f64, anchor: Pos2) {
        let min_scale =
            (Viewport::compute_fit_scale(self.map_size, to_point(self.screen_rect.size())) / 3.0)
                .min(8.0);
        let anchor_on_map = self.to_map(anchor);
        self.scale = (self.scale * factor).clamp(min_scale, Self::MAX_SCALE);
        self.centre_on(self.centre + anchor_on_map - self.to_map(anchor));
    }

    /// Pans by the minimum that brings `position` inside `screen_rect`, with a margin.
    pub fn scroll_into_view(&mut self, position: Point) {
        let inner_rect =
            self.screen_rect.shrink2(self.screen_rect.size().min(Vec2::splat(200.0)) * 0.3);
        if !self.is_fitted {
            self.pan(inner_rect.clamp(self.to_screen(position)) - self.to_screen(position));
        }
    }
}
