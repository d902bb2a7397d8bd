//! Types that are known only at run time.

use crate::digest::*;
use core::any::Any;
use core::hint::black_box;
use core::mem::ManuallyDrop;
use core::task::{Context, Poll, Waker};
use core::{cell::Cell, future, pin::Pin, pin::pin, ptr};

/// A trait object is cast up to `Any`, and down to its type.
pub fn upcasts_and_downcasts(input: &[u32], seed: u32) -> u32 {
    trait Named {
        fn name(&self) -> &'static str;
    }
    trait Shape: Named + Any {}
    impl<T> Named for T {
        fn name(&self) -> &'static str {
            if size_of::<T>() > 4 { "wide" } else { "narrow" }
        }
    }
    impl<T: Any> Shape for T {}
    let (a, b, c) = (word(input, seed, 0), word64(input, seed, 1), seed as i32);
    let shape = black_box([&a as &dyn Shape, &b, &c])[seed as usize % 3];
    let (any, named): (&dyn Any, &dyn Named) = (shape, shape);
    let value = any.downcast_ref::<u32>().map_or(u32::from(any.is::<u64>()), |&value| value);
    mix_bytes(value, named.name().as_bytes())
}

/// A struct whose last field's offset, size and destructor come from a vtable.
pub fn unsized_tails(input: &[u32], seed: u32) -> u32 {
    struct Tagged<T: ?Sized>(u8, T);
    struct Logged<'a, T: Copy + Into<u128>>(&'a Cell<u32>, T);
    trait Erased {}
    impl<T> Erased for T {}
    impl<T: Copy + Into<u128>> Drop for Logged<'_, T> {
        fn drop(&mut self) {
            self.0.set(mix128(self.0.get(), self.1.into()));
        }
    }
    let (log, x) = (Cell::new(seed), word(input, seed, 0));
    let mut small = ManuallyDrop::new(Tagged(1, Logged(&log, x as u8)));
    let mut large = ManuallyDrop::new(Tagged(2, Logged(&log, u128::from(x) << 70)));
    let mut plain = Tagged(3, 9u16);
    let all: [&mut Tagged<dyn Erased>; 3] = [&mut *small, &mut *large, &mut plain];
    let chosen = black_box(all).into_iter().nth(seed as usize % 3).unwrap();
    let facts = [chosen.0.into(), size_of_val(chosen) as u32, align_of_val(chosen) as u32];
    // SAFETY: it is not used or dropped again.
    unsafe { ptr::drop_in_place(chosen) };
    mix_words(log.get(), &facts)
}

/// Futures that refer to themselves, polled in turn.
pub fn async_tasks(input: &[u32], seed: u32) -> u32 {
    async fn pause() {
        let mut paused = false;
        let once = |_: &mut Context| match core::mem::replace(&mut paused, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        future::poll_fn(once).await;
    }
    async fn feed<const N: usize>(values: [u32; N], log: &Cell<u32>) {
        for value in values.iter().filter(|&value| value % 3 != 0) {
            log.set(mix(log.get(), *value));
            pause().await;
        }
    }
    let log = Cell::new(seed);
    let (short, long) =
        (pin!(feed::<3>(words(input, seed), &log)), pin!(feed::<6>(words(input, !seed), &log)));
    let mut tasks: [Option<Pin<&mut dyn Future<Output = ()>>>; 2] = [Some(short), Some(long)];
    let mut context = Context::from_waker(Waker::noop());
    while black_box(&mut tasks).iter().any(Option::is_some) {
        for slot in &mut tasks {
            slot.take_if(|task| task.as_mut().poll(&mut context).is_ready());
        }
    }
    log.get()
}

/// Iterators that wrap others, each behind `dyn`.
pub fn nested_trait_objects(input: &[u32], seed: u32) -> u32 {
    fn wrap(depth: u32, inner: &mut dyn Iterator<Item = u32>) -> u32 {
        match depth % 4 {
            0 => inner.fold(depth, mix),
            1 => wrap(depth - 1, &mut inner.skip(1)),
            2 => wrap(depth - 1, &mut inner.map(|x| x ^ depth).chain([7])),
            _ => wrap(depth - 1, &mut inner.filter(|x| x % 5 != 0)),
        }
    }
    wrap(seed, &mut input[..8].iter().copied())
}
