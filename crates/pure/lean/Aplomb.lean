import Aplomb.Prelude
import Aplomb.Step
