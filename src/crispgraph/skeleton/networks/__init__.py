"""The forward pass, written once against the array API.

NumPy runs it to predict, torch to train, and ndonnx to export. Chunks have the shape
(coordinates, joints, chunks, clips), and every later array also has the clips last.
"""
