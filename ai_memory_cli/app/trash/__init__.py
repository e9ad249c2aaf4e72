"""The trash: moving pages in and out, and the commands that do so by hand."""
