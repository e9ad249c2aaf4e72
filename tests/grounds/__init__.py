"""Years of ordinary events in random order, watched by an oracle that shares no code with mem."""
