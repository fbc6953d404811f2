//! One render, from its request to its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gatewalk_jvm::build::gradle::GradleModule;
use gatewalk_jvm::build::{BuildTool, jdk};
use gatewalk_sys::error::Problem;
use gatewalk_sys::{fs, text};

use super::answer::{Drawn, ProbeAnswer};
use super::direct::Direct;
use super::frames::Sources;
use super::gradle::Gradle;
use super::layout_file::LayoutFile;
use super::layouts::Layouts;
use super::module_cache::ModuleCache;
use super::order::Order;
use super::runtime::Runtime;
use super::subject::Subject;
use super::{BuildOutput, Launcher, Rendered, Request, Shot, fingerprint};
use crate::dump::MAX_VIEWS;
use crate::tree::{Density, FORMAT, Origin, Provenance, Screen, View};

pub struct Rendering<'a> {
    dir: &'a Path,
    subject: &'a Subject,
    request: &'a Request,
    /// The Gradle build; `None` for the direct launcher.
    gradle: Option<Gradle<'a>>,
    /// The folder whose files the render depends on.
    root: PathBuf,
    cache: PathBuf,
    pub module_cache: ModuleCache,
    progress: &'a dyn Fn(&str),
}

/// A build of the files as they are now.
struct CurrentBuild {
    runtime: Runtime,
    build: BuildOutput,
    is_new: bool,
    fingerprint: String,
    note: Option<String>,
}

impl<'a> Rendering<'a> {
    pub fn new(
        dir: &'a Path,
        subject: &'a Subject,
        request: &'a Request,
        cache: &Path,
        progress: &'a dyn Fn(&str),
    ) -> Result<Self> {
        request.matrix.check_count()?;
        let gradle = match GradleModule::around(subject.file()) {
            _ if request.launcher == Some(Launcher::Direct) => Err(Problem::usage("only Gradle knows variants")),
            Some(GradleModule { dir: module, root }) => BuildTool::Gradle.program(&root).map(|program| Gradle {
                program,
                module,
                root,
                variant: request.variant.as_deref(),
            }),
            None => Err(Problem::new(format!("{} lies in no Gradle module", subject.file().display()))),
        };
        let gradle = match (gradle, subject) {
            (Err(_), Subject::Preview(_)) if request.launcher == Some(Launcher::Direct) => {
                return Err(Problem::usage("only Gradle can build a preview").hint("leave out --launcher").into());
            }
            (Err(problem), Subject::Preview(_)) => return Err(problem.into()),
            (Err(problem), _) if request.launcher == Some(Launcher::Gradle) || request.variant.is_some() => {
                return Err(problem.hint("framework widgets can be drawn with `--launcher direct` alone").into());
            }
            (gradle, _) => gradle.ok(),
        };
        let own = subject.source_set();
        let sets = own.parent().filter(|parent| parent.ends_with("src")).unwrap_or(own);
        let (root, module) = gradle.as_ref().map_or((sets, own), |gradle| (&gradle.root, &gradle.module));
        let (root, module_cache) = (root.into(), ModuleCache::open(cache, module)?);
        Ok(Self { dir, subject, request, gradle, root, cache: cache.into(), module_cache, progress })
    }

    pub fn run(&self, folder: &Path) -> Result<Rendered> {
        let fingerprint = fingerprint::of_inputs(&self.root)?;
        let (order, ready, layouts) = match self.subject {
            Subject::Layout(layout) => {
                let layouts = Layouts::of(layout, &self.root);
                let order = Order::of_layout(layout, &layouts, self.request)?;
                let ready = self.prepare(order.roots.clone(), fingerprint)?;
                (order, ready, layouts)
            }
            Subject::Preview(preview) => {
                Order::check_for_preview(self.request)?;
                let ready = self.prepare(BTreeSet::new(), fingerprint)?;
                (Order::of_preview(preview, &ready.build.classpath, self.request)?, ready, Layouts::default())
            }
        };
        let (jvm, request) = (self.module_cache.jvm(), order.text(folder, self.subject.name()));
        let (answer, warm) = jvm.ask(&ready.runtime, &ready.build, &request, self.progress)?;
        let drawn = match serde_json::from_str(&answer).context("the renderer's answer is damaged")? {
            ProbeAnswer::Drawn(drawn) => drawn,
            ProbeAnswer::Refused(refusal) => {
                let sources = Sources { root: &self.root, dir: self.dir, classpath: &ready.build.classpath };
                let locate = |origin: &str| layouts.place(origin, self.dir);
                Err(refusal.into_problem(self.gradle.is_none(), &jvm.log, locate, &sources))?
            }
        };
        let save = |drawn: Drawn| self.save(&order, drawn, &ready, &layouts);
        let shots: Vec<_> = drawn.into_iter().map(save).collect::<Result<_>>()?;
        let preview = match self.subject {
            Subject::Layout(layout) => confirm_file(layout, &shots).map(|()| None)?,
            Subject::Preview(preview) if shots.is_empty() => {
                let problem = Problem::new(format!("the provider of {} gives no value", preview.function));
                Err(problem.hint("put one in its `values`"))?
            }
            Subject::Preview(preview) => Some((preview.name.clone(), preview.function.clone())),
        };
        let (preview, function) = preview.unzip();
        let launcher = if self.gradle.is_some() { Launcher::Gradle } else { Launcher::Direct };
        Ok(Rendered {
            layout: self.subject.file().into(),
            preview,
            function,
            launcher,
            built: ready.is_new,
            warm,
            shots,
        })
    }

