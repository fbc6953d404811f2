//! `gatewalk ui`

mod compare;
mod judge;
mod options;
mod previews;
mod render;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_views::render::Request;
use gatewalk_views::source::{self, Opened};
use gatewalk_views::{self as views, measure, outline, select};
use options::Drawing;
use serde_json::json;

use super::Cx;

const SOURCE: &str = "A preview or a layout, which is drawn now; a rendered tree or picture; or a device's dump";
const VIEW: &str = "An id, a text, a number like :4, or the second match like name[2]";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the Compose previews
    Previews(previews::Args),
    /// Draw a Compose preview or a layout to a picture and a view tree
    Render(render::Args),
    /// Print an outline of a screen's views
    Tree {
        #[arg(help = SOURCE)]
        source: String,
        /// Show wrappers too, and what lies in views that are gone
        #[arg(long)]
        all: bool,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// Show all that is known of every view that matches
    Inspect {
        #[arg(help = SOURCE)]
        source: String,
        #[arg(help = VIEW, value_name = "ID_OR_TEXT", allow_hyphen_values = true)]
        view: String,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// Give the gap between two views, and how they line up
    Measure {
        #[arg(help = SOURCE)]
        source: String,
        #[arg(help = VIEW)]
        a: String,
        /// The other view
        b: String,
        #[command(flatten)]
        drawing: Drawing,
    },
    /// Say what moved, grew, appeared or vanished
    Diff(compare::Args),
    /// Find clipped views, cut text, overlaps, small targets, unlabelled controls and faint text; exits 1 on findings
    Check(judge::Args),
    /// End the warm renderers, and forget their builds
    Stop,
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::Render(args) => return render::run(cx, args),
        Command::Check(args) => return judge::run(cx, args),
        Command::Tree { source, all, drawing } => {
            let screen = open(cx, &source, &drawing.request(cx)?)?.screen;
            cx.ui.result(&screen, outline::outline(&screen, all))?
        }
        Command::Inspect { source, view, drawing } => {
            let found = select::inspect(&open(cx, &source, &drawing.request(cx)?)?.screen, &view)?;
            cx.ui.result(&found, join(&found, "\n\n"))?
        }
        Command::Measure { source, a, b, drawing } => {
            let measured = measure::measure(&open(cx, &source, &drawing.request(cx)?)?.screen, &a, &b)?;
            cx.ui.result(&measured, &measured)?
        }
        Command::Diff(args) => compare::run(cx, args)?,
        Command::Previews(args) => previews::run(cx, args)?,
        Command::Stop => {
            let stopped = views::render::stop()?;
            cx.ui.result(
                &json!({"stopped": stopped}),
                format!("Renderers ended: {stopped}. The next render builds anew."),
            )?
        }
    }
    Ok(Exit::Done)
}

fn open(cx: &Cx, name: &str, request: &Request) -> Result<Opened> {
    let opened = source::open_one(&cx.dir, name, request, &|step| cx.ui.progress(step))?;
    opened.notes.iter().for_each(|note| cx.ui.progress(format_args!("note: {note}")));
    Ok(opened)
}

fn join(items: &[impl ToString], between: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(between)
}
