//! Merges states: where their integers differ, the node at which they meet gets a parameter.
//!
//! At a loop's head, the first state is the *template*, the state from which the body was just run. It is kept as far
//! as it covers the others, and the merge reports whether it had to change. What the head itself defines (its *own*
//! parameters, unknowns and contents) stands for a new value on each round, and so covers anything.

mod prophetic;

use super::forget::Fate;
use super::sequences::MAX_LISTED;
use super::unknown::{Traits, UnknownId};
use super::value::{
    Bounds, ColumnBounds, Float, Hop, Items, Path, Pointer, Root, Sequence, Summary, Tally, Val, Window, column,
};
use super::{Flattener, State};
use crate::graph::Edge;
use crate::numeric::{Interval, Number, Scalar, nan_rank};
use crate::symbolic::{Definition, Facts, Moment, Source, Term};
use aplomb_fixpoint::Lattice;
use aplomb_ir::{FloatTy, Ty};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Deeper parts of a value are forgotten, so that a growing list settles.
const MAX_DEPTH: usize = 16;

pub struct Merge {
    states: Vec<State>,
    birth: Moment,
    has_template: bool,
    /// Each parameter with its argument from each state.
    parameters: Vec<(Term, Vec<Term>)>,
    pub changed: bool,
}

/// Where in a value the merge is.
#[derive(Clone, Copy)]
struct Position {
    depth: usize,
    /// The part exists in every run, rather than in one variant only.
    is_sure: bool,
}

impl Position {
    fn deeper(self) -> Position {
        Position { depth: self.depth + 1, ..self }
    }
}

impl Merge {
    pub fn new(states: Vec<State>, birth: Moment, has_template: bool) -> Merge {
        Merge { states, birth, has_template, parameters: Vec::new(), changed: false }
    }
}

fn project<T, U>(items: &[Option<T>], part: impl Fn(&T) -> Option<U>) -> Vec<Option<U>> {
    items.iter().map(|item| item.as_ref().and_then(&part)).collect()
}

