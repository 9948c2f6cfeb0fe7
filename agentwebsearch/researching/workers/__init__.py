"""What investigates one angle: the web itself, or a model that searches it."""
