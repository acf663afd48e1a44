//! The functions of std that have no model, but are known not to panic by themselves.

use crate::Mono;
use aplomb_ir::*;

/// Each owner, as `ItemRef::Foreign` spells it, with its functions. Unsafe ones count, since a broken precondition
/// is undefined behaviour and no panic.
const FUNCTIONS: [(&str, &str); 16] = [
    ("std::mem", "transmute transmute_copy zeroed align_of align_of_val size_of_val needs_drop"),
    ("std::intrinsics", "transmute"),
    ("std::any", "type_name type_name_of_val"),
    ("std::any::TypeId", "of"),
    ("std::process", "exit abort id"),
    ("std::hint", "spin_loop unreachable_unchecked"),
    ("std::alloc", "alloc alloc_zeroed dealloc realloc handle_alloc_error"),
    ("std::alloc::Layout", "new size align array for_value from_size_align from_size_align_unchecked"),
    ("std::slice", "from_raw_parts from_raw_parts_mut from_ref from_mut"),
    ("[T]", "as_ptr as_mut_ptr as_ptr_range as_mut_ptr_range"),
    ("str", "as_ptr as_mut_ptr"),
    ("std::vec::Vec", "as_ptr as_mut_ptr set_len from_raw_parts capacity"),
    ("std::boxed::Box", "into_raw from_raw"),
    ("std::ptr::NonNull", "new new_unchecked dangling as_ptr as_ref as_mut cast add sub offset read write"),
    ("std::mem::MaybeUninit", "as_ptr as_mut_ptr zeroed"),
    (
        "std::ptr",
        "null null_mut eq addr_eq read read_unaligned read_volatile write write_unaligned write_volatile write_bytes \
         copy copy_nonoverlapping swap swap_nonoverlapping replace drop_in_place from_ref from_mut \
         slice_from_raw_parts slice_from_raw_parts_mut",
    ),
];

/// Safe functions that may convert their arguments, with `AsRef` or `Into`.
const CONVERTING: [(&str, &str); 9] = [
    ("std::env", "var var_os current_dir temp_dir"),
    ("std::path", "is_separator"),
    (
        "std::path::Path",
        "new as_os_str to_str to_string_lossy to_path_buf is_absolute is_relative parent file_name file_stem extension \
         strip_prefix starts_with ends_with join components iter display exists is_file is_dir metadata",
    ),
    ("std::path::PathBuf", "new as_path push pop into_os_string"),
    ("std::ffi::OsStr", "new to_str to_string_lossy to_os_string is_empty len as_encoded_bytes"),
    ("std::ffi::CStr", "from_ptr from_bytes_with_nul as_ptr to_bytes to_bytes_with_nul to_str to_string_lossy"),
    ("std::fs", "read read_to_string write metadata symlink_metadata read_dir remove_file create_dir_all"),
    ("std::fs::File", "open create metadata"),
    ("std::fs::Metadata", "len is_file is_dir is_symlink"),
];

const POINTER_METHODS: &str = "is_null cast cast_mut cast_const add sub offset wrapping_add wrapping_sub wrapping_offset \
    byte_add byte_sub addr as_ref as_mut read read_unaligned read_volatile write write_unaligned write_volatile \
    write_bytes copy_to copy_from copy_to_nonoverlapping copy_from_nonoverlapping drop_in_place";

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

const FALLIBLE_TYPES: [&str; 3] = ["std::cell::RefCell", "std::cell::LazyCell", "std::sync::LazyLock"];

fn lists(table: &[(&str, &str)], owner: &str, name: &str) -> bool {
    table.iter().any(|(listed, names)| *listed == owner && names.split(' ').any(|listed| listed == name))
}

impl Mono<'_> {
    /// `types` are all those that the call involves. The package's own impls have their own checks.
    pub fn is_infallible(&self, item: &ItemRef, types: &[Ty]) -> bool {
        let may_run_unseen_code = |kind: &TyKind| match kind {
            TyKind::Adt(id, _) => {
                let adt = &self.program.adts[*id];
                adt.origin == Origin::Dependency || FALLIBLE_TYPES.contains(&adt.name.as_str())
            }
            kind => matches!(kind, TyKind::Unknown(_)),
        };
        let is_all_seen = !types.iter().any(|&ty| self.program.types.mentions(ty, &may_run_unseen_code));
        match item {
            ItemRef::Foreign { path, .. } => path.rsplit_once("::").is_some_and(|(owner, name)| {
                lists(&FUNCTIONS, owner, name)
                    || (is_all_seen && lists(&CONVERTING, owner, name))
                    || lists(&[("*const T", POINTER_METHODS), ("*mut T", POINTER_METHODS)], owner, name)
            }),
            ItemRef::OfTrait { bound, name, .. } => {
                self.std_trait(bound.id).is_some_and(|owner| lists(&TRAITS, owner, name)) && is_all_seen
            }
            ItemRef::Direct(..) | ItemRef::Constructor { .. } => false,
        }
    }
}
