//@ flags: --engines horn

pub fn lower_bound(sorted: &[u16], key: u16) -> usize {
    let (mut low, mut count) = (0, sorted.len());
    while count > 0 {
        let half = count / 2;
        if sorted[low + half] < key { //~ proved index, proved overflow
            low += half + 1;
            count -= half + 1;
        } else {
            count = half;
        }
    }
    let _ = sorted[low]; //~ unknown index
    low
}

pub fn counts_in_step(bytes: &[u8], odd: &mut [u8]) {
    let (mut odds, mut evens) = (0, 0);
    for &byte in bytes {
        if byte % 2 == 0 {
            evens += 1;
        } else {
            odd[odds] = byte; //~ unknown index
            odds += 1;
        }
    }
    assert!(odds + evens == bytes.len()); //~ proved assert
}

pub fn written_through_halves(items: &mut [u8], middle: usize) {
    if 0 < middle && middle < items.len() {
        let last = items[items.len() - 1];
        let (front, back) = items.split_at_mut(middle);
        front[0] = 1;
        back[0] = 2;
        assert!(items[0] == 1 && items[middle] == 2); //~ proved assert
        assert!(items[items.len() - 1] == last); //~ unknown assert
    }
}

pub fn written_through_a_part(items: &mut [u8], at: usize) {
    if items.len() > 4 && at < 2 {
        let before = (items[0], items[2], items[4]);
        items[1..3][at] = 9;
        assert!(items[0] == before.0 && items[4] == before.2 && items[1 + at] == 9); //~ proved assert
        assert!(items[2] == before.1); //~ unknown assert
    }
}

pub fn equal_indices(items: &[u8], i: usize, j: usize) {
    if let (Some(first), Some(second)) = (items.get(i), items.get(j)) {
        assert!(i != j || first == second); //~ proved assert
        assert!(first == second); //~ unknown assert
    }
}

pub fn stack(mut items: Vec<u32>, value: u32) {
    items.push(value);
    items.insert(0, 7);
    assert!(items.pop() == Some(value)); //~ proved assert
    assert!(items.remove(0) == 7); //~ proved assert, proved index
    assert!(items.is_empty()); //~ unknown assert
}

pub fn overwritten_in_a_loop(items: &mut [u8]) {
    if let Some(&first) = items.first() {
        for item in items.iter_mut() {
            *item = 0;
        }
        assert!(items[0] == first); //~ proved index, unknown assert
    }
}

pub fn table(month: usize) -> u8 {
    const DAYS: [u8; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let days = DAYS[month % 12];
    assert!(days != 29); //~ proved assert
    days - 30 //~ unknown overflow
}

pub fn grid(cells: &[u8], width: u16, height: u16) {
    let (width, height) = (width as usize, height as usize);
    if cells.len() == width * height {
        for row in 0..height {
            for column in 0..width {
                let _ = cells[row * width + column]; //~ proved index
                let _ = cells[column * width + row]; //~ unknown index
            }
        }
    }
}

/// The payload of an absent variant may be out of range, which must not cut off the run.
pub fn absent_payload(count: usize, rounds: u8) {
    let mut last = count.checked_sub(1);
    for _ in 0..rounds {
        last = last.map(|it| it / 2);
    }
    assert!(count > 0); //~ unknown assert
}

/// What a join chose must get past a loop that does not look at it.
pub fn chosen_before_a_loop(keys: &[usize]) {
    let (mut len, mut gap) = (0, None);
    for &key in keys {
        if gap.is_none() && len < key {
            gap = Some(len);
        }
        while len < key {
            len += 1;
        }
    }
    assert!(gap.is_none_or(|gap| gap < len)); //~ proved assert
}
