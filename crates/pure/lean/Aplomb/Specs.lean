import Aplomb.Prelude
