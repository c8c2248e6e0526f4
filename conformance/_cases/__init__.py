"""Cases: their designs, their file format, and the recorded corpus."""
