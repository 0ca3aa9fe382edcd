//! The progress bar.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use blockshift::resample::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Quick runs show no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// A callback that draws on standard error, if that is a terminal, and clears up when dropped.
pub fn bar() -> impl Fn(Progress<'_>) -> ControlFlow<()> + Send + Sync {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let start = Instant::now();
    move |progress| {
        if start.elapsed() > PATIENCE {
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            bar.set_message(progress.stage.to_owned());
        }
        ControlFlow::Continue(())
    }
}
