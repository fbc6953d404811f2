//! How a layout or a preview is to be drawn.

use anyhow::Result;
use gatewalk_views::render::matrix::{Dpi, FontScale, Locale, Matrix, Night, Size};
use gatewalk_views::render::{Fixture, Launcher, Request};

use crate::cli::Cx;

#[derive(clap::Args)]
#[command(next_help_heading = "Drawing (`render` and `check` take lists, like --font-scale 1,2)")]
pub struct Drawing {
    /// Data for the views by id: a JSON file, - for stdin, or the JSON itself
    #[arg(long, value_name = "JSON")]
    fixture: Option<String>,
    /// Show what `tools:` attributes say, as Android Studio does
    #[arg(long)]
    samples: bool,
    /// WIDTHxHEIGHT in dp, or phone, small, landscape, tablet [default: 360x800]
    #[arg(long, value_delimiter = ',')]
    size: Vec<Size>,
    /// Dots per inch; for a dump, the device's [default for a layout: 480]
    #[arg(long, value_delimiter = ',', value_name = "DPI")]
    density: Vec<Dpi>,
    /// Like Theme.Shop or android:Theme.Material [default: the app's]
    #[arg(long, value_delimiter = ',')]
    theme: Vec<String>,
    /// Like de or pt-BR; ar, fa and he are drawn right to left [default: en-US]
    #[arg(long, value_delimiter = ',')]
    locale: Vec<Locale>,
    /// Night mode; `--night off,on` draws both
    #[arg(long, value_delimiter = ',', num_args = 0..=1, default_missing_value = "on", value_name = "on|off")]
    night: Vec<Night>,
    /// From 0.5 to 3 [default: 1]
    #[arg(long, value_delimiter = ',', value_name = "SCALE")]
    font_scale: Vec<FontScale>,
    /// What builds the resources [default: gradle, where there is a build]
    #[arg(long, ignore_case = true)]
    launcher: Option<Launcher>,
    /// The Gradle variant [default: the first debug variant]
    #[arg(long)]
    variant: Option<String>,
}

impl Drawing {
    pub fn request(self, cx: &Cx) -> Result<Request> {
        let matrix = Matrix {
            sizes: self.size,
            densities: self.density,
            themes: self.theme,
            locales: self.locale,
            nights: self.night,
            font_scales: self.font_scale,
        };
        let fixture = self.fixture.map(|source| Fixture::load(&cx.dir, &source)).transpose()?.unwrap_or_default();
        Ok(Request { matrix, fixture, samples: self.samples, launcher: self.launcher, variant: self.variant })
    }
}
