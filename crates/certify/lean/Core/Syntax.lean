import Core.Memory

/-!
# The core of aplomb's IR

Paths in a statement start at a slot of the running function's frame. Slot 0 is the result, and the parameters follow.
A boolean is 0 or 1. A discriminant and a length are parts of their value, as fields are.
-/

namespace Core

inductive Place where
  | direct (path : Path)
  /-- A part of what a `&mut` points to. -/
  | through (pointer : Place) (parts : Path)
  /-- Memory that the core does not describe. It holds any value at any time. -/
  | outside

/-- Exact on all integers. Machine arithmetic is one of these, and then `modulo`. -/
inductive Operator where
  | multiply | divide | remainder | modulo | shiftLeft | shiftRight | and | or | xor
  deriving DecidableEq

/-- A failure without a site belongs to the innermost call that has one. -/
structure Failure where
  site : Option Nat
  kind : String
  deriving DecidableEq

inductive Statement where
  | copy (target source : Place)
  /-- Copies the part of `source` whose selector is the value of a sum: an item of a sequence. -/
  | select (target : Path) (source : Place) (selector : Linear)
  /-- Assigns 1 if the core describes the place, and 0 if it is outside. -/
  | isInside (target : Path) (place : Place)
  /-- Makes a `&mut`. -/
  | borrow (target source : Place)
  /-- Gives the place any value. -/
  | forget (target : Place)
  /-- Hands the `&mut`s in a place to code that may write anything through them. -/
  | release (place : Place)
  /-- The `&mut`s in a slot will not be written through again. -/
  | unlink (path : Path)
  | assign (target : Path) (value : Linear)
  | compute (target : Path) (operator : Operator) (left right : Linear)
  /-- Assigns 1 if the condition holds, and 0 if not. -/
  | test (target : Path) (condition : List Linear)
  /-- The integer is of this machine type. -/
  | typed (path : Path) (signed : Bool) (bits : Nat)
  | assume (condition : List Linear)
  | check (condition : List Linear) (failure : Failure)
  | mayFail (failures : List Failure)
  /-- A struct with these private integers goes outside. Each struct has a pool of the values that have done so. -/
  | handOut (pool : Nat) (values : List Linear)
  /-- A struct with these private integers comes from outside, so some run has handed them out. -/
  | takeIn (pool : Nat) (values : List Linear)
  /-- The value in the slot `frame` becomes the callee's frame. -/
  | call (function frame result : Nat) (site : Option Nat)
  /-- The value in the slot `memory` becomes the callee's whole memory, so it can change nothing of the caller's. -/
  | callApart (function memory result : Nat) (site : Option Nat)

inductive Terminator where
  /-- Goes to any block whose condition holds. With none, no run gets here. -/
  | branch (targets : List (List Linear × Nat))
  | exit

structure Block where
  statements : Array Statement
  terminator : Terminator

structure Program where
  functions : Array (Array Block)
  /-- The functions that may start with any memory. -/
  roots : List Nat

end Core
