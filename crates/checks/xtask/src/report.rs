//! How a task fails, and how it reports a figure.

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn require(holds: bool, fault: &str) -> Result {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// How many of some checks have passed.
#[derive(Default)]
pub struct Share {
    passed: usize,
    all: usize,
}

impl Share {
    /// Prints the fault, if there is one.
    pub fn add(&mut self, name: &str, fault: Option<String>) {
        self.all += 1;
        match fault {
            Some(fault) => println!("{name}: {fault}"),
            None => self.passed += 1,
        }
    }

    /// Prints the share, and says whether it reaches its floor.
    pub fn holds(self, what: &str, floor_percent: usize) -> bool {
        let Self { passed, all } = self;
        let percent = 100.0 * passed as f64 / all as f64;
        println!("{what}: {passed} of {all} ({percent:.1}%), and the floor is {floor_percent}%");
        all > 0 && 100 * passed >= floor_percent * all
    }
}

/// The geometric mean of each first number over its second. Where one is 0, both count one more.
pub fn mean_ratio(pairs: &[(f64, f64)]) -> f64 {
    let ratio = |&(a, b): &(f64, f64)| if a * b == 0.0 { (a + 1.0) / (b + 1.0) } else { a / b };
    (pairs.iter().map(|pair| ratio(pair).ln()).sum::<f64>() / pairs.len() as f64).exp()
}
