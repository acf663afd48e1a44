import Aplomb.Floats
import Aplomb.Sequences

/-! All that translated code uses. -/
