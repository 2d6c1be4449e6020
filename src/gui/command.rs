//! Every command, with its label, icon and shortcuts. Menus, buttons, the command palette and the
//! help dialog all read this table.

use std::sync::LazyLock;

use egui::{Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr, VariantArray};

use crate::editor::ActorPreset;
use crate::editor::tools::Tool;
use crate::export::ExportFormat;
use crate::format::builtin_levels::{self, BuiltinLevel, LevelCategory};
use crate::level::{Overlay, Tile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    File(FileAction),
    Edit(EditAction),
    View(ViewAction),
    Playback(PlaybackAction),
    Analysis(AnalysisAction),
    Export(ExportFormat),
    Open(&'static BuiltinLevel),
    Tool(Tool),
    Tile(Tile),
    Overlay(Overlay),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum FileAction {
    New,
    Open,
    Save,
    SaveAs,
    SaveReplay,
    CopyImage,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum EditAction {
    Undo,
    Redo,
    History,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    NextActor,
    FlipHorizontal,
    FlipVertical,
    Rotate,
    MoveEarlier,
    MoveLater,
    Generate,
    SpawnActors,
    Settings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum ViewAction {
    FitMap,
    ZoomIn,
    ZoomOut,
    FollowActor,
    ToggleTheme,
    IncreaseUiScale,
    DecreaseUiScale,
    TogglePresentation,
    Issues,
    CommandPalette,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum PlaybackAction {
    Play,
    Rewind,
    Step,
    StepBack,
    SeekToStart,
    SeekToEnd,
    Reset,
    DecreaseRate,
    IncreaseRate,
    ToggleTurnBased,
    Pin,
    Breakpoints,
    Events,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum AnalysisAction {
    Comparison,
    CatchMap,
    Sweep,
    Script,
    Solver,
    Gallery,
    ToggleLesson,
    ClearAnswers,
    EditLesson,
}

/// The heading that a command is listed under.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
pub enum MenuGroup {
    File,
    Edit,
    View,
    Run,
    Study,
    Lessons,
    Tools,
    Shelf(LevelCategory),
}

impl MenuGroup {
    pub fn name(self) -> &'static str {
        match self {
            Self::Shelf(category) => category.into(),
            other => other.into(),
        }
    }
}

pub struct CommandSpec {
    pub label: String,
    pub icon: Icon,
    /// The first shortcut is the one displayed.
    pub shortcuts: Vec<KeyboardShortcut>,
}

fn bind_key(key: Key) -> Vec<KeyboardShortcut> {
    bind_with_modifiers(Modifiers::NONE, key)
}

fn bind_ctrl(key: Key) -> Vec<KeyboardShortcut> {
    bind_with_modifiers(Modifiers::COMMAND, key)
}

fn bind_ctrl_shift(key: Key) -> Vec<KeyboardShortcut> {
    bind_with_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, key)
}

fn bind_with_modifiers(modifiers: Modifiers, key: Key) -> Vec<KeyboardShortcut> {
    vec![KeyboardShortcut::new(modifiers, key)]
}

/// Returns the name of the built-in `level`, prefixed with its number if it is a lesson.
fn format_level_title(level: &BuiltinLevel) -> String {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        builtin_levels::ALL
            .iter()
            .map(|builtin| builtin.parse_level().map_or(builtin.file.into(), |level| level.name))
            .collect()
    });
    let same_category = builtin_levels::ALL
        .iter()
        .zip(&*NAMES)
        .filter(|(other, _)| other.category == level.category);
    match (1..).zip(same_category).find(|(_, (other, _))| other.file == level.file) {
        Some((number, (_, name))) if level.category == LevelCategory::Lessons => {
            format!("{number}. {name}")
        }
        found => found.map(|(_, (_, name))| name.clone()).unwrap_or_default(),
    }
}

impl Command {
    pub const TOOLS: [Tool; 10] = {
        use Tool::*;
        [Select, Brush, Eraser, Line, Rectangle, Ellipse, Fill, Pick, Route, Area]
    };
    pub const TILES: [Tile; 3] = [Tile::Wall, Tile::Brick, Tile::Exit];

    pub fn all() -> impl Iterator<Item = Self> {
        let tools =
            Self::TOOLS.into_iter().chain(ActorPreset::VARIANTS.iter().copied().map(Tool::Place));
        FileAction::iter()
            .map(Self::File)
            .chain(ExportFormat::VARIANTS.iter().copied().map(Self::Export))
            .chain(EditAction::iter().map(Self::Edit))
            .chain(PlaybackAction::iter().map(Self::Playback))
            .chain(AnalysisAction::iter().map(Self::Analysis))
            .chain(ViewAction::iter().map(Self::View))
            .chain(Overlay::VARIANTS.iter().copied().map(Self::Overlay))
            .chain(tools.map(Self::Tool))
            .chain(Self::TILES.map(Self::Tile))
            .chain(builtin_levels::ALL.iter().map(Self::Open))
    }

    pub fn group(self) -> MenuGroup {
        match self {
            Self::File(_) | Self::Export(_) => MenuGroup::File,
            Self::Analysis(
                AnalysisAction::Gallery
                | AnalysisAction::ToggleLesson
                | AnalysisAction::ClearAnswers
                | AnalysisAction::EditLesson,
            ) => MenuGroup::Lessons,
            Self::Analysis(_) => MenuGroup::Study,
            Self::Open(level) => MenuGroup::Shelf(level.category),
            Self::Edit(_) => MenuGroup::Edit,
            Self::Playback(_) => MenuGroup::Run,
            Self::View(_) | Self::Overlay(_) => MenuGroup::View,
            Self::Tool(_) | Self::Tile(_) => MenuGroup::Tools,
        }
    }

    pub fn spec(self) -> CommandSpec {
        let no_shortcuts = Vec::new;
        let make_spec =
            |label: &str, icon, shortcuts| CommandSpec { label: label.into(), icon, shortcuts };
        match self {
            Self::File(FileAction::New) => make_spec("New", Icon::FilePlus, bind_ctrl(Key::N)),
            Self::File(FileAction::Open) => {
                make_spec("Open or import…", Icon::FolderOpen, bind_ctrl(Key::O))
            }
            Self::File(FileAction::Save) => make_spec("Save", Icon::Save, bind_ctrl(Key::S)),
            Self::File(FileAction::SaveAs) => {
                make_spec("Save as…", Icon::SaveAll, bind_ctrl_shift(Key::S))
            }
            Self::File(FileAction::SaveReplay) => {
                make_spec("Save this run as a replay…", Icon::Clapperboard, no_shortcuts())
            }
            Self::File(FileAction::CopyImage) => {
                make_spec("Copy the picture", Icon::ClipboardCopy, no_shortcuts())
            }
            Self::Export(ExportFormat::Png) => {
                make_spec("Export a PNG picture…", Icon::Image, no_shortcuts())
            }
            Self::Export(ExportFormat::Svg) => {
                make_spec("Export an SVG picture…", Icon::PenTool, no_shortcuts())
            }
            Self::Export(ExportFormat::Gif) => {
                make_spec("Export an animated GIF…", Icon::Film, no_shortcuts())
            }
            Self::Export(ExportFormat::Csv) => {
                make_spec("Export the trace as CSV…", Icon::Table, no_shortcuts())
            }
            Self::Open(level) => {
                make_spec(&format_level_title(level), Icon::BookOpen, no_shortcuts())
            }
            Self::File(FileAction::Quit) => make_spec("Quit", Icon::LogOut, bind_ctrl(Key::Q)),

            Self::Edit(EditAction::Undo) => make_spec("Undo", Icon::Undo2, bind_ctrl(Key::Z)),
            Self::Edit(EditAction::Redo) => make_spec(
                "Redo",
                Icon::Redo2,
                [bind_ctrl(Key::Y), bind_ctrl_shift(Key::Z)].concat(),
            ),
            Self::Edit(EditAction::History) => {
                make_spec("Undo history", Icon::ListRestart, bind_ctrl(Key::H))
            }
            Self::Edit(EditAction::Cut) => make_spec("Cut", Icon::Scissors, bind_ctrl(Key::X)),
            Self::Edit(EditAction::Copy) => make_spec("Copy", Icon::Copy, bind_ctrl(Key::C)),
            Self::Edit(EditAction::Paste) => {
                make_spec("Paste", Icon::ClipboardPaste, bind_ctrl(Key::V))
            }
            Self::Edit(EditAction::Duplicate) => {
                make_spec("Duplicate", Icon::CopyPlus, bind_ctrl(Key::D))
            }
            Self::Edit(EditAction::Delete) => make_spec(
                "Delete",
                Icon::Trash2,
                [bind_key(Key::Delete), bind_key(Key::Backspace)].concat(),
            ),
            Self::Edit(EditAction::SelectAll) => {
                make_spec("Select all", Icon::SquareDashedMousePointer, bind_ctrl(Key::A))
            }
            Self::Edit(EditAction::NextActor) => {
                make_spec("Select the next actor", Icon::UserRoundSearch, bind_key(Key::N))
            }
            Self::Edit(EditAction::FlipHorizontal) => {
                make_spec("Flip left to right", Icon::FlipVertical2, bind_key(Key::X))
            }
            Self::Edit(EditAction::FlipVertical) => {
                make_spec("Flip top to bottom", Icon::FlipHorizontal2, bind_key(Key::Y))
            }
            Self::Edit(EditAction::Rotate) => {
                make_spec("Rotate clockwise", Icon::RotateCw, bind_key(Key::Z))
            }
            Self::Edit(EditAction::MoveEarlier) => make_spec(
                "Earlier in turn order",
                Icon::ArrowUp,
                bind_with_modifiers(Modifiers::ALT, Key::ArrowUp),
            ),
            Self::Edit(EditAction::MoveLater) => make_spec(
                "Later in turn order",
                Icon::ArrowDown,
                bind_with_modifiers(Modifiers::ALT, Key::ArrowDown),
            ),
            Self::Edit(EditAction::Generate) => {
                make_spec("Generate a map", Icon::Dices, bind_ctrl(Key::G))
            }
            Self::Edit(EditAction::SpawnActors) => {
                make_spec("Add many actors", Icon::Users, bind_ctrl_shift(Key::G))
            }
            Self::Edit(EditAction::Settings) => {
                make_spec("Level settings", Icon::Settings, bind_ctrl(Key::L))
            }

            Self::Playback(PlaybackAction::Play) => {
                make_spec("Play or pause", Icon::Play, bind_key(Key::Space))
            }
            Self::Playback(PlaybackAction::Rewind) => {
                make_spec("Play backwards", Icon::Rewind, bind_key(Key::J))
            }
            Self::Playback(PlaybackAction::Step) => {
                make_spec("Step", Icon::ChevronRight, bind_key(Key::Period))
            }
            Self::Playback(PlaybackAction::StepBack) => {
                make_spec("Step back", Icon::ChevronLeft, bind_key(Key::Comma))
            }
            Self::Playback(PlaybackAction::SeekToStart) => {
                make_spec("Go to the start", Icon::SkipBack, bind_key(Key::Home))
            }
            Self::Playback(PlaybackAction::SeekToEnd) => {
                make_spec("Go to the end", Icon::SkipForward, bind_key(Key::End))
            }
            Self::Playback(PlaybackAction::Reset) => make_spec(
                "Reset, forgetting the player's moves",
                Icon::RotateCcw,
                bind_ctrl(Key::R),
            ),
            Self::Playback(PlaybackAction::DecreaseRate) => {
                make_spec("Slower", Icon::Turtle, bind_key(Key::OpenBracket))
            }
            Self::Playback(PlaybackAction::IncreaseRate) => {
                make_spec("Faster", Icon::Rabbit, bind_key(Key::CloseBracket))
            }
            Self::Playback(PlaybackAction::ToggleTurnBased) => {
                make_spec("Wait for the player's every move", Icon::Hourglass, bind_key(Key::T))
            }
            Self::Playback(PlaybackAction::Pin) => {
                make_spec("Pin this run to compare with", Icon::Pin, bind_key(Key::K))
            }
            Self::Playback(PlaybackAction::Breakpoints) => {
                make_spec("Pause when…", Icon::OctagonPause, no_shortcuts())
            }
            Self::Playback(PlaybackAction::Events) => {
                make_spec("Events and results", Icon::List, bind_ctrl(Key::E))
            }

            Self::Analysis(AnalysisAction::Comparison) => {
                make_spec("Race", Icon::Flag, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::CatchMap) => {
                make_spec("Catch map", Icon::Map, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::Sweep) => {
                make_spec("Sweep", Icon::ChartLine, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::Script) => {
                make_spec("Write a script", Icon::Code, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::Solver) => {
                make_spec("Perfect play", Icon::Crown, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::Gallery) => {
                make_spec("Gallery…", Icon::LayoutGrid, bind_key(Key::F2))
            }
            Self::Analysis(AnalysisAction::ToggleLesson) => {
                make_spec("Show this level's lesson", Icon::GraduationCap, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::ClearAnswers) => {
                make_spec("Clear my answers", Icon::ListX, no_shortcuts())
            }
            Self::Analysis(AnalysisAction::EditLesson) => {
                make_spec("Write a lesson", Icon::NotebookPen, no_shortcuts())
            }

            Self::View(ViewAction::FitMap) => {
                make_spec("Fit the map", Icon::Maximize, bind_ctrl(Key::Num0))
            }
            Self::View(ViewAction::ZoomIn) => make_spec(
                "Zoom in",
                Icon::ZoomIn,
                [bind_key(Key::Plus), bind_key(Key::Equals)].concat(),
            ),
            Self::View(ViewAction::ZoomOut) => {
                make_spec("Zoom out", Icon::ZoomOut, bind_key(Key::Minus))
            }
            Self::View(ViewAction::FollowActor) => {
                make_spec("Follow the selected actor", Icon::Crosshair, bind_key(Key::C))
            }
            Self::View(ViewAction::ToggleTheme) => {
                make_spec("Light or dark theme", Icon::Sun, no_shortcuts())
            }
            Self::View(ViewAction::IncreaseUiScale) => make_spec(
                "Larger interface",
                Icon::AArrowUp,
                [bind_ctrl(Key::Plus), bind_ctrl(Key::Equals)].concat(),
            ),
            Self::View(ViewAction::DecreaseUiScale) => {
                make_spec("Smaller interface", Icon::AArrowDown, bind_ctrl(Key::Minus))
            }
            Self::View(ViewAction::TogglePresentation) => {
                make_spec("Present", Icon::Presentation, bind_key(Key::F5))
            }
            Self::View(ViewAction::Issues) => {
                make_spec("Problems", Icon::TriangleAlert, bind_key(Key::F8))
            }
            Self::View(ViewAction::CommandPalette) => {
                make_spec("Search commands", Icon::Search, bind_ctrl(Key::K))
            }
            Self::View(ViewAction::Help) => {
                make_spec("Help and shortcuts", Icon::Keyboard, bind_key(Key::F1))
            }

            Self::Overlay(Overlay::Grid) => make_spec("Grid", Icon::Grid3x3, bind_key(Key::G)),
            Self::Overlay(Overlay::Trails) => make_spec("Trails", Icon::Footprints, no_shortcuts()),
            Self::Overlay(Overlay::Arrows) => {
                make_spec("Arrows", Icon::MoveUpRight, no_shortcuts())
            }
            Self::Overlay(Overlay::Preview) => make_spec("Preview", Icon::Eye, bind_key(Key::H)),
            Self::Overlay(Overlay::Why) => make_spec("Why", Icon::Lightbulb, no_shortcuts()),
            Self::Overlay(Overlay::Theory) => make_spec("Theory", Icon::Sigma, no_shortcuts()),

            Self::Tool(Tool::Select) => make_spec("Select", Icon::MousePointer2, bind_key(Key::V)),
            Self::Tool(Tool::Brush) => make_spec("Brush", Icon::Pencil, bind_key(Key::B)),
            Self::Tool(Tool::Eraser) => make_spec("Eraser", Icon::Eraser, bind_key(Key::E)),
            Self::Tool(Tool::Line) => make_spec("Line", Icon::Slash, bind_key(Key::L)),
            Self::Tool(Tool::Rectangle) => make_spec("Rectangle", Icon::Square, bind_key(Key::R)),
            Self::Tool(Tool::Ellipse) => make_spec("Ellipse", Icon::Circle, bind_key(Key::O)),
            Self::Tool(Tool::Fill) => make_spec("Fill", Icon::PaintBucket, bind_key(Key::F)),
            Self::Tool(Tool::Pick) => make_spec("Pick ground", Icon::Pipette, bind_key(Key::I)),
            Self::Tool(Tool::Route) => make_spec("Route", Icon::Route, bind_key(Key::P)),
            Self::Tool(Tool::Area) => {
                make_spec("Select area", Icon::SquareDashed, bind_key(Key::M))
            }
            Self::Tool(Tool::Place(preset)) => {
                let digits =
                    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7];
                let binding =
                    ActorPreset::VARIANTS.iter().zip(digits).find(|(other, _)| **other == preset);
                let label = format!("Place a {}", <&str>::from(preset).to_lowercase());
                make_spec(
                    &label,
                    Icon::MapPinPlus,
                    binding.map_or_else(no_shortcuts, |(_, digit)| bind_key(digit)),
                )
            }
            Self::Tile(Tile::Wall) => make_spec("Paint walls", Icon::Square, bind_key(Key::Num8)),
            Self::Tile(Tile::Brick) => {
                make_spec("Paint bricks", Icon::BrickWall, bind_key(Key::Num9))
            }
            Self::Tile(Tile::Exit) => make_spec("Paint exits", Icon::DoorOpen, bind_key(Key::Num0)),
            Self::Tile(Tile::Floor) => Self::Tool(Tool::Eraser).spec(),
        }
    }

    /// Formats the command's first shortcut in the platform's notation. Empty if it has none.
    pub fn format_shortcut(self, ctx: &egui::Context) -> String {
        let Some(shortcut) = self.spec().shortcuts.into_iter().next() else { return String::new() };
        let key = shortcut.logical_key;
        let symbol = if key.symbol_or_name().is_ascii() && !matches!(key, Key::Period | Key::Comma)
        {
            key.symbol_or_name()
        } else {
            key.name()
        };
        let modifiers = ctx.format_modifiers(shortcut.modifiers);
        if modifiers.is_empty() { symbol.into() } else { format!("{modifiers}+{symbol}") }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn command_labels_and_shortcuts_are_unique() {
        let mut labels = HashSet::new();
        let mut shortcuts = HashSet::new();
        for CommandSpec { label, shortcuts: command_shortcuts, .. } in
            Command::all().map(Command::spec)
        {
            for shortcut in command_shortcuts {
                assert!(shortcuts.insert(shortcut), "{label} repeats {shortcut:?}");
                let is_movement_key =
                    [Key::W, Key::A, Key::S, Key::D, Key::Enter].contains(&shortcut.logical_key);
                assert!(
                    !is_movement_key || !shortcut.modifiers.is_none(),
                    "{label} takes a steering key"
                );
            }
            assert!(labels.insert(label.clone()), "{label} is used twice");
        }
    }
}
