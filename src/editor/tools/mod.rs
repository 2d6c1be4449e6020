//! Editing tools. A press begins a gesture, and the whole gesture is one history entry.

mod actor;
mod brush;
mod route;
mod select;
mod shape;

use super::rasterise::FillMode;
use super::{ActorPreset, Document, flood_fill};
use crate::level::{Actor, AllowedEdit, Cell, CellRect, Map, Point, Tile, round_to_cell};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Select,
    Brush,
    Eraser,
    Line,
    Rectangle,
    Ellipse,
    Fill,
    Pick,
    Route,
    Area,
    Place(ActorPreset),
}

impl Tool {
    /// Returns whether the tool paints the selected tile.
    pub fn is_painting(self) -> bool {
        matches!(self, Self::Brush | Self::Line | Self::Rectangle | Self::Ellipse | Self::Fill)
    }

    /// Returns whether its gesture has two end points, both of which keyboard input must supply.
    pub fn has_two_endpoints(self) -> bool {
        matches!(self, Self::Line | Self::Rectangle | Self::Ellipse | Self::Area)
    }

    /// Returns whether the tool is usable in `document`, whose lesson may allow only some edits.
    pub fn is_usable(self, document: &Document) -> bool {
        let change = document.challenge().map(|challenge| &challenge.change);
        match self {
            _ if document.lesson().is_none() => true,
            Self::Select | Self::Area => true,
            Self::Place(_) => false,
            Self::Route => {
                matches!(change, Some(AllowedEdit::Route(_) | AllowedEdit::Behaviour(_)))
            }
            _ => matches!(change, Some(AllowedEdit::Walls(_) | AllowedEdit::Erase(_))),
        }
    }

    pub fn has_size(self) -> bool {
        matches!(self, Self::Brush | Self::Eraser | Self::Line)
    }
}

/// The element under the pointer, tested at the actors' displayed positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HitTarget {
    Actor(usize),
    /// The selection ring of an actor.
    SelectionRing(usize),
    /// An actor index and a control point index.
    ControlPoint(usize, usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PointerState {
    pub position: Point,
    pub hit_target: Option<HitTarget>,
    /// Adds to the selection, or draws a line from the last point.
    pub shift: bool,
    /// Disables snapping to cell centres for actors with free movement.
    pub alt: bool,
    /// The secondary (right) button, which erases.
    pub is_secondary: bool,
}

impl PointerState {
    pub fn cell(&self) -> Cell {
        round_to_cell(self.position)
    }
}

/// Settings of the tile-painting tools.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrushSettings {
    pub tile: Tile,
    pub size: i32,
    pub fill_mode: FillMode,
    /// Whether strokes are mirrored horizontally and vertically.
    pub mirror: [bool; 2],
}

impl Default for BrushSettings {
    fn default() -> Self {
        Self { tile: Tile::Wall, size: 1, fill_mode: FillMode::Outline, mirror: [false; 2] }
    }
}

impl BrushSettings {
    /// Returns `rects` and their reflections in each enabled axis.
    fn mirror_rects(
        self,
        map: &Map,
        rects: Vec<CellRect>,
    ) -> impl Iterator<Item = CellRect> + use<> {
        let max_cell = map.size() - 1;
        let with_reflection = move |axis: usize| {
            move |rect: CellRect| {
                let mut reflection = rect;
                reflection.min[axis] = max_cell[axis] - rect.max[axis];
                reflection.max[axis] = max_cell[axis] - rect.min[axis];
                std::iter::once(rect).chain(self.mirror[axis].then_some(reflection))
            }
        };
        rects.into_iter().flat_map(with_reflection(0)).flat_map(with_reflection(1))
    }

    fn fill_rects(self, map: &mut Map, rects: Vec<CellRect>) {
        self.mirror_rects(map, rects).for_each(|rect| map.fill(rect, self.tile));
    }

