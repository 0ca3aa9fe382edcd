//! The nodes of a window, numbered as they arrive.

use blockshift_network::{Factor, Nodes, Side};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Roster {
    members: Vec<Member>,
    #[serde(skip)]
    ids: HashMap<String, u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Member {
    name: String,
    label: String,
    group: Option<String>,
    is_target: Option<bool>,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// The id of each of the `nodes` that is `present`. Absent ones get none, or a file's later rows would change the ids.
    pub fn admit(&mut self, nodes: &Nodes, present: &[bool]) -> Vec<u32> {
        if self.ids.is_empty() {
            self.ids = self.members.iter().map(|member| member.name.clone()).zip(0..).collect();
        }
        let mut id = |node: usize| {
            let name = &nodes.names()[node];
            self.ids.get(name).copied().unwrap_or_else(|| {
                let id = self.members.len() as u32;
                self.ids.insert(name.clone(), id);
                self.members.push(Member {
                    name: name.clone(),
                    label: nodes.labels()[node].clone(),
                    group: nodes.groups().map(|groups| groups.levels[groups.codes[node] as usize].clone()),
                    is_target: nodes.sides().map(|sides| sides[node] == Side::Target),
                });
                id
            })
        };
        (0..nodes.len()).map(|node| if present[node] { id(node) } else { u32::MAX }).collect()
    }

    /// The members that are `kept`, in canonical order: as a roster, as nodes, and as the new id of each old one.
    pub fn sorted(&self, kept: &[bool]) -> (Self, Nodes, Vec<u32>) {
        let old: Vec<usize> = (0..self.len()).filter(|&id| kept[id]).collect();
        let (mut nodes, places) =
            Nodes::from_names(old.iter().map(|&id| self.members[id].name.clone()).collect());
        let (mut new_ids, mut order) = (vec![u32::MAX; self.len()], old.clone());
        for (&id, &place) in old.iter().zip(&places) {
            (new_ids[id], order[place as usize]) = (place, id);
        }
        let members: Vec<Member> = order.into_iter().map(|id| self.members[id].clone()).collect();
        nodes = nodes.with_labels(members.iter().map(|member| member.label.clone()).collect());
        if let Some(groups) = members.iter().map(|member| member.group.as_ref()).collect::<Option<Vec<_>>>() {
            nodes = nodes.with_groups(Factor::new(&groups));
        }
        let side = |member: &Member| Some(if member.is_target? { Side::Target } else { Side::Source });
        if let Some(sides) = members.iter().map(side).collect() {
            nodes = nodes.with_sides(sides);
        }
        (Self { members, ids: HashMap::default() }, nodes, new_ids)
    }
}
