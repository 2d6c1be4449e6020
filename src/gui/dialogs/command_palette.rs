//! The command palette.

use egui::{Key, Modifiers, Ui};

use crate::gui::command::Command;
use crate::gui::{App, widgets};

const MAX_VISIBLE_ROWS: usize = 12;

#[derive(Default)]
pub struct CommandPalette {
    query: String,
    selected_index: usize,
}

impl CommandPalette {
    pub(super) fn show(mut self, app: &mut App, ui: &mut Ui) -> Option<Self> {
        let consume_key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let up = consume_key(Key::ArrowUp);
        let down = consume_key(Key::ArrowDown);
        let enter = consume_key(Key::Enter);
        let field = ui
            .add(widgets::text_input(&mut self.query, "Type a command"))
            .accessible_name("Command");
        field.request_focus();
        let commands = find_matching_commands(app, &self.query);
        let next_index = (self.selected_index + usize::from(down)).saturating_sub(up.into());
        self.selected_index =
            if field.changed() { 0 } else { next_index.min(commands.len().saturating_sub(1)) };

        let mut selected_command = commands.get(self.selected_index).copied().filter(|_| enter);
        ui.spacing_mut().item_spacing.y = 1.0;
        let first_index = (self.selected_index + 1).saturating_sub(MAX_VISIBLE_ROWS);
        for (index, &command) in
            commands.iter().enumerate().skip(first_index).take(MAX_VISIBLE_ROWS)
        {
            let detail = format!("{}   {}", command.format_shortcut(ui), command.group().name());
            if widgets::list_row(ui, &command.spec().label, &detail, index == self.selected_index)
                .clicked()
            {
                selected_command = Some(command);
            }
        }
        if commands.is_empty() {
            widgets::note(ui, "No command that can be used now has that name.");
        }
        let Some(command) = selected_command else { return Some(self) };
        field.surrender_focus();
        app.run_command(command);
        None
    }
}

/// Returns the enabled commands whose label or group contains every word of `query`. Exact matches
/// sort first, then prefix matches.
fn find_matching_commands(app: &App, query: &str) -> Vec<Command> {
    let query = query.trim().to_lowercase();
    let label = |command: &Command| command.spec().label.to_lowercase();
    let matches_query = |command: &Command| {
        let text = format!("{} {}", label(command), command.group().name().to_lowercase());
        query.split_whitespace().all(|word| text.contains(word))
    };
    let mut commands: Vec<Command> =
        Command::all().filter(|&command| app.is_enabled(command)).filter(matches_query).collect();
    commands.sort_by_key(|command| (label(command) != query, !label(command).starts_with(&query)));
    commands
}
