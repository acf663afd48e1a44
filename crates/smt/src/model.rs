//! Reads a solver's models back as terms, so that they can be shown, and checked again.

use crate::script::Declared;
use crate::{BigInt, Error, Function, Op, Quantifier, Script, Sexp, Sort, Symbol, Term, Var};
use rustc_hash::FxHashMap;

/// The meaning that a solver gave to each constant and uninterpreted function: for Horn clauses, their solution.
#[derive(Clone, Debug, Default)]
pub struct Model {
    definitions: FxHashMap<Symbol, Definition>,
}

/// The body has no free variables but the parameters.
#[derive(Clone, Debug)]
pub struct Definition {
    pub params: Vec<Var>,
    pub body: Term,
}

impl Definition {
    pub fn apply(&self, args: &[Term]) -> Term {
        self.body.substitute(&self.params.iter().cloned().zip(args.iter().cloned()).collect())
    }
}

impl Model {
    pub(crate) fn read(reply: &Sexp, script: &Script) -> Result<Model, Error> {
        let mut model = Model::default();
        for item in reply.list().ok_or_else(|| Error::nonsense(reply))? {
            let Some(("define-fun", [Sexp::Atom(name), params, _, body])) = item.form() else { continue };
            let function = match script.lookup(name) {
                Some(Declared::Function(function)) => function.clone(),
                Some(Declared::Constant(constant)) => {
                    let var = constant.as_var().expect("constants are variables");
                    Function::uninterpreted(var.name.clone(), [], var.sort.clone())
                }
                None => continue,
            };
            let definition = Reader::new(script).definition(&function, params, body);
            model.definitions.insert(function.name, definition.ok_or_else(|| Error::nonsense(item))?);
        }
        Ok(model)
    }

    /// Absent if the solver left it out, as it may where any meaning will do.
    pub fn get(&self, name: &Symbol) -> Option<&Definition> {
        self.definitions.get(name)
    }

    /// Replaces each application of a function that the model defines. Variables stay.
    pub fn expand(&self, term: &Term) -> Term {
        term.rewrite(&mut |term| match term.op() {
            Some(Op::Call(function)) => self.get(&function.name).map_or(term.clone(), |it| it.apply(term.args())),
            _ => term,
        })
    }
}

