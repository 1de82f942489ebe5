"""What a skeleton is: its joints, bones and people."""
