pub struct Stack {
    marks: Vec<usize>,
}

impl Stack {
    pub fn new() -> Stack {
        Stack { marks: Vec::new() }
    }

    pub fn mark(&mut self) {
        self.marks.insert(0, self.marks.len());
    }

    pub fn pop(&mut self) {
        self.marks.pop();
    }

    pub fn follow(&self) -> Option<usize> {
        Some(self.marks[*self.marks.first()?]) //~ panics: { let mut s = Stack::new(); s.mark(); s.mark(); s.pop(); s.follow() }
    }
}

pub struct Buffer<const N: usize>([u8; N]);

impl<const N: usize> Buffer<N> {
    pub fn checked() -> Self {
        const { assert!(N > 0) };
        Buffer([0; N])
    }

    pub fn unchecked() -> Self {
        Buffer([0; N])
    }

    pub fn first(&self) -> u8 {
        self.0[0] //~ panics: Buffer::<0>::unchecked().first()
    }
}
