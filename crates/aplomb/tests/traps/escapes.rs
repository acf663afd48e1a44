//! Private code that gets out as a value, or that the standard library calls back.

use std::fmt;

pub fn closure() -> impl Fn(u8) -> u8 {
    |x| x + 1 //~ panics: closure()(255)
}

pub fn boxed(step: u8) -> Box<dyn FnOnce() -> u8> {
    Box::new(move || step + 1) //~ panics: boxed(255)()
}

pub fn counter() -> impl FnMut() -> u8 {
    let mut count = 0u8;
    move || {
        count += 100; //~ panics: let mut next = counter(); next(); next(); next()
        count
    }
}

fn private(x: u8) -> u8 {
    x + 1 //~ panics: item()(255)
}

pub fn item() -> impl Fn(u8) -> u8 {
    private
}

pub fn lent(visit: impl Fn(&dyn Fn(u8) -> u8)) {
    visit(&|x| x + 1) //~ panics: lent(|f| { f(255); })
}

pub fn stored(slot: &mut Option<fn(u8) -> u8>) {
    *slot = Some(|x| x + 1); //~ panics: let mut slot = None; stored(&mut slot); slot.unwrap()(255)
}

pub fn lazy(bytes: &[u8]) -> impl Iterator<Item = u8> + '_ {
    bytes.iter().map(|byte| byte + 1) //~ panics: lazy(&[255]).count(); lazy(&[255]).next()
}

struct Countdown(u8);

impl Iterator for Countdown {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        self.0 -= 1; //~ panics: countdown().nth(9)
        Some(self.0)
    }
}

pub fn countdown() -> impl Iterator<Item = u8> {
    Countdown(3)
}

struct Shown(u8);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0 + 1) //~ panics: shown(255)
    }
}

pub fn shown(x: u8) -> String {
    format!("{}", Shown(x))
}

struct Nested(u8);

impl fmt::Debug for Nested {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0 + 1) //~ panics: format!("{:?}", Derived::new(255))
    }
}

#[derive(Debug)]
pub struct Derived(Option<Vec<Nested>>);

impl Derived {
    pub fn new(x: u8) -> Derived {
        Derived(Some(vec![Nested(x)]))
    }
}

struct Refuses;

impl fmt::Display for Refuses {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Err(fmt::Error)
    }
}

pub fn refused_by_to_string() -> String {
    Refuses.to_string() //~ panics: refused_by_to_string()
}

pub fn refused_by_format() -> String {
    format!("{}", Refuses) //~ panics: refused_by_format()
}

#[derive(PartialEq, Eq)]
struct Key(u8);

impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Key) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Key {
    fn cmp(&self, other: &Key) -> std::cmp::Ordering {
        (self.0 + other.0).cmp(&0) //~ panics: in_a_set(200)
    }
}

impl std::hash::Hash for Key {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {
        assert!(self.0 != 3); //~ panics: in_a_map(3)
    }
}

pub fn in_a_set(x: u8) {
    let mut set = std::collections::BTreeSet::new();
    set.insert(Key(x));
    set.insert(Key(x));
}

pub fn in_a_map(x: u8) {
    std::collections::HashMap::new().insert((Key(x), 1), ());
}

struct Cloned(u8);

impl Clone for Cloned {
    fn clone(&self) -> Cloned {
        Cloned(self.0 + 1) //~ panics: repeated(255)
    }
}

pub fn repeated(x: u8) -> usize {
    vec![Cloned(x); 2].len()
}

struct Narrow(u8);

impl From<u8> for Narrow {
    fn from(x: u8) -> Narrow {
        Narrow(x + 1) //~ panics: converted(Err(255))
    }
}

pub fn converted(result: Result<(), u8>) -> bool {
    let attempt = || -> Result<(), Narrow> { Ok(result?) };
    attempt().is_ok()
}

pub fn on_a_thread(x: u8) {
    let _ = std::thread::spawn(move || x + 1).join(); //~ panics: on_a_thread(255)
}

pub async fn later(x: u8) -> u8 {
    in_an_async_function(x)
}

fn in_an_async_function(x: u8) -> u8 {
    x + 1 //~ panics: poll(later(255))
}

pub fn block(x: u8) -> impl std::future::Future<Output = u8> {
    async move { only_awaited(x) }
}

fn only_awaited(x: u8) -> u8 {
    x + 1 //~ panics: poll(block(255))
}

pub fn poll(future: impl std::future::Future) {
    let _ = std::pin::pin!(future).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
}

#[derive(Debug)]
struct Fault(u8);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0 + 1) //~ panics: fault(255).to_string()
    }
}

impl std::error::Error for Fault {}

pub fn fault(x: u8) -> Box<dyn std::error::Error> {
    Fault(x).into()
}
