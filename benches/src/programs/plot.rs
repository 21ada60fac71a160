//! Draws compile time against run time, a panel for each track: a faint dot for each program, and a named one for each
//! compiler's mean.

use std::iter::zip;
use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Results;
use super::compilers::Compiler;
use crate::statistics::geometric_mean;

const FONT: &str = "sans-serif";
const COMPILE_TICKS: [f64; 7] = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0];

pub fn draw(tracks: &[Results], cpu: &str, path: &Path) -> Result<()> {
    let canvas = SVGBackend::new(path, (520 * tracks.len() as u32, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let panels = canvas.titled(&format!("Real programs on {cpu}; lower left is better"), (FONT, 20))?;
    zip(tracks, panels.split_evenly((1, tracks.len()))).try_for_each(|(results, panel)| draw_panel(results, &panel))?;
    Ok(canvas.present()?)
}

fn draw_panel(results: &Results, panel: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
    let contenders = &results.contenders;
    let input = contenders[0].compiler.ir().map_or("C, front end included".into(), |ir| format!("{ir} IR"));
    let points = |column| zip(results.compile_time.ratios(column), results.run_time.ratios(column));
    let all = || (0..contenders.len()).flat_map(points);
    let (left, right) = all().fold((1.0_f64, 1.0_f64), |(left, right), (x, _)| (left.min(x), right.max(x)));
    let top = all().map(|(_, y)| y).fold(1.0, f64::max);

    let compile_axis = (left / 2.0..right * 2.0).log_scale().with_key_points(COMPILE_TICKS.into());
    let mut chart = ChartBuilder::on(panel)
        .caption(format!("From {input}"), (FONT, 18))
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
        .x_desc(format!("Compile time relative to {} (log scale)", contenders[0].name))
        .y_desc(format!("Run time relative to {}", contenders[0].name))
        .draw()?;

    for (column, contender) in contenders.iter().enumerate() {
        let color = color(contender.compiler);
        chart.draw_series(points(column).map(|point| Circle::new(point, 3, color.mix(0.35).filled())))?;

        let mean =
            geometric_mean(results.compile_time.ratios(column)).zip(geometric_mean(results.run_time.ratios(column)));
        let Some(mean) = mean else { continue };
        // The C compilers' means lie close together, so their names take different sides.
        let (side, shift) = match contender.compiler {
            Compiler::Gcc => (VPos::Top, 14),
            Compiler::MiniccCc => (VPos::Bottom, -32),
            _ => (VPos::Bottom, -14),
        };
        let style = (FONT, 18).into_font().color(&color).pos(Pos::new(HPos::Center, side));
        let marker = EmptyElement::at(mean)
            + Circle::new((0, 0), 7, color.filled())
            + Text::new(contender.name.clone(), (0, shift), style);
        chart.draw_series([marker])?;
    }
    Ok(())
}

fn color(compiler: Compiler) -> RGBColor {
    match compiler {
        Compiler::MiniccO0 => RGBColor(225, 140, 0),
        _ if compiler.is_minicc() => RGBColor(190, 50, 10),
        Compiler::LlcO0 => RGBColor(60, 150, 210),
        Compiler::Gcc => RGBColor(20, 120, 70),
        Compiler::Tcc => RGBColor(110, 110, 110),
        _ => RGBColor(0, 74, 140),
    }
}
