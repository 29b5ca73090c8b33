//! Compares two effects: their buffers, parameters, annotations, techniques and states, and every shader in them.

mod numbers;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use hlslc_fx::states::StateType;
use hlslc_fx::{
    Assignment, Buffer, Effect, Group, Index, Kind, NumberType, Parameter, Pass, Shader, Source, Technique, Type, Value,
};

use self::numbers::{Wanted, are_close, number};
use crate::interface::{Compared, same};
use crate::shaders::{LEAST_TRIALS, Verdict, compare_shaders};
use crate::trial::{Landmarks, Trial};

/// Compares two shaders or two effects. The first is the reference: where its result is undefined, the second is free.
pub fn compare(first: &[u8], second: &[u8]) -> Verdict {
    match [first, second].map(Effect::read) {
        [None, None] => compare_shaders(first, second),
        [Some(Ok(first)), Some(Ok(second))] => compare_effects([&first, &second]),
        [Some(Err(error)), _] => Verdict::Unknown(format!("the first effect: {error}")),
        [_, Some(Err(error))] => Verdict::Unknown(format!("the second effect: {error}")),
        _ => Verdict::Unknown("only one of them is an effect".into()),
    }
}

fn compare_effects(effects: [&Effect; 2]) -> Verdict {
    let mut comparison = Comparison { effects, trials: 0, arms: (0, 0), doubt: None, seen: BTreeSet::new() };
    match (comparison.effect(), comparison.doubt) {
        (Err(how), _) => Verdict::Different(how),
        (_, Some(why)) => Verdict::Unknown(why),
        _ => Verdict::Same { trials: comparison.trials, arms: comparison.arms },
    }
}