/// Each method gives `None` for what is malformed, ill-sorted or beyond our terms.
pub(crate) struct Reader<'a> {
    script: &'a Script,
    /// The names that `let`s, quantifiers and parameters bind, innermost last.
    bound: Vec<(&'a str, Term)>,
    vars_made: usize,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(script: &'a Script) -> Reader<'a> {
        Reader { script, bound: Vec::new(), vars_made: 0 }
    }

    fn definition(mut self, function: &Function, params: &'a Sexp, body: &'a Sexp) -> Option<Definition> {
        let params = self.bind_vars(params)?;
        let body = self.term(body)?;
        let fits = params.iter().map(|param| &param.sort).eq(&*function.params) && *body.sort() == function.result;
        (fits && body.free_vars().iter().all(|var| params.contains(var))).then_some(Definition { params, body })
    }

    pub(crate) fn term(&mut self, sexp: &'a Sexp) -> Option<Term> {
        let outer = self.bound.len();
        let term = match (sexp, sexp.form()) {
            (Sexp::Atom(atom), _) => self.atom(atom),
            (_, Some(("let", [bindings, body]))) => self.bind_terms(bindings).and_then(|()| self.term(body)),
            (_, Some(("forall", [vars, body]))) => self.quantified(Quantifier::Forall, vars, body),
            (_, Some(("exists", [vars, body]))) => self.quantified(Quantifier::Exists, vars, body),
            (_, Some(("!" | "as", [inner, ..]))) => self.term(inner),
            (_, Some(("_", [Sexp::Atom(value), bits]))) => bit_vec(value.strip_prefix("bv")?, 10, number(bits)?),
            _ => {
                let (head, args) = sexp.list()?.split_first()?;
                let args = args.iter().map(|arg| self.term(arg)).collect::<Option<_>>()?;
                self.application(head, args)
            }
        };
        self.bound.truncate(outer);
        term
    }

    fn atom(&self, atom: &str) -> Option<Term> {
        if let Some((_, term)) = self.bound.iter().rfind(|(name, _)| *name == atom) {
            return Some(term.clone());
        }
        match (self.script.lookup(atom), atom.split_at_checked(2)) {
            (Some(Declared::Constant(constant)), _) => Some(constant.clone()),
            (Some(_), _) => Term::try_apply(self.function(atom)?, Vec::new()).ok(),
            (_, Some(("#x", digits))) => bit_vec(digits, 16, u32::try_from(digits.len()).ok()?.checked_mul(4)?),
            (_, Some(("#b", digits))) => bit_vec(digits, 2, u32::try_from(digits.len()).ok()?),
            _ => atom.parse().map(Term::bool).ok().or_else(|| atom.parse::<BigInt>().map(Term::int).ok()),
        }
    }

    fn application(&self, head: &Sexp, args: Vec<Term>) -> Option<Term> {
        let pair = |op: &Op, left: &Term, right: &Term| Term::try_apply(op.clone(), vec![left.clone(), right.clone()]);
        match (head.atom(), &args[..]) {
            (Some("distinct"), [left, right]) => return Some(pair(&Op::Eq, left, right).ok()?.not()),
            (Some("abs"), [only]) => return Some(pair(&Op::Lt, only, &Term::int(0)).ok()?.ite(&only.negated(), only)),
            _ => {}
        }
        match (self.operator(head)?, &args[..]) {
            (op @ (Op::Sub | Op::BvAdd | Op::BvMul | Op::BvAnd | Op::BvOr | Op::Concat), [first, _, _, ..]) => {
                args[1..].iter().try_fold(first.clone(), |left, right| pair(&op, &left, right)).ok()
            }
            (op, _) => Term::try_apply(op, args).ok(),
        }
    }

    fn operator(&self, head: &Sexp) -> Option<Op> {
        if let Some(name) = head.atom() {
            return Op::named(name).or_else(|| self.function(name));
        }
        let (keyword, [Sexp::Atom(name), rest @ ..]) = head.form()? else { return None };
        match (keyword, name.as_str(), rest) {
            ("_", "extract", [high, low]) => Some(Op::Extract(number(high)?, number(low)?)),
            ("_", "zero_extend", [bits]) => Some(Op::ZeroExtend(number(bits)?)),
            ("_", "sign_extend", [bits]) => Some(Op::SignExtend(number(bits)?)),
            ("as", "const", [sort]) => match self.sort(sort)? {
                Sort::Array(sorts) => Some(Op::ConstArray(sorts.0.clone())),
                _ => None,
            },
            _ => None,
        }
    }

    fn function(&self, name: &str) -> Option<Op> {
        if let Declared::Function(function) = self.script.lookup(name)? {
            Some(Op::Call(function.clone()))
        } else {
            None
        }
    }

    fn quantified(&mut self, quantifier: Quantifier, vars: &'a Sexp, body: &'a Sexp) -> Option<Term> {
        let vars = self.bind_vars(vars)?;
        let body = self.term(body).filter(|body| *body.sort() == Sort::Bool)?;
        Some(Term::quantified(quantifier, vars, &body))
    }

    /// Each gets a new name, so that none captures a variable in the value of a `let` around it.
    fn bind_vars(&mut self, vars: &'a Sexp) -> Option<Vec<Var>> {
        let bind = |pair: &'a Sexp| {
            let (name, [sort]) = pair.form()? else { return None };
            self.vars_made += 1;
            let var = Var { name: Symbol::new("x").marked('!', self.vars_made), sort: self.sort(sort)? };
            self.bound.push((name, var.term()));
            Some(var)
        };
        vars.list()?.iter().map(bind).collect()
    }

    fn bind_terms(&mut self, bindings: &'a Sexp) -> Option<()> {
        let read = |pair: &'a Sexp| {
            let (name, [value]) = pair.form()? else { return None };
            Some((name, self.term(value)?))
        };
        let values: Vec<_> = bindings.list()?.iter().map(read).collect::<Option<_>>()?;
        self.bound.extend(values);
        Some(())
    }

    fn sort(&self, sexp: &Sexp) -> Option<Sort> {
        match (sexp.atom(), sexp.form()) {
            (Some("Bool"), _) => Some(Sort::Bool),
            (Some("Int"), _) => Some(Sort::Int),
            (_, Some(("Array", [index, element]))) => Some(Sort::array(self.sort(index)?, self.sort(element)?)),
            (_, Some(("_", [name, bits]))) if name.atom() == Some("BitVec") => {
                number(bits).filter(|bits| (1..=128).contains(bits)).map(Sort::BitVec)
            }
            _ => None,
        }
    }
}

fn number(sexp: &Sexp) -> Option<u32> {
    sexp.atom()?.parse().ok()
}

fn bit_vec(digits: &str, radix: u32, bits: u32) -> Option<Term> {
    let value = u128::from_str_radix(digits, radix).ok()?;
    (1..=128).contains(&bits).then(|| Term::bit_vec(value, bits))
}
