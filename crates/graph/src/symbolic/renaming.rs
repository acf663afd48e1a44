//! A table of terms without some of its atoms. The rest keep their order, on which the normal forms rest.

use super::terms::{Affine, AtomData, FormData};
use super::{Atom, Definition, Form, Term, Terms};
use aplomb_ir::IndexVec;
use index_vec::Idx;

/// The new number of whatever is kept.
pub struct Renaming {
    atoms: IndexVec<Atom, Option<Atom>>,
    forms: IndexVec<Form, Option<Form>>,
    terms: IndexVec<Term, Option<Term>>,
}

fn numbered<I: Idx>(are_kept: impl Iterator<Item = bool>) -> IndexVec<I, Option<I>> {
    let mut numbers = (0..).map(I::from_usize);
    are_kept.map(|is_kept| if is_kept { numbers.next() } else { None }).collect()
}

impl Renaming {
    pub fn atom(&self, atom: Atom) -> Option<Atom> {
        self.atoms[atom]
    }

    pub fn term(&self, term: Term) -> Term {
        self.terms[term].expect("its atoms are kept")
    }

    fn definition(&self, definition: Definition) -> Option<Definition> {
        Some(match definition {
            Definition::Variable(_) => definition,
            Definition::Apply(operator, left, right) => {
                Definition::Apply(operator, self.terms[left]?, self.terms[right]?)
            }
            Definition::Test(form, interval) => Definition::Test(self.forms[form]?, interval),
        })
    }

    fn atom_data(&self, data: &AtomData) -> Option<AtomData> {
        Some(AtomData {
            definition: self.definition(data.definition)?,
            form: self.forms[data.form]?,
            term: self.terms[data.term]?,
        })
    }

    fn form_data(&self, data: &FormData) -> Option<FormData> {
        Some(FormData {
            parts: data.parts.iter().map(|&(atom, factor)| Some((self.atom(atom)?, factor))).collect::<Option<_>>()?,
            range: data.range,
            birth: data.birth,
            relates: data.relates.iter().filter_map(|&atom| self.atom(atom)).collect(),
            holes: data.holes.iter().filter_map(|&atom| self.atom(atom)).collect(),
        })
    }
}

impl Terms {
    /// With all the forms and terms that have only kept atoms. The operands of a kept atom must be kept too.
    pub fn retained(&self, is_kept: &IndexVec<Atom, bool>) -> (Terms, Renaming) {
        let forms: IndexVec<Form, _> =
            numbered(self.forms.iter().map(|form| form.parts.iter().all(|part| is_kept[part.0])));
        let terms = numbered(self.terms.iter().map(|term| term.form.is_none_or(|form| forms[form].is_some())));
        let names = Renaming { atoms: numbered(is_kept.iter().copied()), forms, terms };
        let affine = |term: &Affine| match term.form {
            Some(form) => Some(Affine { form: Some(names.forms[form]?), ..*term }),
            None => Some(*term),
        };
        let known_atom =
            |(&definition, &term): (&Definition, &Term)| Some((names.definition(definition)?, names.terms[term]?));
        let mut kept = Terms {
            atoms: self.atoms.iter().filter_map(|atom| names.atom_data(atom)).collect(),
            forms: self.forms.iter().filter_map(|form| names.form_data(form)).collect(),
            terms: self.terms.iter().filter_map(affine).collect(),
            known_atoms: self.known_atoms.iter().filter_map(known_atom).collect(),
            known_forms: Default::default(),
        };
        let sums = kept.forms.iter_enumerated().filter(|(_, data)| data.parts.len() > 1);
        kept.known_forms = sums.map(|(form, data)| (data.parts.clone(), form)).collect();
        kept.atoms.shrink_to_fit();
        kept.forms.shrink_to_fit();
        kept.terms.shrink_to_fit();
        (kept, names)
    }
}
