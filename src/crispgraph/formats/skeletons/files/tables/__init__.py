"""Tables of joints, wide or long."""
