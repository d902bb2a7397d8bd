//! The four steps from the rows of a table to its ranked groups.
#![no_std]
#![forbid(unsafe_code)]

use core::cmp::Reverse;
use dcompute::parallel::*;

/// Rows that have the same name. Each row starts as a group of its own.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::AnyBitPattern)]
#[repr(C)]
pub struct Group {
    pub total: f64,
    /// The index of the name in the table's list.
    pub name: u32,
    pub rows: u32,
}

#[parallel]
pub fn by_name(rows: &[Group]) -> impl Sort<Group> {
    each(rows).copied().sorted_by_key(|row| row.name)
}

/// One group for each run of rows with the same name.
#[parallel]
pub fn merged(rows: &[Group]) -> impl Collect<Group> {
    let merge = |a: Group, b: Group| Group { total: a.total + b.total, rows: a.rows + b.rows, ..a };
    each(rows).copied().reduce_runs(|row| row.name, merge)
}

/// The greatest total comes first. Adding zero makes `-0.0` the same key as `0.0`.
#[parallel]
pub fn by_total(groups: &[Group]) -> impl Sort<Group> {
    each(groups).copied().sorted_by_key(|group| Reverse(group.total + 0.0))
}

/// Equal totals share a rank, as in 1, 2, 2, 4.
#[parallel]
pub fn ranks(groups: &[Group]) -> impl Scan<u32> {
    let ties = |index: usize| index > 0 && groups[index - 1].total == groups[index].total;
    indices(groups.len())
        .map(move |index| if ties(index) { 0 } else { index as u32 + 1 })
        .inclusive_scan(u32::max)
}
