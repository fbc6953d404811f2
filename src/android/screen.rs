//! Putting this tree's app on a device, and capturing its screen.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::{Problem, check_format};
use gatewalk_sys::fs;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_views::source::{self, DENSITY, SCREENSHOT};
use serde::{Deserialize, Serialize};

use super::apk::Apk;
use super::device::{ANSWER_TIMEOUT, Device, INSTALL};
use super::tool::Tool;
use crate::flow::screen::{Shot, record};
use crate::work::trees::{Tree, Trees};

const FORMAT: u32 = 1;
/// The Android CLI leaves this running, and it holds the one connection that uiautomator and instrumented tests need.
const CLI_HELPER: &str = "com.android.cli.interact.instrumentation";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

pub struct Request {
    pub device: Option<String>,
    pub apk: Option<PathBuf>,
    /// The activity to start: a class, or `APP/CLASS`.
    pub activity: Option<String>,
    pub installs: bool,
}

/// The last install, which `--no-install` builds on.
#[derive(Serialize, Deserialize)]
struct Installed {
    version: u32,
    tree: Tree,
    device: String,
    app: String,
    /// The APK's path on the device, which tells this install from a later one.
    place: Option<String>,
}

pub fn capture(project: &Project, request: &Request, progress: impl Fn(&str)) -> Result<Shot> {
    record(project, |folder, was_captured| {
        let tree = Trees::transient(project)?.snapshot()?.tree;
        let (device, app) = match request.installs {
            true => install(project, request, tree, progress)?,
            false => reuse(project, request, was_captured.then_some(tree))?,
        };
        // The dump waits for the screen to settle, so it goes first.
        let layout = layout(project, &device, folder)?;
        let image = folder.join(SCREENSHOT);
        if !device.produce(&["screencap", "-p"], &image)? || !fs_err::read(&image)?.starts_with(PNG) {
            let hint = "unlock the device; a window with FLAG_SECURE cannot be captured";
            return Err(Problem::new(format!("{} gave no screenshot", device.serial)).hint(hint).into());
        }
        if !device.is_running(&app)? {
            let hint = format!("if it crashed, `adb -s {} logcat -d -b crash` says why", device.serial);
            return Err(Problem::new(format!("{app} is not running")).hint(hint).into());
        }
        device.density()?.map(|dpi| fs_err::write(folder.join(DENSITY), dpi.to_string())).transpose()?;
        Ok(Shot { image, layout })
    })
}

fn installed_file(project: &Project) -> PathBuf {
    project.path(STATE).join("installed-app.json")
}

fn install<'a>(
    project: &'a Project,
    request: &Request,
    tree: Tree,
    progress: impl Fn(&str),
) -> Result<(Device<'a>, String)> {
    let device = Device::find(project, request.device.as_deref())?;
    let apk = Apk::current(project, request.apk.as_deref())?;
    let (named, activity) = match request.activity.as_deref().and_then(|activity| activity.split_once('/')) {
        Some((app, class)) => (Some(app), Some(class)),
        None => (None, request.activity.as_deref()),
    };
    let app = apk.application_id.as_deref().or(named).ok_or_else(|| {
        Problem::new(format!("no output-metadata.json beside {} tells its application id", apk.file.display()))
            .hint("give the id with the activity: --activity com.example.app/.MainActivity")
    })?;
    progress(&format!("Installing {app} on {}", device.serial));
    if !run_with_cli(project, &device, &apk.file, app, activity)? {
        device.install(&apk.file)?;
        device.start(app, activity)?;
    }
    let place = device.apk_path(app)?;
    let installed = Installed { version: FORMAT, tree, device: device.serial.clone(), app: app.into(), place };
    fs::write_atomic(&installed_file(project), serde_json::to_vec(&installed)?)?;
    Ok((device, installed.app))
}

/// Whether the Android CLI installed and started the app. It may exit 0 when it fails, so the device is asked.
fn run_with_cli(project: &Project, device: &Device, apk: &Path, app: &str, activity: Option<&str>) -> Result<bool> {
    // `--apks` is a list with commas.
    let Some((cli, file)) = Tool::android().zip(apk.to_str().filter(|file| !file.contains(','))) else {
        return Ok(false);
    };
    let command =
        cli.command(["run", &format!("--apks={file}"), &format!("--device={}", device.serial)], &project.root);
    let command = command.args(activity.map(|activity| format!("--activity={activity}")));
    let said = cli.run(command, INSTALL)?;
    Ok(said.succeeded && !said.text.contains("Error") && device.holds(app, apk)? && device.is_running(app)?)
}

/// The device and the app of the last install, provided that it was of `tree` and is still there.
fn reuse<'a>(project: &'a Project, request: &Request, tree: Option<Tree>) -> Result<(Device<'a>, String)> {
    let refuse = |why: &str| Problem::new(why).hint("build the app, then run `gatewalk android screen` to install it");
    let file = installed_file(project);
    let stored: serde_json::Value =
        serde_json::from_str(&fs::read_text(&file)?.unwrap_or_default()).unwrap_or_default();
    check_format(file.display(), u32::deserialize(&stored["version"]).ok(), FORMAT)?;
    let installed = Installed::deserialize(stored).ok().filter(|installed| Some(&installed.tree) == tree.as_ref());
    let installed = installed.ok_or_else(|| refuse("the app was not installed from the files as they are now"))?;
    let device = Device::find(project, Some(request.device.as_deref().unwrap_or(&installed.device)))?;
    if device.serial != installed.device || device.apk_path(&installed.app)? != installed.place {
        return Err(refuse(&format!("the app on {} is not the one that Gatewalk installed", device.serial)).into());
    }
    Ok((device, installed.app))
}

/// The Android CLI's JSON, or else uiautomator's XML. A screen that never stops moving gives neither.
fn layout(project: &Project, device: &Device, folder: &Path) -> Result<Option<PathBuf>> {
    let (json, xml) = (folder.join("layout.json"), folder.join("layout.xml"));
    if let Some(cli) = Tool::android() {
        let (serial, output) = (format!("--device={}", device.serial), format!("--output={}", json.display()));
        // Without `--full` it leaves the containers out.
        let command = cli.command(["layout", "--pretty", &serial, &output, "--full"], &project.root);
        let ran = cli.run(command, ANSWER_TIMEOUT).is_ok();
        device.stop(CLI_HELPER)?;
        if ran && source::is_readable(&json) {
            return Ok(Some(json));
        }
        fs::absent_is_none(fs_err::remove_file(json))?;
    }
    Ok(device.produce(&["uiautomator", "dump"], &xml)?.then_some(xml))
}
