//! What the roots of lvalues stand for, while one body is walked.

use hlslc_sema::tree::Program;

use super::linkage::Linkage;
use super::overrun::GuardedTrip;
use super::root::Lvalue;
use super::variables::Variables;
use crate::entry::Ports;
use crate::plan::Indexings;

pub struct Store {
    pub variables: Variables,
    pub ports: Ports,
    pub linkage: Linkage,
    /// The parts of each constructor that is stored to.
    pub constructed: Vec<Vec<Lvalue>>,
    /// The innermost trip that is being unrolled with nothing yet to say how many there can be.
    pub trip: Option<GuardedTrip>,
    pub indexings: Indexings,
}

impl Store {
    pub fn new(program: &Program, ports: Ports, linkage: Linkage) -> Self {
        let variables = Variables::new(program.variables.len());
        Self { variables, ports, linkage, constructed: Vec::new(), trip: None, indexings: Indexings::default() }
    }
}
