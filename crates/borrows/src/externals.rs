//! Functions that have neither a body nor a model. Each becomes a function of which only the type is known.

use crate::Context;
use crate::protocol::Protocol;
use crate::stop::{Step, Stop};
use crate::types::path_of;
use aplomb_ir::{ExternalId, ExternalKind, Origin, RawOperation, Ty, TyKind};
use aplomb_pure::{Function, FunctionId, Role, VarDecl, Vars};

/// The modules of std that only compute. Any other may depend on more than its arguments, as may code outside std that
/// we cannot read, such as a C function.
const PURE_MODULES: &str = "array ascii borrow boxed char clone cmp collections convert default error f32 f64 ffi fmt \
    hash iter marker net num ops option path primitive result slice str string vec";

const PRIMITIVES: &str = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize";

/// The types and functions in those modules that do more: they ask the system, or show a capacity, a seed or the order
/// of a hash table.
const WORLDLY: &str = "TcpListener TcpStream UdpSocket Incoming ToSocketAddrs absolute canonicalize exists is_dir \
    is_file is_symlink metadata read_dir read_link symlink_metadata try_exists capacity try_reserve try_reserve_exact \
    RandomState DefaultHasher HashMap HashSet hash_map hash_set align_to align_to_mut";

/// Whether the name of a function or type, such as `std::path::Path::extension` or `<PathBuf as Clone>::clone`, speaks
/// only of parts of std that compute.
pub fn is_pure(name: &str) -> bool {
    let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let is_pure_path = |path: &str| {
        let words: Vec<&str> = path.split("::").collect();
        let module_is_pure = match words[..] {
            ["std", module, ..] => is_listed(PURE_MODULES, module),
            // Between `<` and `>`, std's names come without their modules. The method follows.
            [_] | ["", ..] => name.contains(['<', '[']),
            [owner, _] => is_listed(PRIMITIVES, owner),
            _ => false,
        };
        module_is_pure && !words.iter().any(|word| is_listed(WORLDLY, word))
    };
    let paths = name.split(|char: char| !char.is_alphanumeric() && !matches!(char, '_' | ':'));
    paths.filter(|path| !path.is_empty()).all(is_pure_path)
}

impl Context<'_> {
    /// Whether it casts among raw pointers and `usize`, which are all one pure type.
    pub fn keeps_address(&mut self, id: ExternalId, inputs: &[Ty], output: Ty) -> bool {
        use RawOperation::{Address, AtAddress, Cast};
        let is_address = |ty: &Ty| *ty == Ty::USIZE || matches!(self.program.types[*ty], TyKind::RawPtr(..));
        matches!(self.program.externals[id].meaning, Some(Cast | Address | AtAddress))
            && inputs.iter().chain([&output]).all(is_address)
            && self.lower(output).is_ok()
    }

    pub fn external(&mut self, id: ExternalId, inputs: &[Ty], output: Ty) -> Step<(FunctionId, Protocol)> {
        let (program, external) = (self.program, &self.program.externals[id]);
        let is_foreign = |kind: &TyKind| matches!(*kind, TyKind::Adt(id, _) if program.adts[id].variants.is_empty());
        let is_worldly =
            |kind: &TyKind| is_foreign(kind) && matches!(*kind, TyKind::Adt(id, _) if !is_pure(&program.adts[id].name));
        let takes_borrows = inputs.iter().any(|&input| self.holds_borrows(input));
        let hides_more = |kind: &TyKind| {
            use TyKind::*;
            matches!(kind, Closure { .. } | FnItem(_) | FnPtr { .. } | RawPtr(..) | Opaque { .. } | Dyn(_))
        };
        if external.kind != ExternalKind::Unmodelled
            || inputs.is_empty()
            || !is_pure(&external.name)
            || inputs.iter().chain([&output]).any(|&ty| program.types.mentions(ty, &is_worldly))
            // Its result may keep a borrow where we cannot see it.
            || (takes_borrows && program.types.mentions(output, &is_foreign))
            // Their pure values say nothing of the code or the memory that it may reach through them.
            || inputs.iter().chain([&output]).any(|&ty| program.types.mentions(ty, &hides_more))
        {
            return Err(Stop::Unsupported(external.reason()));
        }
        let protocol = self.pointer_protocol(inputs, output)?;
        let known = self.externals.entry((id, protocol.arrow())).or_insert_with(|| {
            let vars: Vars = protocol.inputs.iter().map(|ty| VarDecl { ty: ty.clone(), name: None }).collect();
            let words = external.name.split(|char: char| !char.is_alphanumeric() && char != '_');
            let words: Vec<&str> = words.filter(|word| !matches!(*word, "" | "as" | "std" | "mut")).collect();
            self.module.functions.push(Function {
                path: path_of(&words.join("::"), Origin::Dependency),
                doc: Some(format!("`{}`, taken to be a function of its arguments.", external.name)),
                role: Role::Named,
                type_params: Vec::new(),
                params: vars.indices().collect(),
                output: protocol.output.clone(),
                fallible: true,
                vars,
                body: None,
            })
        });
        Ok((*known, protocol))
    }
}
