#![no_std]
use dcompute::prelude::*;

unsafe extern "C" {
    safe fn rand() -> u32;
    safe static SEED: u32;
}

static mut CALLS: u32 = 0;

fn noise() -> u32 {
    rand() % 7
}

fn count() {
    unsafe { CALLS += 1 }
}

trait Source {
    fn draw(&self) -> u32;
}

impl Source for u8 {
    fn draw(&self) -> u32 {
        SEED
    }
}

#[kernel]
pub fn dither(#[item] pixel: &mut u32) {
    count();
    *pixel += noise();
}

#[kernel]
pub fn sample(#[item] value: &mut u32) {
    let source: &dyn Source = &1u8;
    *value = source.draw();
}

/// No kernel reaches this, so it is no error.
pub fn on_the_host() -> u32 {
    rand()
}
