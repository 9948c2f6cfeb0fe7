"""What the three sources with Google's grounding share."""
