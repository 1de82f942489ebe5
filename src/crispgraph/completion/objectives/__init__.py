"""The convex objectives of matrix completion, and their solvers."""
