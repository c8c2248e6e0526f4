"""Reading and writing MPII files.

A file is first decoded into named flat arrays (`files`), whatever its container. Those arrays are then
recognised as ground truth (`truth`) or as predictions (`predictions`).
"""
