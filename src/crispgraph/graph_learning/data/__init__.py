"""From what a caller gives to what a model learns from: features, edges, labels and copies."""
