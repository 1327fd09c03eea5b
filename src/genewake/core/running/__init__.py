"""How work runs: compiled, in parallel, within memory, and with its progress shown."""
