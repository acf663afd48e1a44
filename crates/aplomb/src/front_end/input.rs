//! What the user's path names.

use crate::failure::Failure;
use crate::options::CommonOptions;
use std::path::Path;

/// What the user's path names, `.imp` aside.
pub enum Input<'a> {
    File(&'a Path),
    Cargo(&'a Path),
}

pub fn input(options: &CommonOptions) -> Result<Input<'_>, Failure> {
    let path = options.path.as_deref().unwrap_or(Path::new("."));
    let bad_input = |problem: &str| Err(Failure::BadInput(format!("`{}` {problem}", path.display())));
    let is_folder = match path.metadata() {
        Ok(metadata) => metadata.is_dir(),
        Err(error) => return bad_input(&format!("cannot be opened: {error}")),
    };
    if !is_folder && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rs")) {
        if options.cargo != Default::default() {
            return bad_input("is a single file, so Cargo's options do not apply");
        }
        if options.profile().is_some_and(|name| !matches!(name, "dev" | "release")) {
            return bad_input("is a single file, whose only profiles are `dev` and `release`");
        }
        return Ok(Input::File(path));
    }
    let folder = if is_folder {
        path
    } else if path.ends_with("Cargo.toml") {
        path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    } else {
        return bad_input("is neither a Cargo package nor a .rs file nor an .imp file");
    };
    // Cargo would look in the folders above, and check something that the user did not name.
    if folder != Path::new(".") && !folder.join("Cargo.toml").is_file() {
        return bad_input("has no Cargo.toml; name a package, a workspace or a .rs file");
    }
    if options.edition.is_some() {
        return bad_input("is a Cargo package, whose manifest gives the edition; --edition is for a single file");
    }
    Ok(Input::Cargo(folder))
}
