//! The ratios as a bar chart in SVG.

const LEFT: f64 = 110.0;
/// The length of a bar whose ratio is 1.
const UNIT: f64 = 340.0;
const ROW: usize = 34;
const SERIES: [(&str, &str); 2] =
    [("PTX over CUDA C++", "#2a6fbb"), ("SPIR-V over CUDA C++", "#d9822b")];

pub fn draw(rows: &[(&str, [f64; 2])]) -> String {
    let longest = rows.iter().flat_map(|(_, ratios)| *ratios).fold(1.0, f64::max);
    let (width, height) = ((LEFT + longest * UNIT + 50.0).ceil(), ROW * (rows.len() + 2));
    let text = |x: f64, y: usize, text: &str| format!(r#"<text x="{x:.0}" y="{y}">{text}</text>"#);
    let bar = |x: f64, y: usize, length: f64, colour| {
        format!(r#"<rect x="{x}" y="{y}" width="{length:.0}" height="12" fill="{colour}"/>"#)
    };
    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="12">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
    ];
    let (even, bottom) = (LEFT + UNIT, height - ROW);
    lines.push(format!(r#"<path d="M{even} {}V{bottom}" stroke="silver"/>"#, ROW - 4));
    lines.push(text(
        LEFT,
        bottom + 18,
        "Time over the baseline's; the line marks 1, and shorter is faster",
    ));
    for (series, (legend, colour)) in SERIES.into_iter().enumerate() {
        let x = LEFT + 160.0 * series as f64;
        lines.extend([bar(x, 10, 12.0, colour), text(x + 18.0, 20, legend)]);
        for (row, (_, ratios)) in (1..).zip(rows) {
            let (y, ratio) = (ROW * row + 14 * series, ratios[series]);
            let label = text(LEFT + longest * UNIT + 10.0, y + 10, &format!("{ratio:.2}"));
            lines.extend([bar(LEFT, y, ratio * UNIT, colour), label]);
        }
    }
    lines.extend((1..).zip(rows).map(|(row, (name, _))| text(10.0, ROW * row + 17, name)));
    lines.join("\n") + "\n</svg>\n"
}
