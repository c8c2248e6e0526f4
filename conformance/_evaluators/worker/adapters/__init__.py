"""One module for each layout of third-party code, with `load(source) -> Subject`. See docs/adapters.md."""
