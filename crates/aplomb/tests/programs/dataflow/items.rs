//@ flags: --engines dataflow
pub struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    pub fn new() -> Forest {
        Forest { parents: Vec::new() }
    }

    pub fn add_root(&mut self) {
        self.parents.push(self.parents.len());
    }

    pub fn link(&mut self, child: usize, parent: usize) {
        if child < self.parents.len() && parent < self.parents.len() {
            self.parents[child] = parent;
        }
    }

    pub fn grandparent(&self, node: usize) -> Option<usize> {
        Some(self.parents[*self.parents.get(node)?]) //~ proved index
    }
}

pub struct Ring<const N: usize> {
    slots: [u8; N],
}

impl<const N: usize> Ring<N> {
    pub fn new() -> Self {
        const { assert!(N > 0) };
        Ring { slots: [0; N] }
    }

    pub fn first(&self) -> u8 {
        self.slots[0] //~ proved index
    }
}

pub fn wrapped<const N: usize>(at: usize) -> usize {
    const { assert!(N >= 2) };
    at % N //~ proved divide
        + 1 / (N - 2) //~ unknown divide
}
