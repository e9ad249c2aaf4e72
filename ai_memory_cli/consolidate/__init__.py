"""Finding what pages repeat, by their words, and drafting a page from it."""
