//! The symbols of a library's functions and resources. DXC spells them as Microsoft's C++ does, and a linker matches them
//! as text.

use hlslc_base::Interner;
use hlslc_interface::Dimension;

use crate::templates::{Argument, Templates};
use crate::tree::{Direction, Function, Modifiers, Program, Storage, Symbols, Variable};
use crate::types::{Numeric, Object, ObjectKind, ScalarType, Shape, StructId, TypeId, TypeKind};

/// A digit stands for one of the first so many names, or types of parameters.
const REMEMBERED: usize = 10;

#[cold]
pub fn of_all(program: &Program, names: &Interner, templates: &Templates) -> Symbols {
    let speller = || Speller { program, names, templates, text: "\u{1}?".into(), seen: Vec::new() };
    let linked = program.functions.enumerate().filter(|(_, function)| !function.is_internal && !function.is_unbuilt);
    let is_resource = |it: &&Variable| {
        let object = program.types.object(program.types.innermost(it.ty).0);
        it.storage == Storage::Resource
            && object.is_some_and(|it| !matches!(it.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer))
    };
    let resources = program.variables.iter().filter(is_resource);
    Symbols {
        functions: linked.map(|(id, function)| (id, speller().function(function))).collect(),
        resources: resources.map(|variable| (variable.ordinal, speller().resource(variable))).collect(),
    }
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

    /// An array is spelt as a pointer to its first element.
    fn resource(mut self, variable: &Variable) -> String {
        let array = self.program.types.array(variable.ty);
        self.path(&self.names[variable.name]);
        self.text.push_str(if array.is_some() { "@3PA" } else { "@3" });
        self.ty(array.map_or(variable.ty, |array| array.element), "");
        self.text + "A"
    }

    fn object(&mut self, ty: TypeId, object: Object) {
        let spelling = ty.spelling(&self.program.types, self.names).to_string();
        let name = spelling.split('<').next().unwrap_or_default();
        let (has_element, has_number) = match object.kind {
            ObjectKind::Texture(dimension, _) => (true, Dimension::is_multisampled(dimension)),
            ObjectKind::StructuredBuffer(_) | ObjectKind::AppendBuffer | ObjectKind::ConsumeBuffer => (true, false),
            kind => (false, kind.takes_number()),
        };
        if !has_element && !has_number {
            self.text.push('U');
            return self.name(name);
        }
        let mut inner = self.template(name);
        if has_element {
            inner.ty(object.element, "");
        }
        if has_number {
            inner.text += &format!("$0{}", number(object.number.into()));
        }
        self.text.push('V');
        self.name(&inner.text);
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
            TypeKind::Object(_) => self.object(ty, types.object(ty).expect("it is an object")),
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
    fn template(&self, name: &str) -> Self {
        let mut inner = Self { text: "?$".into(), seen: Vec::new(), ..*self };
        inner.name(name);
        inner
    }

    fn instance(&self, template: &str, arguments: &[Argument]) -> String {
        let mut inner = self.template(template);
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
