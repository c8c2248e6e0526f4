"""What runs in the evaluator's own interpreter: Python 3.6 or newer, with NumPy but without this project.

So glue.py, worker/, drivers/ and loading/ import each other relatively, and nothing else of ours.
"""
