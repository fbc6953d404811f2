//! The configurations that a layout or a preview is drawn in.

use std::num::NonZeroU16;
use std::str::FromStr;
use std::sync::LazyLock;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use itertools::Itertools;
use regex::Regex;

use crate::tree::quote;

pub const MAX_PICTURES: usize = 24;
const MAX_PIXELS: u32 = 32_000_000;
const MAX_SIDE: u32 = 16_000;
const PHONE: Size = Size { width: 360, height: 800 };
const XXHDPI: Dpi = Dpi(NonZeroU16::new(480).unwrap());

/// The values to draw a layout with, in every combination. An empty list stands for the default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub sizes: Vec<Size>,
    pub densities: Vec<Dpi>,
    pub themes: Vec<String>,
    pub locales: Vec<Locale>,
    pub nights: Vec<Night>,
    pub font_scales: Vec<FontScale>,
}

/// A screen's size in dp.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: u16,
    pub height: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dpi(pub NonZeroU16);

/// The parts of a language tag.
#[derive(Clone, Debug, PartialEq)]
pub struct Locale(Vec<String>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Night(pub bool);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FontScale(pub f32);

impl FromStr for Size {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let plain = text.to_lowercase().replace("dp", "");
        let side = |side: &str| side.trim().parse().ok().filter(|dp| *dp > 0);
        let sides = match plain.trim() {
            "phone" => Some((PHONE.width, PHONE.height)),
            "small" => Some((320, 568)),
            "landscape" => Some((PHONE.height, PHONE.width)),
            "tablet" => Some((1280, 800)),
            other => other.split_once(['x', '×']).and_then(|(width, height)| side(width).zip(side(height))),
        };
        let wrong = || Problem::usage("a size is in dp, like 360x800, or one of phone, small, landscape, tablet");
        sides.map(|(width, height)| Self { width, height }).ok_or_else(wrong)
    }
}

impl FromStr for Dpi {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        const NAMED: [(&str, u16); 7] =
            [("l", 120), ("m", 160), ("tv", 213), ("h", 240), ("xh", 320), ("xxh", 480), ("xxxh", 640)];
        let plain = text.trim().to_lowercase();
        let plain = plain.strip_suffix("dpi").unwrap_or(&plain).trim();
        let dpi = NAMED.iter().find(|(name, _)| *name == plain).map(|(_, dpi)| *dpi).or(plain.parse().ok());
        let wrong = || Problem::usage("a density is from 72 to 960 dpi, like 480, or a name like xxhdpi");
        dpi.filter(|dpi| (72..=960).contains(dpi)).and_then(NonZeroU16::new).map(Self).ok_or_else(wrong)
    }
}

impl FromStr for Locale {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(?:b\+)?([a-z]{2,3})(?:[-_+]([a-z]{4}))?(?:[-_+]r?([a-z]{2}|[0-9]{3}))?$").unwrap()
        });
        let plain = text.trim().to_lowercase();
        let parts = TAG.captures(&plain).ok_or_else(|| Problem::usage("a locale is like de, pt-BR or sr-Latn"))?;
        let script = parts.get(2).map(|it| it.as_str()[..1].to_uppercase() + &it.as_str()[1..]);
        let region = parts.get(3).map(|region| region.as_str().to_uppercase());
        Ok(Self([Some(parts[1].to_owned()), script, region].into_iter().flatten().collect()))
    }
}

impl FromStr for Night {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        match text.trim().to_lowercase().as_str() {
            "on" | "yes" | "true" => Ok(Self(true)),
            "off" | "no" | "false" => Ok(Self(false)),
            _ => Err(Problem::usage("night mode is on or off; `off,on` draws both")),
        }
    }
}

impl FromStr for FontScale {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let scale = text.trim().parse().ok().filter(|scale| (0.5..=3.0).contains(scale));
        scale.map(Self).ok_or_else(|| Problem::usage("a font scale is from 0.5 to 3, like 1.3"))
    }
}

#[derive(Clone, PartialEq)]
pub struct Configuration {
    /// What a preview's annotation calls it.
    pub name: Option<String>,
    pub size: Size,
    /// Whether the picture is only as wide, and only as high, as what it shows.
    pub wraps: [bool; 2],
    pub density: Dpi,
    pub theme: Option<String>,
    pub locale: Option<Locale>,
    pub night: Night,
    pub font_scale: FontScale,
}

impl Default for Configuration {
    fn default() -> Self {
        let (night, font_scale) = (Night(false), FontScale(1.0));
        Self {
            name: None,
            size: PHONE,
            wraps: [false; 2],
            density: XXHDPI,
            theme: None,
            locale: None,
            night,
            font_scale,
        }
    }
}

