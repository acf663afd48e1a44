//! A single `.rs` file, taken as a library named after its stem.

use super::{Crate, Error, Invocation, Package, Source};
use std::path::Path;

impl Package {
    pub fn from_file(path: &Path, edition: &str) -> Result<Package, Error> {
        let unusable = || Error::BadInput(format!("the name of `{}` is not valid UTF-8", path.display()));
        let file_name = path.file_name().and_then(|name| name.to_str()).ok_or_else(unusable)?;
        let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let root = folder.canonicalize().map_err(Error::io(format!("open `{}`", folder.display())))?;
        let name = crate_name(file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem));
        // rustc would take these for a flag and for a file of flags.
        let source = if file_name.starts_with(['-', '@']) { format!("./{file_name}") } else { file_name.to_owned() };
        let args = ["--crate-name", &name, "--crate-type=lib", "--edition", edition, &source].map(String::from).into();
        let invocation = Invocation { args, ..Invocation::in_folder(root.clone()) };
        let crates = vec![Crate { name: name.clone(), is_binary: false, is_published: false, invocation }];
        Ok(Package { name, root, crates, source: Source::File, dependencies: Default::default() })
    }
}

/// The nearest name that another crate can refer to.
fn crate_name(stem: &str) -> String {
    let name: String = stem.chars().map(|char| if char.is_ascii_alphanumeric() { char } else { '_' }).collect();
    let is_taken = matches!(&*name, "" | "_" | "self" | "Self" | "super" | "crate" | "std" | "core" | "alloc");
    if is_taken || name.starts_with(|char: char| char.is_ascii_digit()) { format!("file_{name}") } else { name }
}

#[cfg(test)]
mod tests {
    use super::crate_name;

    #[test]
    fn any_stem_gives_a_usable_crate_name() {
        let names = ["ring", "ring-buffer", "día 1", "2048", "std", "é"].map(crate_name);
        assert_eq!(names, ["ring", "ring_buffer", "d_a_1", "file_2048", "file_std", "file__"]);
    }
}
