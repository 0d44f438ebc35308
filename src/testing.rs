//! What unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, with nothing written to the source tree.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}
