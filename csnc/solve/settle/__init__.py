"""The classic settling rules, on the weight matrix. docs/methods.md gives their equations."""
