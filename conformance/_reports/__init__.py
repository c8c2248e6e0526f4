"""The results of `mpii check`: `model` holds them, `build` fills them in, and the others print them."""
