//! The symbols of a library's functions. DXC spells them as Microsoft's C++ does, and a linker matches them as text.

use hlslc_base::Interner;

use crate::templates::{Argument, Templates};
use crate::tree::{Direction, Function, FunctionId, Modifiers, Program, Variable};
use crate::types::{Numeric, ScalarType, Shape, StructId, TypeId, TypeKind};

/// A digit stands for one of the first so many names, or types of parameters.
const REMEMBERED: usize = 10;

#[cold]
pub fn of_all(program: &Program, names: &Interner, templates: &Templates) -> Vec<(FunctionId, String)> {
    let linked = program.functions.enumerate().filter(|(_, function)| !function.is_internal && !function.is_unbuilt);
    let speller = || Speller { program, names, templates, text: String::new(), seen: Vec::new() };
    linked.map(|(id, function)| (id, speller().function(function))).collect()
}

struct Speller<'a> {
    program: &'a Program,
    names: &'a Interner,
    templates: &'a Templates,
    text: String,
    seen: Vec<String>,
}

fn scalar(ty: ScalarType) -> &'static str {
    use ScalarType as S;
    match ty {
        S::Bool => "_N",
        S::Int | S::LiteralInt | S::LiteralInt64 => "H",
        S::Uint => "I",
        S::Int16 => "F",
        S::Uint16 => "G",
        S::Int64 => "_J",
        S::Uint64 => "_K",
        S::Float | S::LiteralFloat | S::LiteralFloat64 => "M",
        S::Double => "N",
        S::Half => "$halff@",
        S::Float16 => "$f16@",
        S::Min10Float | S::PromotedMin10Float => "$min10f@",
        S::Min16Float | S::PromotedMin16Float => "$min16f@",
        S::Min12Int | S::PromotedMin12Int => "$min12i@",
        S::Min16Int | S::PromotedMin16Int => "$min16i@",
        S::Min16Uint | S::PromotedMin16Uint => "$min16ui@",
        S::PackedInt8 => "$i8_4pk@",
        S::PackedUint8 => "$ui8_4pk@",
    }
}

/// One to ten are the digits. Any other has a letter for each four bits.
fn number(value: i64) -> String {
    let (sign, size) = (if value < 0 { "?" } else { "" }, value.unsigned_abs());
    if let 1..=10 = size {
        return format!("{sign}{}", size - 1);
    }
    let letter = |digit: char| char::from(b'A' + digit.to_digit(16).expect("it is hexadecimal") as u8);
    format!("{sign}{}@", format!("{size:x}").chars().map(letter).collect::<String>())
}

