//@ flags: --engines dataflow,search --entry main --overflow unbounded --any input

fn input() -> i32 {
    0
}

fn triple(n: i32, depth: i32) -> i32 {
    if depth <= 0 { n } else { 3 * triple(n, depth - 1) + 1 }
}

fn main() {
    let (a, b, c) = (input(), input(), input());
    let is_solution = 7 * a - 11 * b == 190_010_391 && a + 13 * b - c == 65_135_546 && 5 * c - a == -23_325_761;
    assert!(!is_solution); //~ refuted assert
    assert!(triple(a, 9) - b * 7 != 1_968_309_841 * 1000 || b < 77_777); //~ refuted assert
}
