open Aplomb

def outcomes (function : U8 → U8 → U8 → Result U32) (calls : List (U8 × U8 × U8)) : IO Unit :=
  calls.forM fun (a, b, c) => IO.println <|
    match function a b c with
    | .ok result => s!"ok {result.val}"
    | .fail .impossible | .diverge => "stuck"
    | .fail _ => "panics"
