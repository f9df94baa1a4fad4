"""Tables: those that a result holds, and those that grow while a reducer folds."""
