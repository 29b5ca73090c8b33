//! Why rewriting ends: a rule may only make requests that measure less than the one that it is rewriting.

use hlslc_base::id::IdVec;

use crate::function::Value;
use crate::op::Op;

/// How deeply rules may invoke rules. The measure makes this finite; the cap makes it a constant.
const MOST_NESTED: usize = 8;
/// The most operands of an instruction that is rewritten: a four-lane `dot`.
const MOST_OPERANDS: usize = 8;

/// The operands' depths as a multiset, then the opcode's rank. This order has no infinite descent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Measure {
    /// Descending and padded with zeros, so that comparing arrays compares multisets.
    depths: [u32; MOST_OPERANDS],
    rank: u8,
}

#[derive(Clone, Copy)]
struct Request {
    op: Op,
    operands: [Option<Value>; MOST_OPERANDS],
}

pub(super) struct Measures {
    /// The longest chain of operands below each value, counting the value.
    depths: IdVec<Value, u32>,
    /// The requests that are being rewritten, outermost first.
    active: Vec<Request>,
}

impl Measures {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { depths: IdVec::with_capacity(capacity), active: Vec::with_capacity(MOST_NESTED) }
    }

    #[inline]
    pub fn record(&mut self, operands: &[Value]) {
        let deepest = operands.iter().fold(0, |deepest, &operand| deepest.max(self.depths[operand]));
        self.depths.push(deepest + 1);
    }

    /// Whether a request may be rewritten. If so, [`leave`](Self::leave) follows.
    #[inline]
    pub fn enter(&mut self, op: Op, operands: &[Value]) -> bool {
        if operands.len() > MOST_OPERANDS || self.active.len() == MOST_NESTED {
            return false;
        }
        let request = Request { op, operands: std::array::from_fn(|index| operands.get(index).copied()) };
        if let Some(outer) = self.active.last()
            && self.measure(&request) >= self.measure(outer)
        {
            debug_assert!(false, "a rule for {:?} requests a {op:?} that measures no less", outer.op);
            return false;
        }
        self.active.push(request);
        true
    }

    #[inline]
    pub fn leave(&mut self) {
        self.active.pop();
    }

    fn measure(&self, request: &Request) -> Measure {
        let mut depths = request.operands.map(|operand| operand.map_or(0, |operand| self.depths[operand]));
        depths.sort_unstable_by(|a, b| b.cmp(a));
        Measure { depths, rank: request.op.rank() }
    }
}
