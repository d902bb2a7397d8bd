//! A program as a tree of text, from which any statement can be removed.

#[derive(Clone)]
pub enum Node {
    /// Text that must stay.
    Text(String),
    /// The rest of the program stays valid without it.
    Statement(Vec<Node>),
}

impl<T: Into<String>> From<T> for Node {
    fn from(text: T) -> Self {
        Self::Text(text.into())
    }
}

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub nodes: Vec<Node>,
}

impl Program {
    pub fn source(&self) -> String {
        fn write(node: &Node) -> String {
            match node {
                Node::Text(text) => format!("{text}\n"),
                Node::Statement(nodes) => nodes.iter().map(write).collect(),
            }
        }
        self.nodes.iter().map(write).collect()
    }

    pub fn statement_count(&self) -> usize {
        fn count(node: &Node) -> usize {
            match node {
                Node::Text(_) => 0,
                Node::Statement(nodes) => 1 + nodes.iter().map(count).sum::<usize>(),
            }
        }
        self.nodes.iter().map(count).sum()
    }

    /// A copy without the statements at `positions`, which count in the order of the text.
    pub fn without(&self, positions: &[usize], name: String) -> Self {
        fn keep(nodes: &[Node], positions: &[usize], next: &mut usize) -> Vec<Node> {
            let kept = |node: &Node| {
                let Node::Statement(inner) = node else { return Some(node.clone()) };
                let is_kept = !positions.contains(next);
                *next += 1;
                Some(Node::Statement(keep(inner, positions, next))).filter(|_| is_kept)
            };
            nodes.iter().filter_map(kept).collect()
        }
        Self { name, nodes: keep(&self.nodes, positions, &mut 0) }
    }
}
