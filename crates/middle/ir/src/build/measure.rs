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
    count: usize,
    operands: [Value; MOST_OPERANDS],
}

pub(super) struct Measures {
    /// The longest chain of operands below each value, counting the value.
    depths: IdVec<Value, u32>,
    /// The first `nested` are being rewritten, outermost first.
    active: [Request; MOST_NESTED],
    nested: usize,
}

impl Measures {
    pub fn with_capacity(capacity: usize) -> Self {
        let none = Request { op: Op::Nop, count: 0, operands: [Value::new(0); MOST_OPERANDS] };
        Self { depths: IdVec::with_capacity(capacity), active: [none; MOST_NESTED], nested: 0 }
    }

    #[inline]
    pub fn record(&mut self, operands: &[Value]) {
        let deepest = operands.iter().fold(0, |deepest, &operand| deepest.max(self.depths[operand]));
        self.depths.push(deepest + 1);
    }

    /// Measures a value as if it had no operands.
    pub fn make_leaf(&mut self, value: Value) {
        self.depths[value] = 1;
    }

    /// Whether a request may be rewritten. If so, [`leave`](Self::leave) follows.
    #[inline]
    pub fn enter(&mut self, op: Op, operands: &[Value]) -> bool {
        if operands.len() > MOST_OPERANDS || self.nested == MOST_NESTED {
            return false;
        }
        if let Some(outer) = self.active[..self.nested].last()
            && self.measure(op, operands) >= self.measure(outer.op, &outer.operands[..outer.count])
        {
            debug_assert!(false, "a rule for {:?} requests a {op:?} that measures no less", outer.op);
            return false;
        }
        let request = &mut self.active[self.nested];
        (request.op, request.count) = (op, operands.len());
        // With the length known, the commonest copies need no call.
        match *operands {
            [a] => request.operands[0] = a,
            [a, b] => (request.operands[0], request.operands[1]) = (a, b),
            _ => request.operands[..operands.len()].copy_from_slice(operands),
        }
        self.nested += 1;
        true
    }

    #[inline]
    pub fn leave(&mut self) {
        self.nested -= 1;
    }

    fn measure(&self, op: Op, operands: &[Value]) -> Measure {
        let mut depths = std::array::from_fn(|index| operands.get(index).map_or(0, |&operand| self.depths[operand]));
        depths[..operands.len()].sort_unstable_by(|a: &u32, b| b.cmp(a));
        Measure { depths, rank: op.rank() }
    }
}
