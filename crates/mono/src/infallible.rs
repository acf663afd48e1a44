//! What is known of the functions of std that have no model: above all, which cannot panic by themselves.

use crate::Mono;
use crate::escape::Reach;
use aplomb_ir::*;

/// Each owner, as `ItemRef::Foreign` spells it, with its functions. Unsafe ones count, since a broken precondition
/// is undefined behaviour and no panic.
const LOW_LEVEL: [(&str, &str); 8] = [
    ("std::mem", "align_of_val size_of_val"),
    ("std::any", "type_name type_name_of_val"),
    ("std::process", "exit abort"),
    ("std::alloc", "handle_alloc_error"),
    ("std::alloc::Layout", "for_value"),
    ("std::string::String", "from_raw_parts"),
    ("*const T", POINTER_METHODS),
    ("*mut T", POINTER_METHODS),
];

const POINTER_METHODS: &str = "len is_empty is_aligned with_addr expose_provenance wrapping_byte_add wrapping_byte_sub";

/// The processor's instructions, and the tests for them.
const LOW_LEVEL_MODULES: [&str; 3] = ["std::arch::", "std_detect::", "std::core_arch::"];

/// Safe functions that may convert their arguments, with `AsRef` or `Into`.
const CONVERTING: [(&str, &str); 7] = [
    ("std::sync::mpsc", "channel"),
    ("std::thread", "available_parallelism panicking"),
    ("std::process", "id"),
    ("std::env", "var var_os vars_os args_os current_dir current_exe temp_dir home_dir set_current_dir"),
    ("std::path", "is_separator absolute"),
    (
        "std::fs",
        "read read_to_string write metadata symlink_metadata read_dir read_link canonicalize exists copy rename \
         hard_link remove_file remove_dir remove_dir_all create_dir create_dir_all set_permissions",
    ),
    ("std::backtrace::Backtrace", "capture force_capture disabled status"),
];

/// Types whose own methods cannot panic, but for [`FALLIBLE_METHODS`]; nor can their impls of [`CALM_TRAITS`].
const CALM_TYPES: [(&str, &str); 5] = [
    ("std::sync::mpsc", "Sender SyncSender Receiver Iter IntoIter TryIter"),
    ("std::path", "Path PathBuf Component Components Iter Ancestors Display StripPrefixError"),
    ("std::ffi", "OsStr OsString CStr CString NulError"),
    ("std::fs", "File OpenOptions Metadata Permissions FileType DirEntry ReadDir"),
    ("std::env", "VarError ArgsOs VarsOs"),
];

/// The associated types of those that are such types themselves, as we name them.
const CALM_TARGETS: [&str; 3] = [
    "<std::path::PathBuf as std::ops::Deref>::Target",
    "<std::ffi::OsString as std::ops::Deref>::Target",
    "<std::ffi::CString as std::ops::Deref>::Target",
];

const FALLIBLE_METHODS: &str = "with_capacity reserve reserve_exact truncate slice_encoded_bytes set_extension \
    add_extension with_extension with_added_extension set_modified set_times";

const CALM_TRAITS: [(&str, &str); 11] = [
    ("string::ToString", "to_string"),
    ("iter::IntoIterator", "into_iter"),
    ("convert::From", "from"),
    ("default::Default", "default"),
    ("borrow::Borrow", "borrow"),
    ("borrow::ToOwned", "to_owned"),
    ("iter::Iterator", "next size_hint"),
    ("iter::DoubleEndedIterator", "next_back"),
    ("io::Read", "read read_exact read_to_end read_to_string"),
    ("io::Write", "write write_all flush"),
    ("io::Seek", "seek rewind stream_position"),
];

/// The traits that std implements without a panic, for all types but [`FALLIBLE_TYPES`]. `Ord::clamp` is no member.
const TRAITS: [(&str, &str); 11] = [
    ("clone::Clone", "clone clone_from"),
    ("cmp::PartialEq", "eq ne"),
    ("cmp::PartialOrd", "partial_cmp lt le gt ge"),
    ("cmp::Ord", "cmp min max"),
    ("hash::Hash", "hash"),
    ("fmt::Debug", "fmt"),
    ("fmt::Display", "fmt"),
    ("fmt::Pointer", "fmt"),
    ("ops::Deref", "deref"),
    ("convert::AsRef", "as_ref"),
    ("error::Error", "source description cause"),
];

pub const FALLIBLE_TYPES: [&str; 3] = ["std::cell::RefCell", "std::cell::LazyCell", "std::sync::LazyLock"];

/// What asks the operating system. It is checked against std's code for Unix alone: on WebAssembly, for one,
/// `env::temp_dir` and `process::id` always panic.
const SYSTEM_MODULES: [&str; 6] =
    ["std::sync::mpsc::", "std::thread::", "std::env::", "std::fs::", "std::process::id", "std::backtrace::"];

