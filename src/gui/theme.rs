//! The UI's colours and fonts, and the sizes that its widgets share.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak,
    Margin, Shadow, Stroke, Style, TextStyle, Theme, vec2,
};

use crate::scene::{ColourScheme, RgbaColour};

pub const CORNER_RADIUS: u8 = 6;
/// The height of a button or a field.
pub const ROW_HEIGHT: f32 = 26.0;
/// The distance from a panel's edge to its contents.
pub const PANEL_PADDING: i8 = 15;

pub struct ThemeColours {
    pub panel: Color32,
    /// The background of buttons, fields and cards.
    pub surface: Color32,
    pub hovered: Color32,
    /// The background of plots and code.
    pub inset: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak_text: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    pub success: Color32,
    pub warning: Color32,
    pub error: Color32,
    pub scene: ColourScheme,
}

const fn hex_to_colour(rgb: u32) -> Color32 {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

const DARK: ThemeColours = ThemeColours {
    panel: hex_to_colour(0x1a2029),
    surface: hex_to_colour(0x252d39),
    hovered: hex_to_colour(0x313b4b),
    inset: hex_to_colour(0x12161c),
    border: hex_to_colour(0x2e3745),
    text: hex_to_colour(0xe6ebf3),
    weak_text: hex_to_colour(0x939fb3),
    accent: hex_to_colour(0x4a9bff),
    on_accent: Color32::WHITE,
    success: hex_to_colour(0x40bd87),
    warning: hex_to_colour(0xf2b84b),
    error: hex_to_colour(0xff6b81),
    scene: ColourScheme::DARK,
};

const LIGHT: ThemeColours = ThemeColours {
    panel: hex_to_colour(0xfafbfe),
    surface: hex_to_colour(0xeaeff7),
    hovered: hex_to_colour(0xdbe4f1),
    inset: hex_to_colour(0xeff3f9),
    border: hex_to_colour(0xd0d9e6),
    text: hex_to_colour(0x172030),
    weak_text: hex_to_colour(0x566379),
    accent: hex_to_colour(0x1769d6),
    on_accent: Color32::WHITE,
    success: hex_to_colour(0x148a58),
    warning: hex_to_colour(0xa86a00),
    error: hex_to_colour(0xd6264a),
    scene: ColourScheme::LIGHT,
};

pub fn get_colours(ctx: &Context) -> &'static ThemeColours {
    get_theme_colours(ctx.theme())
}

fn get_theme_colours(theme: Theme) -> &'static ThemeColours {
    if theme == Theme::Dark { &DARK } else { &LIGHT }
}

pub fn to_color32(RgbaColour([red, green, blue, alpha]): RgbaColour) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn make_regular_font(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn make_bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn make_icon_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

pub fn install_theme(ctx: &Context) {
    ctx.set_fonts(build_font_definitions());
    // Ctrl+0 fits the map, so the UI scale has its own commands instead of egui's.
    ctx.options_mut(|options| {
        (options.zoom_with_keyboard, options.quit_shortcuts) = (false, Vec::new())
    });
    for theme in [Theme::Dark, Theme::Light] {
        ctx.style_mut_of(theme, |style| configure_style(style, get_theme_colours(theme)));
    }
}

fn build_font_definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let inter = |weight: f32| {
        let tweak =
            FontTweak { coords: VariationCoords::new([(b"wght", weight)]), ..Default::default() };
        FontData::from_static(damascene_fonts_inter::INTER_VARIABLE).tweak(tweak)
    };
    let fallbacks = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    let faces = [
        ("Inter", inter(420.0), make_regular_font(0.0)),
        ("Inter bold", inter(620.0), make_bold_font(0.0)),
        ("Lucide", FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES), make_icon_font(0.0)),
    ];
    for (name, data, font) in faces {
        fonts.font_data.insert(name.into(), Arc::new(data));
        fonts
            .families
            .insert(font.family, [name.into()].into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

fn configure_style(style: &mut Style, colours: &ThemeColours) {
    style.text_styles.extend([
        (TextStyle::Small, make_regular_font(11.5)),
        (TextStyle::Body, make_regular_font(13.0)),
        (TextStyle::Button, make_regular_font(13.0)),
        (TextStyle::Heading, make_bold_font(17.0)),
        (TextStyle::Monospace, FontId::monospace(12.5)),
    ]);
    style.drag_value_text_style = TextStyle::Button;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 6.0);
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size = vec2(36.0, ROW_HEIGHT);
    spacing.window_margin = Margin::same(16);
    spacing.menu_margin = Margin::same(6);
    spacing.slider_rail_height = 4.0;
    spacing.combo_height = 460.0;
    spacing.icon_width = 16.0;
    spacing.icon_spacing = 7.0;
    spacing.tooltip_width = 320.0;
    spacing.scroll.dormant_handle_opacity = 0.25;

    let visuals = &mut style.visuals;
    let shadow = Shadow {
        offset: [0, 6],
        blur: 22,
        spread: 0,
        color: Color32::from_black_alpha(if visuals.dark_mode { 110 } else { 40 }),
    };
    visuals.panel_fill = colours.panel;
    visuals.window_fill = colours.panel;
    visuals.window_stroke = Stroke::new(1.0, colours.border);
    visuals.window_shadow = shadow;
    visuals.popup_shadow = shadow;
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    visuals.extreme_bg_color = colours.inset;
    visuals.text_edit_bg_color = Some(colours.inset);
    visuals.faint_bg_color = colours.surface;
    visuals.weak_text_color = Some(colours.weak_text);
    visuals.hyperlink_color = colours.accent;
    visuals.warn_fg_color = colours.warning;
    visuals.error_fg_color = colours.error;
    visuals.selection.bg_fill = colours.accent.gamma_multiply(0.3);
    visuals.selection.stroke = Stroke::new(1.0, colours.text);
    visuals.text_cursor.blink = false;
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    visuals.indent_has_left_vline = false;

    let widgets = &mut visuals.widgets;
    let states = [
        (&mut widgets.noninteractive, colours.panel, colours.border),
        (&mut widgets.inactive, colours.surface, colours.border),
        (&mut widgets.hovered, colours.hovered, colours.border),
        (&mut widgets.open, colours.hovered, colours.border),
        (&mut widgets.active, colours.hovered, colours.accent),
    ];
    for (state, fill, border_colour) in states {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::new(1.0, border_colour);
        state.fg_stroke = Stroke::new(1.3, colours.text);
        state.corner_radius = CornerRadius::same(CORNER_RADIUS);
        state.expansion = 0.0;
    }
}
