"""Valid states drawn in proportion to exp(goodness / temperature): from a list of them all, or by Markov chains."""
