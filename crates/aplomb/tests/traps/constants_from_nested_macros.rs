// A macro makes the impl, both of its lengths and its member, so no id shows the order of the lengths.

macro_rules! n { ($n:expr) => { $n } }
macro_rules! arr { ($n:expr) => { [u8; $n] } }
macro_rules! get { ($v:expr) => { fn v() -> u8 { $v } } }
trait T { fn v() -> u8; }
macro_rules! imp { ($a:expr, $b:expr, $v:expr) => { impl T for (arr!($a), [u8; n!($b)]) { get!($v); } } }
imp!(0, 1, 0);
imp!(1, 0, 1);
pub fn a() -> u8 { 8 / <([u8; 0], [u8; 1]) as T>::v() } //~ panics: a()
