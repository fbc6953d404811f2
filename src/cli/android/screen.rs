//! `gatewalk android screen`

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::fs;

use crate::android::screen::{self, Request};
use crate::cli::Cx;

#[derive(clap::Args)]
pub struct Args {
    /// The device's serial number [default: $ANDROID_SERIAL, or the only emulator]
    #[arg(long, value_name = "SERIAL")]
    device: Option<String>,
    /// The APK to install [default: the debug APK that Gradle built last]
    #[arg(long, value_name = "FILE")]
    apk: Option<PathBuf>,
    /// The activity to start, as CLASS or APP/CLASS [default: the launcher's]
    #[arg(long, value_name = "NAME")]
    activity: Option<String>,
    /// Capture the screen as it is, after an earlier call installed the app from this tree
    #[arg(long, conflicts_with_all = ["apk", "activity"])]
    no_install: bool,
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let request = Request {
        device: args.device.or_else(|| std::env::var("ANDROID_SERIAL").ok()).filter(|serial| !serial.is_empty()),
        apk: args.apk.map(|file| fs::resolve(&cx.dir.join(file))),
        activity: args.activity,
        installs: !args.no_install,
    };
    let shot = screen::capture(&cx.project()?, &request, |step| cx.ui.progress(step))?;
    let layout =
        shot.layout.as_ref().map_or("none; the screen may be animating".into(), |file| file.display().to_string());
    let text = format!(
        "Screenshot: {}\nLayout: {layout}\n\nOpen the screenshot and look at it. If it does not show your change, \
        go there in the app and run `gatewalk android screen --no-install`.",
        shot.image.display()
    );
    cx.ui.result(&shot, text).map(|()| Exit::Done)
}
