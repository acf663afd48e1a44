//! What is dropped, and in which order.

struct Loud(u32);

impl Drop for Loud {
    fn drop(&mut self) {
        println!("drop {}", self.0);
    }
}

struct Pair {
    first: Loud,
    second: Loud,
}

struct Outer(Loud, Option<Box<Outer>>);

impl Drop for Outer {
    fn drop(&mut self) {
        println!("outer {}", self.0.0);
    }
}

enum Either {
    One(Loud),
    Two(Loud, Loud),
    Neither,
}

trait Speak {
    fn consume(self: Box<Self>) -> u32;
}

impl Speak for Loud {
    fn consume(self: Box<Self>) -> u32 {
        self.0
    }
}

fn take<T>(_: T) {
    println!("taken");
}

fn moved_on_one_path(moves: bool) {
    let pair = Pair { first: Loud(10), second: Loud(11) };
    let late;
    if moves {
        take(pair.second);
        late = Loud(12);
        println!("late {}", late.0);
    }
    println!("first is {}", pair.first.0);
}

fn parts_of_variants(either: Either) {
    match either {
        Either::One(ref only) => println!("saw {}", only.0),
        Either::Two(_, second) if second.0 > 22 => take(second),
        Either::Two(first, _) => take(first),
        Either::Neither => {}
    }
    println!("matched");
}

fn leaves_early(at: u32) -> Option<Loud> {
    let _outer = Loud(30);
    let mut kept = None;
    for round in 0..3 {
        let inner = Loud(31 + round);
        if round == at {
            return Some(inner);
        }
        if round == 1 {
            continue;
        }
        kept = Some(inner);
    }
    let _ = (Loud(38), kept.take()?, None::<u8>?);
    None
}

fn assignments() {
    let mut pair = Pair { first: Loud(40), second: Loud(41) };
    pair.first = Loud(42);
    take(pair.second);
    pair.second = Loud(43);
    let through = &mut pair;
    through.second = Loud(44);
    pair = Pair { second: Loud(45), ..pair };
    let mut boxed = Box::new(pair);
    take(boxed.first);
    boxed.first = Loud(46);
    let unboxed = *boxed;
    println!("unboxed {}", unboxed.second.0);
}

fn temporaries() {
    let _ = Loud(50);
    let extended = &Loud(51);
    println!("sum {}", Loud(52).0 + Loud(53).0 + extended.0);
    if Loud(54).0 > 0 {
        println!("condition");
    }
    match Loud(55).0 {
        55 => println!("scrutinee"),
        _ => {}
    }
    let [_, middle, ..] = [Loud(56), Loud(57), Loud(58)];
    take(middle);
}

fn closures_and_objects() {
    let pair = Pair { first: Loud(60), second: Loud(61) };
    let partly = move || println!("captured {}", pair.second.0);
    partly();
    let once = Loud(62);
    let boxed: Box<dyn FnOnce(Loud)> = Box::new(move |_| take(once));
    boxed(Loud(63));
    let never = Loud(64);
    let _uncalled: Box<dyn FnOnce()> = Box::new(move || take(never));
    let objects: Vec<Box<dyn Speak>> = vec![Box::new(Loud(65)), Box::new(Loud(66)), Box::new(Loud(67))];
    println!("consumed {}", objects.into_iter().nth(1).map_or(0, Speak::consume));
}

fn rest_of_an_array() {
    let all = [Loud(80), Loud(81), Loud(82), Loud(83), Loud(84)];
    let [_, middle @ .., _] = all;
    let [first, others @ ..] = middle;
    println!("{} and {} more", first.0, others.len());
}

pub fn main() {
    rest_of_an_array();
    let _chain = Outer(Loud(1), Some(Box::new(Outer(Loud(2), None))));
    moved_on_one_path(true);
    moved_on_one_path(false);
    for either in [Either::One(Loud(20)), Either::Two(Loud(21), Loud(22)), Either::Two(Loud(23), Loud(24)), Either::Neither] {
        parts_of_variants(either);
    }
    take(leaves_early(2));
    take(leaves_early(5));
    assignments();
    temporaries();
    closures_and_objects();
    std::mem::forget(Loud(70));
    let _kept = std::mem::ManuallyDrop::new(Loud(71));
}

//@ impure: a boxed trait object
