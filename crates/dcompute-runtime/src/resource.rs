//! Owns memory or an image, and keeps the streams that use it in order.

use crate::engine::{MAIN_STREAM, Queue, StreamId};
use crate::{Device, Result};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub enum Owned {
    Memory {
        address: u64,
        size: usize,
    },
    Image(u64),
    /// Another library's memory.
    Nothing,
}

pub struct Resource {
    pub device: Device,
    owned: Owned,
    /// The stream that wrote it last, then those that have read it since.
    users: Mutex<Vec<StreamId>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
}

impl Resource {
    pub fn new(device: &Device, owned: Owned) -> Self {
        Self { device: device.clone(), owned, users: Mutex::new(vec![MAIN_STREAM]) }
    }

    fn users(&self) -> MutexGuard<'_, Vec<StreamId>> {
        self.users.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes `stream` wait for the work of other streams that its next use would race with.
    pub fn enlist(&self, queue: &mut dyn Queue, stream: StreamId, kind: Use) -> Result<()> {
        let mut users = self.users();
        if kind == Use::Write {
            users.iter().try_for_each(|&user| queue.order(user, stream))?;
            users.clear();
        } else if users.contains(&stream) {
            return Ok(());
        } else {
            queue.order(users[0], stream)?;
        }
        users.push(stream);
        Ok(())
    }

    /// Waits until the host may use it so, and returns any failure of a kernel.
    pub fn settle(&self, kind: Use) -> Result<()> {
        let (mut state, users) = (self.device.state(), self.users());
        let awaited = if kind == Use::Write { &users[..] } else { &users[..1] };
        awaited.iter().try_for_each(|&stream| state.settle(stream))
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let mut state = self.device.state();
        // If a wait fails the device is lost, and its memory with it.
        if self.users().iter().all(|&stream| state.queue().wait(stream).is_ok()) {
            match self.owned {
                Owned::Memory { address, size } => state.queue().free(address, size),
                Owned::Image(image) => state.queue().destroy_image(image),
                Owned::Nothing => {}
            }
        }
    }
}
