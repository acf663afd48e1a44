import Theory.Lattice

/-! # Iterating a monotone function from the bottom ends, in its least fixed point -/

namespace Theory
variable {α : Type} [FiniteHeight α] [DecidableEq α] {function : α → α}

/-- Lean accepts this definition only with the proof that it terminates. -/
def iterate (monotone : Monotone function) (current : α) (grows : current ≤ function current) : α :=
  if _stable : current = function current then current else iterate monotone (function current) (monotone grows)
termination_by height α - rank current
decreasing_by
  have := FiniteHeight.rank_lt grows _stable
  have := FiniteHeight.rank_le (function current)
  omega

def leastFixedPoint (monotone : Monotone function) : α := iterate monotone bottom (Lattice.bottom_le _)

theorem leastFixedPoint_fixed (monotone : Monotone function) :
    function (leastFixedPoint monotone) = leastFixedPoint monotone := by
  have fixed (current grows) : function (iterate monotone current grows) = iterate monotone current grows := by
    fun_induction iterate
    next stable => exact stable.symm
    next rest => exact rest
  exact fixed _ _

/-- It is below every post-fixed point, and so below every fixed point. -/
theorem leastFixedPoint_least (monotone : Monotone function) {other : α} (stable : function other ≤ other) :
    leastFixedPoint monotone ≤ other := by
  have least (current grows) (below : current ≤ other) : iterate monotone current grows ≤ other := by
    fun_induction iterate
    next => exact below
    next rest => exact rest (Lattice.le_trans (monotone below) stable)
  exact least _ _ (Lattice.bottom_le _)

end Theory
