"""The forward pass, written once against the array API.

Torch runs it to train, a `Replay` to predict and an `OnnxGraph` to export. Chunks have the shape
(coordinates, joints, chunks, clips), and every later array also has the clips last.
"""
