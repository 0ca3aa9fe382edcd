//! Who went from which community to which.

mod order;

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::colour::{self, GREY, INK, MUTED};
use super::text::{self, Anchor};
use super::{Axis, Canvas, Drawing, Picture, line, px, rectangle};
use crate::words::counted;
use order::Flows;

const NARROWEST_COLUMN: f64 = 17.0;
/// These bound the size of a plot, whatever the size of the series.
const MOST_BARS: usize = 1000;
const MOST_FLOWS: usize = 1500;
const BYTES_OF_NAMES: usize = 400_000;
const TOP: f64 = 6.0;

/// The communities at one time.
#[derive(Debug, Clone)]
pub struct Stage<'a> {
    /// That time.
    pub label: String,
    /// Each node's community; none if it is absent.
    pub communities: &'a [Option<u32>],
}

/// A Sankey plot. If there is no room for all stages, it shows evenly spaced ones and says so.
#[derive(Debug, Clone)]
pub struct Sankey<'a> {
    /// The names of the nodes.
    pub names: &'a [String],
    /// The stages, in order.
    pub stages: Vec<Stage<'a>>,
}

/// A community in one column.
struct Bar {
    top: f64,
    size: usize,
}

struct Layout<'a> {
    stages: Vec<&'a Stage<'a>>,
    /// The middle of each column.
    xs: Vec<f64>,
    bars: Vec<BTreeMap<u32, Bar>>,
    flows: Vec<Flows>,
    bar_width: f64,
    /// The height of one node.
    unit: f64,
}

impl Stage<'_> {
    fn sizes(&self) -> BTreeMap<u32, usize> {
        let mut sizes = BTreeMap::new();
        self.communities.iter().flatten().for_each(|&id| *sizes.entry(id).or_default() += 1);
        sizes
    }

    fn flows_to(&self, next: &Self) -> Flows {
        let mut flows = Flows::new();
        for (node, (&from, &to)) in (0..).zip(self.communities.iter().zip(next.communities)) {
            flows.entry([from, to]).or_default().push(node);
        }
        flows.remove(&[None, None]);
        flows
    }
}

impl Sankey<'_> {
    fn evenly(&self, most: usize) -> Vec<&Stage<'_>> {
        let (all, shown) = (self.stages.len(), self.stages.len().min(most.max(2)));
        (0..shown).map(|place| &self.stages[place * (all - 1) / (shown - 1).max(1)]).collect()
    }
}

impl Drawing for Sankey<'_> {
    fn draw(&self, canvas: Canvas) -> Picture {
        let room = (canvas.width / NARROWEST_COLUMN) as usize;
        let most_communities = self.evenly(room).iter().map(|stage| stage.sizes().len()).fold(1, usize::max);
        let stages = self.evenly(room.min(MOST_BARS / most_communities));
        let height = (160.0 + 26.0 * most_communities as f64).min(440.0);
        let axis = Axis::labelled("", stages.iter().map(|stage| &stage.label));
        // The outer columns stand far enough inside for their labels.
        let inset =
            stages.iter().map(|stage| text::width(&stage.label).min(130.0) / 2.0).fold(12.0, f64::max) + 1.0;
        let half = (canvas.width - 2.0 * inset) / (stages.len().max(2) - 1) as f64 / 2.0;
        let x = axis.scale(std::iter::empty(), [inset - half, canvas.width - inset + half]);
        let xs = (0..stages.len()).map(|place| x.at(place as f64)).collect();
        let layout = Layout::new(stages, xs, (0.4 * half).clamp(4.0, 20.0), height);
        let (ribbons, left_out) = layout.ribbons(self.names, canvas);
        let notes = [
            (layout.stages.len() < self.stages.len()).then(|| {
                format!("{} of {} shown.", layout.stages.len(), counted(self.stages.len(), "time", "times"))
            }),
            (left_out > 0).then(|| format!("{} left out.", counted(left_out, "thin flow", "thin flows"))),
        ];
        let (note, bottom) = (notes.into_iter().flatten().collect::<Vec<_>>().join(" "), TOP + height + 10.0);
        let body = html! {
            (ribbons) (layout.columns())
            @for tick in x.ticks_across(canvas.width) {
                (line([tick.at, bottom - 4.0], [tick.at, bottom], GREY))
                (text::label([tick.at, bottom + 10.0], Anchor::Middle, MUTED, &tick.label))
            }
            @if !note.is_empty() { (text::label([canvas.width / 2.0, bottom + 30.0], Anchor::Middle, INK, &note)) }
        };
        Picture { height: bottom + if note.is_empty() { 22.0 } else { 42.0 }, body }
    }
}

