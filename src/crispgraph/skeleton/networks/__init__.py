"""The forward pass, written once against the array API.

NumPy runs it to predict, and torch to train and to export. Chunks have the shape
(coordinates, joints, chunks, clips), and every later array also has the clips last.
"""
