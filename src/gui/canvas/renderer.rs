//! The egui backend that paints a display list.

use egui::epaint::{CircleShape, RectShape, Vertex};
use egui::{
    Align2, Color32, Mesh, Painter, Pos2, Rect, Stroke, StrokeKind, TextureId, Vec2, pos2, vec2,
};

use super::camera::{Camera, to_vec2};
use super::map_lod::MapLodCache;
use crate::gui::textures::{TextureCache, WrapMode};
use crate::gui::theme::{self, to_color32};
use crate::level::{CellRect, Point};
use crate::scene::tiles::compute_corners;
use crate::scene::{DashStyle, Fill, ImageSource, RgbaColour, Shape, StrokeStyle};

pub struct CanvasRenderer<'a> {
    pub painter: &'a Painter,
    pub camera: &'a Camera,
    pub textures: &'a mut TextureCache,
    pub map_lod: &'a mut MapLodCache,
}

const FULL_UV: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
const UV_CORNERS: [Pos2; 4] = [pos2(0.0, 0.0), pos2(1.0, 0.0), pos2(0.0, 1.0), pos2(1.0, 1.0)];
/// The indices of a quad's two triangles.
const QUAD_INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];

impl CanvasRenderer<'_> {
    pub fn paint_shapes(&mut self, shapes: &[Shape]) {
        let can_batch = |a: &Shape, b: &Shape| match (a, b) {
            (
                Shape::Sprite { image: source, size, .. },
                Shape::Sprite { image: other_source, size: other_size, .. },
            ) => (source, size) == (other_source, other_size),
            _ => false,
        };
        shapes.chunk_by(can_batch).for_each(|batch| self.paint_shape(&batch[0], batch));
    }

    /// `batch` holds `shape` and the following shapes that can share its mesh.
    fn paint_shape(&mut self, shape: &Shape, batch: &[Shape]) {
        let painter = self.painter;
        let camera = self.camera;
        match *shape {
            Shape::Background { rect, fill: ref fill_style } => {
                self.paint_background(self.to_screen_rect(rect), fill_style)
            }
            Shape::Cells { ref rects, fill: ref fill_style } => self.paint_cells(rects, fill_style),
            Shape::ColouredRects(ref coloured_rects) => {
                self.paint_coloured_rects(coloured_rects.iter().copied())
            }
            Shape::DownsampledMap { ref map, colours } => {
                self.map_lod.paint(painter, camera, map, colours)
            }
            Shape::Line { ref points, stroke: stroke_style } => {
                self.paint_line(points, stroke_style)
            }
            Shape::TriangleFan { ref points, fill } => self.paint_fan(points, fill),
            Shape::Circle { centre, radius, fill, stroke: stroke_style } => {
                let center = camera.to_screen(centre);
                let radius = self.to_screen_length(radius);
                let stroke = self.to_egui_stroke(stroke_style);
                // egui strokes a circle on its outside.
                painter.add(CircleShape {
                    center,
                    radius: radius - stroke.width / 2.0,
                    fill: to_color32(fill),
                    stroke,
                });
            }
            Shape::Rectangle { min, max, corner_radius: rounding, fill, stroke: stroke_style } => {
                painter.rect(
                    camera.to_screen_rect([min, max]),
                    self.to_screen_length(rounding),
                    to_color32(fill),
                    self.to_egui_stroke(stroke_style),
                    StrokeKind::Middle,
                );
            }
            Shape::Dots(ref dots) => {
                self.paint_dots(dots.iter().map(|&(position, radius, fill)| {
                    (camera.to_screen(position), (radius * camera.scale) as f32, to_color32(fill))
                }));
            }
            Shape::Sprite { image: ref source, size, .. } => {
                self.paint_sprites(source, size, batch)
            }
            Shape::Label { ref text, position, size, colour, background } => {
                // Integer sizes keep the font atlas small while zooming.
                let size = self.to_screen_length(size).round().clamp(4.0, 96.0);
                let font = if background == RgbaColour::TRANSPARENT {
                    theme::make_regular_font(size)
                } else {
                    theme::make_bold_font(size)
                };
                let galley = painter.layout_no_wrap(text.clone(), font, to_color32(colour));
                let rect =
                    Align2::CENTER_CENTER.anchor_size(camera.to_screen(position), galley.size());
                if background != RgbaColour::TRANSPARENT {
                    painter.rect_filled(
                        rect.expand2(vec2(0.5, 0.12) * size),
                        size,
                        to_color32(background),
                    );
                }
                painter.galley(rect.min, galley, to_color32(colour));
            }
        }
    }

    fn to_screen_length(&self, cells: f64) -> f32 {
        (cells * self.camera.scale) as f32
    }

    fn to_egui_stroke(&self, stroke_style: Option<StrokeStyle>) -> Stroke {
        stroke_style.map_or(Stroke::NONE, |stroke_style| {
            Stroke::new(self.to_screen_length(stroke_style.width), to_color32(stroke_style.colour))
        })
    }

    fn to_screen_rect(&self, rect: CellRect) -> Rect {
        self.camera.to_screen_rect(compute_corners(rect))
    }

    fn paint_background(&mut self, rect: Rect, fill_style: &Fill) {
        let rounding = self.to_screen_length(0.1).min(6.0);
        let shape = match fill_style {
            Fill::Colour(fill) => RectShape::filled(rect, rounding, to_color32(*fill)),
            Fill::Image(source) => {
                let Some(texture) =
                    self.textures.get_or_load(self.painter.ctx(), source, 1024.0, WrapMode::Clamp)
                else {
                    return;
                };
                RectShape::filled(rect, rounding, Color32::WHITE)
                    .with_texture(texture.id(), FULL_UV)
            }
        };
        self.painter.add(shape);
    }

    fn paint_cells(&mut self, rects: &[CellRect], fill_style: &Fill) {
        let texture = match fill_style {
            Fill::Colour(fill) => {
                return self.paint_coloured_rects(rects.iter().map(|&rect| (rect, *fill)));
            }
            Fill::Image(source) => self.textures.get_or_load(
                self.painter.ctx(),
                source,
                self.to_screen_length(1.0),
                WrapMode::Repeat,
            ),
        };
        let Some(texture) = texture else { return };
        let mut mesh = Mesh::with_texture(texture.id());
        for &rect in rects {
            let uv = Rect::from_min_size(Pos2::ZERO, to_vec2(rect.size().as_dvec2()));
            mesh.add_rect_with_uv(self.to_screen_rect(rect), uv, Color32::WHITE);
        }
        self.painter.add(mesh);
    }

    fn paint_coloured_rects(&self, coloured_rects: impl Iterator<Item = (CellRect, RgbaColour)>) {
        let mut mesh = Mesh::default();
        coloured_rects.for_each(|(rect, fill)| {
            mesh.add_colored_rect(self.to_screen_rect(rect), to_color32(fill))
        });
        self.painter.add(mesh);
    }

    fn paint_line(&mut self, points: &[Point], stroke_style: StrokeStyle) {
        let points: Vec<Pos2> = points.iter().map(|&point| self.camera.to_screen(point)).collect();
        let stroke = self.to_egui_stroke(Some(stroke_style));
        let pattern = stroke_style
            .dash
            .pattern()
            .map(|lengths| lengths.map(|length| length as f32 * stroke.width.max(1.0)));
        match (pattern, &points[..]) {
            (None, &[from, to]) => _ = self.painter.line_segment([from, to], stroke),
            (None, _) => _ = self.painter.line(points, stroke),
            (Some([_, gap_length]), _) if stroke_style.dash == DashStyle::Dotted => {
                let dots =
                    egui::Shape::dotted_line(&points, stroke.color, gap_length, stroke.width / 2.0);
                self.paint_dots(dots.iter().map(|dot| {
                    (dot.visual_bounding_rect().center(), stroke.width * 0.6, stroke.color)
                }));
            }
            (Some([dash_length, gap_length]), _) => self.painter.extend(egui::Shape::dashed_line(
                &points,
                stroke,
                dash_length,
                gap_length,
            )),
        }
    }

    fn paint_fan(&self, points: &[Point], fill: RgbaColour) {
        let points = points.iter().map(|&point| self.camera.to_screen(point));
        if points.len() == 3 {
            self.painter.add(egui::Shape::convex_polygon(
                points.collect(),
                to_color32(fill),
                Stroke::NONE,
            ));
            return;
        }
        let mut mesh = Mesh::default();
        points.for_each(|point| mesh.colored_vertex(point, to_color32(fill)));
        (2..mesh.vertices.len() as u32).for_each(|index| mesh.add_triangle(0, index - 1, index));
        self.painter.add(mesh);
    }

    /// Paints all of `dots` as one mesh.
    fn paint_dots(&mut self, dots: impl Iterator<Item = (Pos2, f32, Color32)>) {
        let mut mesh = allocate_quad_mesh(
            self.textures.get_or_create_disc(self.painter.ctx()),
            dots.size_hint().0,
        );
        for (centre, radius, fill) in dots {
            add_quad(&mut mesh, centre, [Vec2::X, Vec2::Y].map(|axis| axis * radius * 2.3), fill);
        }
        self.painter.add(mesh);
    }

    fn paint_sprites(&mut self, source: &ImageSource, size: f64, sprites: &[Shape]) {
        let screen_size = self.to_screen_length(size);
        let Some(texture) =
            self.textures.get_or_load(self.painter.ctx(), source, screen_size, WrapMode::Clamp)
        else {
            return;
        };
        let extent = texture.resolution_vec2() * screen_size / texture.resolution_vec2().max_elem();
        let mut mesh = allocate_quad_mesh(texture.id(), sprites.len());
        for sprite in sprites {
            let Shape::Sprite { position, axes, opacity, .. } = *sprite else { continue };
            let centre = self.camera.to_screen(position);
            let tint = Color32::WHITE.gamma_multiply(opacity);
            add_quad(
                &mut mesh,
                centre,
                [to_vec2(axes[0]) * extent.x, to_vec2(axes[1]) * extent.y],
                tint,
            );
        }
        self.painter.add(mesh);
    }
}

/// Returns an empty mesh with capacity for `quad_count` quads.
fn allocate_quad_mesh(texture: TextureId, quad_count: usize) -> Mesh {
    let mut mesh = Mesh::with_texture(texture);
    mesh.reserve_vertices(quad_count * 4);
    mesh.reserve_triangles(quad_count * 2);
    mesh
}

/// Adds a quad that maps the whole texture, with its sides along `x_axis` and `y_axis`.
#[inline]
fn add_quad(mesh: &mut Mesh, centre: Pos2, [x_axis, y_axis]: [Vec2; 2], color: Color32) {
    let first_index = mesh.vertices.len() as u32;
    let make_vertex = |uv: Pos2| Vertex {
        pos: centre + x_axis * (uv.x - 0.5) + y_axis * (uv.y - 0.5),
        uv,
        color,
    };
    mesh.vertices.extend_from_slice(&UV_CORNERS.map(make_vertex));
    mesh.indices.extend_from_slice(&QUAD_INDICES.map(|index| first_index + index));
}
