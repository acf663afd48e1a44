import Aplomb.Floats
import Aplomb.Lists

/-! All that translated code uses. -/
