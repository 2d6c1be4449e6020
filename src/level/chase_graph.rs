//! Who chases whom: the names in `chases` and `team`, resolved to groups of actors.

use rustc_hash::FxHashMap;

use super::{Actor, ActorId, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId(u32);

impl GroupId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A team, or a single actor that is chased by name. Both lists are in turn order.
#[derive(Clone, Debug, Default)]
pub struct ChaseGroup {
    pub members: Vec<ActorId>,
    pub chasers: Vec<ActorId>,
}

/// One actor's groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChaseLinks {
    /// The group that the actor chases.
    pub target_group: Option<GroupId>,
    pub team: Option<GroupId>,
    /// The groups that contain the actor and are chased by another actor.
    prey_groups: [Option<GroupId>; 2],
}

impl ChaseLinks {
    #[inline]
    pub fn prey_groups(self) -> impl Iterator<Item = GroupId> {
        self.prey_groups.into_iter().flatten()
    }

    #[inline]
    pub fn is_chased(self) -> bool {
        self.prey_groups != [None, None]
    }

    /// Returns whether the actor with links `prey` is in this actor's target group. That can be the
    /// actor itself, in a team that chases itself.
    #[inline]
    pub fn targets(self, prey: Self) -> bool {
        prey.prey_groups().any(|group| Some(group) == self.target_group)
    }
}

#[derive(Debug)]
pub struct ChaseGraph {
    /// Indexed by [`GroupId::index`].
    pub groups: Vec<ChaseGroup>,
    /// Indexed by [`ActorId`].
    pub links: Vec<ChaseLinks>,
}

impl ChaseGraph {
    pub fn new(level: &Level) -> Self {
        let mut group_ids = FxHashMap::<&str, GroupId>::default();
        for name in level.actors.iter().flat_map(|actor| actor.chases.iter().chain(&actor.team)) {
            let next_id = GroupId(group_ids.len() as u32);
            group_ids.entry(name).or_insert(next_id);
        }
        let find_group = |name: Option<&String>| group_ids.get(name?.as_str()).copied();
        let find_memberships =
            |actor: &Actor| [find_group(Some(&actor.name)), find_group(actor.team.as_ref())];

        let mut groups = vec![ChaseGroup::default(); group_ids.len()];
        for (id, actor) in level.iter_actors() {
            for group in find_memberships(actor).into_iter().flatten() {
                groups[group.index()].members.push(id);
            }
            if let Some(target_group) = find_group(actor.chases.as_ref()) {
                groups[target_group.index()].chasers.push(id);
            }
        }
        let resolve_links = |(id, actor): (ActorId, &Actor)| {
            let is_chased =
                |group: &GroupId| groups[group.index()].chasers.iter().any(|&chaser| chaser != id);
            ChaseLinks {
                target_group: find_group(actor.chases.as_ref()),
                team: find_group(actor.team.as_ref()),
                prey_groups: find_memberships(actor).map(|group| group.filter(is_chased)),
            }
        };
        let links = level.iter_actors().map(resolve_links).collect();
        Self { groups, links }
    }

    /// Returns every actor that has a chaser, in turn order.
    pub fn list_prey(&self) -> Vec<ActorId> {
        (0..self.links.len()).map(ActorId::new).filter(|&id| self.links[id].is_chased()).collect()
    }
}
