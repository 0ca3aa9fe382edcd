use blockshift_network::correlation::{
    Coefficient, Confounds, CorrelationOptions, batch_counts, canonical_order, factor, whiten,
};
use blockshift_resample::Seed;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

/// The weight between the two nodes, or 0.
fn weight(rows: &[[f64; 2]], options: CorrelationOptions) -> f32 {
    let rows: Vec<&[f64]> = rows.iter().map(|row| &row[..]).collect();
    let mut weight = 0.0;
    options.snapshot(factor(&rows, options.correlation)).for_each_edge(false, |edge| weight = edge.weight);
    weight
}

#[test]
fn weights_match_their_closed_forms() {
    // Pearson's r is -0.8 however far the first signal lies from zero.
    let rows = [[1.0, 4.0], [2.0, 2.0], [3.0, 3.0], [4.0, 1.0]].map(|[x, y]| [x + 1e12, y]);
    let plain = CorrelationOptions::default();
    let cases = [
        (plain, -0.8),
        (CorrelationOptions { fisher: true, ..plain }, -(3f32.ln())),
        (CorrelationOptions { absolute: true, ..plain }, 0.8),
        (CorrelationOptions { power: Some(2.0), ..plain }, -0.64),
        (CorrelationOptions { threshold: Some(0.9), ..plain }, 0.0),
    ];
    for (options, expected) in cases {
        assert!((weight(&rows, options) - expected).abs() < 1e-5, "{options:?}");
    }
}

#[test]
fn spearman_shares_tied_ranks() {
    let options = CorrelationOptions { correlation: Coefficient::Spearman, ..CorrelationOptions::default() };
    let rows = [[1.0, 0.0], [2.0, 5.0], [3.0, 5.0], [900.0, 6.0]];
    assert!((weight(&rows, options) - 0.9f32.sqrt()).abs() < 1e-6);
}

#[test]
fn constant_and_empty_signals_have_no_ties() {
    for other in [0.1, f64::NAN] {
        assert_eq!(weight(&[[1.0, other], [2.0, other], [4.0, other]], CorrelationOptions::default()), 0.0);
    }
}

#[test]
fn whitening_recovers_the_innovations_of_an_autoregression() {
    let mut generator = Seed(1).generator(0);
    let shocks: Vec<f64> = (0..4000).map(|_| generator.sample(StandardNormal)).collect();
    let mut signal = vec![0.0; shocks.len()];
    for t in 2..signal.len() {
        signal[t] = 1.2 * signal[t - 1] - 0.5 * signal[t - 2] + shocks[t];
    }
    signal[3999] = f64::NAN;
    whiten(&mut signal);
    let error = (8..3999).map(|t| (signal[t] - shocks[t]).powi(2)).sum::<f64>() / 3991.0;
    assert!(error < 0.01 && signal[3999].is_nan(), "{error}");
}

#[test]
fn batches_use_every_sample_and_are_alike_in_size() {
    let cases: [(&[usize], &[usize]); 7] = [
        (&[48, 48], &[6, 6]),
        (&[34, 34], &[5, 5]),
        (&[10, 10], &[2, 2]),
        (&[3, 3], &[1, 1]),
        (&[6, 48], &[1, 8]),
        (&[9, 48], &[2, 10]),
        (&[1, 48], &[0, 6]),
    ];
    cases.into_iter().for_each(|(sets, batches)| assert_eq!(batch_counts(sets), batches, "{sets:?}"));
}

#[test]
fn samples_with_the_same_values_are_ordered_whatever_the_rows_and_names() {
    let mut generator = Seed(2).generator(0);
    let mut normalised = || {
        let mut sample: Vec<f64> = (0..9).map(f64::from).collect();
        sample.shuffle(&mut generator);
        sample
    };
    let samples: Vec<Vec<f64>> = (0..30).map(|_| normalised()).collect();
    let turned: Vec<Vec<f64>> = samples.iter().rev().map(|row| row.iter().rev().copied().collect()).collect();
    let order = |rows: &[Vec<f64>]| canonical_order(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
    assert_eq!(order(&samples), order(&turned).into_iter().map(|row| 29 - row).collect::<Vec<_>>());
}

#[test]
fn confounds_are_fitted_within_blocks_and_around_gaps() {
    // Within either block the slope is 2, and the residuals are orthogonal to the covariate.
    let covariate = vec![-1.0, 0.0, 1.0, 9.0, 10.0, 11.0, 50.0];
    let mut signal = [-1.0, -2.0, 3.0, 98.0, 100.0, 102.0, f64::NAN];
    Confounds::new(vec![covariate.clone(), covariate], vec![0, 0, 0, 1, 1, 1, 1]).remove(&mut signal);
    let expected = [1.0, -2.0, 1.0, 100.0, 100.0, 100.0];
    assert!(
        signal.iter().zip(expected).all(|(own, right)| (own - right).abs() < 1e-9) && signal[6].is_nan(),
        "{signal:?}"
    );
}
