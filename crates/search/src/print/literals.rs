//! Writes literals.

use super::{Context, Printer};
use crate::catalogue::{Shape, is_std};
use crate::plan::{Expr, Form, MAX_ITEMS};
use crate::run::text_of;
use aplomb_interp::scalar::Numeric;
use aplomb_ir::{AdtKind, Ty, TyKind, source_identifier};

/// A repetition of more characters is written with `repeat`, unless it must be a constant.
const SHORT_TEXT: u64 = 24;

impl Printer<'_> {
    pub(super) fn literal(&mut self, expr: &Expr, context: Context) -> String {
        let inside = Context { coerces: false, is_changed: false, ..context };
        match (expr.form, &self.catalogue[expr.ty].shape) {
            (Form::Scalar(word), &Shape::Scalar(numeric)) => self.scalar(expr.ty, numeric, word),
            (Form::Record(variant), _) => self.record(expr, variant, inside),
            (Form::Repeat(0), _) => "[]".into(),
            (Form::Repeat(count @ 2..), _) => {
                let usize = Numeric::Unsigned(self.catalogue.program.pointer_bits as u8);
                let (item, count) = (self.expr(&expr.parts[0], inside), self.scalar(Ty::USIZE, usize, count.into()));
                let is_copy = self.catalogue.is_copy(expr.parts[0].ty);
                if is_copy { format!("[{item}; {count}]") } else { format!("[const {{ {item} }}; {count}]") }
            }
            _ => format!("[{}]", self.list(&expr.parts, inside).join(", ")),
        }
    }

    fn list(&mut self, parts: &[Expr], context: Context) -> Vec<String> {
        parts.iter().map(|part| self.expr(part, context)).collect()
    }

    pub(super) fn pointer(&mut self, pointer: &Expr, context: Context) -> String {
        let content = &pointer.parts[0];
        let is_box = self.catalogue.reference(pointer.ty).is_none();
        let (sign, whole) = (self.borrow_sign(pointer.ty), if context.coerces { "" } else { "[..]" });
        let is_long = matches!(content.form, Form::Repeat(count) if count > MAX_ITEMS);
        if content.ty == Ty::STR {
            let text = match content.form {
                Form::Repeat(count) if is_long || count > SHORT_TEXT && !context.lasts && context.coerces => {
                    format!("{:?}.repeat({count})", text_of(&Expr { form: Form::Items, ..content.clone() }))
                }
                _ if !self.catalogue.is_copy(pointer.ty) => format!("String::from({:?})", text_of(content)),
                _ => return format!("{:?}", text_of(content)),
            };
            return if is_box { format!("{text}.into_boxed_str()") } else { format!("{sign}{text}[..]") };
        }
        let is_changed = !is_box && !self.catalogue.is_copy(pointer.ty);
        let text = self.expr(content, Context { coerces: false, is_changed, ..context });
        match (is_box, self.catalogue.is_unsized(content.ty)) {
            (true, true) => format!("{}.into_boxed_slice()", self.as_vector(content, text)),
            (true, false) => format!("Box::new({text})"),
            (false, true) if is_long && content.parts[0].word().is_some() => format!("{sign}vec!{text}{whole}"),
            (false, true) => format!("{sign}{text}{whole}"),
            (false, false) => format!("{sign}{text}"),
        }
    }

    /// `vec![item; n]` needs `Clone`, where an array does not.
    fn as_vector(&self, sequence: &Expr, text: String) -> String {
        let needs_array = sequence.form != Form::Items && !self.catalogue.is_copy(sequence.parts[0].ty);
        if needs_array { format!("Vec::from({text})") } else { format!("vec!{text}") }
    }

    /// `vec![..]`, if the call makes a `Vec` of a literal boxed slice.
    pub(super) fn vector(&mut self, call: &Expr, context: Context) -> Option<String> {
        let sequence = self.vector_items(call)?;
        let text = self.expr(sequence, context);
        Some(self.as_vector(sequence, text))
    }

    pub(super) fn vector_items<'e>(&self, call: &'e Expr) -> Option<&'e Expr> {
        let (Form::Call(callable), [boxed]) = (call.form, &call.parts[..]) else { return None };
        let program = self.catalogue.program;
        let is_builder = self.catalogue.callable(callable).entry.is_none();
        let is_vector = program.adt(call.ty).is_some_and(|adt| is_std(adt, "std::vec::Vec"));
        let is_literal = boxed.form == Form::Pointer && matches!(program.types[boxed.ty], TyKind::Box(_));
        boxed.parts.first().filter(|sequence| is_builder && is_vector && is_literal && sequence.length().is_some())
    }

    fn record(&mut self, record: &Expr, index: u32, context: Context) -> String {
        let fields = self.list(&record.parts, context);
        let Some(adt) = self.catalogue.program.adt(record.ty) else {
            return format!("({}{})", fields.join(", "), if fields.len() == 1 { "," } else { "" });
        };
        let variant = &adt.variants[index as usize];
        let path = adt.public_path.as_ref().unwrap_or(&adt.name);
        let path = match adt.kind {
            _ if is_std(adt, "std::option::Option") || is_std(adt, "std::result::Result") => variant.name.clone(),
            _ if is_std(adt, "std::ops::Range") => return format!("({}..{})", fields[0], fields[1]),
            _ if is_std(adt, "std::ops::RangeFull") => return "(..)".into(),
            AdtKind::Enum => format!("{path}::{}", source_identifier(&variant.name)),
            _ => path.clone(),
        };
        match variant.fields.first() {
            None if adt.kind == AdtKind::Enum => path,
            // Braces suit every kind of struct.
            None => format!("{path} {{}}"),
            Some(first) if first.name == "0" => format!("{path}({})", fields.join(", ")),
            Some(_) => {
                let names = variant.fields.iter().map(|field| source_identifier(&field.name));
                let named: Vec<_> = names.zip(fields).map(|(name, text)| format!("{name}: {text}")).collect();
                format!("{path} {{ {} }}", named.join(", "))
            }
        }
    }

    fn scalar(&self, ty: Ty, numeric: Numeric, word: u128) -> String {
        let (name, is_wide) = (self.catalogue.program.ty_name(ty), matches!(numeric.bits(), 32 | 64 | 128));
        match self.catalogue.program.types[ty] {
            TyKind::Bool => (word != 0).to_string(),
            TyKind::Char => format!("{:?}", char::from_u32(word as u32).unwrap_or_default()),
            TyKind::Float(_) => match numeric.to_float(word) {
                value if value.is_nan() => format!("{name}::NAN"),
                f64::INFINITY => format!("{name}::INFINITY"),
                f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
                value if numeric == Numeric::F32 => format!("{:?}", value as f32),
                value => format!("{value:?}"),
            },
            _ if is_wide && word == numeric.max() => format!("{name}::MAX"),
            _ if is_wide && numeric.is_signed() && word == numeric.min() => format!("{name}::MIN"),
            _ if numeric.is_signed() => (word as i128).to_string(),
            _ => word.to_string(),
        }
    }
}
