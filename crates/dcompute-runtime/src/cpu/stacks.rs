//! The stacks of coroutines, which all workers share.
//!
//! A stack and its guard page are two mappings, and Linux allows a process 65,530 by default. Blocks of 1,024
//! threads on 32 cores would take more. So there is a budget, and a worker waits while it is spent.

use crate::{Backend, Error, Result, lock};
use corosensei::stack::DefaultStack;
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};

/// Twice the locals that a thread may have on a GPU. Pages are committed only when touched.
const STACK_BYTES: usize = 1 << 20;

/// The most stacks at one time. It leaves a quarter of the mappings to the rest of the process.
static BUDGET: LazyLock<usize> = LazyLock::new(|| {
    let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count").unwrap_or_default();
    limit.trim().parse().map_or(16_384, |mappings: usize| (mappings / 8 * 3).clamp(1024, 1 << 18))
});

static STORE: Mutex<Store> = Mutex::new(Store { idle: Vec::new(), lent: 0 });
static RETURNED: Condvar = Condvar::new();

struct Store {
    idle: Vec<DefaultStack>,
    lent: usize,
}

/// The right to so many stacks. Those that it holds when it is dropped go back to the store.
pub struct Loan {
    pub stacks: Vec<DefaultStack>,
    count: usize,
}

impl Loan {
    pub fn take(count: usize) -> Result<Self> {
        let store = RETURNED.wait_while(lock(&STORE), |store| store.lent + count > *BUDGET);
        let mut store = store.unwrap_or_else(PoisonError::into_inner);
        store.lent += count;
        let first = store.idle.len().saturating_sub(count);
        let mut loan = Self { stacks: store.idle.split_off(first), count };
        drop(store);
        while loan.stacks.len() < count {
            loan.stacks.push(DefaultStack::new(STACK_BYTES).map_err(|error| Error::Driver {
                backend: Backend::Cpu,
                code: None,
                reason: format!("no room for a thread's stack: {error}"),
            })?);
        }
        Ok(loan)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut store = lock(&STORE);
        store.lent -= self.count;
        store.idle.append(&mut self.stacks);
        RETURNED.notify_all();
    }
}