/// The functions of `std::path` that do so.
const SYSTEM_PATH_FUNCTIONS: &str = "absolute canonicalize exists is_dir is_file is_symlink metadata read_dir \
    read_link symlink_metadata try_exists";

/// The models have this constant if the platform is Unix.
const UNIX_MARK: &str = "TARGET_IS_UNIX";

/// What a function without a model may do.
pub struct Conduct {
    /// With the types that it meets.
    pub reach: Reach,
    pub may_panic: bool,
    pub trust: Option<Trust>,
}

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

fn lists(table: &[(&str, &str)], owner: &str, name: &str) -> bool {
    table.iter().any(|(listed, names)| *listed == owner && has_word(names, name))
}

fn is_calm_type(path: &str) -> bool {
    path.rsplit_once("::").is_some_and(|(module, name)| lists(&CALM_TYPES, module, name))
}

/// Whether the function or type with this path asks the operating system.
fn asks_system(path: &str) -> bool {
    let name = path.rsplit("::").next().unwrap_or(path);
    SYSTEM_MODULES.iter().any(|module| path.starts_with(module))
        || (path.starts_with("std::path::") && has_word(SYSTEM_PATH_FUNCTIONS, name))
}

impl Mono<'_> {
    /// Whether the tables hold for this function or type on the platform that the package is compiled for.
    fn is_audited(&self, path: &str) -> bool {
        let is_mark = |item: &generic::Item| item.origin == Origin::Std && item.name.ends_with(UNIX_MARK);
        !asks_system(path) || self.library.items.iter().any(is_mark)
    }

    /// `types` are all those that the call involves. The package's own impls have their own checks.
    pub fn conduct(&self, item: &ItemRef, types: &[Ty]) -> Conduct {
        if let Some(conduct) = self.trusted_conduct(item, &[]) {
            return conduct;
        }
        let may_run_unseen_code = |kind: &TyKind| match kind {
            _ if self.vouchers_for_type(kind).is_some() => false,
            TyKind::Unknown(name) if CALM_TARGETS.contains(&name.as_str()) => false,
            TyKind::Adt(id, _) => {
                let adt = &self.program.adts[*id];
                adt.origin == Origin::Dependency || FALLIBLE_TYPES.contains(&adt.name.as_str())
            }
            kind => matches!(kind, TyKind::Unknown(_) | TyKind::FnItem(ItemRef::Foreign { .. })),
        };
        let is_all_seen = !types.iter().any(|&ty| self.program.types.mentions(ty, &may_run_unseen_code));
        let (is_std, is_calm) = match item {
            ItemRef::Foreign { path, .. } => {
                let (owner, name) = path.rsplit_once("::").unwrap_or_default();
                if lists(&LOW_LEVEL, owner, name) || LOW_LEVEL_MODULES.iter().any(|it| path.starts_with(it)) {
                    return Conduct { reach: Reach::Unmodelled, may_panic: false, trust: None };
                }
                let is_calm_method = is_calm_type(owner) && !has_word(FALLIBLE_METHODS, name);
                let is_listed = is_calm_method || lists(&CONVERTING, owner, name);
                (path.starts_with("std::"), is_listed && self.is_audited(path))
            }
            ItemRef::OfTrait { bound, name, .. } if let Some(owner) = self.std_trait(bound.id) => {
                let this = self.program.types.pointee(bound.args[0]).unwrap_or(bound.args[0]);
                let is_on_calm_type =
                    self.program.adt(this).is_some_and(|adt| is_calm_type(&adt.name) && self.is_audited(&adt.name));
                (true, lists(&TRAITS, owner, name) || is_on_calm_type && lists(&CALM_TRAITS, owner, name))
            }
            ItemRef::OfTrait { .. } | ItemRef::Direct(..) | ItemRef::Constructor { .. } => (false, false),
        };
        // An error that comes out of a trait object or a function pointer may be a dependency's.
        let is_erased = |kind: &TyKind| matches!(kind, TyKind::Dyn(_) | TyKind::FnPtr { .. });
        let calls_erased = types.iter().any(|&ty| self.program.types.mentions(ty, &is_erased));
        let vouchers = self.vouchers_among(types);
        match (is_std && is_all_seen, is_calm) {
            (true, true) if !vouchers.is_empty() => Conduct::of(self.relied(vouchers)),
            (true, true) => Conduct { reach: Reach::Caller, may_panic: false, trust: None },
            (true, false) if !calls_erased => Conduct { reach: Reach::Std, may_panic: true, trust: None },
            _ => Conduct { reach: Reach::Unmodelled, may_panic: true, trust: None },
        }
    }
}
