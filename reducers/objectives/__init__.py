"""Buildings, Roshan, Tormentors, couriers, glyphs and scans."""
