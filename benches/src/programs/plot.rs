//! Draws compile time against run time: a faint dot for each program, and a named one for each compiler's mean.

use std::iter::zip;
use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Results;
use super::build::Compiler;
use crate::statistics::geometric_mean;

const FONT: &str = "sans-serif";
const COMPILE_TICKS: [f64; 10] = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0];

pub fn draw(results: &Results, compilers: &[Compiler], cpu: &str, path: &Path) -> Result<()> {
    let points = |column| zip(results.compile_time.ratios(column), results.run_time.ratios(column));
    let all = || (0..compilers.len()).flat_map(points);
    let (left, right) = all().fold((1.0_f64, 1.0_f64), |(left, right), (x, _)| (left.min(x), right.max(x)));
    let top = all().map(|(_, y)| y).fold(1.0, f64::max);

    let canvas = SVGBackend::new(path, (720, 420)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let compile_axis = (left / 1.5..right * 1.5).log_scale().with_key_points(COMPILE_TICKS.into());
    let mut chart = ChartBuilder::on(&canvas)
        .caption(format!("Real programs on {cpu}; lower left is better"), (FONT, 18))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(56)
        .build_cartesian_2d(compile_axis, 0.0..top * 1.15)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 15))
        .x_label_formatter(&|ratio| format!("{ratio}×"))
        .y_label_formatter(&|ratio| format!("{ratio:.1}×"))
        .x_desc(format!("Compile time relative to {} (log scale)", compilers[0]))
        .y_desc(format!("Run time relative to {}", compilers[0]))
        .draw()?;

    for (column, &compiler) in compilers.iter().enumerate() {
        let color = color(compiler);
        chart.draw_series(points(column).map(|point| Circle::new(point, 3, color.mix(0.35).filled())))?;

        let mean =
            geometric_mean(results.compile_time.ratios(column)).zip(geometric_mean(results.run_time.ratios(column)));
        let style = (FONT, 18).into_font().color(&color).pos(Pos::new(HPos::Center, VPos::Bottom));
        let marker = EmptyElement::at(mean.context("the plot needs both compile and run times")?)
            + Circle::new((0, 0), 7, color.filled())
            + Text::new(compiler.to_string(), (0, -14), style);
        chart.draw_series([marker])?;
    }
    Ok(canvas.present()?)
}

fn color(compiler: Compiler) -> RGBColor {
    match compiler {
        Compiler::LlcO2 => RGBColor(0, 74, 140),
        Compiler::LlcO0 => RGBColor(60, 150, 210),
        Compiler::MiniccO2 => RGBColor(190, 50, 10),
        Compiler::MiniccO0 => RGBColor(225, 140, 0),
    }
}
