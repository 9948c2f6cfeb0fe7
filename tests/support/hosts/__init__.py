"""Real hosts for the tools: their environments, a scripted model, and a network of loopback alone."""
