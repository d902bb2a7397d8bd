//! Shrinks a failing program. Each round tries many candidates in one build.

use crate::program::Program;
use anyhow::Result;

/// Removes statements until the program passes without any one of those that are left.
///
/// `failing` tells for each of some programs whether it fails.
pub fn reduce(
    mut program: Program,
    mut failing: impl FnMut(&[Program]) -> Result<Vec<bool>>,
) -> Result<Program> {
    loop {
        let without =
            |positions: &[usize], index| program.without(positions, format!("trial_{index}"));
        let singles: Vec<_> = (0..program.statement_count()).map(|at| without(&[at], at)).collect();
        let spare: Vec<_> =
            (0..).zip(failing(&singles)?).filter(|(_, fails)| *fails).map(|(at, _)| at).collect();
        if spare.is_empty() {
            return Ok(program);
        }
        // Statements that are each spare may not be spare together.
        let counts =
            std::iter::successors(Some(spare.len()), |count| (*count > 1).then_some(count * 2 / 3));
        let counts: Vec<_> = counts.collect();
        let trials: Vec<_> = counts.iter().map(|&count| without(&spare[..count], count)).collect();
        let best = failing(&trials)?.iter().position(|&fails| fails).unwrap_or(counts.len() - 1);
        program = program.without(&spare[..counts[best]], program.name.clone());
    }
}

#[test]
fn only_what_the_failure_needs_is_left() -> Result<()> {
    use crate::program::Node::Statement;
    let line = |text: &str| Statement(vec![text.into()]);
    let nested = Statement(vec!["{".into(), line("a"), line("x"), line("b"), "}".into()]);
    let nodes = vec![line("c"), nested, line("y"), line("d"), line("y")];
    let fails = |program: &Program| ["x", "y"].iter().all(|word| program.source().contains(word));
    let reduced =
        reduce(Program { name: "p".into(), nodes }, |all| Ok(all.iter().map(fails).collect()))?;
    assert_eq!(reduced.source(), "{\nx\n}\ny\n");
    Ok(())
}
