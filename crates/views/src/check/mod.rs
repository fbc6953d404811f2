//! Verdicts on a screen. A rule that lacks the facts it needs is named as unchecked, never as passed.

mod contrast;
mod overlap;
mod scene;

use std::collections::BTreeMap;
use std::str::FromStr;

use gatewalk_sys::error::Problem;
use scene::Scene;
use serde::Serialize;
use strum::VariantArray;

use super::canvas::Canvas;
use super::geometry::SIDES;
use super::select;
use super::tree::{Cut, Mention, Node, Origin, Rect, Screen, State, TextLayout, ancestors};

/// Rounding to pixels can be off by this much.
const TOLERANCE_PX: i32 = 1;
/// The smallest touch target that Android's guidelines allow.
pub const MIN_TARGET_DP: u16 = 48;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString, VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Rule {
    OffScreen,
    Clipped,
    CutText,
    Overlap,
    SmallTarget,
    Unlabelled,
    LowContrast,
}

/// An exemption from a rule, written as `RULE` or `RULE:VIEW`.
#[derive(Clone, Debug)]
pub struct Exemption {
    rule: Rule,
    pub view: Option<String>,
}

impl FromStr for Exemption {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let (rule, view) = text.split_once(':').map_or((text, None), |(rule, view)| (rule, Some(view.into())));
        let rule = rule.trim().replace('_', "-").parse().map_err(|_| {
            let rules: Vec<_> = Rule::VARIANTS.iter().map(Rule::to_string).collect();
            Problem::usage(format!("`{rule}` is none of {}", rules.join(", ")))
        })?;
        Ok(Self { rule, view })
    }
}

pub struct Terms<'a> {
    pub min_target_dp: u16,
    pub exemptions: &'a [Exemption],
}

#[derive(Serialize)]
pub struct Finding {
    pub rule: Rule,
    pub view: Mention,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Mention>,
    pub message: String,
    /// Where to look in the picture.
    pub area: Rect,
}

pub struct Verdict {
    pub findings: Vec<Finding>,
    /// The rules that could not be checked, each with the reason.
    pub unchecked: BTreeMap<Rule, &'static str>,
    pub ignored: usize,
}

pub(crate) fn check(screen: &Screen, picture: Option<&Canvas>, terms: &Terms) -> Verdict {
    let scene = Scene::of(screen);
    let mut findings = overlap::find(&scene);
    for node in scene.nodes.iter().filter(|node| node.is_shown) {
        let Some(area) = node.view.bounds else { continue };
        let faint = picture.and_then(|it| contrast::too_low(&scene, node, it)).map(|why| (Rule::LowContrast, why));
        let verdicts = [out_of_sight(&scene, node), cut_text(node), small_target(&scene, node, terms)];
        let verdicts = verdicts.into_iter().chain([unlabelled(&scene, node), faint]).flatten();
        findings.extend(verdicts.map(|(rule, message)| Finding {
            rule,
            view: node.into(),
            other: None,
            message,
            area,
        }));
    }
    findings.sort_by_key(|finding| (finding.rule, finding.view.number));
    let found = findings.len();
    for Exemption { rule, view } in terms.exemptions {
        let spared = view.as_deref().map(|view| select::all(&scene.nodes, view).unwrap_or_default());
        let is_spared = |view: &Mention| spared.as_ref().is_none_or(|all| all.iter().any(|it| it.at == view.number));
        findings.retain(|it| it.rule != *rule || !(is_spared(&it.view) || it.other.as_ref().is_some_and(is_spared)));
    }
    let mut unchecked = unchecked(&scene, picture.is_some());
    unchecked.retain(|rule, _| !terms.exemptions.iter().any(|it| it.rule == *rule && it.view.is_none()));
    Verdict { ignored: found - findings.len(), findings, unchecked }
}

fn unchecked(scene: &Scene, has_picture: bool) -> BTreeMap<Rule, &'static str> {
    let mut unchecked = BTreeMap::new();
    if scene.screen.origin != Origin::Render {
        unchecked
            .extend([Rule::CutText, Rule::LowContrast].map(|rule| (rule, "a dump does not say how text was laid out")));
        let seen = "a dump gives a view's bounds only as far as it can be seen";
        unchecked.extend([(Rule::OffScreen, seen), (Rule::Clipped, seen)]);
    } else if !has_picture {
        unchecked.insert(Rule::LowContrast, "there is no picture beside this tree");
    } else if scene.nodes.iter().flat_map(|it| &it.view.text_layout).any(|text| text.size < contrast::LEAST_PIXELS) {
        unchecked.insert(Rule::LowContrast, "for letters of too few pixels; give a higher --density");
    }
    if scene.screen.density.0.is_none() {
        unchecked.insert(Rule::SmallTarget, "the density is unknown; give --density, from `adb shell wm density`");
    }
    if scene.nodes.iter().any(|node| node.is_shown && node.view.bounds.is_none()) {
        let rules = [Rule::Overlap, Rule::SmallTarget, Rule::Unlabelled];
        unchecked.extend(rules.map(|rule| (rule, "for the views that have no bounds in this dump")));
    }
    unchecked
}