impl Speller<'_> {
    fn function(mut self, function: &Function) -> String {
        self.text.push_str("\u{1}?");
        self.path(&self.names[function.name]);
        function.owner.into_iter().for_each(|owner| self.scope(owner));
        self.text.push_str(match function.owner {
            None => "@YA",
            Some(_) if function.has_this => "@QAA",
            Some(_) => "@SA",
        });
        let result = function.return_type;
        match self.program.types.kind(result) {
            TypeKind::Array(_) => self.text.push_str("$$B"),
            TypeKind::Void => {}
            TypeKind::Numeric(Numeric { shape: Shape::Scalar, .. }) if !result.is_enum() => {}
            _ => self.text.push_str("?A"),
        }
        self.ty(result, "");
        let (parameters, mut earlier) = (self.program.written_parameters(function), Vec::new());
        parameters.iter().for_each(|&id| self.parameter(&self.program[id], &mut earlier));
        self.text + if parameters.is_empty() { "XZ" } else { "@Z" }
    }

    fn parameter(&mut self, parameter: &Variable, earlier: &mut Vec<(TypeId, &str)>) {
        let passes_out = parameter.modifiers.direction() != Direction::In;
        let is_array = self.program.types.array(parameter.ty).is_some();
        let qualifier = match passes_out {
            true => "$$CA",
            false if is_array && parameter.modifiers.contains(Modifiers::CONST) => "$$CB",
            false => "",
        };
        if let Some(position) = earlier.iter().position(|&it| it == (parameter.ty, qualifier)) {
            return self.text += &position.to_string();
        }
        let start = self.text.len();
        if passes_out && parameter.ty.numeric().is_some() {
            self.text.push_str("AIA");
        }
        self.ty(parameter.ty, qualifier);
        if self.text.len() > start + 1 && earlier.len() < REMEMBERED {
            earlier.push((parameter.ty, qualifier));
        }
    }

    /// `qualifier` is that of an array's elements.
    fn ty(&mut self, ty: TypeId, qualifier: &str) {
        let types = &self.program.types;
        match types.kind(ty) {
            _ if let Some(enumeration) = ty.enum_number() => {
                self.text.push_str("W4");
                self.path(types.enums[enumeration].map_or("<unnamed>", |name| &self.names[name]));
            }
            TypeKind::Void => return self.text.push('X'),
            TypeKind::Numeric(Numeric { scalar: element, shape: Shape::Scalar }) => {
                return self.text += scalar(element);
            }
            TypeKind::Numeric(Numeric { scalar: element, shape }) => {
                let rows = if shape.is_matrix() { format!("$0{}", number(shape.rows().into())) } else { String::new() };
                let template = if shape.is_matrix() { "matrix" } else { "vector" };
                self.text.push('V');
                self.name(&format!("?${template}@{}{rows}$0{}", scalar(element), number(shape.columns().into())));
            }
            TypeKind::Array(_) => {
                let arrays: Vec<_> =
                    std::iter::successors(types.array(ty), |array| types.array(array.element)).collect();
                self.text += &format!("Y{}", number(arrays.len() as i64));
                self.text.extend(arrays.iter().map(|array| number(array.length.into())));
                self.text += qualifier;
                return self.ty(types.innermost(ty).0, "");
            }
            TypeKind::Struct(id) | TypeKind::Interface(id) => {
                self.text.push(if types.structs[id].is_class { 'V' } else { 'U' });
                self.scope(id);
            }
            // No function that passes one is linked, so it need only differ from others.
            TypeKind::Object(_) => self.name(&format!("V{}", ty.spelling(types, self.names))),
        }
        self.text.push('@');
    }

    /// A struct's name, and then those of all around it.
    fn scope(&mut self, id: StructId) {
        let declared = &self.program.types.structs[id];
        let full = declared.name.map_or("<unnamed>", |name| &self.names[name]);
        match self.templates.origins.get(&id) {
            Some(origin) => {
                let (spaces, own) = full.rsplit_once("::").unwrap_or(("", full));
                let instance = self.instance(own, &origin.arguments);
                self.name(&instance);
                self.path(spaces);
            }
            None => self.path(full),
        }
        declared.outer.into_iter().for_each(|outer| self.scope(outer));
    }

    /// The arguments of a template remember names of their own.
    fn instance(&self, template: &str, arguments: &[Argument]) -> String {
        let mut inner = Speller { text: "?$".into(), seen: Vec::new(), ..*self };
        inner.name(template);
        for &argument in arguments {
            match argument {
                Argument::Type { ty, .. } => inner.ty(ty, ""),
                Argument::Value(value, _) => inner.text += &format!("$0{}", number(value)),
                Argument::Template(_) => inner.text.push_str("$$Y"),
            }
        }
        inner.text
    }

    /// A name with its namespaces, innermost first.
    fn path(&mut self, qualified: &str) {
        qualified.rsplit("::").filter(|part| !part.is_empty()).for_each(|part| self.name(part));
    }

    fn name(&mut self, name: &str) {
        if let Some(position) = self.seen.iter().position(|it| it == name) {
            return self.text += &position.to_string();
        }
        self.text.extend([name, "@"]);
        if self.seen.len() < REMEMBERED {
            self.seen.push(name.into());
        }
    }
}
