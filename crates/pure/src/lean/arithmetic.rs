//! Scalars and their operators.

use super::definitions::Writer;
use super::operations::Known;
use super::term::Term;
use crate::*;
use aplomb_ir::BinaryOp;

impl Writer<'_> {
    pub fn scalar(&self, ty: Scalar, bits: u128, known: Known) -> Term {
        let numeric = self.scope.module.numeric(ty);
        let signed = |is_negative: bool, size: String| {
            let size = Term::atom(size);
            self.ascribed(if is_negative { Term::prefix("-", &size) } else { size }, &Type::Scalar(ty), known)
        };
        match ty {
            Scalar::Bool => self.scope.library(if bits == 1 { "true" } else { "false" }),
            Scalar::Char
                if let 0x20..0x7f = bits
                    && !matches!(bits as u8, b'\'' | b'\\') =>
            {
                Term::atom(format!("'{}'", bits as u8 as char))
            }
            Scalar::Char => self.scope.library("Char.ofNat").apply([Term::atom(format!("{bits:#x}"))]),
            Scalar::Int(int) if int.signed => signed((bits as i128) < 0, (bits as i128).unsigned_abs().to_string()),
            Scalar::Int(_) => signed(false, bits.to_string()),
            // Lean reads these exactly.
            Scalar::Float(_)
                if let value = numeric.to_float(bits)
                    && value.abs() < 65536.0
                    && (value * 16.0).fract() == 0.0 =>
            {
                signed(value.is_sign_negative(), format!("{:?}", value.abs()))
            }
            Scalar::Float(_) => {
                self.scope.library(&format!("f{}OfBits", numeric.bits())).apply([Term::atom(format!("{bits:#x}"))])
            }
        }
    }

    /// Two operands of one type, of which one tells it.
    pub fn pair(&mut self, args: &[Atom], known: Known) -> (Term, Term) {
        let tells = matches!(args[0], Atom::Var(_)) || matches!(args[1], Atom::Scalar(..));
        let (left, right) = if tells { (known, Known::Yes) } else { (Known::Yes, known) };
        (self.atom(args[0], left), self.atom(args[1], right))
    }

    /// A boolean, as a proposition where that reads better.
    pub fn condition(&mut self, atom: Atom) -> Term {
        let Some((op, args)) = self.definition(atom).map(|(op, args)| (op.clone(), args.to_vec())) else {
            return self.atom(atom, Known::No);
        };
        match op {
            Op::Binary(op) if op.is_comparison() => self.comparison(op, &args, true),
            Op::AndAlso | Op::Binary(BinaryOp::And) => {
                Term::non_associative(&self.condition(args[0]), "∧", &self.condition(args[1]), 35, 35)
            }
            Op::OrElse | Op::Binary(BinaryOp::Or) => {
                Term::non_associative(&self.condition(args[0]), "∨", &self.condition(args[1]), 30, 30)
            }
            _ => self.atom(atom, Known::No),
        }
    }

    fn comparison(&mut self, op: BinaryOp, args: &[Atom], as_proposition: bool) -> Term {
        let is_exact = as_proposition && !matches!(type_of(self.vars, args[0]), Type::Scalar(Scalar::Float(_)));
        let symbol = match op {
            BinaryOp::Eq => {
                if is_exact {
                    "="
                } else {
                    "=="
                }
            }
            BinaryOp::Ne => {
                if is_exact {
                    "≠"
                } else {
                    "!="
                }
            }
            BinaryOp::Lt => "<",
            BinaryOp::Le => "≤",
            BinaryOp::Gt => ">",
            _ => "≥",
        };
        let (left, right) = self.pair(args, Known::No);
        let term = Term::non_associative(&left, symbol, &right, 50, 61);
        if as_proposition || matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            term
        } else {
            self.scope.library("decide").apply([term])
        }
    }

    pub fn function(&mut self, name: &str, args: &[Atom]) -> Term {
        let terms = if args.len() == 2 {
            <[Term; 2]>::from(self.pair(args, Known::No)).into()
        } else {
            self.all(args, Known::No)
        };
        self.scope.library(name).apply(terms)
    }

    /// An unsigned number or a shift's amount, as a `Nat`.
    pub fn natural(&mut self, atom: Atom) -> Term {
        match (atom, type_of(self.vars, atom)) {
            (Atom::Scalar(_, bits), _) => Term::atom(bits.to_string()),
            (_, Type::Scalar(Scalar::Int(int))) if int.signed => self.function("bitsOf", &[atom]),
            _ => self.atom(atom, Known::No).dot("val"),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, args: &[Atom], ty: &Type, known: Known) -> Term {
        use BinaryOp::*;
        let (symbol, precedence) = match (op, ty.scalar()) {
            (Eq | Ne | Lt | Le | Gt | Ge, _) => return self.comparison(op, args, false),
            (AddOverflows, _) => return self.function("addOverflows", args),
            (SubOverflows, _) => return self.function("subOverflows", args),
            (MulOverflows, _) => return self.function("mulOverflows", args),
            (Rem, Some(Scalar::Float(_))) => return self.function("floatRem", args),
            (Shl | Shr, _) => {
                return self
                    .atom(args[0], Known::No)
                    .dot(if op == Shl { "shl" } else { "shr" })
                    .apply([self.natural(args[1])]);
            }
            (Add | WrappingAdd, _) => ("+", 65),
            (Sub | WrappingSub, _) => ("-", 65),
            (Mul | WrappingMul, _) => ("*", 70),
            (Div, _) => ("/", 70),
            (Rem, _) => ("%", 70),
            (And, Some(Scalar::Bool)) => ("&&", 35),
            (Or, Some(Scalar::Bool)) => ("||", 30),
            (Xor, Some(Scalar::Bool)) => ("^^", 0),
            (And, _) => ("&&&", 0),
            (Or, _) => ("|||", 0),
            (Xor, _) => ("^^^", 0),
        };
        let (left, right) = self.pair(args, known);
        if precedence == 0 {
            Term::non_associative(&left, symbol, &right, 1, 100)
        } else {
            Term::infix(&left, symbol, &right, precedence)
        }
    }
}
