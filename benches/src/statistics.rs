//! Taking samples, and summaries of them. There are none of an empty sample.

use anyhow::Result;

/// A sample of each contender, in their order. Each round starts with another, so that none is always first.
pub fn in_turns<T>(contenders: &[T], round: usize, mut sample: impl FnMut(&T) -> Result<f64>) -> Result<Vec<f64>> {
    let mut samples = vec![0.0; contenders.len()];
    for index in (0..contenders.len()).map(|turn| (round + turn) % contenders.len()) {
        samples[index] = sample(&contenders[index])?;
    }
    Ok(samples)
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut samples: Vec<_> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    let last = samples.len().checked_sub(1)?;
    Some(samples[last / 2].midpoint(samples[last.div_ceil(2)]))
}

pub fn geometric_mean(samples: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = samples.into_iter().fold((0.0, 0), |(sum, count), sample| (sum + sample.ln(), count + 1));
    (count > 0).then(|| (sum / f64::from(count)).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries() {
        assert_eq!(median([9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert!((geometric_mean([0.5, 8.0]).unwrap() - 2.0).abs() < 1e-12);
        assert_eq!((median([]), geometric_mean([])), (None, None));
    }
}
