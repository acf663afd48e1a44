//@ flags: --engines dataflow

// Makes a function so large that its callers get only its summary, at first.
macro_rules! bulk {
    () => { let mut x = true; bulk!(x 1 1 1 1 1 1 1 1 1 1 1 1); let _ = x; };
    ($x:ident) => { $x = !$x; };
    ($x:ident 1 $($rest:tt)*) => { bulk!($x $($rest)*); bulk!($x $($rest)*); };
}

// No bound on the arguments covers all its callers, but each breaks the condition.
fn item(items: &[u8], at: usize, is_wanted: bool) -> u8 {
    bulk!();
    if is_wanted { items[at] } else { 0 } //~ proved index
}

pub fn first(items: &[u8]) -> u8 {
    if items.is_empty() { 0 } else { item(items, 0, true) }
}

pub fn none(items: &[u8], at: usize) -> u8 {
    item(items, at, false) ^ item(&[], at, false) ^ item(items, 9, false)
}

// The condition goes up through a second summary, to a caller that meets it.
fn careless_item(items: &[u8], at: usize) -> u8 {
    bulk!();
    items[at] //~ unknown index
}

fn third(items: &[u8]) -> u8 {
    bulk!();
    careless_item(items, 2) ^ careless_item(&[1], 0) ^ careless_item(&[1, 2], 1) ^ careless_item(&[3], 0)
}

pub fn thirds(items: &[u8]) -> u8 {
    let sure = third(&[1, 2, 3]) ^ third(&[1, 2, 3, 4]) ^ third(&[0; 5]);
    if items.len() >= 2 { third(items) } else { sure }
}

// Only inlining shows how the result depends on the flag.
fn pick(is_small: bool) -> u8 {
    bulk!();
    if is_small { 1 } else { 255 }
}

pub fn small() -> u8 {
    pick(true) + 1 //~ proved overflow
}

pub fn large() -> u8 {
    pick(false) + 1 //~ unknown overflow
}

pub fn either(flag: bool) -> u8 {
    pick(flag) ^ pick(!flag)
}

// The invariant needs the summary, and the summary needs the invariant.
pub struct Reader {
    at: usize,
    len: usize,
}

impl Reader {
    pub fn new(len: usize) -> Reader {
        Reader { at: 0, len }
    }

    fn next(&self) -> usize {
        bulk!();
        if self.at == self.len { self.at } else { self.at + 1 } //~ proved overflow
    }

    pub fn skip(&mut self) {
        self.at = self.next();
        self.at = self.next();
        self.at = self.next();
        self.at = self.next();
    }

    pub fn left(&self) -> usize {
        self.len - self.at //~ proved overflow
    }
}

/// One `write!` inside another fails only if the writer does, and that of `to_string` never does.
#[derive(Debug)]
pub struct Label(pub u8, pub Option<Box<Label>>);

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} of {self:?}", self.1)
    }
}

pub fn shown(label: &Label) -> String {
    label.to_string() //~ proved call
}
