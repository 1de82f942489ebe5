"""The one convolution and its bases."""
