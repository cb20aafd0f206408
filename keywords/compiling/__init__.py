"""How kernels get compiled once for an install, and loaded after that."""
