//! Gives variables the source's own names, so that an invariant over them can be shown.

use super::calls::Typed;
use super::value::{Items, Root, Val};
use super::{Flattener, Frame, State};
use crate::numeric::Interval;
use crate::symbolic::Term;
use aplomb_ir::{BlockId, Body, Origin, Ty};

impl Flattener<'_> {
    /// For the loop of `blocks`, which has the node and the values of `head`.
    pub(super) fn label_loop(&mut self, frame: &Frame, mut blocks: impl Iterator<Item = BlockId>, head: &State) {
        let span = blocks.find_map(|block| frame.body.blocks[block].statements.iter().find_map(|it| it.span));
        self.labels.loops.insert(head.node, (frame.function, span));
        // The last name stays, and a caller's is the more likely to be the user's.
        for (root, value) in head.memory.iter().rev() {
            if let Root::Local { frame, local, ty } = *root
                && let Some(name) = &self.program.functions[self.frames[frame as usize - 1]].body.locals[local].name
            {
                self.label(value, ty, name);
            }
        }
    }

    pub(super) fn label_arguments(&mut self, body: &Body, arguments: &[Typed]) {
        for (param, (value, ty)) in body.params().zip(arguments) {
            if let Some(name) = &body.locals[param].name {
                self.label(value, *ty, name);
            }
        }
        if let Some(index) = self.watched {
            self.label_term(index, "i".to_owned(), false);
        }
    }

    pub(super) fn label(&mut self, value: &Val, ty: Ty, name: &str) {
        match value {
            &Val::Integer(term) => self.label_term(term, name.to_owned(), ty == Ty::BOOL),
            &Val::Unknown(id) if self.is_recursive(ty) => {
                let measures = self.unknowns.all[id].measures.clone().into_iter().zip(self.declared_measures(ty, name));
                for (index, (term, (_, name))) in measures.enumerate() {
                    self.label_term(term, name, index > 0);
                }
            }
            &Val::Unknown(id) => {
                if let Some(unfolded) = self.unknowns.all[id].unfolded.clone() {
                    self.label(&unfolded, ty, name);
                }
            }
            Val::Record(_) | Val::Enum(..) => {
                if let Some(tag) = value.term() {
                    self.label_term(tag, format!("variant({name})"), false);
                }
                for (variant, index, field) in self.declared_fields(ty) {
                    let record = if let Val::Enum(..) = value { value.part(variant) } else { value.clone() };
                    self.label(&record.part(index), field, &self.field_name(name, ty, variant, index));
                }
            }
            Val::Borrow(pair) if let Some(pointee) = self.borrowed_ty(ty) => {
                self.label(&pair[1], pointee, &format!("final({name})"));
                self.label(&pair[0], pointee, name);
            }
            Val::Sequence(sequence) => {
                self.label_term(sequence.len, format!("{name}.len()"), false);
                for index in self.known_indices(ty, sequence.element) {
                    let number = self.terms.as_constant(index);
                    let item = match (&sequence.items, number) {
                        (Items::Summary(it), _) => self.unknowns.items.get(&(it.content, index)).cloned(),
                        (Items::Listed(items), Some(number)) => items.get(number.as_usize()).cloned(),
                        _ => None,
                    };
                    if let Some(item) = item.filter(|_| sequence.start == Term::ZERO) {
                        let index = number.map_or("i".to_owned(), |number| number.to_string());
                        self.label(&item, sequence.element, &format!("{name}[{index}]"));
                    }
                }
            }
            _ => {}
        }
    }

    /// The name of a variable that is 0 or 1 reads as a condition.
    fn label_term(&mut self, term: Term, name: String, is_condition: bool) {
        if let Some(atom) = self.terms.as_atom(term) {
            let is_two_valued = !is_condition && self.terms.range(term) == Interval::BOOLEAN;
            self.labels.names.insert(atom, if is_two_valued { format!("({name} == 1)") } else { name });
        }
    }

    /// What a pointer leads to, and the one field of a type such as `Vec`, go by the name of the whole.
    pub(super) fn field_name(&self, name: &str, ty: Ty, variant: usize, index: usize) -> String {
        let Some(adt) = self.program.adt(ty) else {
            return if self.program.types.pointee(ty).is_some() { name.to_owned() } else { format!("{name}.{index}") };
        };
        let declared = &adt.variants[variant];
        let field = &declared.fields[index];
        match (adt.variants.len(), declared.fields.len()) {
            (1, 1) if adt.origin == Origin::Std && !field.public => name.to_owned(),
            (1, _) => format!("{name}.{}", field.name),
            _ => format!("({name} as {}).{}", declared.name, field.name),
        }
    }
}
