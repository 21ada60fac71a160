//! Draws predicted against measured cycles. A perfect prediction lies on the diagonal.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use super::{Case, median_errors};

const FONT: &str = "sans-serif";
const TICKS: [f64; 9] = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0];
const OWN: RGBColor = RGBColor(190, 50, 10);
const MCA: RGBColor = RGBColor(0, 74, 140);

pub fn draw(cases: &[Case], cpu: &str, path: &Path) -> Result<()> {
    let figures = || cases.iter().flat_map(|case| [case.measured, case.predicted, case.by_mca]);
    let (low, high) = (figures().fold(f64::MAX, f64::min) / 1.3, figures().fold(0.0, f64::max) * 1.3);
    let axis = || {
        (low..high).log_scale().with_key_points(TICKS.into_iter().filter(|tick| (low..high).contains(tick)).collect())
    };

    let canvas = SVGBackend::new(path, (600, 560)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(format!("Cycles for each iteration of {} loops on {cpu}", cases.len()), (FONT, 18))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(56)
        .build_cartesian_2d(axis(), axis())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 15))
        .x_label_formatter(&f64::to_string)
        .y_label_formatter(&f64::to_string)
        .x_desc("Measured")
        .y_desc("Predicted")
        .draw()?;
    chart.draw_series([PathElement::new([(low, low), (high, high)], BLACK.mix(0.4))])?;

    let [own, mca] = median_errors(cases).map(|error| format!("median error {:.1}%", 100.0 * error));
    chart
        .draw_series(cases.iter().map(|case| Circle::new((case.measured, case.predicted), 4, OWN.mix(0.7).filled())))?
        .label(format!("minicc, {own}"))
        .legend(|(x, y)| Circle::new((x + 10, y), 4, OWN.filled()));
    chart
        .draw_series(cases.iter().map(|case| Cross::new((case.measured, case.by_mca), 4, MCA)))?
        .label(format!("llvm-mca, {mca}"))
        .legend(|(x, y)| Cross::new((x + 10, y), 4, MCA));
    chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font((FONT, 16)).draw()?;
    Ok(canvas.present()?)
}