impl Flattener<'_> {
    /// One state for all of `states`, which is not empty.
    pub(super) fn join(&mut self, mut states: Vec<State>) -> State {
        if states.len() == 1 {
            return states.remove(0);
        }
        let node = self.add_node(Vec::new());
        let mut merge = Merge::new(states, self.nodes[node].birth, false);
        let mut state = self.merge_states(&mut merge, node);
        state.facts = merge.states.iter().fold(Facts::bottom(), |facts, state| facts.join(&state.facts));
        self.connect(merge, node);
        state
    }

    /// Gives `node` the parameters of a merge, and an edge from each state but the template.
    pub(super) fn connect(&mut self, merge: Merge, node: usize) {
        let atoms = merge.parameters.iter().map(|(term, _)| self.terms.as_atom(*term).expect("it is a variable"));
        self.nodes[node].parameters = atoms.collect();
        let edges = merge.states.iter().enumerate().skip(merge.has_template.into()).map(|(index, state)| {
            let arguments = merge.parameters.iter().map(|(_, arguments)| arguments[index]).collect();
            Edge { from: state.node, guards: Vec::new(), arguments }
        });
        self.nodes[node].incoming = edges.collect();
    }

    /// The merged state, with the facts of the first.
    pub(super) fn merge_states(&mut self, merge: &mut Merge, node: usize) -> State {
        // Forgetting a value changes the state that held it, in ways that the merged state learns from `exposed`.
        let originals = merge.states.clone();
        let roots: BTreeSet<Root> = originals.iter().flat_map(|state| state.memory.keys().copied()).collect();
        self.budget.spend(roots.len() * originals.len() / 4);
        // Every memory is in the order of `roots`, which spares a search for each.
        let mut cursors = Vec::from_iter(originals.iter().map(|state| state.memory.iter().peekable()));
        let mut memory = Vec::with_capacity(roots.len());
        for root in roots {
            let mut is_sure = true;
            let mut values = Vec::with_capacity(originals.len());
            for cursor in &mut cursors {
                let held = cursor.next_if(|(it, _)| **it == root);
                is_sure &= held.is_some();
                values.push(held.map_or_else(|| self.first_value(root), |(_, value)| value.clone()));
            }
            let (ty, position) = (self.root_ty(root), Position { depth: 0, is_sure });
            if self.is_young(merge, root) {
                self.forget_each(merge, &values, ty, position);
            } else {
                memory.push((root, self.merge(merge, &values, ty, position)));
            }
        }
        let (facts, mut exposed) = (originals[0].facts.clone(), originals[0].exposed.clone());
        for path in merge.states.iter().flat_map(|state| &state.exposed) {
            if !exposed.contains(path) && !self.is_young(merge, path.root) {
                exposed.push(path.clone());
            }
        }
        let boxes_exposed = merge.states.iter().any(|state| state.boxes_exposed);
        merge.changed |= exposed.len() > originals[0].exposed.len() || boxes_exposed != originals[0].boxes_exposed;
        let last_index = self.watched.filter(|_| !merge.has_template).map(|watched| {
            let indices = Vec::from_iter(originals.iter().map(|state| Some(state.last_index.unwrap_or(watched))));
            self.merge_terms(merge, &indices, self.length_range(Ty::UNIT))
        });
        State { node, facts, memory: BTreeMap::from_iter(memory), exposed, boxes_exposed, last_index }
    }

    /// Whether `root` names another object on each round of the loop.
    fn is_young(&self, merge: &Merge, root: Root) -> bool {
        matches!(root, Root::Heap(content) if !self.is_old(merge, content))
    }

    fn is_old(&self, merge: &Merge, id: UnknownId) -> bool {
        self.unknowns.all[id].traits.birth < merge.birth
    }

    fn is_own(&self, merge: &Merge, id: UnknownId) -> bool {
        merge.has_template && self.unknowns.all[id].traits.birth == merge.birth
    }

    fn forget_each(&mut self, merge: &mut Merge, values: &[Val], ty: Ty, position: Position) {
        let may_exist = |this: &mut Self| this.terms.variable(Interval::BOOLEAN, this.now, Source::Untracked);
        let guard = if position.is_sure { Term::ONE } else { may_exist(self) };
        for (state, value) in merge.states.iter_mut().zip(values) {
            self.forget_if(state, value, ty, Fate::Exposed, guard);
        }
    }

    fn own_name(&mut self, merge: &mut Merge, ty: Ty, source: Source) -> UnknownId {
        merge.changed = true;
        self.name(ty, Traits { birth: merge.birth, aliased: true, ..self.traits(source) })
    }

    fn give_up(&mut self, merge: &mut Merge, values: &[Val], ty: Ty, position: Position) -> Val {
        self.forget_each(merge, values, ty, position);
        let sources = values.iter().filter_map(|value| match value {
            Val::Unknown(id) => Some(self.unknowns.all[*id].traits.source),
            _ => None,
        });
        let source = sources.max_by_key(|source| matches!(source, Source::External(_)));
        // Under prophecies nothing has shown that it keeps an invariant, as an argument does.
        let source = source.filter(|_| self.prophecies.is_none()).unwrap_or(Source::Untracked);
        Val::Unknown(self.own_name(merge, ty, source))
    }

    fn merge(&mut self, merge: &mut Merge, values: &[Val], ty: Ty, position: Position) -> Val {
        let present = || values.iter().filter(|value| !value.is_absent());
        let Some(first) = present().next() else { return Val::Absent };
        if values.iter().all(|value| value.is(first)) {
            return first.clone();
        }
        self.budget.spend(values.len());
        merge.changed |= values[0].is_absent();
        if let Val::Shared(home) = *first
            && present().all(|it| matches!(it, Val::Shared(_)))
        {
            present().for_each(|it| self.move_into(it, ty, Some(home)));
            return first.clone();
        } else if let Some(range) = self.range_of(ty) {
            merge.changed |= matches!(values[0], Val::Shared(_));
            let terms: Vec<_> = values.iter().map(|it| (!it.is_absent()).then(|| self.integer(it, ty))).collect();
            return Val::Integer(self.merge_terms(merge, &terms, range));
        }
        if present().count() < values.len() && self.needs_stand_in(ty) {
            let fill = |it: &Val| if it.is_absent() { self.arbitrary(ty, Source::Untracked) } else { it.clone() };
            let filled = Vec::from_iter(values.iter().map(fill));
            return self.merge(merge, &filled, ty, position);
        } else if self.is_recursive(ty) {
            return self.merge_measures(merge, values, ty);
        }
        match (&values[0], first) {
            (&Val::Unknown(id), _) if self.is_own(merge, id) => {
                self.forget_each(merge, values, ty, position);
                return first.clone();
            }
            (_, &Val::Unknown(id)) if self.is_old(merge, id) && present().all(|it| it.is(first)) => {
                return first.clone();
            }
            _ => {}
        }
        let is_blank = |it: &Val| match *it {
            Val::Unknown(id) => self.unknowns.all[id].unfolded.is_none() && self.unknowns.all[id].traits.home.is_none(),
            _ => false,
        };
        let loses_invariant = !position.is_sure
            && self.survey.guarded_struct(ty).is_some()
            && present().any(|value| matches!(value, Val::Unknown(_)));
        // An unknown that nothing has looked at may be a prophecy.
        let is_worthless = self.prophecies.is_none() && (present().all(is_blank) || loses_invariant);
        if is_worthless || position.depth > MAX_DEPTH {
            return self.give_up(merge, values, ty, position);
        }
        let opened = merge.states.iter_mut().zip(values).map(|(state, value)| match *value {
            Val::Unknown(id) if loses_invariant => self.unfold(id),
            _ => self.open(state, value.clone()),
        });
        let opened: Vec<Val> = opened.collect();
        self.merge_opened(merge, &opened, ty, position).unwrap_or_else(|| self.give_up(merge, values, ty, position))
    }

    /// `None` if the values have different shapes.
    fn merge_opened(&mut self, merge: &mut Merge, values: &[Val], ty: Ty, position: Position) -> Option<Val> {
        let first = values.iter().find(|value| !value.is_absent())?;
        if !values.iter().all(|value| value.is_absent() || value.is_like(first)) {
            return None;
        }
        Some(match first {
            Val::Record(_) => self.merge_fields(merge, values, self.record_fields(ty)?, position),
            Val::Enum(..) => {
                let (variants, tags) = (self.enum_variants(ty)?, values.iter().map(Val::term).collect::<Vec<_>>());
                let tag = self.merge_terms(merge, &tags, Self::discriminant_range(variants));
                let position = Position { is_sure: false, ..position };
                let records = variants.iter().enumerate().map(|(index, variant)| match column(values, index) {
                    records if records.iter().all(Val::is_absent) => Val::Absent,
                    records => self.merge_fields(merge, &records, &variant.fields, position),
                });
                Val::Enum(tag, records.collect())
            }
            Val::Float(_) => self.merge_floats(merge, values, self.float_ty(ty)?),
            Val::Sequence(first) => self.merge_sequences(merge, values, first, ty, position).into(),
            Val::Borrow(_) => self.merge_borrows(merge, values, self.borrowed_ty(ty)?, position),
            Val::Pointer(first) => self.merge_pointers(merge, values, first, self.program.types.pointee(ty)?).into(),
            Val::Erased(concrete, _) => {
                Val::Erased(*concrete, Rc::new(self.merge(merge, &column(values, 0), *concrete, position.deeper())))
            }
            Val::Shared(_) => self.merge(merge, values, ty, position),
            Val::Absent | Val::Unknown(_) | Val::Integer(_) => return None,
        })
    }

    fn merge_fields(&mut self, merge: &mut Merge, records: &[Val], fields: &[Ty], position: Position) -> Val {
        let (fields, position) = (fields.iter().enumerate(), position.deeper());
        Val::Record(fields.map(|(index, &ty)| self.merge(merge, &column(records, index), ty, position)).collect())
    }

    fn merge_floats(&mut self, merge: &mut Merge, values: &[Val], format: FloatTy) -> Val {
        let floats =
            Vec::from_iter(values.iter().map(|it| if let Val::Float(float) = it { Some(*float) } else { None }));
        let nan = nan_rank(format);
        let above = self.merge_terms(merge, &project(&floats, |it| Some(it.above)), Interval::new(1 - nan, nan));
        let below = self.merge_terms(merge, &project(&floats, |it| Some(it.below)), Interval::new(-nan, nan - 1));
        Val::Float(Float { above, below })
    }

    /// A term that is absent from a state may take any value there, but must stay in `range`: others rely on it.
    fn merge_terms(&mut self, merge: &mut Merge, terms: &[Option<Term>], range: Interval) -> Term {
        let present = || terms.iter().flatten().copied();
        let (first, is_partial) = (present().next().expect("some state has the value"), terms.contains(&None));
        merge.changed |= terms[0].is_none();
        if present().all(|term| term == first)
            && self.terms.birth(first) < merge.birth
            && (!is_partial || self.terms.range(first).leq(&range))
        {
            return first;
        }
        let values = merge.states.iter().zip(terms).filter_map(|(state, term)| Some(self.value_of(state, (*term)?)));
        let hull = if merge.has_template { Scalar::bottom() } else { values.fold(Scalar::bottom(), |a, b| a.join(&b)) };
        let hull = Some(hull.within(&range)).filter(|hull| !hull.is_bottom()).unwrap_or(range.into());
        let filler = present().find_map(|term| self.terms.as_constant(term).filter(|&it| hull.contains(it)));
        let filler = filler.unwrap_or(Number::ZERO.clamp(hull.interval.low(), hull.interval.high()));
        let hull = if is_partial { hull.join(&Scalar::constant(filler)) } else { hull };
        let filler = self.terms.constant(filler);
        let arguments: Vec<Term> = terms.iter().map(|term| term.unwrap_or(filler)).collect();

        let twin = merge.parameters.iter().find(|(_, others)| !merge.has_template && *others == arguments);
        if let Some(&(twin, _)) = twin {
            return twin;
        }
        let is_own_parameter = |&term: &Term| {
            self.terms.birth(term) == merge.birth
                && self.terms.as_atom(term).is_some()
                && self.terms.definition(term) == Some(Definition::Variable(Source::Join))
                && range.leq(&self.terms.range(term))
                && merge.parameters.iter().all(|(other, _)| *other != term)
        };
        let kept = terms[0].filter(is_own_parameter);
        merge.changed |= kept.is_none();
        let parameter = kept.unwrap_or_else(|| self.terms.variable(hull, merge.birth, Source::Join));
        merge.parameters.push((parameter, arguments));
        parameter
    }

    fn merge_sequences(
        &mut self,
        merge: &mut Merge,
        values: &[Val],
        first: &Sequence,
        ty: Ty,
        position: Position,
    ) -> Sequence {
        let (all, element): (Vec<_>, _) = (values.iter().map(Val::as_sequence).collect(), first.element);
        let len = self.merge_terms(merge, &project(&all, |it| Some(it.len)), self.length_range(element));
        let kept = match &first.items {
            Items::Listed(items) => self.merge_listed(merge, values, items, element, position),
            &Items::Summary(summary) => {
                let is_same = |it: &&Sequence| matches!(it.items, Items::Summary(other) if other == summary);
                (self.is_old(merge, summary.content) && all.iter().flatten().all(is_same)).then(|| first.items.clone())
            }
            Items::Repeated(_) | Items::Patched(_) => {
                let is_same = |it: &Val| std::ptr::eq(it.parts(), values[0].parts());
                values.iter().all(is_same).then(|| first.items.clone())
            }
        };
        if let Some(items) = kept {
            let start = self.merge_terms(merge, &project(&all, |it| Some(it.start)), self.length_range(Ty::UNIT));
            let is_common = |&address: &Term| {
                self.terms.birth(address) < merge.birth
                    && all.iter().all(|it| it.is_some_and(|it| it.address == Some(address)))
            };
            let address = first.address.filter(is_common);
            merge.changed |= address != first.address;
            return Sequence { element, start, len, items, address };
        }
        merge.changed |= first.address.is_some();
        if self.prophecies.is_some() {
            return Sequence {
                element,
                address: None,
                start: Term::ZERO,
                len,
                items: self.merge_contents(merge, values, ty, element),
            };
        }
        let each = merge.states.iter_mut().zip(&all).map(|(state, it)| it.map(|it| self.dissolve(state, &[it])));
        let each: Vec<Option<ColumnBounds>> = each.collect();
        let mut bounds = ColumnBounds::default();
        for (index, column) in self.columns(element).iter().enumerate() {
            let range = self.column_range(column);
            let ends = |end: fn(Bounds) -> Term| project(&each, |it| Some(it[index].map(end)));
            let least = self.merge_if_known(merge, &ends(|it| it.least), range);
            let greatest = self.merge_if_known(merge, &ends(|it| it.greatest), Bounds::greatest_range(range));
            bounds[index] = least.zip(greatest).map(|(least, greatest)| Bounds { least, greatest });
        }
        let counts = Vec::from_iter(all.iter().map(|it| it.map(|it| self.tally(it))));
        let tally = self.merge_if_known(merge, &counts, self.length_range(element)).map(|count| Tally { count, len });
        let content = self.own_content(merge, &values[0], ty);
        let items = Items::Summary(Summary { content, bounds, tally });
        Sequence { element, start: Term::ZERO, len, address: None, items }
    }

    /// `None` if some state has the sequence, and does not know this of it.
    fn merge_if_known(&mut self, merge: &mut Merge, each: &[Option<Option<Term>>], range: Interval) -> Option<Term> {
        if each.contains(&Some(None)) {
            merge.changed |= each[0] != Some(None);
            return None;
        }
        Some(self.merge_terms(merge, &project(each, |it| *it), range))
    }

    fn own_content(&mut self, merge: &mut Merge, template: &Val, ty: Ty) -> UnknownId {
        match template.as_sequence().map(|template| &template.items) {
            Some(Items::Summary(summary)) if self.is_own(merge, summary.content) => summary.content,
            _ => self.own_name(merge, ty, Source::Untracked),
        }
    }

    fn merge_listed(
        &mut self,
        merge: &mut Merge,
        values: &[Val],
        first: &Rc<[Val]>,
        element: Ty,
        position: Position,
    ) -> Option<Items> {
        let lists = values.iter().filter_map(Val::as_sequence).map(|sequence| match &sequence.items {
            Items::Listed(items) if items.len() == first.len() => Some(items),
            _ => None,
        });
        let lists = lists.collect::<Option<Vec<_>>>()?;
        let is_shared = lists.iter().all(|items| Rc::ptr_eq(items, first));
        if is_shared && lists.len() == values.len() {
            return Some(Items::Listed(first.clone()));
        }
        let items = (0..first.len()).map(|index| self.merge(merge, &column(values, index), element, position.deeper()));
        (is_shared || first.len() <= MAX_LISTED).then(|| Items::Listed(items.collect()))
    }

    fn merge_pointers(&mut self, merge: &mut Merge, values: &[Val], first: &Pointer, pointee: Ty) -> Pointer {
        let (all, positions): (Vec<_>, _) = (values.iter().map(Val::as_pointer).collect(), self.length_range(Ty::UNIT));
        let outline = |it: &Pointer| (it.path.root, it.path.hops.len(), it.erased, it.window.is_some());
        let is_like = |(a, b): (&Hop, &Hop)| a == b || matches!((a, b), (Hop::Element(..), Hop::Element(..)));
        let agrees =
            |it: &&Pointer| outline(it) == outline(first) && it.path.hops.iter().zip(&first.path.hops).all(is_like);
        let agree = !self.is_young(merge, first.path.root) && all.iter().flatten().all(agrees);

        let element = self.program.types.element(if agree { first.erased.unwrap_or(pointee) } else { pointee });
        let lens = project(&all, |it| Some(it.window?.len));
        let len = element.map(|element| self.merge_terms(merge, &lens, self.length_range(element)));
        if !agree {
            for (state, pointer) in merge.states.iter_mut().zip(&all) {
                pointer.iter().for_each(|pointer| self.expose(state, &pointer.path));
            }
            let nowhere = Pointer { window: len.map(Window::whole), ..Root::Nowhere(pointee).into() };
            merge.changed |= all[0].is_none_or(|it| outline(it) != outline(&nowhere));
            return nowhere;
        }
        let hops = first.path.hops.iter().enumerate().map(|(at, &hop)| {
            let Hop::Element(ty, _) = hop else { return hop };
            let indices = project(&all, |it| if let Hop::Element(_, it) = it.path.hops[at] { Some(it) } else { None });
            Hop::Element(ty, self.merge_terms(merge, &indices, positions))
        });
        let path = Path { root: first.path.root, hops: hops.collect() };
        // Memory that is not followed is the same at every position.
        let starts = project(&all, |it| Some(if path.is_followed() { it.window?.start } else { Term::ZERO }));
        let window = len.map(|len| Window { start: self.merge_terms(merge, &starts, positions), len });
        Pointer { path, window, erased: first.erased }
    }
}
