#![no_std]
use dcompute::prelude::*;

struct State(u32, &'static State);

static ON: State = State(1, &OFF);
static OFF: State = State(0, &ON);

#[kernel]
pub fn toggle(#[item] value: &mut u32) {
    *value = if *value == 0 { OFF.1.0 } else { ON.1.0 };
}