impl Matrix {
    pub fn count(&self) -> usize {
        let lengths = [self.sizes.len(), self.densities.len(), self.themes.len(), self.locales.len()];
        lengths
            .iter()
            .chain(&[self.nights.len(), self.font_scales.len()])
            .fold(1, |all, it| all.saturating_mul(*it.max(&1)))
    }

    pub fn check_count(&self) -> Result<()> {
        if self.count() > MAX_PICTURES {
            let message = format!("these options make {} pictures, and the most is {MAX_PICTURES}", self.count());
            return Err(Problem::usage(message).hint("vary fewer of them at once").into());
        }
        Ok(())
    }

    /// `base` has the values that are not varied.
    pub fn configurations(&self, base: Configuration) -> Result<Vec<Configuration>> {
        self.check_count()?;
        let mut all = vec![base];
        vary(&mut all, &self.sizes, |it, size| it.size = *size);
        vary(&mut all, &self.densities, |it, density| it.density = *density);
        vary(&mut all, &self.themes, |it, theme| it.theme = Some(style_name(theme)));
        vary(&mut all, &self.locales, |it, locale| it.locale = Some(locale.clone()));
        vary(&mut all, &self.nights, |it, night| it.night = *night);
        vary(&mut all, &self.font_scales, |it, scale| it.font_scale = *scale);
        for [width, height] in all.iter().map(Configuration::pixels) {
            if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
                let message = format!(
                    "{width}x{height} px is over {MAX_SIDE} px a side or {} megapixels",
                    MAX_PIXELS / 1_000_000
                );
                return Err(Problem::usage(message).hint("the size is in dp; lower it or the density").into());
            }
        }
        Ok(all)
    }
}

fn vary<T>(all: &mut Vec<Configuration>, values: &[T], set: impl Fn(&mut Configuration, &T)) {
    for base in std::mem::take(all) {
        all.extend(values.is_empty().then(|| base.clone()));
        for value in values {
            let mut varied = base.clone();
            set(&mut varied, value);
            if !all.contains(&varied) {
                all.push(varied);
            }
        }
    }
}

/// `@style/Shop` is `Shop`, and `@android:style/Theme` is `android:Theme`.
pub fn style_name(theme: &str) -> String {
    theme.trim().trim_start_matches('@').replacen("style/", "", 1)
}

impl Configuration {
    pub fn pixels(&self) -> [u32; 2] {
        [self.size.width, self.size.height]
            .map(|dp| ((u32::from(dp) * u32::from(self.density.0.get()) + 80) / 160).max(1))
    }

    /// The configuration as Robolectric's qualifiers. Robolectric takes the direction from the locale.
    pub fn qualifiers(&self) -> String {
        let locale = match self.locale.as_ref().map(|locale| &locale.0[..]) {
            None => "en-rUS".into(),
            Some([language]) if language.len() == 2 => language.clone(),
            Some([language, region]) if language.len() == 2 && region.len() == 2 => format!("{language}-r{region}"),
            Some(parts) => format!("b+{}", parts.join("+")),
        };
        let Size { width, height } = self.size;
        let (shape, night) =
            (if width > height { "land" } else { "port" }, if self.night.0 { "night" } else { "notnight" });
        format!("{locale}-w{width}dp-h{height}dp-{shape}-{night}-{}dpi", self.density.0)
    }

    /// The configuration in words: size and density, then whatever is not the default.
    pub fn label(&self) -> String {
        let always = [format!("{}x{}dp", self.size.width, self.size.height), format!("{} dpi", self.density.0)];
        let others = [
            self.theme.clone(),
            self.locale.as_ref().map(|locale| locale.0.join("-")),
            self.night.0.then(|| "night".into()),
            (self.font_scale.0 != 1.0).then(|| format!("font {}", self.font_scale.0)),
        ];
        self.name.iter().map(|name| quote(name)).chain(always).chain(others.into_iter().flatten()).join(", ")
    }

    /// The suffix that tells this configuration's files from the others'.
    pub fn suffix(&self) -> String {
        let usual = [format!("{}x{}dp", PHONE.width, PHONE.height), format!("{} dpi", XXHDPI.0)];
        let label = Self { name: None, ..self.clone() }.label();
        let parts = label.split(", ").filter(|part| !usual.iter().any(|usual| usual == part));
        let plain = |part: &str| part.replace(' ', "").replace(|it: char| !it.is_alphanumeric() && it != '-', "_");
        parts.map(|part| format!("-{}", plain(part))).collect()
    }
}
