"""The trash: moving pages in and out, and forget, list and restore."""
