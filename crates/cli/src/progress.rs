//! Progress and the time left, on standard error.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use blockshift::resample::Progress;
use blockshift_frontend::Forecast;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::mentions::with_flags;
use crate::output::remark;

/// Quick runs show no bar.
const PATIENCE: Duration = Duration::from_millis(500);
/// A log gets a line at this time, and again whenever the run's length has doubled.
const FIRST_LINE: Duration = Duration::from_secs(10);

struct Display {
    bar: ProgressBar,
    start: Instant,
    forecast: Forecast,
    next_line: Duration,
    has_warned: bool,
    shortcut: Option<&'static str>,
}

impl Display {
    fn show(&mut self, progress: Progress<'_>) {
        let now = self.start.elapsed();
        let outlook = self.forecast.update(now, progress);
        if now < PATIENCE {
            return;
        }
        if let Some(warning) =
            outlook.filter(|_| !self.has_warned).and_then(|outlook| outlook.warning(self.shortcut))
        {
            self.bar.suspend(|| remark(&format!("note: {}", with_flags(&warning))));
            self.has_warned = true;
        }
        if !self.bar.is_hidden() {
            self.bar.set_length(progress.total);
            self.bar.set_position(progress.done);
            self.bar.set_prefix(progress.stage.to_owned());
            self.bar.set_message(outlook.map(|outlook| outlook.describe()).unwrap_or_default());
        } else if let Some(outlook) = outlook.filter(|_| now >= self.next_line) {
            remark(&format!("progress: {}", outlook.describe()));
            self.next_line = 2 * now;
        }
    }
}

/// A callback that draws a bar on a terminal, and clears it when dropped; elsewhere it writes a line now and
/// then. The `shortcut` is what the job can do to be much quicker, as in "use `method=scan`".
pub fn bar(shortcut: Option<&'static str>) -> impl Fn(Progress<'_>) -> ControlFlow<()> + Send + Sync {
    let style =
        ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let (start, forecast) = (Instant::now(), Forecast::default());
    let display =
        Mutex::new(Display { bar, start, forecast, next_line: FIRST_LINE, has_warned: false, shortcut });
    move |progress| {
        // A worker never waits to report.
        if let Ok(mut display) = display.try_lock() {
            display.show(progress);
        }
        ControlFlow::Continue(())
    }
}
