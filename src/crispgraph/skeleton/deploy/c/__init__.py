"""A small compiler from the live step's ONNX graph to C99.

`operators` and `products` lower the graph to `nodes`; `fusion` makes statements of those; `memory`
gives their arrays a place; `source` and `loops` write them; `export` adds the public interface.
"""