type Said = Option<(Rule, String)>;

fn out_of_sight(scene: &Scene, node: &Node) -> Said {
    let (view, room) = (node.view, scene.room[node.at]);
    let matters = view.has_text() || view.is_control() || view.is(State::Image) && !view.is(State::Decorative);
    let is_parked = ancestors(&scene.nodes, node).chain([node]).any(|node| node.view.is(State::Shifted));
    if !matters || is_parked || scene.screen.origin != Origin::Render {
        return None;
    }
    let bounds = view.bounds?;
    if bounds.is_empty() {
        let why = format!("has no room: it is {}", scene.screen.density.size(bounds));
        return Some((Rule::Clipped, why));
    }
    // The empty part of a plain text's box may lie anywhere.
    let letters = view.text_layout.as_ref().map(|text| text.letters).filter(|letters| !letters.is_empty());
    let needed = letters.filter(|_| !view.is_control() && !view.is(State::Filled)).unwrap_or(bounds);
    let (side, inside) = needed.within(room.rect).into_iter().enumerate().min_by_key(|(_, inside)| *inside)?;
    if inside >= -TOLERANCE_PX {
        return None;
    }
    let is_screen = scene.screen.frame().sides()[side] == room.rect.sides()[side];
    let by = room.by[side].filter(|_| !is_screen).map_or("the screen".into(), |at| scene.nodes[at].to_string());
    Some(match needed.intersection(room.rect).is_empty() {
        true => (Rule::OffScreen, format!("lies wholly past the {} of {by}", SIDES[side])),
        false => {
            (Rule::Clipped, format!("loses {} at the {} of {by}", scene.screen.density.length(-inside), SIDES[side]))
        }
    })
}

fn cut_text(node: &Node) -> Said {
    let text = node.view.text_layout.as_ref().filter(|_| node.view.bounds.is_some_and(|bounds| !bounds.is_empty()))?;
    Some((Rule::CutText, cut_words(text.cut?, text)))
}

pub fn cut_words(cut: Cut, text: &TextLayout) -> String {
    let (hidden, lines) = (text.hidden_characters, text.lines);
    match cut {
        Cut::Ellipsis => format!("has an ellipsis in place of {hidden} of its characters"),
        Cut::Lines => format!("stops after line {lines}, without {hidden} of its characters"),
        Cut::Height if lines > 1 => format!("is not high enough for its {lines} lines"),
        Cut::Height => "is not high enough for its letters".into(),
        Cut::Width => "is not wide enough for its text".into(),
    }
}

fn small_target(scene: &Scene, node: &Node, terms: &Terms) -> Said {
    let (view, density) = (node.view, scene.screen.density);
    let bounds = view
        .touch
        .or(view.bounds)
        .filter(|bounds| view.is_control() && !view.is(State::Disabled) && !bounds.is_empty())?;
    let is_short = |px: i32| density.dp(px + TOLERANCE_PX).is_some_and(|dp| dp < terms.min_target_dp.into());
    let [across, down] = scene.may_go_on(node);
    let is_small = is_short(bounds.width()) && !across || is_short(bounds.height()) && !down;
    let least = terms.min_target_dp;
    is_small.then(|| (Rule::SmallTarget, format!("is {}, and a finger needs {least}x{least}dp", density.size(bounds))))
}

fn unlabelled(scene: &Scene, node: &Node) -> Said {
    let view = node.view;
    let bounds = view.bounds.filter(|bounds| view.is_control() && !bounds.is_empty())?;
    let speaks_within = |other: &Node| scene.speaks[other.at] && other.view.center().is_some_and(|it| bounds.holds(it));
    let is_labelled = scene.speaks[node.at]
        || view.is(State::Labelled)
        || view.is(State::Decorative)
        // A Spinner says what is chosen, once code has given it rows.
        || view.class_ends_with(&["Spinner"]) && view.children.is_empty()
        || scene.may_go_on(node).contains(&true)
        || scene.screen.origin == Origin::AndroidLayoutFlat && scene.nodes.iter().any(speaks_within);
    let fix = if view.is(State::Editable) { "hint or label" } else { "text or content description" };
    (!is_labelled).then(|| (Rule::Unlabelled, format!("has no {fix} for a screen reader")))
}
