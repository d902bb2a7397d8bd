//! A graph is recorded once, as secondary command buffers that each fit in one submit.

use super::commands::{Guess, List, Source};
use super::durations::{BATCH, Nanoseconds};
use super::heap::Heap;
use crate::command::{Command, Label, Mailbox, Origin};
use crate::{Result, gpu::steps};
use ash::vk;
use std::sync::Arc;

pub struct Instance {
    /// Each with the time that it should take.
    pub parts: Vec<(List, Nanoseconds)>,
    _source: Source,
}

/// Gives nothing while a dispatch has no guess. The graph then runs as a loop, which times it.
pub fn instantiate(
    heap: &Arc<Heap>,
    commands: &[Command],
    mailbox: &Arc<Mailbox>,
) -> Result<Option<Command>> {
    let mut guesses = Vec::new();
    for command in commands {
        steps(command, Origin { mailbox, label: Label::of_submission(0, 0) }, |step| {
            guesses.push(match Guess::of(&step, heap.context) {
                Guess::About(time) => Some(time),
                Guess::Unknown(_) => None,
            });
            Ok(())
        })?;
    }
    let Some(times) = guesses.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
    let (mut source, mut parts, mut times) =
        (Source::new(heap)?, Vec::<(List, Nanoseconds)>::new(), times.into_iter());
    for command in commands {
        steps(command, Origin { mailbox, label: Label::in_graph() }, |step| {
            let time = times.next().expect("each step has a guess");
            if parts.last().is_none_or(|(_, so_far)| *so_far + time > BATCH) {
                parts.push((source.begin(vk::CommandBufferLevel::SECONDARY, None)?, 0));
            }
            let (list, so_far) = parts.last_mut().expect("there is a part");
            *so_far += time;
            // SAFETY: the graph's commands are valid, and the list is recording.
            unsafe { list.record(&step, &source) }
        })?;
    }
    // SAFETY: each is recording.
    parts.iter_mut().try_for_each(|(list, _)| unsafe { list.end() })?;
    let long_parameters = source.long_parameters.address;
    Ok(Some(Command::replay(
        Arc::new(Instance { parts, _source: source }),
        commands,
        Some(long_parameters),
    )))
}
