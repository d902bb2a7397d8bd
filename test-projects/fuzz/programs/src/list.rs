/// Calls the macro `$each` with the name of every program.
#[macro_export]
macro_rules! with_all_programs {
    ($each:ident) => {
        $each! {
            seed_75
            seed_203283
            seed_204036
            seed_204856
            seed_106
            seed_120
            seed_130
            seed_131
            seed_172
            seed_181
            seed_325
            seed_400322
            seed_400673
            seed_402985
            seed_425
            seed_1187
        }
    };
}
