"""The match as OpenDota's API gives it.

`reducer.py` names the parts, and drops the tables that it cannot trust. `extras/` folds what no
other reducer keeps. Each function in `keys/` gives a few keys, and `document.py` lists them; one
that asks for a table that is not there gives none. `keys/derived.py` reads only the document, as
OpenDota's service does. `tables.py` tells users what the document lacks, and where it differs.
"""
