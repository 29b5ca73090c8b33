//! Refuses a function whose jumps carry so many values that the passes and the back end would outgrow their limits.
//! Each construct that a jump leaves may come to need a phi for all that the jump carries.

use hlslc_base::limits::{LIVE_CARRIES, NESTING};
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::opt as message;

use super::liveness::Liveness;
use crate::function::{Function, Value};
use crate::op::Op;

pub fn check_carries(function: &Function) -> Result<(), Box<Diagnostic>> {
    if function.operand_count() <= LIVE_CARRIES / NESTING {
        return Ok(());
    }
    let (liveness, mut total) = (Liveness::of(function), 0);
    let live_after = |marker| function.carried(marker).filter(|&value| liveness.is_live(value)).count();
    // Each open construct, with what an exit and a `continue` carry.
    let mut open = Vec::<(Value, [usize; 2])>::new();
    for value in function.values() {
        match function[value].op {
            Op::Loop => open.push((value, [live_after(function.end(value)), live_after(value)])),
            op if op.opens_construct() => open.push((value, [live_after(function.end(value)), 0])),
            Op::End => _ = open.pop(),
            op @ (Op::Exit | Op::Continue) => {
                let target = open.partition_point(|&(opener, _)| opener < function.operand(value, 0));
                total += open[target].1[usize::from(op == Op::Continue)] * (open.len() - target - 1).max(1);
                if total > LIVE_CARRIES {
                    return Err(Box::new(message::too_many_live_carries(function.location(value), LIVE_CARRIES)));
                }
            }
            _ => {}
        }
    }
    Ok(())
}
