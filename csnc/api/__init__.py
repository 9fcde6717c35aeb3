"""The public face, which the command uses too."""
