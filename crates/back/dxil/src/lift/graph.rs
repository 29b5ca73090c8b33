//! The dominators and the loops of a function's blocks, and from those where each block goes in structured code.
//!
//! A block that one edge leads to stands in that edge's place. Any other *follows* a scope, which opens after the code of
//! its dominator, and which its edges exit. A block outside a loop that is entered from within follows the whole loop,
//! so the lanes of a wave meet there whichever trip they left in.

use hlslc_base::limits::NESTING;
use hlslc_base::{IdVec, define_id};
use hlslc_bitcode::{BlockId, FunctionId, Module};
use hlslc_container::{Result, present, require};

define_id! {
    /// A block that can be reached. Each edge leads to a later node, or back to the header of a loop.
    pub struct NodeId;
}

/// Bounds the walks up the tree of dominators.
const FUEL: usize = 1 << 27;

pub struct Node {
    pub block: BlockId,
    dominator: NodeId,
    /// The header of the innermost loop that it is in, which may be itself.
    pub innermost: Option<NodeId>,
    /// Of a header: that of the loop around its own.
    outer: Option<NodeId>,
    pub follows_scope: bool,
    /// The nodes that follow the scopes which open after its code, innermost first.
    pub followers: Vec<NodeId>,
    /// Of a header: those that follow its loop.
    pub loop_followers: Vec<NodeId>,
    /// How many nodes it dominates.
    pub weight: usize,
}

pub struct Graph {
    pub nodes: IdVec<NodeId, Node>,
    by_block: IdVec<BlockId, Option<NodeId>>,
    fuel: usize,
}

impl Graph {
    pub const ENTRY: NodeId = NodeId::new(0);

    pub fn of(module: &Module, function: FunctionId) -> Result<Self> {
        let entry = *present(module[function].blocks.first(), "its entry point has no body")?;
        let mut graph = Self { nodes: IdVec::new(), by_block: IdVec::filled(module.block_count(), None), fuel: FUEL };
        for block in postorder(module, entry).into_iter().rev() {
            let (innermost, outer, follows_scope, followers, loop_followers) = Default::default();
            let dominator = Self::ENTRY;
            let node = Node { block, dominator, innermost, outer, follows_scope, followers, loop_followers, weight: 1 };
            graph.by_block[block] = Some(graph.nodes.push(node));
        }
        let mut sources = IdVec::filled(graph.nodes.len(), Vec::new());
        for (from, node) in graph.nodes.enumerate() {
            for to in module.successors(node.block).filter_map(|block| graph.find(block)) {
                if sources[to].last() != Some(&from) {
                    sources[to].push(from);
                }
            }
        }
        require(sources[Self::ENTRY].is_empty(), "a branch leads to the start of a function")?;
        graph.find_dominators(&sources)?;
        graph.nodes.ids().rev().try_for_each(|header| graph.find_loop(header, &sources))?;
        graph.place(&sources)?;
        Ok(graph)
    }

    /// `None` for a block that cannot be reached.
    pub fn find(&self, block: BlockId) -> Option<NodeId> {
        self.by_block[block]
    }

    /// The headers of the loops that a node is in, innermost first.
    pub fn loops(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node].innermost, |&header| self.nodes[header].outer)
    }

    /// The outermost loop that the way from one node to another leaves.
    pub fn left_loop(&self, from: NodeId, to: NodeId) -> Option<NodeId> {
        let mut kept = self.loops(to).peekable();
        let is_left = |header: &NodeId| {
            while kept.next_if(|inner| inner > header).is_some() {}
            kept.peek() != Some(header)
        };
        self.loops(from).take_while(is_left).last()
    }

    fn spend(&mut self) -> Result<()> {
        self.fuel = present(self.fuel.checked_sub(1), "its flow of control is too tangled")?;
        Ok(())
    }

    fn common_dominator(&mut self, mut first: NodeId, mut second: NodeId) -> Result<NodeId> {
        while first != second {
            self.spend()?;
            (first, second) = (self.nodes[first.max(second)].dominator, first.min(second));
        }
        Ok(first)
    }

    fn find_dominators(&mut self, sources: &IdVec<NodeId, Vec<NodeId>>) -> Result<()> {
        for (node, sources) in sources.enumerate().skip(1) {
            let mut earlier = sources.iter().copied().filter(|&source| source < node);
            self.nodes[node].dominator = earlier.try_fold(sources[0], |all, next| self.common_dominator(all, next))?;
        }
        for node in self.nodes.ids().skip(1).rev() {
            let Node { dominator, weight, .. } = self.nodes[node];
            self.nodes[dominator].weight += weight;
        }
        Ok(())
    }

    /// The loops inside this one are known already.
    fn find_loop(&mut self, header: NodeId, sources: &IdVec<NodeId, Vec<NodeId>>) -> Result<()> {
        let mut pending: Vec<_> = sources[header].iter().copied().filter(|&source| source >= header).collect();
        for &latch in &pending {
            require(self.common_dominator(latch, header)? == header, "a loop has more than one way in")?;
            self.nodes[header].innermost = Some(header);
        }
        while let Some(node) = pending.pop() {
            self.spend()?;
            require(self.loops(node).nth(NESTING).is_none(), "its loops nest too deeply")?;
            let joined = match self.loops(node).last() {
                Some(outermost) if outermost == header => continue,
                Some(inner) => {
                    self.nodes[inner].outer = Some(header);
                    inner
                }
                None => {
                    self.nodes[node].innermost = Some(header);
                    node
                }
            };
            pending.extend(&sources[joined]);
        }
        Ok(())
    }

    fn place(&mut self, sources: &IdVec<NodeId, Vec<NodeId>>) -> Result<()> {
        for (node, sources) in sources.enumerate().skip(1) {
            require(self.loops(node).nth(NESTING).is_none(), "its loops nest too deeply")?;
            let dominator = self.nodes[node].dominator;
            match self.left_loop(dominator, node) {
                Some(header) => self.nodes[header].loop_followers.push(node),
                None if sources.get(1).is_some_and(|&second| second < node) => {
                    self.nodes[dominator].followers.push(node)
                }
                None => continue,
            }
            self.nodes[node].follows_scope = true;
        }
        Ok(())
    }
}

fn postorder(module: &Module, entry: BlockId) -> Vec<BlockId> {
    let (mut order, mut is_seen) = (Vec::new(), IdVec::filled(module.block_count(), false));
    is_seen[entry] = true;
    let mut path = vec![(entry, module.successors(entry))];
    while let Some((block, rest)) = path.last_mut() {
        match rest.find(|&next| !std::mem::replace(&mut is_seen[next], true)) {
            Some(next) => path.push((next, module.successors(next))),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}
