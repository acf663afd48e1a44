//! The pure signature of a function: where its ports are, and in which rounds they are served.
//!
//! A borrow behind another one is *pinned* unless the function moves or replaces it: it is then like a box, and needs
//! no port. `fn write(w: &mut Writer<'_>)` just gives back the writer. Where it is not pinned, as in
//! `fn advance(rest: &mut &mut [u8])`, the outer borrow comes back with a new inner one, the *twin* of the old.

use crate::Context;
use crate::rounds::{Direction, Port, Round};
use crate::stop::{Step, Stop};
use crate::types::Form;
use aplomb_ir::parametric::{Declaration, Role};
use aplomb_ir::{FunctionId, Lifetime, Local, Place, Projection, Ty};
use aplomb_pure::Type;
use std::collections::BTreeSet;

/// What running its body has shown about a function's signature.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    unpinned: Vec<Place>,
    /// An inward port, and an outward one that it needs.
    needs: Vec<(Place, Place)>,
    /// Whether the body cannot be run, so that any borrow may lead to any other unless their lifetimes rule it out.
    is_unseen: bool,
}

/// Where the ports are in a value.
#[derive(Clone, Debug)]
pub enum Layout {
    /// It has none: any borrow in it is pinned.
    Plain,
    /// A mutable reference, or an enum or a sequence that holds some. The twin of a nested port has the next number.
    Port(usize, Box<Layout>),
    Pinned(Box<Layout>),
    Fields(Vec<Layout>),
}

#[derive(Clone, Debug)]
pub struct Site {
    pub place: Place,
    /// The type of the port's final value, and the ports in that.
    pub content: (Ty, Layout),
}

#[derive(Clone, Debug)]
pub struct Protocol {
    pub params: Vec<(Ty, Layout)>,
    pub result: (Ty, Layout),
    /// False if the result is a `()` that is left out.
    pub has_result: bool,
    pub ports: Vec<Port>,
    /// In step with `ports`.
    pub sites: Vec<Site>,
    pub root: Round,
    pub inputs: Vec<Type>,
    /// The result, then what the first round gives.
    pub parts: Vec<Type>,
    pub output: Type,
    /// The borrows that could be unpinned.
    pinned: Vec<(Place, Ty)>,
}

impl Protocol {
    pub fn arrow(&self) -> Type {
        Type::function(self.inputs.clone(), self.output.clone(), true)
    }
}

impl Spec {
    /// Notes that the body will show nothing more. Returns whether that is news.
    pub fn give_up(&mut self) -> bool {
        !std::mem::replace(&mut self.is_unseen, true)
    }

    /// Returns whether that is news, so that another run may get further.
    pub fn learn(&mut self, protocol: &Protocol, stop: &Stop) -> bool {
        let before = self.unpinned.len() + self.needs.len();
        match *stop {
            Stop::Moved(moved) => {
                let moved = moved.filter(|&moved| protocol.pinned.iter().any(|&(_, ty)| ty == moved));
                let suspects = protocol.pinned.iter().filter(|(_, ty)| moved.is_none_or(|moved| moved == *ty));
                self.unpinned.extend(suspects.map(|(place, _)| place.clone()));
            }
            Stop::Entangled(inward, outward) => {
                let need = (protocol.sites[inward].place.clone(), protocol.sites[outward].place.clone());
                if !self.needs.contains(&need) {
                    self.needs.push(need);
                }
            }
            Stop::Unsupported(_) | Stop::Imprecise | Stop::Uninitialized => {}
        }
        self.unpinned.len() + self.needs.len() > before
    }
}

/// Borrows behind more references than this stay pinned.
const MAX_NESTING: usize = 4;

/// Walks the types of a signature, and lists the borrows in them.
struct PortFinder<'a, 'p> {
    context: &'a mut Context<'p>,
    spec: &'a Spec,
    ports: Vec<Port>,
    sites: Vec<Site>,
    pinned: Vec<(Place, Ty)>,
}

