"""What the commands do, from files to results, for Python to call too.

A function's `note` is told whatever it assumes or leaves out. By default, that is a warning.
"""