impl<'a> Layout<'a> {
    fn new(stages: Vec<&'a Stage<'a>>, xs: Vec<f64>, bar_width: f64, height: f64) -> Self {
        let sizes: Vec<_> = stages.iter().map(|stage| stage.sizes()).collect();
        let flows: Vec<Flows> = stages.windows(2).map(|pair| pair[0].flows_to(pair[1])).collect();
        let mut columns: Vec<Vec<u32>> = sizes.iter().map(|sizes| sizes.keys().copied().collect()).collect();
        order::untangle(&mut columns, &flows);
        let gaps = (columns.iter().map(Vec::len).fold(1, usize::max) - 1) as f64;
        let gap = (0.25 * height / gaps).min(12.0);
        let most_nodes = sizes.iter().map(|sizes| sizes.values().sum()).fold(1, usize::max);
        let unit = (height - gap * gaps) / most_nodes as f64;
        let stack = |(column, sizes): (&Vec<u32>, &BTreeMap<u32, usize>)| {
            let filled = unit * sizes.values().sum::<usize>() as f64 + gap * (column.len() as f64 - 1.0);
            let mut next = TOP + (height - filled) / 2.0;
            let bar = |id: &u32| {
                let bar = Bar { top: next, size: sizes[id] };
                next += unit * bar.size as f64 + gap;
                (*id, bar)
            };
            column.iter().map(bar).collect()
        };
        Self { bars: columns.iter().zip(&sizes).map(stack).collect(), stages, xs, flows, bar_width, unit }
    }

    fn columns(&self) -> Markup {
        html! {
            @for ((stage, bars), &x) in self.stages.iter().zip(&self.bars).zip(&self.xs) {
                @for (&id, bar) in bars {
                    @let (height, name) = (self.unit * bar.size as f64, id.to_string());
                    @let sides = [x - self.bar_width / 2.0, x + self.bar_width / 2.0];
                    @let time = text::shortened(&stage.label, 60);
                    g {
                        (text::tip(&format!("{time}\nCommunity {id}: {}", counted(bar.size, "node", "nodes"))))
                        (rectangle(sides, [bar.top, bar.top + height.max(0.6)], colour::category(id as usize), None))
                        @if height > text::SIZE && text::width(&name) < self.bar_width {
                            @let ink = colour::ink_on_category(id as usize);
                            (text::label([x, bar.top + height / 2.0], Anchor::Middle, ink, &name))
                        }
                    }
                }
            }
        }
    }

    /// Where each flow of a step meets its bar at one end. Flows are stacked in the order of their other
    /// ends, so that they do not cross at the bar; entries and exits come last.
    fn mouths(&self, step: usize, end: usize) -> BTreeMap<[Option<u32>; 2], f64> {
        let far =
            |ends: &[Option<u32>; 2]| ends[1 - end].map_or(f64::MAX, |id| self.bars[step + 1 - end][&id].top);
        let mut flows: Vec<_> = self.flows[step].iter().collect();
        flows.sort_by(|a, b| far(a.0).total_cmp(&far(b.0)));
        let mut used = BTreeMap::<u32, f64>::new();
        let mouth = |(ends, nodes): (&[Option<u32>; 2], &Vec<u32>)| {
            let id = ends[end]?;
            let next = used.entry(id).or_insert(self.bars[step + end][&id].top);
            Some((*ends, std::mem::replace(next, *next + self.unit * nodes.len() as f64)))
        };
        flows.into_iter().filter_map(mouth).collect()
    }

