theorem square_is_small (n : Nat) : n % 4 * (n % 4) % 4 < 2 := by
  obtain rest | rest | rest | rest : n % 4 = 0 ∨ n % 4 = 1 ∨ n % 4 = 2 ∨ n % 4 = 3 := by omega
  all_goals simp [rest]
