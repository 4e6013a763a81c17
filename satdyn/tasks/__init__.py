"""The task family contract, and the families that ship with satdyn."""
