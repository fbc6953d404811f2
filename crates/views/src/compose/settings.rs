//! What one `@Preview` asks for, as a configuration to draw in.

use std::num::NonZeroU16;

use crate::render::matrix::{Configuration, Dpi, FontScale, Night, Size};

const NIGHT_MASK: i32 = 0x30;
const NIGHT_YES: i32 = 0x20;
const WHITE: u32 = 0xffff_ffff;
const DARK_GREY: u32 = 0xff12_1212;

/// The devices of Compose's `Devices`, each with its width and height in dp and its density.
const DEVICES: [(&str, [u16; 3]); 19] = [
    ("nexus_5", [360, 640, 480]),
    ("nexus_5x nexus_6 nexus_6p pixel pixel_xl pixel_2", [411, 731, 420]),
    ("nexus_7", [601, 961, 213]),
    ("nexus_7_2013", [600, 960, 320]),
    ("nexus_9", [1024, 768, 320]),
    ("nexus_10 pixel_tablet medium_tablet", [1280, 800, 320]),
    ("pixel_c", [1280, 900, 320]),
    ("pixel_2_xl", [411, 823, 560]),
    ("pixel_3 pixel_3a", [393, 785, 440]),
    ("pixel_3_xl pixel_3a_xl", [411, 846, 560]),
    ("pixel_4 pixel_4_xl", [393, 829, 440]),
    ("pixel_4a pixel_5", [393, 851, 440]),
    ("pixel_6 pixel_6a pixel_7 pixel_7a pixel_8 pixel_8a pixel_9 medium_phone", [411, 914, 420]),
    ("pixel_6_pro pixel_7_pro", [411, 891, 560]),
    ("pixel_8_pro pixel_9_pro pixel_9_pro_xl", [448, 997, 480]),
    ("pixel_fold pixel_9_pro_fold", [841, 701, 420]),
    ("wearos_large_round", [227, 227, 320]),
    ("wearos_small_round wearos_square", [192, 192, 320]),
    ("tv_720p tv_1080p tv_4k", [960, 540, 320]),
];

#[derive(Default)]
pub struct Settings {
    pub name: String,
    pub device: String,
    pub locale: String,
    pub width: Option<u16>,
    pub height: Option<u16>,
    pub font_scale: Option<f32>,
    pub ui_mode: i32,
    pub fills_screen: bool,
    pub shows_background: bool,
    pub background: u32,
}

impl Settings {
    /// The configuration, and a note of each setting that it does not follow.
    pub fn configuration(&self) -> (Configuration, Vec<String>) {
        let (mut it, mut notes) = (Configuration::default(), Vec::new());
        match screen(&self.device) {
            Some((size, density)) => (it.size, it.density) = (size, density.unwrap_or(it.density)),
            None if self.device.is_empty() => {}
            None => notes.push(format!("the device {:?} is not known, so this is a phone; try --size", self.device)),
        }
        let [width, height] = [self.width, self.height].map(|side| side.filter(|dp| *dp > 0));
        it.size = Size { width: width.unwrap_or(it.size.width), height: height.unwrap_or(it.size.height) };
        it.wraps = [width, height].map(|side| side.is_none() && !self.fills_screen);
        it.locale = self.locale.parse().ok();
        if it.locale.is_none() && !self.locale.is_empty() {
            notes.push(format!("the locale {:?} is not known, so this is in English", self.locale));
        }
        it.night = Night(self.ui_mode & NIGHT_MASK == NIGHT_YES);
        it.font_scale = self.font_scale.filter(|scale| *scale > 0.0).map_or(it.font_scale, FontScale);
        it.name = Some(self.name.clone()).filter(|name| !name.is_empty());
        (it, notes)
    }

    /// What lies behind the preview, as ARGB. Android Studio leaves that clear, where a picture needs a colour.
    pub fn background(&self, night: Night) -> u32 {
        match () {
            _ if self.shows_background && self.background != 0 => self.background,
            _ if night.0 => DARK_GREY,
            _ => WHITE,
        }
    }
}

/// Reads `id:pixel_5`, `name:Nexus 9` or `spec:width=411dp,height=891dp,dpi=420,orientation=landscape`.
fn screen(device: &str) -> Option<(Size, Option<Dpi>)> {
    let device = device.to_lowercase();
    let (form, rest) = device.split_once(':')?;
    let value = |key: &str| {
        rest.split(',').find_map(|part| Some(part.trim().strip_prefix(key)?.trim().strip_prefix('=')?.trim()))
    };
    let name = if form == "spec" { value("parent") } else { Some(rest) }.map(|name| name.replace(' ', "_"));
    let known = DEVICES.iter().find(|(names, _)| names.split(' ').any(|it| Some(it) == name.as_deref()));
    let dpi = value("dpi").and_then(|dpi| dpi.parse().ok()).or(known.map(|(_, [.., dpi])| *dpi));
    let side = |key: &str, at: usize| {
        let Some(given) = value(key) else { return known.map(|(_, sides)| sides[at]) };
        let number: f32 = given.trim_end_matches(char::is_alphabetic).parse().ok()?;
        let is_in_pixels = given.ends_with("px") || value("unit") == Some("px");
        let dp = if is_in_pixels { number * 160.0 / f32::from(dpi?) } else { number };
        Some(dp.round() as u16).filter(|dp| *dp > 0)
    };
    let (width, height) = (side("width", 0)?, side("height", 1)?);
    let (width, height) = match value("orientation") {
        Some("landscape") => (width.max(height), width.min(height)),
        Some("portrait") => (width.min(height), width.max(height)),
        _ => (width, height),
    };
    Some((Size { width, height }, dpi.and_then(NonZeroU16::new).map(Dpi)))
}
