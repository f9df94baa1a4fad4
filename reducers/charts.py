"""The functions of `gs.charts`. Each takes results as `gs.fold` gives them, in any order."""

import lazy_loader

# They are listed in charts.pyi. Each loads on first use, as matplotlib is an extra.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__package__, __file__)
