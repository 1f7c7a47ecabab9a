"""One module per file format: the only code that knows the syntax of a file."""
