"""The sections of bench-peers.py, and the peers' side of each."""
