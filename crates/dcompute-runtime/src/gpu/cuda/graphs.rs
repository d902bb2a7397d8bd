//! Builds a CUDA graph, node by node. Capturing a stream would fail whenever another thread or library
//! waited for the whole context.

use super::api::{Api, CUgraph, CUgraphNode, Copy3d, CopySide, DriverError, FillNode, KernelNode};
use super::context::{Context, Handle};
use super::{images::Image, modules};
use crate::Result;
use crate::command::{Command, Label, Mailbox, Origin, Transfer};
use crate::engine::own;
use crate::gpu::{Step, steps};
use std::{ptr::null_mut, sync::Arc};

/// A node's copy is a row of a picture, whose pitch must be less than 2 GiB.
const MAX_ROW_BYTES: usize = 1 << 30;

pub struct Instance {
    pub handle: Handle,
    context: Arc<Context>,
}

impl Instance {
    pub fn new(
        context: &Arc<Context>,
        commands: &[Command],
        mailbox: &Arc<Mailbox>,
    ) -> Result<Self> {
        context.with(|api| {
            let mut chain =
                Chain { api, context, graph: null_mut(), last: None, fields: Vec::new() };
            // SAFETY: the pointer is to a local.
            unsafe { api.cuGraphCreate(&mut chain.graph, 0)? };
            for command in commands {
                let origin = Origin { mailbox, label: Label::in_graph() };
                steps(command, origin, |step| Ok(chain.add(step)?))?;
            }
            let mut handle = null_mut();
            // SAFETY: the graph is whole.
            unsafe { api.cuGraphInstantiateWithFlags(&mut handle, chain.graph, 0)? };
            Ok(Self { handle: Handle(handle), context: context.clone() })
        })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the driver keeps it until its launches have ended.
        self.context.destroy(|api| unsafe { api.cuGraphExecDestroy(self.handle.0) })
    }
}

/// A graph in which each node follows the one before.
struct Chain<'a> {
    api: &'static Api,
    context: &'a Context,
    graph: CUgraph,
    last: Option<CUgraphNode>,
    fields: Vec<Handle>,
}

enum Node {
    Kernel(KernelNode),
    Copy(Copy3d),
    Fill(FillNode),
}

/// The offset and the size of each row that a range is cut into.
fn rows(size: usize) -> impl Iterator<Item = (u64, usize)> {
    (0..size)
        .step_by(MAX_ROW_BYTES)
        .map(move |offset| (offset as u64, MAX_ROW_BYTES.min(size - offset)))
}

impl Chain<'_> {
    fn add(&mut self, step: Step) -> Result<(), DriverError> {
        match step {
            Step::Dispatch(dispatch) => {
                let kernel = modules::describe(&dispatch, &mut self.fields);
                self.append(Node::Kernel(kernel))
            }
            Step::Copy(Transfer { from, to, size }) => rows(size).try_for_each(|(offset, size)| {
                let [source, destination] =
                    [from, to].map(|it| CopySide::linear(it + offset, size, 1));
                self.append(Node::Copy(Copy3d { source, destination, size: [size, 1, 1] }))
            }),
            Step::Fill { address, words, word: value } => {
                rows(4 * words).try_for_each(|(offset, pitch)| {
                    let (address, width) = (address + offset, pitch / 4);
                    self.append(Node::Fill(FillNode {
                        address,
                        pitch,
                        value,
                        element_bytes: 4,
                        width,
                        height: 1,
                    }))
                })
            }
            Step::CopyImage { image, address, direction } => {
                self.append(Node::Copy(own::<Image>(image).copy(address, direction)))
            }
            Step::Fetch(_) | Step::Replay(_) => unreachable!("no graph holds those"),
        }
    }

    fn append(&mut self, node: Node) -> Result<(), DriverError> {
        let (Self { api, graph, .. }, context, mut new) =
            (&*self, self.context.handle.0, null_mut());
        let after = self.last.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        let count = usize::from(self.last.is_some());
        // SAFETY: the commands are valid, and the driver copies each description with a kernel's parameters.
        unsafe {
            match &node {
                Node::Kernel(kernel) => {
                    api.cuGraphAddKernelNode(&mut new, *graph, after, count, kernel)
                }
                Node::Copy(copy) => {
                    api.cuGraphAddMemcpyNode(&mut new, *graph, after, count, copy, context)
                }
                Node::Fill(fill) => {
                    api.cuGraphAddMemsetNode(&mut new, *graph, after, count, fill, context)
                }
            }?
        }
        self.last = Some(new);
        Ok(())
    }
}

impl Drop for Chain<'_> {
    fn drop(&mut self) {
        if !self.graph.is_null() {
            // SAFETY: an instance does not need the graph that it was made of.
            let _ = unsafe { self.api.cuGraphDestroy(self.graph) };
        }
    }
}
