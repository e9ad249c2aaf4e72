"""Reading a page's header and text, and writing its keys."""
