//! Gives back the lanes that folding took from a vector operation. In `v * float2(1, 3) + float2(2, 0)` one lane has
//! become a sum and the other a product, and with a 1 and a 0 put back they are one `mad` again.

use arrayvec::ArrayVec;

use super::families::Families;
use super::schedule::Schedule;
use crate::code::{Argument, Code, InstructionId, Kind, Modifier, Role, Source, WIDTH};
use crate::machine::{Class, Machine};

const ONE: u32 = 1f32.to_bits();
/// Adding this changes nothing, not even the sign of a zero.
const NEGATIVE_ZERO: u32 = (-0f32).to_bits();

fn is_literal(argument: &Argument) -> bool {
    matches!(argument.lanes[0], Source::Literal(_))
}

fn literals(bits: u32, count: usize) -> Argument {
    Argument::new(Role::Lanewise, std::iter::repeat_n(Source::Literal(bits), count))
}

type Mad = [Argument; 3];

/// The ways to write a sum or a product as a `mad` whose literals are where `partner` has its own.
pub(super) fn as_mad<M: Machine>(code: &Code<M>, id: InstructionId, partner: InstructionId) -> ArrayVec<Mad, 2> {
    let instruction = &code.instructions[id];
    let (Class::Mad, [a, b], [_, factor, addend]) =
        (code.instructions[partner].class(), code.arguments_of(id), code.arguments_of(partner))
    else {
        return ArrayVec::new();
    };
    let lanes = instruction.results.len();
    match instruction.class() {
        _ if M::properties(instruction.operation).is_precise => ArrayVec::new(),
        Class::Mul if is_literal(addend) => {
            ArrayVec::from_iter([[a.clone(), b.clone(), literals(NEGATIVE_ZERO, lanes)]])
        }
        Class::Add if is_literal(factor) => {
            [(a, b), (b, a)].map(|(a, b)| [a.clone(), literals(ONE, lanes), b.clone()]).into()
        }
        _ => ArrayVec::new(),
    }
}

/// The literal operands under which an instruction passes its first one through.
fn identity(class: Class) -> &'static [u32] {
    match class {
        Class::Add => &[NEGATIVE_ZERO],
        Class::Mul => &[ONE],
        Class::Mad => &[ONE, NEGATIVE_ZERO],
        Class::IntegerAdd => &[0],
        _ => &[],
    }
}

/// Lets `pack` compute every lane of one argument of `user`, if the lanes that it lacks are beside its own operand.
pub(super) fn pass_through<M: Machine>(
    code: &mut Code<M>,
    schedule: &mut Schedule,
    families: &mut Families,
    pack: InstructionId,
    (user, index): (InstructionId, usize),
) {
    let (instruction, arguments) = (&code.instructions[pack], code.arguments_of(pack));
    let identity = identity(instruction.class());
    let properties = M::properties(instruction.operation);
    let is_plain = instruction.kind == Kind::Packable
        && !instruction.is_minimum_precision
        && !properties.modifies_results
        && !properties.is_precise;
    if identity.is_empty() || !is_plain || !arguments[1..].iter().all(is_literal) {
        return;
    }
    // Float arithmetic flushes an integer that looks like a denormal.
    if instruction.class() != Class::IntegerAdd && !code.instructions[user].reads_floats(index) {
        return;
    }
    let (own, first) = (arguments[0].lanes[0], instruction.results[0].scalar);
    let lanes = code.arguments_of(user)[index].lanes.clone();
    let lacking: ArrayVec<usize, WIDTH> =
        (0..lanes.len()).filter(|&at| lanes[at].scalar().is_none_or(|it| schedule.definer(it) != pack)).collect();
    let is_beside = |&at: &usize| {
        own.modifier() == Modifier::None && own.goes_with(lanes[at], |a, b| schedule.definer(a) == schedule.definer(b))
    };
    let passes =
        |lane: &usize| arguments[1..].iter().zip(identity).all(|(it, &bits)| it.lanes[*lane] == Source::Literal(bits));
    let passed =
        |source: Source| (0..instruction.results.len()).filter(passes).find(|&it| arguments[0].lanes[it] == source);
    let known: ArrayVec<_, WIDTH> =
        lacking.iter().map(|&at| passed(lanes[at]).map(|it| instruction.results[it].scalar)).collect();
    if instruction.results.len() + known.iter().filter(|it| it.is_none()).count() > WIDTH
        || lanes.iter().any(|lane| lane.modifier() != Modifier::None)
        || !lacking.iter().all(is_beside)
    {
        return;
    }
    for (at, known) in lacking.into_iter().zip(known) {
        if let Some(result) = known {
            code.arguments_mut(user)[index].lanes[at] = result.into();
            schedule.add_read(result, user);
            continue;
        }
        let result = code.new_scalars(1);
        code.instructions[pack].results.push(result.into());
        let sources = [lanes[at]].into_iter().chain(identity.iter().map(|&bits| Source::Literal(bits)));
        code.arguments_mut(pack).iter_mut().zip(sources).for_each(|(argument, source)| argument.lanes.push(source));
        code.arguments_mut(user)[index].lanes[at] = result.into();
        schedule.interpose(lanes[at].scalar(), pack, result, user);
        families.add(result, first);
    }
}
