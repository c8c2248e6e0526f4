"""Where the toolkit departs from the papers, or decides what they leave open: `mpii quirks` and its pages."""
