"""The team's own board in the console. A PM draws its boards with these templates too."""
