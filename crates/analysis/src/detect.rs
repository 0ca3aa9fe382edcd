//! The `detect` job.

use crate::changepoint::{DetectError, Detection, Detector};
use crate::embedding::{Embedder, Timeline};
use crate::input::Input;
use crate::{Outcome, Run};

/// Finds the change points. The settings in the result name the number of communities that was used.
pub fn detect(
    input: &Input,
    options: &Detector,
    run: &Run,
) -> Result<Outcome<Detector, Detection>, DetectError> {
    options.check(&input.series)?;
    let timeline = Timeline::new(input.series.layout(), options.period);
    let embedder = Embedder::new(&input.series, &timeline, options.k, run.seed.child("fit"));
    let detection = options.detect_embedded(&embedder, run)?;
    let k = options.k.or(Some(embedder.k()));
    Ok(Outcome::new(input, Detector { k, ..options.clone() }, run, detection))
}
