//! Prepares a function to be left at some of its calls, and re-entered after them by another path.
//!
//! Such a path breaks the dominance that SSA values rely on. So each value that lives across one of
//! the calls moves to a slot, which the caller saves and restores; `sroa` makes it a value again.

use crate::analysis::liveness::{distinct_users, live_into};
use crate::ir::{Block, Builder, Op, Type, Value};
use rustc_hash::FxHashMap;

pub struct Suspension {
    /// The call, which is the last instruction of a block that has no terminator.
    pub call: Value,
    /// Leads to what followed the call. Nothing branches here yet.
    pub resume: Block,
    /// The slots of the values that are needed after the call.
    pub slots: Vec<Value>,
}

/// Adds a local variable to `kernel`.
pub fn new_slot(kernel: Value, ty: Type) -> Value {
    Builder::at_start(kernel).alloca(ty)
}

/// Moves the local variables of `function` to the very start of `kernel`.
pub fn hoist_locals(function: Value, kernel: Value) {
    let locals = function.instructions().into_iter().filter(|local| local.is(Op::Alloca));
    for local in locals.rev() {
        if kernel.entry_block().first_instruction() != local {
            Builder::at_start(kernel).adopt(local);
        }
    }
}

/// Cuts `function` at `calls`, whose results nothing may use. Its locals must be hoisted, and its
/// arguments unused unless it is `kernel`. Values that `stays_valid` picks get no slot.
pub fn cut(
    function: Value,
    calls: &[Value],
    kernel: Value,
    stays_valid: impl Fn(Value) -> bool,
) -> Vec<Suspension> {
    let detach = |call: &Value| {
        let next = call.next_instruction();
        let (head, resume) = (next.split_before(), next.block().new_before());
        Builder::at_end(head).jump(resume);
        Builder::at_end(resume).jump(next.block());
        resume
    };
    let resumes: Vec<_> = calls.iter().map(detach).collect();
    let live = live_into(function, &resumes, |value| value.is_argument() || stays_valid(value));
    let mut slots = FxHashMap::default();
    let mut suspensions = Vec::new();
    for ((&call, resume), live) in calls.iter().zip(resumes).zip(live) {
        let slot = |value| *slots.entry(value).or_insert_with(|| demote(value, kernel));
        suspensions.push(Suspension { call, resume, slots: live.into_iter().map(slot).collect() });
    }
    calls.iter().for_each(|call| call.block().terminator().erase());
    suspensions
}

/// Makes every use of `value` load it from a new slot, and returns that.
pub fn demote(value: Value, kernel: Value) -> Value {
    let slot = new_slot(kernel, value.ty());
    let reload = |place| Builder::before(place).load(value.ty(), slot);
    let mut at_ends = FxHashMap::default();
    for user in distinct_users(value) {
        if !user.is(Op::Phi) {
            user.replace_operand(value, reload(user));
            continue;
        }
        for (index, (input, from)) in user.incoming().into_iter().enumerate() {
            if input == value {
                let reloaded = at_ends.entry(from).or_insert_with(|| reload(from.terminator()));
                user.set_operand(index, *reloaded);
            }
        }
    }
    Builder::after(value).store(value, slot);
    slot
}

/// Variables that carry whichever values are under way through a switch.
///
/// With them the optimiser sees as many live values as the largest jump has, not all of them.
#[derive(Default)]
pub struct Registers {
    by_type: FxHashMap<(Type, usize), Value>,
    all: Vec<Value>,
}

impl Registers {
    /// A different variable for each of `types`. The same types give the same variables.
    pub fn of_types(&mut self, types: impl Iterator<Item = Type>, kernel: Value) -> Vec<Value> {
        let mut taken = FxHashMap::<Type, usize>::default();
        let register = |ty| {
            let number = *taken.entry(ty).and_modify(|number| *number += 1).or_default();
            *self
                .by_type
                .entry((ty, number))
                .or_insert_with(|| *self.all.push_mut(new_slot(kernel, ty)))
        };
        types.map(register).collect()
    }

    /// Ends the lives of all their values.
    pub fn clear(&self, builder: &Builder) {
        for &register in &self.all {
            builder.store(register.allocated_type().undef(), register);
        }
    }
}

impl Suspension {
    /// Keeps the slots in `registers` from the call until the resumption.
    pub fn carry(&self, registers: &mut Registers, kernel: Value) {
        let (leaving, resuming) =
            (Builder::before(self.call), Builder::before(self.resume.terminator()));
        let homes = registers.of_types(self.slots.iter().map(|slot| slot.allocated_type()), kernel);
        for (&slot, home) in self.slots.iter().zip(homes) {
            leaving.store(leaving.load(slot.allocated_type(), slot), home);
            resuming.store(resuming.load(slot.allocated_type(), home), slot);
        }
    }
}
