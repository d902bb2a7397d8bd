//! Lets `#[dcompute::test]` refuse a test that would never run.

/// Whether `line` is one of the lines of `list`, each of which ends in a newline.
pub const fn is_listed(list: &str, line: &str) -> bool {
    let (list, line) = (list.as_bytes(), line.as_bytes());
    let (mut start, mut at, mut matches) = (0, 0, true);
    while at < list.len() {
        if list[at] != b'\n' {
            matches = matches && at - start < line.len() && list[at] == line[at - start];
        } else if matches && at - start == line.len() {
            return true;
        } else {
            (start, matches) = (at + 1, true);
        }
        at += 1;
    }
    false
}

#[test]
fn only_whole_lines_are_listed() {
    let found = ["a::b", "a::bc", "a::", "b", "a::bcd"].map(|it| is_listed("a::bc\na::b\n", it));
    assert_eq!(found, [true, true, false, false, false]);
}
