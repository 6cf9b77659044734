"""The Python interface: the stages, called in one process."""
