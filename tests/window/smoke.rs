//! Smoke tests of every menu, page and dialog. The driver checks each for accessible names and
//! missing glyphs.

use chaselab::format::{self, builtin_levels};
use chaselab::gui::Platform;
use chaselab::level::{Behaviour, Cell, Tile};
use egui::Key;
use egui::accesskit::Role;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::driver::{CTRL, GuiDriver, TempDirectory};

impl GuiDriver {
    /// Returns the labels of the enabled controls with `role`.
    fn list_enabled_labels(&self, role: Role) -> Vec<String> {
        let nodes = self.harness.query_all_by_role(role).map(|node| node.accesskit_node());
        nodes.filter(|node| !node.is_disabled()).filter_map(|node| node.label()).collect()
    }

    fn open_every_combo_box(&mut self) {
        for name in self.list_enabled_labels(Role::ComboBox) {
            self.click_control(&name);
            self.press_key(Key::Escape);
        }
    }
}

#[test]
fn every_menu_item_can_be_activated_and_cancelled() {
    let builder = GuiDriver::create_harness_builder().with_size([1024.0, 768.0]);
    let mut gui = GuiDriver::start_app(builder, Platform::default(), None);
    let mut item_count = 0;
    for menu in ["File", "Edit", "View", "Run", "Study", "Lessons", "Help"] {
        let initial_button_count = gui.list_enabled_labels(Role::Button).len();
        gui.click_control(menu);
        let items = gui.list_enabled_labels(Role::Button).split_off(initial_button_count);
        gui.press_key(Key::Escape);
        for item in items.iter().filter(|item| *item != "Quit") {
            let builder = GuiDriver::create_harness_builder().with_size([1024.0, 768.0]);
            let mut gui = GuiDriver::start_app(builder, Platform::default(), None);
            gui.click_control(menu);
            gui.click_control(item);
            gui.open_every_combo_box();
            gui.press_keys([Key::Escape; 3]);
            gui.assert_text("Brush");
            item_count += 1;
        }
    }
    assert!(item_count > 50, "only {item_count} items were found");
}

#[test]
fn every_builtin_level_opens_steps_and_explains_each_actor() {
    let mut gui = GuiDriver::new();
    for level in builtin_levels::ALL {
        gui.drop_file(format!("{}/levels/{}.ron", env!("CARGO_MANIFEST_DIR"), level.file));
        assert_eq!(*gui.level(), level.parse_level().unwrap());
        gui.press_keys([Key::N, Key::Period, Key::N]);
        assert_eq!(gui.tick(), 1, "{}", level.file);
        gui.assert_text("no problems");
    }
}

#[test]
fn inspector_labels_every_field_of_every_behaviour() {
    let mut gui = GuiDriver::new();
    gui.click_control("Why");
    gui.click_control("Freely");
    for section in
        ["Gun", "Catches by shooting", "Steering", "Sight and walls", "Look", "Name and start"]
    {
        gui.click_control(section);
    }
    gui.open_every_combo_box();
    let directory = TempDirectory::new();
    let mut level = gui.level().clone();
    gui.save_as(&directory.path("first.ron"));
    for (index, behaviour) in Behaviour::list_defaults().into_iter().enumerate() {
        level.actors[0].behaviour = behaviour;
        directory.write_file(&format!("{index}.ron"), format::to_ron(&level).unwrap());
        gui.drop_file(directory.path(&format!("{index}.ron")));
        gui.click_control("Select Shark");
        assert_eq!(*gui.level(), level, "looking at a field does not change it");
        gui.assert_text("Bullet speed");
    }
}

#[test]
fn generated_map_or_actors_are_a_preview_until_committed() {
    for (page, kinds) in [
        ("Generate a map", &["Rooms", "Caves", "Maze"][..]),
        ("Add many actors", &["On a ring", "Scattered"]),
    ] {
        let mut gui = GuiDriver::new();
        let original_level = gui.level().clone();
        gui.run_command(page);
        kinds.iter().for_each(|kind| gui.click_control(kind));
        gui.press_keys([Key::ArrowUp, Key::X, Key::Delete]);
        assert_ne!(*gui.level(), original_level);
        gui.click_control("Cancel");
        assert!(*gui.level() == original_level && !gui.app().is_modified(), "{page}");

        gui.run_command(page);
        gui.click_control("Try the next seed");
        gui.click_control("Keep");
        assert_ne!(*gui.level(), original_level);
        gui.press_shortcut(CTRL, Key::Z);
        assert_eq!(*gui.level(), original_level);
    }
}

