"""A benchmark for engines that find the code that a task needs."""
