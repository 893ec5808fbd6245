"""The parts of random_graphs.py: a builder, the motifs that it strings together, a judge and a shrinker."""
