"""One module for each kind of file, with a function `decode`. It is imported when it is needed.

MAT and HDF5 files are decoded in a child process, and their `decode` also takes its monitor.
"""
