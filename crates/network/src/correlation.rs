//! Correlation networks from measurements.

use serde::{Deserialize, Serialize};

/// How two signals are compared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Coefficient {
    /// By their values
    #[default]
    Pearson,
    /// By their ranks
    Spearman,
}

/// How measurements become weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct CorrelationOptions {
    /// The correlation coefficient for --samples
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "KIND", default_value_t))]
    pub correlation: Coefficient,
    /// Drop weights smaller than this in size
    #[cfg_attr(feature = "clap", arg(long, value_name = "R"))]
    pub threshold: Option<f32>,
    /// Replace each correlation by Fisher's z
    #[cfg_attr(feature = "clap", arg(long))]
    pub fisher: bool,
    /// Drop the sign of each weight
    #[cfg_attr(feature = "clap", arg(long))]
    pub absolute: bool,
    /// Raise the size of each weight to this soft power, keeping its sign
    #[cfg_attr(feature = "clap", arg(long, value_name = "BETA"))]
    pub power: Option<f32>,
}

/// Fisher's z is infinite at ±1; this bound gives about ±5.
const LARGEST_CORRELATION: f32 = 0.9999;

impl CorrelationOptions {
    /// Whether `transform` does anything.
    pub fn changes_weights(&self) -> bool {
        self.threshold.is_some() || self.fisher || self.absolute || self.power.is_some()
    }

    /// Applies the threshold, Fisher's z, the absolute value and the power, in that order.
    pub fn transform(&self, weight: f32) -> f32 {
        let mut size = weight.abs();
        if size == 0.0 || self.threshold.is_some_and(|threshold| size < threshold) {
            return 0.0;
        }
        if self.fisher {
            size = size.min(LARGEST_CORRELATION).atanh();
        }
        if let Some(power) = self.power {
            size = size.powf(power);
        }
        if self.absolute { size } else { size.copysign(weight) }
    }
}
