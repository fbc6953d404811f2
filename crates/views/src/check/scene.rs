//! What each view inherits from those above it, and gets from those below.

use crate::tree::{Node, Origin, Rect, Screen, State, View, ancestors};

pub struct Scene<'a> {
    pub screen: &'a Screen,
    pub nodes: Vec<Node<'a>>,
    /// Where each view may lie and still be seen, if need be after scrolling.
    pub room: Vec<Room>,
    /// For each view, whether it has words for a screen reader, itself or in a descendant that is no control of its
    /// own.
    pub speaks: Vec<bool>,
}

#[derive(Clone, Copy)]
pub struct Room {
    pub rect: Rect,
    /// For each side, the view that bounds the room there, or `None` for the screen.
    pub by: [Option<usize>; 4],
}

impl Room {
    fn narrow(&mut self, to: Rect, by: usize) {
        let narrowed = self.rect.intersection(to);
        for (side, _) in narrowed.within(self.rect).iter().enumerate().filter(|(_, lost)| **lost > 0) {
            self.by[side] = Some(by);
        }
        self.rect = narrowed;
    }

    fn open(&mut self, scroller: &View) {
        let all = Rect::EVERYWHERE;
        if scroller.is(State::ScrollsX) {
            (self.rect.left, self.rect.right) = (all.left, all.right);
        }
        if scroller.is(State::ScrollsY) {
            (self.rect.top, self.rect.bottom) = (all.top, all.bottom);
        }
    }
}

impl<'a> Scene<'a> {
    pub fn of(screen: &'a Screen) -> Self {
        let nodes = screen.nodes();
        let mut room: Vec<Room> = Vec::with_capacity(nodes.len());
        for node in &nodes {
            let Some(parent) = node.parent.map(|at| &nodes[at]) else {
                room.push(Room { rect: screen.frame(), by: [None; 4] });
                continue;
            };
            let mut own = room[parent.at];
            // A group's `clipChildren` keeps each child's drawing within that child, so it is the grandparent's say.
            let is_kept_in = parent.parent.is_none_or(|above| !nodes[above].view.is(State::LetsChildrenOut));
            let padding =
                parent.view.padding.filter(|it| *it != Rect::default() && !parent.view.is(State::DrawsInPadding));
            if let Some(bounds) = parent.view.bounds.filter(|_| is_kept_in || padding.is_some()) {
                own.narrow(bounds.inset(padding.unwrap_or_default()), parent.at);
            }
            own.open(parent.view);
            node.view.clip.into_iter().for_each(|clip| own.narrow(clip, parent.at));
            room.push(own);
        }
        let mut speaks: Vec<_> = nodes.iter().map(|it| it.view.words().any(|text| !text.trim().is_empty())).collect();
        for node in nodes.iter().rev().filter(|node| node.is_shown) {
            let is_lent = speaks[node.at] && !(node.view.is_control() && screen.origin == Origin::Render);
            node.parent.into_iter().for_each(|parent| speaks[parent] |= is_lent);
        }
        Self { screen, nodes, room, speaks }
    }

    /// Whether a dumped view touches the edge of what scrolls, across and down, so that only a part of it is known.
    pub fn may_go_on(&self, node: &Node) -> [bool; 2] {
        let Some(bounds) = node.view.bounds.filter(|_| self.screen.origin != Origin::Render) else { return [false; 2] };
        let around: Vec<&Node> = match self.screen.origin {
            Origin::AndroidLayoutFlat => self.nodes.iter().collect(),
            _ => ancestors(&self.nodes, node).collect(),
        };
        let ports = around.iter().filter(|it| it.view.scrolls()).filter_map(|it| it.view.bounds);
        ports.filter(|port| !port.intersection(bounds).is_empty()).fold([false; 2], |[across, down], port| {
            // A row that spans its list from edge to edge is whole that way.
            let [left, top, right, bottom] = bounds.within(port).map(|room| room <= 0);
            [across || left != right, down || top != bottom]
        })
    }
}
