//! A comparison of several contenders with a baseline on several cases, printed as Markdown.

use std::fmt;

use crate::statistics::{geometric_mean, median};

pub struct Table {
    title: &'static str,
    columns: Vec<String>,
    rows: Vec<(String, Vec<Cell>)>,
}

#[derive(Clone, Copy)]
struct Cell {
    value: f64,
    ratio: f64,
}

impl Table {
    /// The first column is the baseline.
    pub fn new(title: &'static str, columns: Vec<String>) -> Self {
        Self { title, columns, rows: Vec::new() }
    }

    /// Adds a case from rounds of measurements, each with a sample for every column. No rounds add no row.
    /// A NaN says that the contender cannot take part in the case, which then does not count in its mean.
    ///
    /// Ratios are taken within a round, since the machine's speed drifts from one round to the next.
    pub fn add(&mut self, case: &str, rounds: &[Vec<f64>]) {
        let cell = |column: usize| {
            let value = median(rounds.iter().map(|round| round[column]))?;
            Some(Cell { value, ratio: median(rounds.iter().map(|round| round[column] / round[0]))? })
        };
        let cells: Option<Vec<_>> = (0..self.columns.len()).map(cell).collect();
        self.rows.extend(cells.map(|cells| (case.into(), cells)));
    }

    /// A column's ratio to the baseline in each case that it took part in.
    pub fn ratios(&self, column: usize) -> impl Iterator<Item = f64> {
        self.rows.iter().map(move |(_, cells)| cells[column].ratio).filter(|ratio| !ratio.is_nan())
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let count = self.columns.len();
        let mut row = |head: &str, cells: Vec<String>| f.write_str(&markdown_row(head, cells));
        row(self.title, self.columns.clone())?;
        row("---", vec!["---:".into(); count])?;
        for (case, cells) in &self.rows {
            row(case, cells.iter().map(Cell::to_string).collect())?;
        }
        let means = (0..count).map(|column| geometric_mean(self.ratios(column)));
        row(
            "**Geometric mean**",
            means.map(|mean| mean.map_or("none".into(), |mean| format!("**{mean:.3}**"))).collect(),
        )
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { value, ratio } = self;
        let decimals = usize::from(*value < 100.0);
        if value.is_nan() { f.write_str("cannot build") } else { write!(f, "{value:.decimals$} ({ratio:.3})") }
    }
}

/// With its newline.
pub fn markdown_row(head: &str, cells: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let cells: String = cells.into_iter().map(|cell| format!(" {cell:>18} |")).collect();
    format!("| {head:<20} |{cells}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_between_rounds_cancels() {
        let mut table = Table::new("Time", vec!["baseline".into(), "other".into()]);
        table.add("case", &[vec![10.0, 20.0], vec![30.0, 60.0], vec![20.0, 90.0]]);
        table.add("not measured", &[]);
        assert_eq!(table.ratios(1).collect::<Vec<_>>(), [2.0]);
        assert!(table.to_string().contains("60.0 (2.000)"));
    }
}
