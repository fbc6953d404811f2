//! Turning references to the person's checkout into references to a scratch one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use gatewalk_sys::fs;

pub struct Relocation {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Relocation {
    /// Where `text` holds the checkout's path, and not a longer path that begins or ends like it.
    fn places(&self, text: &str) -> Vec<std::ops::Range<usize>> {
        let from = self.from.to_string_lossy();
        let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
        let places = text.match_indices(&*from).map(|(at, _)| at..at + from.len());
        places.filter(|it| !text[..it.start].ends_with(is_in_name) && !text[it.end..].starts_with(is_in_name)).collect()
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    pub fn text(&self, text: &str) -> String {
        let (mut moved, mut done) = (String::new(), 0);
        for place in self.places(text) {
            moved.extend([&text[done..place.start], &self.to.to_string_lossy()]);
            done = place.end;
        }
        moved + &text[done..]
    }

    /// Fails if the command would still reach the checkout, through the home folder or a link.
    pub fn command(&self, command: &str) -> Result<String> {
        let command = self.text(command);
        for word in regex!(r#"[\s=:;&|()<>'"]+"#).split(&command) {
            let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home));
            let path = in_home.and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(word.into());
            if path.is_absolute() && fs::resolve(&path).starts_with(&self.from) {
                bail!("the command names the project's own folder, as {word}");
            }
        }
        Ok(command)
    }

    /// What a copy of the link at `path`, from the checkout's top, has to point to.
    pub fn link(&self, path: &Path, target: &Path) -> PathBuf {
        let whole = fs::normalize(&self.from.join(path).with_file_name(target));
        if target.is_relative() && whole.starts_with(&self.from) {
            return target.into();
        }
        let inside = [whole.clone(), fs::resolve(&whole)]
            .into_iter()
            .find_map(|it| Some(self.to.join(it.strip_prefix(&self.from).ok()?)));
        inside.unwrap_or(whole)
    }
}