struct Comparison<'a> {
    effects: [&'a Effect; 2],
    trials: u32,
    arms: (usize, usize),
    /// Why some pair of shaders could not be compared.
    doubt: Option<String>,
    /// Passes often repeat a shader.
    seen: BTreeSet<[&'a [u8]; 2]>,
}

impl<'a> Comparison<'a> {
    /// Two lists of named things, which applications also look up by position.
    fn each<T>(
        &mut self,
        what: &str,
        [first, second]: [&'a Vec<T>; 2],
        name: fn(&T) -> &str,
        compare: impl Fn(&mut Self, [&'a T; 2]) -> Compared,
    ) -> Compared {
        for at in 0..first.len().max(second.len()) {
            let [a, b] =
                [first, second].map(|all| all.get(at).map_or("missing".into(), |it| format!("'{}'", name(it))));
            if a != b {
                return Err(format!("{what} {at} is {a} in the first and {b} in the second"));
            }
            let had_doubt = self.doubt.is_some();
            let place = |text: String| if name(&first[at]).is_empty() { text } else { format!("{what} {a}: {text}") };
            compare(self, [&first[at], &second[at]]).map_err(place)?;
            self.doubt = self.doubt.take().map(|why| if had_doubt { why } else { place(why) });
        }
        Ok(())
    }

    fn effect(&mut self) -> Compared {
        let effects = self.effects;
        same("the version", effects[0].model, effects[1].model)?;
        self.each("buffer", effects.map(|it| &it.buffers), |it| &it.name, Self::buffer)?;
        self.each("parameter", effects.map(|it| &it.parameters), |it| &it.name, Self::parameter)?;
        self.each("group", effects.map(|it| &it.groups), |it| &it.name, Self::group)
    }

    fn buffer(&mut self, [a, b]: [&'a Buffer; 2]) -> Compared {
        same("the size", a.size, b.size)?;
        same("the register", a.register, b.register)?;
        same("being a tbuffer", a.is_texture, b.is_texture)?;
        same("being shared", a.is_shared, b.is_shared)?;
        self.annotations([&a.annotations, &b.annotations])
    }

    fn group(&mut self, groups: [&'a Group; 2]) -> Compared {
        self.annotations(groups.map(|it| &it.annotations))?;
        self.each("technique", groups.map(|it| &it.techniques), |it| &it.name, Self::technique)
    }

    fn technique(&mut self, techniques: [&'a Technique; 2]) -> Compared {
        self.annotations(techniques.map(|it| &it.annotations))?;
        self.each("pass", techniques.map(|it| &it.passes), |it| &it.name, Self::pass)
    }

    fn pass(&mut self, passes: [&'a Pass; 2]) -> Compared {
        self.annotations(passes.map(|it| &it.annotations))?;
        self.states(passes.map(|it| &it.states))
    }

    fn annotations(&mut self, annotations: [&'a Vec<Parameter>; 2]) -> Compared {
        self.each("annotation", annotations, |it| &it.name, Self::parameter)
    }

    fn parameter(&mut self, [a, b]: [&'a Parameter; 2]) -> Compared {
        compare_types([&a.ty, &b.ty])?;
        same("the semantic", &a.semantic, &b.semantic)?;
        same("being shared", a.is_shared, b.is_shared)?;
        same("the place", a.place, b.place)?;
        self.annotations([&a.annotations, &b.annotations])?;
        let words = [a, b].map(|it| if let Value::Numbers(words) = &it.value { &words[..] } else { &[] });
        for at in 0..words[0].len().max(words[1].len()) {
            let scalar = a.ty.scalar_at(at as u32);
            let [first, second] = words.map(|words| number(scalar, words.get(at).copied().unwrap_or(0)));
            if !are_close(scalar, first, second) {
                same(&format!("number {at} of the default"), first, second)?;
            }
        }
        let objects = [a, b].map(|it| it.value.objects());
        (0..objects[0].len().max(objects[1].len()))
            .try_for_each(|at| self.source(objects.map(|all| all.get(at).unwrap_or(&Source::Null)), Wanted::ANY))
    }

    /// Their order does not matter, but that the last assignment to a state counts.
    fn states(&mut self, states: [&'a Vec<Assignment>; 2]) -> Compared {
        let [first, second] =
            states.map(|all| all.iter().map(|it| ((it.state.number, it.index), it)).collect::<BTreeMap<_, _>>());
        let only_second = second.iter().filter(|(key, _)| !first.contains_key(key));
        for (key, Assignment { state, index, .. }) in first.iter().chain(only_second) {
            let name = if state.indexes > 1 { format!("{}[{index}]", state.name) } else { state.name.into() };
            let a = first.get(key).ok_or_else(|| format!("only the second sets {name}"))?;
            let b = second.get(key).ok_or_else(|| format!("only the first sets {name}"))?;
            let wanted = match state.ty {
                StateType::Numbers(scalar, count) => Wanted(scalar, count as usize),
                StateType::Registers(scalar) => Wanted(scalar, usize::MAX),
                // The device takes one word, however many the effect stores.
                StateType::Colour if matches!(a.source, Source::Constant(_)) => Wanted(NumberType::Uint, 1),
                StateType::Colour | StateType::Object(_) => Wanted::ANY,
            };
            self.source([&a.source, &b.source], wanted).map_err(|how| format!("{name}: {how}"))?;
        }
        Ok(())
    }

    fn source(&mut self, sources: [&'a Source; 2], wanted: Wanted) -> Compared {
        match sources {
            [Source::Shader(first), Source::Shader(second)] => self.shader([first, second]),
            [Source::States(first), Source::States(second)] => self.states([first, second]),
            [Source::Element(first, a), Source::Element(second, b)] => {
                same("the array", first, second)?;
                let indexes = [a, b].map(|index| match index {
                    &Index::Constant(index) => Source::Constant(vec![(NumberType::Uint, index)]),
                    Index::Variable(name) => Source::Variable(name.clone()),
                    Index::Expression(preshader) => Source::Expression(preshader.clone()),
                });
                self.numbers(indexes.each_ref(), Wanted(NumberType::Uint, 1))
                    .map_err(|how| format!("in the index, {how}"))
            }
            _ => self.numbers(sources, wanted),
        }
    }

    fn numbers(&self, sources: [&Source; 2], wanted: Wanted) -> Compared {
        let [first, second] = sources;
        if first == second {
            return Ok(());
        }
        let landmarks = Landmarks::plain();
        for trial in (0..LEAST_TRIALS).map(|number| Trial::new(number, &landmarks)) {
            let compare = |trial: &Trial<'_>| numbers::compare(self.effects, sources, wanted, trial);
            let no_numbers = || format!("the value is {first} in the first and {second} in the second");
            if let Err([first, second]) = compare(&trial).ok_or_else(no_numbers)?
                && compare(&Trial { uses_series: true, ..trial }) != Some(Ok(()))
            {
                same("the value", first, second)?;
            }
        }
        Ok(())
    }

    fn shader(&mut self, [a, b]: [&'a Shader; 2]) -> Compared {
        same("the stream output", (&a.streams, a.rasterized_stream), (&b.streams, b.rasterized_stream))?;
        same("the list of class instances", &a.instances, &b.instances)?;
        if a.bytecode == b.bytecode || !self.seen.insert([&a.bytecode, &b.bytecode]) {
            return Ok(());
        }
        match compare_shaders(&a.bytecode, &b.bytecode) {
            Verdict::Same { trials, arms } => {
                (self.trials, self.arms) = (self.trials + trials, (self.arms.0 + arms.0, self.arms.1 + arms.1));
            }
            Verdict::Different(how) => return Err(how),
            Verdict::Unknown(why) => _ = self.doubt.get_or_insert(why),
        }
        Ok(())
    }
}

fn compare_types([a, b]: [&Type; 2]) -> Compared {
    same("the length of the array", a.elements, b.elements)?;
    same("the size and stride", (a.size, a.stride), (b.size, b.stride))?;
    same("the name of the type", &a.name, &b.name)?;
    let [Kind::Struct { members: first, .. }, Kind::Struct { members: second, .. }] = [&a.kind, &b.kind] else {
        return same("the type", &a.kind, &b.kind);
    };
    same("the list of bases", bases(a), bases(b))?;
    same("the number of members", first.len(), second.len())?;
    first.iter().zip(second).try_for_each(|(a, b)| {
        same("a member", (&a.name, &a.semantic, a.offset), (&b.name, &b.semantic, b.offset))?;
        compare_types([&a.ty, &b.ty]).map_err(|how| format!("member '{}': {how}", a.name))
    })
}

fn bases(ty: &Type) -> Vec<&str> {
    let Kind::Struct { base, interfaces, .. } = &ty.kind else { return Vec::new() };
    base.as_deref().into_iter().chain(interfaces).map(|it| it.name.as_str()).collect()
}
