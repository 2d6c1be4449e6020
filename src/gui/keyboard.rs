//! Keyboard input: shortcuts, player movement, and editing without a mouse.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::App;
use super::canvas::Canvas;
use super::command::{Command, EditAction, PlaybackAction};
use super::dialogs::PromptButtons;
use super::playback::PlaybackState;
use crate::editor::tools::Tool;
use crate::editor::transform;
use crate::geometry::Direction;
use crate::level::Cell;

#[derive(Default)]
pub struct KeyboardState {
    /// The movement and fire keys that are down, as physical keys.
    held_keys: Vec<Key>,
    /// Space is down, and toggles playback on release unless it is used to pan.
    pub space_toggles_playback: bool,
    /// Whether a widget had the focus in the previous frame. Stored because egui clears the focus
    /// on Esc before the frame begins.
    was_widget_focused: bool,
}

/// Returns the cell offset for a movement key. WASD are physical keys, so they form the same cross
/// on any layout.
fn key_to_offset(key: Key) -> Option<Cell> {
    match key {
        Key::ArrowLeft | Key::A => Some(Cell::NEG_X),
        Key::ArrowRight | Key::D => Some(Cell::X),
        Key::ArrowUp | Key::W => Some(Cell::NEG_Y),
        Key::ArrowDown | Key::S => Some(Cell::Y),
        _ => None,
    }
}

fn is_wasd_key(key: Key) -> bool {
    matches!(key, Key::W | Key::A | Key::S | Key::D)
}

/// Returns whether `key` and `modifiers` trigger `shortcut`. Extra modifiers are ignored for
/// symbols and digits, which need Shift or AltGr on some layouts.
fn matches_shortcut(shortcut: &KeyboardShortcut, key: Key, modifiers: Modifiers) -> bool {
    let symbol = key.symbol_or_name();
    let is_symbol = key == Key::Minus
        || (symbol.len() == 1
            && !symbol.starts_with(|character: char| character.is_ascii_alphabetic()));
    let modifiers_match =
        if is_symbol { Modifiers::matches_logically } else { Modifiers::matches_exact };
    shortcut.logical_key == key && modifiers_match(&modifiers, shortcut.modifiers)
}

pub fn handle_keyboard_input(app: &mut App) {
    let ctx = app.ctx.clone();
    let is_widget_focused =
        ctx.memory(|memory| memory.focused()).is_some_and(|id| id != Canvas::id());
    let was_widget_focused =
        std::mem::replace(&mut app.keyboard.was_widget_focused, is_widget_focused);
    if app.dialog.is_some() || egui::Popup::is_any_open(&ctx) || !ctx.input(|input| input.focused) {
        app.keyboard.held_keys.clear();
        app.keyboard.space_toggles_playback = false;
    }
    if app.dialog.is_none() && !egui::Popup::is_any_open(&ctx) {
        let focus = match (ctx.text_edit_focused(), is_widget_focused || was_widget_focused) {
            (true, _) => Focus::Text,
            // A focused slider or button must not consume the movement keys.
            _ if app.is_game_running() => {
                ctx.memory_mut(|memory| {
                    memory.stop_text_input();
                    memory.move_focus(egui::FocusDirection::None);
                });
                Focus::Canvas
            }
            (_, true) => Focus::Widget,
            _ => Focus::Canvas,
        };
        let mut events = ctx.input_mut(|input| std::mem::take(&mut input.events));
        events.retain(|event| !handle_event(app, event, focus));
        ctx.input_mut(|input| input.events = events);
    }
    let input = &mut app.playback.live_input.input;
    input.held = Direction::from_signs(
        app.keyboard.held_keys.iter().filter_map(|&key| key_to_offset(key)).sum(),
    );
    input.fire |= app.keyboard.held_keys.contains(&Key::Enter) && !app.playback.is_turn_based;
}

