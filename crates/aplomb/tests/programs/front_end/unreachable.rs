//! What looks reachable through inference or the linker, and is not.

mod hidden {
    pub struct Count(pub u8);
}

struct Private;

pub struct Share<T>(Option<T>);

impl From<hidden::Count> for Share<u8> {
    fn from(count: hidden::Count) -> Self {
        Share(Some(8 / count.0)) //~ proved divide
    }
}

impl Share<Private> {
    pub fn of(x: u8) -> u8 {
        8 / x //~ proved divide
    }
}

#[inline]
#[cfg_attr(unix, allow(dead_code))]
fn unused(x: u8) -> u8 {
    8 / x //~ unreached divide
}

pub fn halves() -> Share<u8> {
    Share::of(2);
    hidden::Count(2).into()
}
