"""What runs in the evaluator's own interpreter: Python 3.6 or newer, with NumPy but without this project.

So these files import each other relatively, and nothing from outside this folder.
"""
