"""Teams that are spun up for a piece of work, and disposed of when it is done."""
