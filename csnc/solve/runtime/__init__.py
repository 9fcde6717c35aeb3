"""Where blocks of runs are made: on threads, or on an executor."""