#[derive(Clone, Copy, PartialEq)]
enum Focus {
    Text,
    /// A button or a slider, which handles Space, Enter and the arrow keys itself.
    Widget,
    Canvas,
}

/// Returns whether `event` was consumed.
fn handle_event(app: &mut App, event: &Event, focus: Focus) -> bool {
    match *event {
        Event::Key { key, physical_key, pressed: false, .. } => {
            app.keyboard.held_keys.retain(|&held_key| held_key != physical_key.unwrap_or(key));
            if key == Key::Space && std::mem::take(&mut app.keyboard.space_toggles_playback) {
                app.run_command(Command::Playback(PlaybackAction::Play));
            }
            false
        }
        // A presentation remote works regardless of the focus.
        Event::Key { key: key @ (Key::PageDown | Key::PageUp), .. } => {
            app.advance_lesson(key == Key::PageDown);
            true
        }
        Event::Key { key, physical_key, modifiers, repeat: is_repeat, .. } => {
            // The unshifted number row of AZERTY types symbols, some of which are other shortcuts.
            let is_digit = |key: &Key| key.name().parse::<u8>().is_ok();
            let key =
                physical_key.filter(|key| modifiers.is_none() && is_digit(key)).unwrap_or(key);
            // On Dvorak, the eraser's shortcut E is on physical D. The shortcut wins unless a
            // player is being controlled.
            let movement_key = physical_key
                .filter(|_| app.is_controlling_player() || find_command(key, modifiers).is_none())
                .unwrap_or(key);
            (focus == Focus::Canvas
                && handle_canvas_key(app, key, movement_key, modifiers, is_repeat))
                || handle_shortcut(app, key, modifiers, focus)
        }
        _ if focus == Focus::Text => false,
        Event::Copy | Event::Cut => {
            let action = if *event == Event::Cut { EditAction::Cut } else { EditAction::Copy };
            run_shortcut_command(app, Command::Edit(action), Modifiers::COMMAND);
            true
        }
        Event::Paste(ref text) => {
            if !app.is_game_running() {
                app.paste_text(text);
            }
            true
        }
        _ => false,
    }
}

fn find_command(key: Key, modifiers: Modifiers) -> Option<Command> {
    Command::all().find(|command| {
        command.spec().shortcuts.iter().any(|shortcut| matches_shortcut(shortcut, key, modifiers))
    })
}

/// Returns whether a key press goes to the application even while a text box has the focus. A text
/// box consumes plain keys, and has its own undo, selection and clipboard.
pub fn is_global_shortcut(key: Key, modifiers: Modifiers) -> bool {
    let is_text_command = |command| matches!(command, Command::Edit(_));
    matches!(key, Key::PageDown | Key::PageUp | Key::F1 | Key::F2 | Key::F5 | Key::F8)
        || (modifiers.command
            && find_command(key, modifiers).is_some_and(|command| !is_text_command(command)))
}

fn handle_shortcut(app: &mut App, key: Key, modifiers: Modifiers, focus: Focus) -> bool {
    match find_command(key, modifiers) {
        None | Some(Command::Playback(PlaybackAction::Play)) => false,
        Some(_) if focus == Focus::Text && !is_global_shortcut(key, modifiers) => false,
        Some(command) => {
            run_shortcut_command(app, command, modifiers);
            true
        }
    }
}

/// Runs `command`, guarding against accidental presses next to the movement keys. While a game
/// runs, no key edits or selects a tool. While it is paused or over, only a Ctrl chord edits.
fn run_shortcut_command(app: &mut App, command: Command, modifiers: Modifiers) {
    let is_edit = matches!(command, Command::Edit(action) if action.changes_level());
    let is_tool = matches!(command, Command::Tool(_) | Command::Tile(_));
    if (is_edit || is_tool) && app.is_game_running() {
        return;
    }
    if is_edit && !modifiers.command && app.is_controlling_player() && app.is_enabled(command) {
        let text = "That key edits nothing once a game has begun. Home goes back to the start.";
        return app.notifications.push_refusal(text.into(), PromptButtons::default());
    }
    let is_history = matches!(command, Command::Edit(EditAction::Undo | EditAction::Redo));
    if is_edit && !is_history && app.document.lesson().is_some() {
        let text = "That key edits nothing while a lesson is open.";
        return app.notifications.push_refusal(text.into(), PromptButtons::default());
    }
    app.run_command(command);
}

