"""Bytes in, text out. Nothing here touches the network."""