    /// Fills the connected region that contains `start`, and its reflections.
    fn flood_fill(self, map: &mut Map, start: Cell) {
        let mut region = flood_fill::find_region(map, start);
        for (is_enabled, flip) in
            self.mirror.into_iter().zip([Map::flipped_horizontally, Map::flipped_vertically])
        {
            if is_enabled {
                region.blit(&flip(&region), Cell::ZERO);
            }
        }
        map.fill_masked(&region, self.tile);
    }

    /// Returns a history label such as "Paint wall" or "Erase".
    fn format_label(&self, verb: &str) -> String {
        match self.tile {
            Tile::Floor => "Erase".into(),
            tile => format!("{verb} {}", tile.to_string().to_lowercase()),
        }
    }
}

/// What a tool draws on the canvas before or during a gesture.
#[derive(Clone, Debug, PartialEq)]
pub enum ToolPreview {
    Cells(Vec<CellRect>, Tile),
    Actor(Box<Actor>),
    /// A line from the actor at an index to a point.
    Link(usize, Point),
    SelectionRect(CellRect),
}

trait Gesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState);

    fn finish(&mut self, _document: &mut Document) {}

    fn preview(&self) -> Option<ToolPreview> {
        None
    }

    /// Status bar text that describes the gesture.
    fn hint(&self) -> String;
}

#[derive(Default)]
pub struct ToolController {
    tool: Tool,
    pub brush: BrushSettings,
    /// The index of the actor whose route a challenge asks for. If set, the route tool edits only
    /// this actor, and the route replaces its behaviour.
    pub route_actor: Option<usize>,
    gesture: Option<Box<dyn Gesture>>,
    last_pointer: PointerState,
    /// The end cell of the latest stroke.
    last_painted: Option<Cell>,
}

impl ToolController {
    pub fn tool(&self) -> Tool {
        self.tool
    }

    pub fn set_tool(&mut self, document: &mut Document, tool: Tool) {
        self.cancel(document);
        self.tool = tool;
    }

    pub fn has_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    /// Returns the tool and settings that a press with `pointer` would use. The right button erases
    /// with any tool.
    fn resolve_tool(&self, pointer: PointerState) -> (Tool, BrushSettings) {
        let eraser = BrushSettings { tile: Tile::Floor, ..self.brush };
        match self.tool {
            Tool::Eraser => (Tool::Brush, eraser),
            Tool::Route => (Tool::Route, self.brush),
            tool if !pointer.is_secondary => (tool, self.brush),
            tool if tool.is_painting() => (tool, eraser),
            _ => (Tool::Brush, BrushSettings { size: 1, mirror: [false; 2], ..eraser }),
        }
    }

    pub fn press(&mut self, document: &mut Document, pointer: PointerState) {
        self.release(document);
        document.commit();
        let (tool, settings) = self.resolve_tool(pointer);
        let removes_actors = pointer.is_secondary || self.tool == Tool::Eraser;
        self.gesture = match (tool, pointer.hit_target) {
            (Tool::Route, _) => route::begin_gesture(document, pointer, self.route_actor),
            (Tool::Brush, Some(HitTarget::Actor(index))) if removes_actors => {
                actor::remove_actor(document, index)
            }
            (Tool::Brush, _) => Some(brush::begin_gesture(settings, pointer, self.last_painted)),
            (Tool::Select | Tool::Area, _)
            | (Tool::Place(_), Some(HitTarget::Actor(_) | HitTarget::SelectionRing(_))) => {
                select::begin_gesture(document, pointer, tool == Tool::Area)
            }
            (Tool::Place(preset), _) => Some(actor::begin_gesture(preset)),
            (Tool::Pick, _) => {
                self.pick_tile(document, pointer.cell());
                None
            }
            (shape_tool, _) => Some(shape::begin_gesture(shape_tool, settings, pointer.cell())),
        };
        self.last_pointer = pointer;
        if let Some(gesture) = &mut self.gesture {
            gesture.drag(document, pointer);
        }
    }

