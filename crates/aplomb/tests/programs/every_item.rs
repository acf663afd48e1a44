//@ flags: --engines dataflow
use std::collections::HashMap;

struct Node {
    next: usize,
    parent: Option<usize>,
    children: Vec<usize>,
}

#[derive(Default)]
pub struct Tree(Vec<Node>);

impl Tree {
    pub fn add(&mut self, parent: usize) {
        let id = self.0.len();
        self.0.push(Node { next: id, parent: (parent < id).then_some(parent), children: Vec::new() });
        if let Some(node) = self.0.get_mut(parent) {
            node.children.push(id);
        }
    }

    pub fn neighbours(&self, id: usize) -> Option<[usize; 3]> {
        let node = self.0.get(id)?;
        let next = &self.0[node.next]; //~ proved index
        let parent = &self.0[node.parent?]; //~ proved index
        let child = &self.0[*node.children.first()?]; //~ proved index
        Some([next.next, parent.next, child.next])
    }
}

#[derive(Default)]
pub struct Names {
    names: Vec<String>,
    ids: HashMap<String, usize>,
}

impl Names {
    pub fn add(&mut self, name: &str) {
        self.ids.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.names[*self.ids.get(name)?]) //~ proved index
    }
}

pub struct Grid {
    width: usize,
    rows: Vec<Vec<bool>>,
}

impl Grid {
    pub fn new(width: u8, height: u8) -> Grid {
        Grid { width: width.into(), rows: vec![vec![false; width.into()]; height.into()] }
    }

    pub fn set(&mut self, x: usize, y: usize) {
        if x < self.width && y < self.rows.len() {
            self.rows[y][x] = true; //~ proved index
        }
    }
}

#[derive(Default)]
pub struct Slots {
    slots: Vec<Option<u32>>,
    occupied: usize,
}

impl Slots {
    pub fn add(&mut self, value: u32) {
        self.slots.push(Some(value));
        self.occupied += 1; //~ proved overflow
    }

    pub fn take(&mut self, at: usize) -> Option<u32> {
        let value = self.slots.get_mut(at)?.take()?;
        self.occupied -= 1; //~ proved overflow
        Some(value)
    }

    pub fn vacant(&self) -> usize {
        self.slots.len() - self.occupied //~ proved overflow
    }
}

pub fn marks(bytes: &[u8]) -> u8 {
    let mut marks = Vec::new();
    for (at, &byte) in bytes.iter().enumerate() {
        if byte > 9 {
            marks.push((at, byte));
        }
    }
    marks.iter().fold(0, |all, &(at, _)| all ^ bytes[at]) //~ proved index
}
