"""The teams that a PM runs on its own machine: standing ones from `up`, and others on demand."""