    /// The flows, thickest first, and the number that were left out.
    fn ribbons(&self, names: &[String], canvas: Canvas) -> (Markup, usize) {
        let mouths: Vec<_> =
            (0..self.flows.len()).map(|step| [0, 1].map(|end| self.mouths(step, end))).collect();
        let steps = self.flows.iter().enumerate();
        let mut flows: Vec<_> = steps
            .flat_map(|(step, flows)| flows.iter().map(move |(ends, nodes)| (step, ends, nodes)))
            .collect();
        flows.sort_by_key(|flow| std::cmp::Reverse(flow.2.len()));
        let left_out = flows.split_off(flows.len().min(MOST_FLOWS)).len();
        let bytes = BYTES_OF_NAMES / flows.len().max(1);
        let markup = html! {
            @for (step, ends, nodes) in flows {
                @let xs = [self.xs[step] + self.bar_width / 2.0, self.xs[step + 1] - self.bar_width / 2.0];
                @let tops = [0, 1].map(|end| mouths[step][end].get(ends).copied());
                @let fill = ends[0].zip(ends[1]).map_or(GREY, |(from, _)| colour::category(from as usize));
                @let times = [step, step + 1].map(|stage| text::shortened(&self.stages[stage].label, 40));
                path.flow d=(ribbon(xs, tops, (self.unit * nodes.len() as f64).max(0.5))) fill=(fill)
                    fill-opacity=(if ends[0] == ends[1] { 0.28 } else { 0.62 })
                    data-nodes=[canvas.interactive.then(|| roll(names, nodes, bytes))] {
                    (text::tip(&format!("{} → {}\n{}", times[0], times[1], describe(*ends, nodes.len()))))
                }
            }
        };
        (markup, left_out)
    }
}

/// The outline of a flow. An entry or an exit has one end only, and tapers to a point.
fn ribbon([left, right]: [f64; 2], tops: [Option<f64>; 2], thickness: f64) -> String {
    let stub = (0.4 * (right - left)).min(44.0);
    let point = |top: f64| [top + thickness + 4.0; 2];
    let band = |top: f64| [top, top + thickness];
    let (xs, from, to) = match tops {
        [Some(from), Some(to)] => ([left, right], band(from), band(to)),
        [Some(from), None] => ([left, left + stub], band(from), point(from)),
        [None, Some(to)] => ([right - stub, right], point(to), band(to)),
        [None, None] => return String::new(),
    };
    let (middle, [left, right], [a, b], [c, d]) =
        (px((xs[0] + xs[1]) / 2.0), xs.map(px), from.map(px), to.map(px));
    format!("M{left} {a}C{middle} {a} {middle} {c} {right} {c}V{d}C{middle} {d} {middle} {b} {left} {b}Z")
}

fn describe(ends: [Option<u32>; 2], count: usize) -> String {
    let nodes = counted(count, "node", "nodes");
    match ends {
        [Some(from), Some(to)] if from == to => format!("{nodes} stayed in community {from}"),
        [Some(from), Some(to)] => format!("{nodes} moved from community {from} to {to}"),
        [Some(from), None] => format!("{nodes} of community {from} became absent"),
        [_, to] => format!("{nodes} entered community {}", to.unwrap_or_default()),
    }
}

/// As many of the nodes' names as fit into about `bytes`, one on a line.
fn roll(names: &[String], nodes: &[u32], bytes: usize) -> String {
    let (mut lines, mut used) = (Vec::new(), 0);
    for name in nodes.iter().filter_map(|&node| names.get(node as usize)) {
        let name = text::shortened(name, 80);
        used += html! { (name) }.0.len() + 1;
        if used > bytes {
            lines.push(format!("and {} more", nodes.len() - lines.len()));
            break;
        }
        lines.push(name);
    }
    lines.join("\n")
}