#[test]
fn resize_warns_first_and_undo_history_restores_any_entry() {
    let mut gui = GuiDriver::new();
    gui.paint_wall((7, 0));
    gui.run_command("Level settings");
    gui.set_field("Width", "5");
    gui.assert_text("1 painted cell will be cut off");
    gui.click_control("Resize");
    assert_eq!(gui.level().map.size(), Cell::new(5, 8));
    gui.run_command("Undo history");
    gui.click_control("Paint wall");
    assert_eq!(gui.level().map.tile(Cell::new(7, 0)), Tile::Wall);
    assert_eq!(gui.level().map.size(), Cell::splat(8));
}

#[test]
fn actor_list_is_searchable_and_large_map_has_minimap() {
    let mut gui = GuiDriver::with_blank_level();
    gui.run_command("Level settings");
    gui.set_field("Width", "300");
    gui.click_control("Resize");
    gui.run_command("Add many actors");
    gui.set_field("How many", "500");
    gui.click_control("Keep");
    gui.set_field("Search actors", "runner 432");
    gui.click_control("Select Runner 432");
    gui.press_key(Key::Delete);
    assert_eq!((gui.level().actors.len(), gui.level().find_actor_index("Runner 432")), (499, None));

    gui.press_keys([Key::Plus; 6]);
    let minimap = gui.find_control("Minimap").rect();
    gui.drag_along_path(
        egui::PointerButton::Primary,
        &[minimap.right_center() - egui::vec2(4.0, 0.0)],
    );
    assert!(gui.find_control("Map").rect().contains(gui.cell_to_screen((299, 7))));
}

#[test]
fn idle_window_requests_no_repaint() {
    let mut gui = GuiDriver::new();
    gui.press_keys([Key::B, Key::Period]);
    (0..6).for_each(|_| gui.advance_clock(0.5));
    let output = &gui.harness.output().viewport_output[&egui::ViewportId::ROOT];
    assert_eq!(output.repaint_delay, std::time::Duration::MAX);
}

#[test]
fn newest_notification_is_shown_however_many_are_undismissed() {
    let mut gui = GuiDriver::new();
    for field in ["first", "second", "third", "fourth"] {
        gui.send_events([egui::Event::Paste(format!("Clip({field}: 1)"))]);
        gui.assert_text(field);
    }
}

#[test]
fn messages_quote_a_name_without_backticks() {
    let shark = builtin_levels::ALL[0].text;
    let directory =
        TempDirectory::with_file("faulty.ron", shark.replace("Direct", "Navigate(gain: 3)"));
    directory.write_file("unread.ron", shark.replace("interval", "intervall"));
    let mut gui = GuiDriver::open_file(directory.path("faulty.ron"));
    gui.press_key(Key::F8);
    gui.send_events([egui::Event::Paste("Clip(size: 1)".into())]);
    gui.drop_file(directory.path("unread.ron"));
    ["“motion: Free”", "“size”", "“intervall”"].iter().for_each(|name| gui.assert_text(name));
    assert!(!gui.contains_text("`"), "{}", gui.accessible_text());
}

#[test]
fn inspector_shows_overflow_indicator_on_small_screen() {
    let builder = GuiDriver::create_harness_builder().with_size([1024.0, 768.0]);
    let mut gui = GuiDriver::start_app(builder, Platform::default(), None);
    let panel_bottom = gui.find_control("More below").rect().bottom();
    assert!(gui.find_control("Gun").rect().top() > panel_bottom);
    gui.click_control("More below");
    assert!(
        gui.find_control("Gun").rect().top() < panel_bottom && !gui.contains_text("More below")
    );
}
