"""A streaming, event-sourced Dota 2 replay processor."""

import lazy_loader

# The public names are listed in __init__.pyi. Each loads on first use, as Numba is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
