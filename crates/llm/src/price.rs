use crate::Usage;

/// What a model charges, in US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Price {
    /// For input that no cache served.
    pub input: f64,
    /// For input that a cache served.
    pub cached: f64,
    /// For input that is written to a cache.
    pub cache_write: f64,
    /// For output, reasoning included.
    pub output: f64,
}

impl Price {
    /// The prices of uncached input, cached input and output.
    pub const fn per_million(input: f64, cached: f64, output: f64) -> Self {
        Self { input, cached, cache_write: input, output }
    }

    /// Sets the price of input that is written to a cache. By default it is that of other input.
    #[must_use]
    pub const fn with_cache_write(self, cache_write: f64) -> Self {
        Self { cache_write, ..self }
    }

    /// What `usage` costs, in US dollars.
    pub fn of(&self, usage: &Usage) -> f64 {
        let plain = usage.uncached().saturating_sub(usage.cache_written);
        let millionths = plain as f64 * self.input
            + usage.cached as f64 * self.cached
            + usage.cache_written as f64 * self.cache_write
            + usage.output as f64 * self.output;
        millionths / 1e6
    }
}
