"""The keyless engines, one file each."""
