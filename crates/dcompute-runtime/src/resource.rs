//! Owns memory or an image, and its place on the timeline.

use crate::Device;
use crate::engine::{Allocation, Opaque, Placement};
use crate::timeline::{Access, Point, UsageId};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub enum Owned {
    /// A block of the pool.
    Memory(Allocation),
    /// An image, or what keeps another library's memory alive. It is dropped after the last use.
    Object(Box<Opaque>),
    /// Another library's memory, which that may free as soon as the resource is dropped.
    Nothing,
}

pub struct Resource {
    pub device: Device,
    pub usage: UsageId,
    /// The size of the buffer or the image. A write of so many bytes replaces all of it.
    pub bytes: usize,
    /// Whether another library has been given it to keep.
    pub is_exported: AtomicBool,
    owned: Owned,
}

/// A resource, and what a command does with it.
pub type Use<'a> = (&'a Arc<Resource>, Access);

impl Resource {
    /// An earlier owner's work may use the memory up to `pending`.
    pub fn new(device: &Device, owned: Owned, bytes: usize, pending: &[Point]) -> Arc<Self> {
        let usage = device.scheduler().lock().timeline.track(pending);
        Arc::new(Self { device: device.clone(), usage, bytes, is_exported: false.into(), owned })
    }

    /// Whether the host can hold references into it.
    pub fn is_shared_with_host(&self) -> bool {
        matches!(self.owned, Owned::Memory(it) if it.placement != Placement::Device)
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let (scheduler, usage) = (self.device.scheduler(), self.usage);
        match std::mem::replace(&mut self.owned, Owned::Nothing) {
            Owned::Memory(block) if self.is_exported.load(Relaxed) => {
                scheduler.free_unpooled(usage, block)
            }
            Owned::Memory(block) => scheduler.recycle(usage, block),
            Owned::Object(object) => scheduler.bury(usage, object),
            Owned::Nothing => scheduler.outlast(usage),
        }
    }
}
