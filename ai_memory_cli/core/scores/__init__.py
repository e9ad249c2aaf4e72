"""How a page is scored. These are pure rules, so `now` is always an argument."""
