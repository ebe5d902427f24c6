"""What a feature's commits must pass, besides the gate, before they leave the team."""