impl PortFinder<'_, '_> {
    /// `outer` is the port that it lies behind.
    fn layout(&mut self, place: Place, ty: Ty, outer: Option<usize>) -> Step<Layout> {
        let nesting = place.projections.iter().filter(|&&step| step == Projection::Deref).count();
        if !self.context.holds_borrows(ty) || (outer.is_some() && nesting > MAX_NESTING) {
            return Ok(Layout::Plain);
        }
        let content = match self.context.form(ty) {
            Form::Leaf => return Ok(Layout::Plain),
            Form::Wrapper(inner) => {
                let is_box = self.context.program.types.pointee(ty).is_some();
                return self.layout(if is_box { place.deref() } else { place.field(0, 0) }, inner, outer);
            }
            Form::Record(fields) => {
                let each = (0..).zip(fields).map(|(at, field)| self.layout(place.clone().field(0, at), field, outer));
                let fields: Vec<Layout> = each.collect::<Step<_>>()?;
                let is_plain = fields.iter().all(|field| matches!(field, Layout::Plain));
                return Ok(if is_plain { Layout::Plain } else { Layout::Fields(fields) });
            }
            Form::Reference(target) => target,
            Form::Enum | Form::Sequence(_) => ty,
        };
        if outer.is_some() && !self.spec.unpinned.contains(&place) {
            self.pinned.push((place.clone(), ty));
            let inner = if content == ty { Layout::Plain } else { self.layout(place.deref(), content, outer)? };
            return Ok(if matches!(inner, Layout::Plain) { inner } else { Layout::Pinned(Box::new(inner)) });
        }
        let (port, is_result) = (self.ports.len(), place.local == Local::RESULT);
        let direction = match outer {
            _ if is_result => Direction::Outward(None),
            Some(_) => Direction::Inward([port + 1].into()),
            None => Direction::Inward(BTreeSet::new()),
        };
        for direction in [Some(direction), outer.map(|outer| Direction::Outward(Some(outer)))].into_iter().flatten() {
            self.ports.push(Port { ty: self.context.lower(content)?, direction });
            self.sites.push(Site { place: place.clone(), content: (content, Layout::Plain) });
        }
        if !is_result && outer.is_none() && content != ty {
            self.sites[port].content.1 = self.layout(place.deref(), content, Some(port))?;
        }
        Ok(Layout::Port(port, Box::new(self.sites[port].content.1.clone())))
    }
}

pub fn named_lifetimes<'d>(declaration: &'d Declaration, place: &Place) -> Vec<&'d Lifetime> {
    let all = declaration.lifetimes.get(place).into_iter().flatten();
    all.filter(|lifetime| matches!(lifetime, Lifetime::Named(_))).collect()
}

/// Whether the declaration lets the result's borrow at `outward` come from the parameter's at `inward`.
fn may_flow(declaration: &Declaration, spec: &Spec, inward: &Place, outward: &Place) -> bool {
    let (mut outlived, lent) = (named_lifetimes(declaration, inward), named_lifetimes(declaration, outward));
    if spec.is_unseen && (outlived.is_empty() || lent.is_empty()) {
        return true;
    }
    if outlived.is_empty() && lent.is_empty() {
        // Where the shape is free, the body will tell.
        return declaration.is_fixed;
    }
    for _ in &declaration.outlives {
        for (longer, shorter) in &declaration.outlives {
            if outlived.contains(&longer) && !outlived.contains(&shorter) {
                outlived.push(shorter);
            }
        }
    }
    lent.iter().any(|lifetime| outlived.contains(lifetime))
}

impl Context<'_> {
    pub fn protocol(&mut self, function: FunctionId) -> Step<Protocol> {
        let owner =
            if let Role::Application { of, .. } = self.source.functions[&function].role { of } else { function };
        let spec = self.specs.get(&owner).cloned().unwrap_or_default();
        self.protocol_with(function, &spec)
    }

    pub fn protocol_with(&mut self, function: FunctionId, spec: &Spec) -> Step<Protocol> {
        let body = &self.program.functions[function].body;
        self.finder(&body.inputs(), body.output(), &self.source.functions[&function].declaration, spec)
    }

    /// Of a function of which only the types are known.
    pub fn pointer_protocol(&mut self, inputs: &[Ty], output: Ty) -> Step<Protocol> {
        self.finder(inputs, output, &Declaration { is_fixed: true, ..Declaration::default() }, &Spec::default())
    }

    fn finder(&mut self, inputs: &[Ty], output: Ty, declaration: &Declaration, spec: &Spec) -> Step<Protocol> {
        let (lowered, result_type) = (self.lower_all(inputs)?, self.lower(output)?);
        let mut finder = PortFinder { context: self, spec, ports: Vec::new(), sites: Vec::new(), pinned: Vec::new() };
        let param = |(local, &ty)| Ok((ty, finder.layout(Local::new(local).into(), ty, None)?));
        let params = (1..).zip(inputs).map(param).collect::<Step<_>>()?;
        let result = (output, finder.layout(Local::RESULT.into(), output, None)?);
        let PortFinder { mut ports, sites, pinned, .. } = finder;
        for (inward, outward) in (0..ports.len()).flat_map(|one| (0..sites.len()).map(move |other| (one, other))) {
            let pair = (sites[inward].place.clone(), sites[outward].place.clone());
            let is_needed = match ports[outward].direction {
                Direction::Outward(None) => spec.needs.contains(&pair) || may_flow(declaration, spec, &pair.0, &pair.1),
                Direction::Outward(Some(_)) => spec.needs.contains(&pair),
                Direction::Inward(_) => false,
            };
            if let (true, Direction::Inward(needs)) = (is_needed, &mut ports[inward].direction) {
                needs.insert(outward);
            }
        }
        let root = Round::schedule(&ports).ok_or(Stop::Imprecise)?;
        let mut parts = root.parts(&ports);
        let has_result = !declaration.returns_nothing || parts.is_empty();
        parts.splice(..0, has_result.then_some(result_type));
        let output = Type::tuple(parts.clone());
        Ok(Protocol { params, result, has_result, ports, sites, root, inputs: lowered, parts, output, pinned })
    }
}