    fn prepare(&self, roots: BTreeSet<String>, fingerprint: String) -> Result<CurrentBuild> {
        // A missing JDK is reported before the download, not after it.
        jdk::program("javac")?;
        let fetch = |gradle| Runtime::ensure(&self.cache, gradle, self.progress);
        if let (None, Subject::Layout(layout)) = (&self.gradle, self.subject) {
            let direct = Direct::plan(layout, roots, self.request.matrix.themes.is_empty())?;
            let runtime = fetch(None)?;
            let key = format!("direct {fingerprint} {}", direct.key());
            let (build, is_new) = self.module_cache.build(&key, |_| direct.build(&runtime, &self.module_cache))?;
            return Ok(CurrentBuild { runtime, build, is_new, fingerprint, note: direct.note });
        }
        let (gradle, source_set) = (self.gradle.as_ref().context("a preview has no build")?, self.subject.source_set());
        let key = format!("gradle {fingerprint} {:?} {}", gradle.variant, source_set.display());
        let (build, is_new) = self.module_cache.build(&key, |last| {
            // Edited code needs a new JVM. A wrong guess from the files' times costs only time.
            if let Some(last) = last.filter(|_| self.module_cache.is_older_than_code_in(&self.root)) {
                self.module_cache.jvm().start_early(&fetch(Some(&gradle.program))?, &last)?;
            }
            (self.progress)("Building with Gradle");
            gradle.build(source_set, &self.module_cache)
        })?;
        Ok(CurrentBuild { runtime: fetch(Some(&gradle.program))?, build, is_new, fingerprint, note: None })
    }

    fn save(&self, order: &Order, drawn: Drawn, ready: &CurrentBuild, layouts: &Layouts) -> Result<Shot> {
        let picture = &order.pictures[drawn.shot];
        let mut views: Vec<View> =
            serde_json::from_str(drawn.views.get()).context("views are nested more than 60 deep")?;
        let blank = layouts.blank_bindings(&views);
        relocate(&mut views, &|origin| layouts.place(origin, self.dir));
        let value = drawn.value.map(|number| format!(", value {number}"));
        let configuration = picture.configuration.label() + &value.unwrap_or_default();
        let render = Provenance {
            layout: self.subject.file().into(),
            preview: if let Subject::Preview(preview) = self.subject { Some(preview.name.clone()) } else { None },
            configuration: configuration.clone(),
            theme: drawn.theme.clone(),
            root: self.root.clone(),
            fingerprint: ready.fingerprint.clone(),
        };
        let density = Density(Some(picture.configuration.density.0));
        let (width, height) = (drawn.width, drawn.height);
        let screen =
            Screen { version: FORMAT, origin: Origin::Render, width, height, density, render: Some(render), views };
        if screen.nodes().len() > MAX_VIEWS {
            return Err(Problem::new(format!("the screen has more than {MAX_VIEWS} views")).hint("give fewer rows"))?;
        }
        let tree = drawn.image.with_extension("json");
        fs::write_atomic(&tree, serde_json::to_vec(&screen)?)?;
        let unasked = "this was mirrored, which the app does only with android:supportsRtl=\"true\" in its manifest";
        let unbound = || {
            let names = text::short_list(&blank);
            format!("data binding does not run, so the text of {names} is blank; give it with --fixture or --samples")
        };
        let notes = [
            ready.note.clone(),
            (drawn.mirrors_unasked && matches!(self.subject, Subject::Layout(_))).then(|| unasked.into()),
            (drawn.has_more_values && order.limits_values)
                .then(|| "the provider has more values than were drawn".into()),
            (!blank.is_empty()).then(unbound),
            (width.min(height) == 1).then(|| "this preview takes no room, so the picture is empty".into()),
        ];
        let notes = picture.notes.iter().cloned().chain(notes.into_iter().flatten()).collect();
        let theme = drawn.theme.filter(|_| matches!(self.subject, Subject::Layout(_)));
        Ok(Shot { configuration, theme, image: drawn.image, tree, notes, ran: drawn.ran, screen })
    }
}

/// Fails if the named file was not drawn. Android chooses among `layout` and `layout-land` by the configuration.
fn confirm_file(layout: &LayoutFile, shots: &[Shot]) -> Result<()> {
    let named = layout.file.strip_prefix(&layout.res)?;
    if named.starts_with("layout") || shots.iter().flat_map(Shot::layouts).any(|file| file.ends_with(named)) {
        return Ok(());
    }
    let message = format!("at {}, Android takes another file than {}", shots[0].configuration, named.display());
    Err(Problem::usage(message).hint("give the --size, --locale or --night that its folder stands for").into())
}

fn relocate(views: &mut [View], locate: &dyn Fn(&str) -> Option<String>) {
    for view in views {
        view.source = view.source.as_deref().and_then(locate);
        relocate(&mut view.children, locate);
    }
}
