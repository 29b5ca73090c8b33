//! A measure of work that no clock disturbs, for the tests that hold the compiler to linear growth.
//!
//! Every stage keeps its nodes in the tables of [`id`](crate::id), so each read of one counts as a step. Without the
//! `count-work` feature, which only tests turn on, there is no counter.

#[cfg(feature = "count-work")]
thread_local! {
    static STEPS: std::cell::Cell<u64> = const { std::cell::Cell::new(0) };
}

#[inline(always)]
pub fn count() {
    #[cfg(feature = "count-work")]
    STEPS.set(STEPS.get() + 1);
}

/// The steps that `work` takes.
#[cfg(feature = "count-work")]
pub fn measure(work: impl FnOnce()) -> u64 {
    let before = STEPS.get();
    work();
    STEPS.get() - before
}
