//! The dominators and loops of a reducible graph whose nodes are numbered in reverse postorder.

pub struct Nest {
    /// The header of the innermost loop that holds each node.
    innermost: Vec<Option<usize>>,
    /// For a header, the header of the next loop out.
    outer: Vec<Option<usize>>,
    /// Each node's immediate dominator.
    pub dominators: Vec<usize>,
}

impl Nest {
    /// Gives `None` if the graph is irreducible.
    pub fn of(predecessors: &[Vec<usize>]) -> Option<Self> {
        let count = predecessors.len();
        let mut nest = Self {
            innermost: vec![None; count],
            outer: vec![None; count],
            dominators: vec![0; count],
        };
        (0..count).rev().try_for_each(|header| nest.find_loop(header, predecessors))?;

        // In a reducible graph back edges do not bear on dominance, so one sweep is enough.
        for (node, ways_in) in predecessors.iter().enumerate().skip(1) {
            let ways_in = ways_in.iter().copied().filter(|&from| from < node);
            nest.dominators[node] = ways_in.rev().reduce(|mut one, mut other| {
                while one != other {
                    let later = if one > other { &mut one } else { &mut other };
                    *later = nest.dominators[*later];
                }
                one
            })?;
        }
        Some(nest)
    }

    /// Walks back from the edges to `header`. Inner loops must be known already.
    fn find_loop(&mut self, header: usize, predecessors: &[Vec<usize>]) -> Option<()> {
        let mut pending: Vec<_> =
            predecessors[header].iter().copied().filter(|&from| from >= header).collect();
        if !pending.is_empty() {
            self.innermost[header] = Some(header);
        }
        while let Some(node) = pending.pop() {
            let entered = match self.loops_around(node).last() {
                _ if node < header => return None,
                Some(outermost) if outermost == header => continue,
                Some(inner) => {
                    self.outer[inner] = Some(header);
                    inner
                }
                None => {
                    self.innermost[node] = Some(header);
                    node
                }
            };
            pending.extend(&predecessors[entered]);
        }
        Some(())
    }

    /// Their headers, from the innermost out.
    pub fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[node], |&header| self.outer[header])
    }

    pub fn is_header(&self, node: usize) -> bool {
        self.innermost[node] == Some(node)
    }

    pub fn contains(&self, header: usize, node: usize) -> bool {
        self.loops_around(node).any(|around| around == header)
    }

    pub fn dominates(&self, earlier: usize, mut later: usize) -> bool {
        while later > earlier {
            later = self.dominators[later];
        }
        later == earlier
    }
}
