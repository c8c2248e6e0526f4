"""One module for each kind of file, with `decode(content, monitor)`. It is imported when it is needed."""
