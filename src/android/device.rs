//! One attached device, through adb. Many of its commands exit 0 when they fail, so their output is read too.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::project::Project;

use super::tool::{Tool, ToolOutput};

pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
pub const INSTALL: Duration = Duration::from_secs(300);

const WAIVE: &str = "If no device can be had, only the person can waive the gate, by typing `/gw-waive screen WHY`";

pub struct Device<'a> {
    adb: Tool,
    dir: &'a Path,
    pub serial: String,
}

impl<'a> Device<'a> {
    /// The device called `wanted`, or else the only emulator. Nothing is installed on a phone that was not named.
    pub fn find(project: &'a Project, wanted: Option<&str>) -> Result<Self> {
        let refuse = |why: String, fix: &str| Err(Problem::new(why).hint(format!("{fix}. {WAIVE}")).into());
        let Some(adb) = Tool::adb(project) else {
            let why = "no device can be reached, because adb is neither on PATH nor in the Android SDK";
            return refuse(why.into(), "install the SDK's platform-tools, or set ANDROID_HOME");
        };
        let listing = adb.run(adb.command(["devices"], &project.root), ANSWER_TIMEOUT)?;
        if !listing.succeeded {
            return refuse(format!("adb cannot list devices: {}", listing.tail()), "run this outside any sandbox");
        }
        let attached: Vec<_> = listing.text.lines().filter_map(|line| line.split_once('\t')).collect();
        let suits = |serial: &str| wanted.map_or(serial.starts_with("emulator-"), |wanted| wanted == serial);
        let ready: Vec<_> = attached.iter().filter(|(serial, state)| *state == "device" && suits(serial)).collect();
        let listed: Vec<_> = attached.iter().map(|(serial, state)| format!("{serial} ({state})")).collect();
        let listed = listed.join(", ");
        match (ready.as_slice(), wanted) {
            ([(serial, _)], _) => Ok(Self { serial: (*serial).into(), adb, dir: &project.root }),
            ([], _) if attached.is_empty() => refuse(
                "no device or emulator is attached".into(),
                "start one with `android emulator start NAME` or `emulator -avd NAME`",
            ),
            ([], Some(wanted)) => refuse(
                format!("{wanted} is not ready; adb lists {listed}"),
                "name one whose state is `device` with --device",
            ),
            ([], None) => refuse(
                format!("no emulator is ready; adb lists {listed}"),
                "start one, or, if the person agrees to the use of a phone, name it with --device",
            ),
            _ => Err(Problem::new(format!("several devices are attached: {listed}"))
                .hint("choose one with --device")
                .into()),
        }
    }

    fn adb(&self, args: &[&OsStr], limit: Duration) -> Result<ToolOutput> {
        self.adb.run(self.adb.command(["-s", &self.serial], self.dir).args(args), limit)
    }

    /// adb hands its words to the device's shell as one line, so they are quoted for that shell.
    fn shell(&self, words: &[&str]) -> Result<ToolOutput> {
        self.adb(&["shell".as_ref(), shlex::try_join(words.iter().copied())?.as_ref()], ANSWER_TIMEOUT)
    }

    pub fn install(&self, apk: &Path) -> Result<()> {
        let said = self.adb(&["install".as_ref(), "-r".as_ref(), "-t".as_ref(), apk.as_ref()], INSTALL)?;
        if said.succeeded && said.text.lines().any(|line| line.trim() == "Success") {
            return Ok(());
        }
        let problem = Problem::new(format!("the app was not installed on {}: {}", self.serial, said.tail()));
        let is_in_the_way = ["UPDATE_INCOMPATIBLE", "VERSION_DOWNGRADE"].iter().any(|code| said.text.contains(code));
        let hint = "another build is in the way; uninstalling it erases its data, so ask the person first";
        Err(if is_in_the_way { problem.hint(hint) } else { problem }.into())
    }

    /// The path of the app's APK on the device. Each install gets a new one.
    pub fn apk_path(&self, app: &str) -> Result<Option<String>> {
        let said = self.shell(&["pm", "path", app])?;
        Ok(said.text.lines().find_map(|line| line.trim().strip_prefix("package:")).map(String::from))
    }

    /// Whether the installed app is this very file.
    pub fn holds(&self, app: &str, apk: &Path) -> Result<bool> {
        use sha2::{Digest, Sha256};
        let Some(place) = self.apk_path(app)? else { return Ok(false) };
        Ok(self.shell(&["sha256sum", &place])?.text.starts_with(&hex::encode(Sha256::digest(fs_err::read(apk)?))))
    }

    /// Starts `activity`, or else the launcher's, in a new process.
    pub fn start(&self, app: &str, activity: Option<&str>) -> Result<()> {
        let component = activity.map_or_else(|| self.launcher(app), |activity| Ok(format!("{app}/{activity}")))?;
        let said = self.shell(&["am", "start", "-S", "-W", "-n", &component])?;
        if said.succeeded && !said.text.lines().any(|line| line.starts_with("Error") || line.contains("Exception:")) {
            return Ok(());
        }
        let problem = Problem::new(format!("{component} did not start: {}", said.tail()));
        Err(problem.hint("name an exported activity with --activity").into())
    }

    fn launcher(&self, app: &str) -> Result<String> {
        let intent = ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER", app];
        let said = self.shell(&[&["cmd", "package", "query-activities", "--brief"][..], &intent].concat())?;
        // LeakCanary gives debug builds a second launcher.
        let is_ours = |line: &&str| {
            line.split_once('/').is_some_and(|(owner, class)| owner == app && !class.starts_with("leakcanary."))
        };
        let none = || Problem::new(format!("{app} has no launcher activity")).hint("name one with --activity").into();
        said.text.lines().map(str::trim).find(is_ours).map(String::from).ok_or_else(none)
    }

    /// The screen's density in dots per inch. `wm density` prints the user's own choice last.
    pub fn density(&self) -> Result<Option<u16>> {
        Ok(self.shell(&["wm", "density"])?.text.rsplit(' ').next().and_then(|dpi| dpi.parse().ok()))
    }

    pub fn stop(&self, app: &str) -> Result<()> {
        self.shell(&["am", "force-stop", app]).map(drop)
    }

    pub fn is_running(&self, app: &str) -> Result<bool> {
        Ok(self.shell(&["pidof", app])?.text.starts_with(|first: char| first.is_ascii_digit()))
    }

    /// Has the device write a file with `command`, and pulls it to `file`. Returns whether a file arrived.
    pub fn produce(&self, command: &[&str], file: &Path) -> Result<bool> {
        // The name is new each time, since a failed dump would leave an older file of the same name in place.
        let ending = file.extension().unwrap_or_default().display();
        let remote = format!("/data/local/tmp/gatewalk-{}.{ending}", jiff::Timestamp::now().as_nanosecond());
        self.shell(&[command, &[&remote]].concat())?;
        let pulled = self.adb(&["pull".as_ref(), remote.as_ref(), file.as_ref()], ANSWER_TIMEOUT)?;
        self.shell(&["rm", "-f", &remote])?;
        Ok(pulled.succeeded && file.is_file())
    }
}
