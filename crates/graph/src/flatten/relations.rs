//! Under prophecies a value is nothing but its *scalars*, so a summarised function is a relation between those of its
//! arguments and those of its result. What it writes is among the former: each `&mut` brings its last value along.

use super::calls::Typed;
use super::value::Val;
use super::{Charge, Flattener, Halt, State};
use crate::graph::{Contract, Instance, Leaf, LeafPath, Relation, Step};
use crate::numeric::Interval;
use crate::prophecies::Detail;
use crate::symbolic::{Moment, Source, Term};
use aplomb_ir::{FunctionId, Ty};

fn leaf(term: Term, range: Interval) -> Leaf {
    Leaf { path: LeafPath::new(), term, guard: Term::ONE, view: None, is_flag: range == Interval::BOOLEAN }
}

pub fn instance(relation: Relation, leaves: Vec<Leaf>) -> Instance {
    Instance { contract: Contract::Relation(relation), guard: Term::ONE, leaves }
}

impl Flattener<'_> {
    /// Runs a function on arbitrary arguments, as the whole of the graph.
    pub(super) fn run_relation(&mut self, function: FunctionId, mut state: State) -> Result<(), Halt> {
        let body = &self.program.functions[function].body;
        if self.prophecies.is_some_and(|it| it.detail == Detail::Slots) {
            let indices = self.length_range(Ty::UNIT);
            self.watched = Some(self.terms.variable(indices, Moment::default(), Source::Untracked));
        }
        // Only what comes from outside is known to keep the invariants of structs.
        let traits = self.traits(if self.is_summarised { Source::Untracked } else { Source::Argument });
        let arguments = Vec::from_iter(body.inputs().into_iter().map(|ty| (self.unknown(ty, traits), ty)));
        if self.is_summarised {
            self.arguments = self.inputs(&mut state, &arguments);
            let result = self.unknown(body.output(), traits);
            self.labels.result = self.scalars(&mut state, &result, body.output(), Term::ONE);
            self.label(&result, body.output(), "result");
        }
        let values = arguments.iter().map(|(value, _)| value.clone());
        for (mut state, result) in self.inline(function, values, state, Charge::default())? {
            if self.is_summarised {
                let outputs = self.scalars(&mut state, &result, body.output(), Term::ONE);
                let leaves = [&self.arguments[..], &outputs].concat();
                self.emit(&state, Step::Guarantee(instance(Relation::Returns(function), leaves)));
            }
        }
        self.label_arguments(body, &arguments);
        Ok(())
    }

    /// A call that is not inlined.
    pub(super) fn call_relation(
        &mut self,
        state: &mut State,
        function: FunctionId,
        arguments: &[Typed],
        charge: Charge,
    ) -> Val {
        let (mut leaves, output) = (self.inputs(state, arguments), self.program.functions[function].body.output());
        let is_covered = charge.covers_callee || self.is_covered(function, arguments);
        self.emit_in_context(state, Step::Call { function, site: charge.site, arguments: leaves.clone() }, is_covered);
        let result = self.arbitrary(output, Source::Summary(function));
        leaves.extend(self.scalars(state, &result, output, Term::ONE));
        self.emit(state, Step::Rely(instance(Relation::Returns(function), leaves)));
        result
    }

    fn inputs(&mut self, state: &mut State, arguments: &[Typed]) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        for (value, ty) in arguments {
            leaves.extend(self.scalars(state, value, *ty, Term::ONE));
        }
        leaves.extend(self.watched.map(|index| leaf(index, Interval::ALL)));
        leaves
    }

    /// In an order that depends only on the type. Each is zero unless `guard` holds and its variant is there.
    pub(super) fn scalars(&mut self, state: &mut State, value: &Val, ty: Ty, guard: Term) -> Vec<Leaf> {
        self.budget.spend(1);
        let (mut own, mut inner) = (Vec::new(), Vec::new());
        if self.is_recursive(ty) {
            let ranges = self.declared_measures(ty, "").into_iter().map(|(range, _)| range);
            own.extend(self.measures(state, value, ty).into_iter().zip(ranges));
        } else if let Some(range) = self.range_of(ty) {
            own.push((self.integer(value, ty), range));
        } else if let Some(element) = self.program.types.element(ty) {
            let sequence = self.sequence(state, value.clone(), ty);
            if self.is_slice(ty) {
                own.push((sequence.len, self.length_range(element)));
            }
            for index in self.known_indices(ty, element) {
                let item = self.item_anywhere(state, &sequence, index);
                inner.extend(self.scalars(state, &item, element, guard));
            }
        } else if let Some(pointee) = self.borrowed_ty(ty) {
            let pair = self.revealed(value, ty);
            inner = self.scalars(state, &pair.part(0), pointee, guard);
            // A slice keeps its length.
            let last = self.scalars(state, &pair.part(1), pointee, guard);
            inner.extend(last.into_iter().skip(self.is_slice(pointee).into()));
        } else {
            let value = self.revealed(value, ty);
            if let Some(variants) = self.enum_variants(ty) {
                own.push((value.term().expect("an enum has a discriminant"), Self::discriminant_range(variants)));
            }
            for (field, ty, guard) in self.fields(state, &value, ty, guard) {
                inner.extend(self.scalars(state, &field, ty, guard));
            }
        }
        let guarded = |(term, range): (Term, Interval)| leaf(self.terms.multiply(guard, term), range);
        own.into_iter().map(guarded).chain(inner).collect()
    }

    /// The variant, the index and the type of each field of a record or an enum.
    pub(super) fn declared_fields(&self, ty: Ty) -> Vec<(usize, usize, Ty)> {
        let variants = match self.enum_variants(ty) {
            Some(variants) => variants.iter().map(|variant| &variant.fields[..]).collect(),
            None => Vec::from_iter(self.record_fields(ty)),
        };
        let mut fields = Vec::new();
        for (variant, types) in variants.into_iter().enumerate() {
            fields.extend(types.iter().enumerate().map(|(index, &ty)| (variant, index, ty)));
        }
        fields
    }

    /// The same fields of an unfolded value, each with its type, and whether `guard` holds and it is there.
    pub(super) fn fields(&mut self, state: &State, value: &Val, ty: Ty, guard: Term) -> Vec<(Val, Ty, Term)> {
        let declared = self.declared_fields(ty);
        let field = |(variant, index, field_ty): (usize, usize, Ty)| match (value, self.enum_variants(ty)) {
            (Val::Enum(tag, records), Some(variants)) => {
                let is_active = self.variant_guard(Term::ONE, *tag, &variants[variant]);
                (records[variant].part(index), field_ty, self.terms.both(guard, self.decided(state, is_active)))
            }
            _ => (value.part(index), field_ty, guard),
        };
        declared.into_iter().map(field).collect()
    }
}