    fn pick_tile(&mut self, document: &Document, cell: Cell) {
        let map = &document.level().map;
        match map.tile(cell) {
            _ if !map.contains(cell) => {}
            Tile::Floor => self.tool = Tool::Eraser,
            tile => (self.tool, self.brush.tile) = (Tool::Brush, tile),
        }
    }

    pub fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        if let Some(gesture) = self.gesture.as_mut().filter(|_| pointer != self.last_pointer) {
            gesture.drag(document, pointer);
            self.last_pointer = pointer;
        }
    }

    pub fn release(&mut self, document: &mut Document) {
        if let Some(mut gesture) = self.gesture.take() {
            gesture.finish(document);
            document.commit();
            if self.tool.is_painting() || self.tool == Tool::Eraser {
                self.last_painted = Some(self.last_pointer.cell());
            }
        }
    }

    pub fn cancel(&mut self, document: &mut Document) {
        if self.gesture.take().is_some() {
            document.cancel();
        }
    }

    /// Returns the active gesture's preview or, without a gesture, the preview of a press at
    /// `hover`.
    pub fn preview(&self, document: &Document, hover: Option<PointerState>) -> Option<ToolPreview> {
        if let Some(gesture) = &self.gesture {
            return gesture.preview();
        }
        let map = &document.level().map;
        let pointer = hover.filter(|pointer| map.contains(pointer.cell()))?;
        let cell = pointer.cell();
        let (tool, settings) = self.resolve_tool(pointer);
        let rects = match tool {
            Tool::Select => return None,
            Tool::Place(preset) => {
                return (pointer.hit_target.is_none() && !map.is_solid(cell))
                    .then(|| ToolPreview::Actor(Box::new(preset.create_actor(cell))));
            }
            Tool::Pick | Tool::Route | Tool::Area => {
                return Some(ToolPreview::SelectionRect(CellRect::from_corners(cell, cell)));
            }
            Tool::Brush => brush::rasterise_stroke(
                settings,
                brush::find_start_cell(pointer, self.last_painted),
                cell,
            ),
            shape_tool => shape::compute_preview(shape_tool, settings, map, cell),
        };
        Some(ToolPreview::Cells(settings.mirror_rects(map, rects).collect(), settings.tile))
    }

    /// Returns status bar text that describes the tool or the active gesture.
    pub fn hint(&self, document: &Document) -> String {
        if let Some(gesture) = &self.gesture {
            return format!("{}  ·  Esc cancels", gesture.hint());
        }
        let tile = self.brush.tile.to_string().to_lowercase();
        match self.tool {
            Tool::Select => {
                "Select: drag to move  ·  drag the ring onto another actor to chase it".into()
            }
            Tool::Brush => format!(
                "Brush: drag to paint {tile}  ·  Shift+click draws a line  ·  right drag erases"
            ),
            Tool::Eraser => {
                "Eraser: drag to clear the ground  ·  click an actor to delete it".into()
            }
            Tool::Line => format!("Line: drag to paint it with {tile}"),
            Tool::Rectangle => {
                format!("Rectangle: drag to paint it with {tile}  ·  Shift makes a square")
            }
            Tool::Ellipse => {
                format!("Ellipse: drag to paint it with {tile}  ·  Shift makes a circle")
            }
            Tool::Fill => format!("Fill: click to turn a whole patch to {tile}"),
            Tool::Pick => "Pick: click a cell to paint with its kind of ground".into(),
            Tool::Route if self.route_actor.or(document.selection().single_actor()).is_none() => {
                "Route: click the actor that is to patrol".into()
            }
            Tool::Route => {
                "Route: click to add a point  ·  drag to move one  ·  right click removes one"
                    .into()
            }
            Tool::Area => {
                "Select area: drag round ground and actors  ·  then drag inside to move them".into()
            }
            Tool::Place(preset) => {
                format!("Click a free cell to place a {}", <&str>::from(preset).to_lowercase())
            }
        }
    }
}
