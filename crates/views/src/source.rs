//! What the name of a screen leads to: a saved tree, a dump, a picture of either, or a layout or preview that is drawn now.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;

use super::dump;
use super::render::{self, Request};
use super::tree::{Density, Origin, Screen};

/// What a capture from a device leaves beside its dump.
pub const SCREENSHOT: &str = "screen.png";
pub const DENSITY: &str = "density.txt";

/// The names that `gatewalk android screen` gives to its dumps.
const DUMPS: [&str; 2] = ["layout.json", "layout.xml"];

pub struct Opened {
    pub screen: Screen,
    pub image: Option<PathBuf>,
    /// What the reader should know before trusting the screen.
    pub notes: Vec<String>,
}

/// One screen, or one for each configuration of a layout.
pub fn open(dir: &Path, name: &str, request: &Request, progress: &dyn Fn(&str)) -> Result<Vec<Opened>> {
    let path = fs::normalize(&dir.join(name));
    if render::names_subject(name, &path) {
        let rendered = render::render(dir, name, request, progress)?;
        let open = |shot: render::Shot| Opened { screen: shot.screen, image: Some(shot.image), notes: shot.notes };
        return Ok(rendered.shots.into_iter().map(open).collect());
    }
    let Some(density) = request.only_density() else {
        let problem = Problem::usage(format!(
            "{name} is a finished screen, so of the options for drawing only one --density applies"
        ));
        return Err(problem.hint("name the layout instead, and it is drawn as you ask").into());
    };
    Ok(vec![read(&path, density)?])
}

pub fn open_one(dir: &Path, name: &str, request: &Request, progress: &dyn Fn(&str)) -> Result<Opened> {
    if request.matrix.count() > 1 {
        return Err(Problem::usage("this works on one screen at a time").hint("give each option one value").into());
    }
    let mut all = open(dir, name, request, progress)?;
    let (count, mut first) = (all.len(), all.remove(0));
    if count > 1 {
        first.notes.push(format!("this is the first of {count} pictures; `ui render` names the trees of the others"));
    }
    Ok(first)
}

/// Whether `file` holds a screen that can be read.
pub fn is_readable(file: &Path) -> bool {
    read(file, None).is_ok()
}

fn read(path: &Path, density: Option<NonZeroU16>) -> Result<Opened> {
    let file = tree_file(path)?;
    let shown = file.display().to_string();
    let text = fs::read_text(&file)?.ok_or_else(|| {
        Problem::new(format!("there is no file {shown}")).hint("give a layout, a rendered tree or a device's dump")
    })?;
    let mut screen = dump::parse(&shown, &text)?;
    let is_capture = DUMPS.iter().any(|name| file.ends_with(name));
    if screen.origin != Origin::Render {
        let noted = if is_capture { fs::read_text(&file.with_file_name(DENSITY))? } else { None };
        screen.density = Density(density.or(screen.density.0).or_else(|| noted?.trim().parse().ok()));
    } else if let Some(own) = screen.density.0.filter(|own| density.is_some_and(|given| given != *own)) {
        return Err(Problem::usage(format!("{shown} was rendered at {own} dpi")).hint("leave out --density").into());
    }
    let images = [Some(file.with_extension("png")), is_capture.then(|| file.with_file_name(SCREENSHOT))];
    let stale = screen.render.as_ref().filter(|render| render::is_stale(render)).map(|render| {
        let name = render.preview.clone().unwrap_or_else(|| render.layout.display().to_string());
        format!("files have changed since this was rendered; name {name} to draw it afresh")
    });
    Ok(Opened {
        screen,
        image: images.into_iter().flatten().find(|it| it.is_file()),
        notes: stale.into_iter().collect(),
    })
}

/// The tree that goes with a picture, or the only one in a folder.
fn tree_file(path: &Path) -> Result<PathBuf> {
    let has_ending = |path: &Path, ending: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    let mut found: Vec<PathBuf> = if path.is_dir() {
        let files = fs_err::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        files.into_iter().filter(|file| has_ending(file, "json") || has_ending(file, "xml")).collect()
    } else if has_ending(path, "png") {
        let dumps = DUMPS.iter().filter(|_| path.ends_with(SCREENSHOT)).map(|name| path.with_file_name(name));
        let beside = ["json", "xml"].iter().map(|ending| path.with_extension(ending));
        beside.chain(dumps).find(|file| file.is_file()).into_iter().collect()
    } else {
        return Ok(path.into());
    };
    found.sort();
    let names: Vec<_> = found.iter().filter_map(|file| file.file_name()).map(|name| name.to_string_lossy()).collect();
    match &found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Problem::new(format!("found no view tree for {}", path.display())).hint("give the tree's own file"))?,
        _ => Err(Problem::new(format!("{} holds {}", path.display(), names.join(", "))).hint("name one of them"))?,
    }
}
