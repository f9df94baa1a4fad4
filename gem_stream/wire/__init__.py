"""Facts of Valve's format that the sources, the decoder and the replay writer share."""
