//! Making branches and loops in the middle of a block.

use super::{Builder, Kind, Test, Value};

impl Value {
    /// Inserts before this instruction a chain of tests that runs the first arm whose condition
    /// holds, or else the last arm. Gives what that arm gave, if arms give values.
    ///
    /// There is one arm more than `conditions`. An arm must not split blocks itself.
    pub fn choose_before(
        self,
        conditions: &[Value],
        mut arm: impl FnMut(&Builder, usize) -> Option<Value>,
    ) -> Option<Value> {
        let builder = Builder::before(self);
        if conditions.is_empty() {
            return arm(&builder, 0);
        }
        builder.move_to_end(self.split_before());
        let (join, mut results) = (self.block(), Vec::new());
        for index in 0..=conditions.len() {
            let next_test = conditions.get(index).map(|&condition| {
                let (taken, next_test) = (join.new_before(), join.new_before());
                builder.branch(condition, taken, next_test);
                builder.move_to_end(taken);
                next_test
            });
            let result = arm(&builder, index).filter(|result| result.ty().kind() != Kind::Void);
            results.extend(result.map(|result| (result, builder.block())));
            builder.jump(join);
            next_test.into_iter().for_each(|block| builder.move_to_end(block));
        }
        builder.move_before(self);
        results.first().map(|(first, _)| builder.phi(first.ty(), &results))
    }

    /// Inserts before this instruction a loop that gives `body` each index below `count`.
    pub fn repeat_before(self, count: Value, body: impl FnOnce(&Builder, Value)) {
        let builder = Builder::before(self);
        let (head, done) = (self.split_before(), self.block());
        let (test, step) = (done.new_before(), done.new_before());
        builder.move_to_end(head);
        builder.jump(test);
        builder.move_to_end(test);
        let index = builder.phi(count.ty(), &[(count.ty().zero(), head)]);
        builder.branch(builder.compare(Test::Ult, index, count), step, done);
        builder.move_to_end(step);
        body(&builder, index);
        index.add_incoming(builder.add(index, 1), step);
        builder.jump(test);
    }
}
