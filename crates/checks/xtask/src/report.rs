//! How a task fails, and how it reports a figure.

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn require(holds: bool, fault: &str) -> Result {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// Prints a share, and says whether it reaches its floor.
pub fn holds(what: &str, part: usize, all: usize, floor_percent: usize) -> bool {
    println!("{what}: {part} of {all} ({:.1}%), and the floor is {floor_percent}%", 100.0 * part as f64 / all as f64);
    all > 0 && 100 * part >= floor_percent * all
}

/// The geometric mean of each first number over its second. Where one is 0, both count one more.
pub fn mean_ratio(pairs: &[(f64, f64)]) -> f64 {
    let ratio = |&(a, b): &(f64, f64)| if a * b == 0.0 { (a + 1.0) / (b + 1.0) } else { a / b };
    (pairs.iter().map(|pair| ratio(pair).ln()).sum::<f64>() / pairs.len() as f64).exp()
}
