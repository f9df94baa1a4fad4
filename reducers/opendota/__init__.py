"""The match as OpenDota's API gives it. `extras` folds what no other reducer keeps."""
