"""The saved model of a run, and the assignment of new samples to its clusters."""
