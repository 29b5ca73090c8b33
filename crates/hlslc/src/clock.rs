//! The times that `--time-passes` shows.

use std::time::{Duration, Instant};

/// Does nothing until it is started, so a host without a clock can compile.
#[derive(Default)]
pub struct Clock {
    last: Option<Instant>,
    pub laps: Vec<(&'static str, Duration)>,
}

impl Clock {
    pub fn start(&mut self) {
        self.last = Some(Instant::now());
    }

    /// Charges the time since the last lap to a phase.
    pub fn lap(&mut self, phase: &'static str) {
        let Some(last) = self.last else { return };
        let time = last.elapsed();
        match self.laps.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += time,
            None => self.laps.push((phase, time)),
        }
        self.last = Some(last + time);
    }
}