fn handle_canvas_key(
    app: &mut App,
    key: Key,
    physical_key: Key,
    modifiers: Modifiers,
    is_repeat: bool,
) -> bool {
    let offset = key_to_offset(physical_key);
    match key {
        _ if modifiers.command || modifiers.alt => return false,
        Key::Space => app.keyboard.space_toggles_playback |= !is_repeat,
        Key::Escape => app.handle_escape(),
        _ if app.handle_response_key(key) => {}
        _ if offset.is_none() && key != Key::Enter => return false,
        // A key that was pressed to move a player never edits, even if the playback state changes
        // while it is held.
        _ if is_repeat && app.keyboard.held_keys.contains(&physical_key) => {}
        _ if app.is_controlling_player()
            || (app.playback.has_player() && is_wasd_key(physical_key)) =>
        {
            handle_movement_key(app, physical_key, is_repeat)
        }
        _ if app.is_presenting => match offset.map(|offset| offset.x) {
            Some(x_offset @ (-1 | 1)) => app.advance_lesson(x_offset > 0),
            _ => return false,
        },
        _ => match offset {
            Some(offset) => handle_arrow_key(app, offset * if modifiers.shift { 5 } else { 1 }),
            None => app.click_at_cursor(modifiers.shift),
        },
    }
    // Otherwise an arrow key would move the focus to another widget.
    app.ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    true
}

fn handle_movement_key(app: &mut App, physical_key: Key, is_repeat: bool) {
    if is_repeat {
        return;
    }
    app.keyboard.held_keys.retain(|&held_key| held_key != physical_key);
    app.keyboard.held_keys.push(physical_key);
    // A user who has just been caught is still pressing keys, which must not restart playback.
    if app.playback.is_over() && !app.playback.is_playing() {
        return;
    }
    let live_input = &mut app.playback.live_input;
    live_input.overrides_log = true;
    let combined_direction = Direction::from_signs(
        app.keyboard.held_keys.iter().filter_map(|&key| key_to_offset(key)).sum(),
    );
    match key_to_offset(physical_key) {
        Some(offset) => live_input.input.tap = combined_direction.or(Direction::from_signs(offset)),
        None => live_input.input.fire = true,
    }
    // Movement input resumes a paused simulation from the current tick.
    if !app.playback.is_playing() {
        app.playback.set_state(PlaybackState::Forward);
    }
}

/// Moves the selection by `offset`. With no selection, or with another tool active, moves the cell
/// cursor.
fn handle_arrow_key(app: &mut App, offset: Cell) {
    let is_selecting = matches!(app.tool_controller.tool(), Tool::Select | Tool::Area)
        && !app.tool_controller.has_gesture();
    if is_selecting && !app.document.selection().is_empty() && !app.page.holds_transaction() {
        app.document.edit_merging("Nudge", |level, selection| {
            transform::translate_selection(level, selection, offset.as_dvec2())
        });
    } else {
        app.move_cursor(offset);
    }
}

impl App {
    /// Returns whether the arrow keys control a player: true if there is one, unless playback is
    /// paused at tick 0 outside turn-based mode.
    pub(super) fn is_controlling_player(&self) -> bool {
        let playback = &self.playback;
        playback.has_player()
            && (playback.is_playing() || playback.tick() > 0 || playback.is_turn_based)
    }

    fn is_game_running(&self) -> bool {
        self.playback.has_player() && self.playback.is_playing()
    }
}
