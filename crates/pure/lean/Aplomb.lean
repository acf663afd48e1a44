import Aplomb.Prelude
import Aplomb.ListLemmas
import Aplomb.Step
import Aplomb.Valid
