"""What the arrays of a decoded file mean: ground truth, predictions, or a submission."""
