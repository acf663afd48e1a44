use crate::mutate::{Hint, Mutator, Rng, number_in};
use crate::wire::*;

fn leaf(kind: Kind, bytes: &[u8]) -> Leaf {
    Leaf { kind, bytes: bytes.to_vec() }
}

#[test]
fn a_message_arrives_whole_or_not_at_all() {
    let ops = vec![Op::Leaf(0), Op::Lend, Op::Borrow(3), Op::Glue { function: 7, operand: 1 }];
    let code = Code { steps: vec![Step { ops, variable: 2, times: 9 }], drops: vec![2], leaks: true };
    let task = Task { code, leaves: vec![leaf(Kind::Text, b"abc")], tokens: vec![vec![1]], ..Task::default() };
    let (request, mut pipe) = (Request::Try { task, wants_report: true }, Vec::new());
    send(&request, &mut pipe).unwrap();
    let bytes = receive(&mut &pipe[..]).unwrap();
    assert_eq!(Request::get(&mut &bytes[..]), Some(request));
    assert!((0..bytes.len()).all(|length| Request::get(&mut &bytes[..length]).is_none()));
}

#[test]
fn every_mutant_is_valid_for_its_kind() {
    let kinds = [(Kind::Flag, 1), (Kind::Character, 4), (Kind::Number, 16), (Kind::Number, 1), (Kind::Array, 5)];
    let open = [(Kind::Array, 0), (Kind::Bytes, 0), (Kind::Text, 0)];
    let start = Vec::from_iter(kinds.iter().chain(&open).map(|&(kind, length)| leaf(kind, &vec![0; length])));
    let hints = [Hint::Number { seen: 0, wanted: 0xd800, width: 4 }, Hint::of_bytes(b"\0\0", b"\xff\xc3")];
    let (pieces, mut leaves) = ([Vec::new(), "é<a>".into(), vec![0xff; 3000]], start.clone());
    let mut mutator = Mutator { rng: &mut Rng::new(0), tokens: &pieces, donors: &pieces, hints: &hints };
    for round in 0..50_000 {
        if round % 50 == 0 {
            leaves.clone_from(&start);
        }
        mutator.mutate(&mut leaves);
        for (Leaf { kind, bytes }, first) in leaves.iter().zip(&start) {
            assert!(if kind.is_open() { bytes.len() <= MAX_BYTES } else { bytes.len() == first.bytes.len() });
            match kind {
                Kind::Flag => assert!(bytes[0] <= 1),
                Kind::Character => assert!(char::from_u32(number_in(bytes) as u32).is_some()),
                Kind::Text => assert!(std::str::from_utf8(bytes).is_ok()),
                Kind::Number | Kind::Array | Kind::Bytes => {}
            }
        }
    }
}

#[test]
fn an_operand_is_replaced_in_the_form_in_which_it_occurs() {
    let hints = [Hint::Number { seen: 258, wanted: 0x5eed, width: 4 }];
    let mut mutator = Mutator { rng: &mut Rng::new(0), tokens: &[], donors: &[], hints: &hints };
    let cases: [(&[u8], &[u8]); 3] =
        [(b"x\x02\x01", b"x\xed\x5e"), (b"\x01\x02x", b"\x5e\xedx"), (b"n=258", b"n=24301")];
    for (input, wanted) in cases {
        assert!((0..1000).any(|_| {
            let mut leaves = [leaf(Kind::Bytes, input)];
            mutator.mutate(&mut leaves);
            leaves[0].bytes == wanted
        }));
    }
}
