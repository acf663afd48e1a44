#[derive(Default)]
pub struct Links(Vec<(u8, Option<usize>)>);

impl Links {
    pub fn add(&mut self) {
        self.0.push((0, Some(self.0.len())));
    }

    pub fn reverse_and_pop(&mut self) {
        self.0.reverse();
        self.0.pop();
    }

    pub fn follow(&self) -> Option<u8> {
        Some(self.0[self.0.first()?.1?].0) //~ panics: { let mut it = Links::default(); it.add(); it.add(); it.reverse_and_pop(); it.follow() }
    }
}

/// No item has the payload, so its bounds are empty.
pub fn without_payloads(count: u8) -> usize {
    let mut items: Vec<Option<usize>> = Vec::new();
    for _ in 0..count {
        items.push(None);
    }
    items.first().map_or(1, |first| 8 / first.unwrap_or(0)) //~ panics: without_payloads(1)
}

pub struct Ragged(Vec<Vec<u8>>);

impl Ragged {
    pub fn new(rows: u8) -> Ragged {
        Ragged(vec![vec![0; 4]; rows.into()])
    }

    pub fn row(&mut self, at: usize) -> Option<&mut Vec<u8>> {
        self.0.get_mut(at)
    }

    pub fn corner(&self) -> Option<u8> {
        Some(self.0.first()?[3]) //~ panics: { let mut it = Ragged::new(1); it.row(0).unwrap().clear(); it.corner() }
    }
}

#[derive(Default)]
pub struct Flags {
    flags: Vec<bool>,
    raised: usize,
}

impl Flags {
    pub fn add(&mut self) {
        self.flags.push(true);
        self.raised += 1;
    }

    pub fn lower(&mut self, at: usize) {
        if let Some(flag) = self.flags.get_mut(at) {
            *flag = false;
            self.raised -= 1; //~ panics: { let mut it = Flags::default(); it.add(); it.lower(0); it.lower(0) }
        }
    }
}

#[derive(Default)]
pub struct Cut {
    slots: Vec<Option<u8>>,
    occupied: usize,
}

impl Cut {
    pub fn add(&mut self) {
        self.slots.push(Some(0));
        self.occupied += 1;
    }

    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len)
    }

    pub fn vacant(&self) -> usize {
        self.slots.len() - self.occupied //~ panics: { let mut it = Cut::default(); it.add(); it.truncate(0); it.vacant() }
    }
}
