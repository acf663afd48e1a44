//! Cloning a closure clones what it captures.

struct Held(u8);

impl Clone for Held {
    fn clone(&self) -> Held {
        Held(self.0 - 1) //~ panics: cloned_here(0)
    }
}

pub fn cloned_here(x: u8) {
    let held = Held(x);
    let closure = move || std::ptr::from_ref(&held).is_null();
    closure.clone()();
}

struct Given(u8);

impl Clone for Given {
    fn clone(&self) -> Given {
        Given(self.0 - 1) //~ panics: let _ = cloned_outside(0).clone()
    }
}

pub fn cloned_outside(x: u8) -> impl Fn() -> u8 + Clone {
    let given = Given(x);
    move || {
        let whole = &given;
        whole.0
    }
}
