"""The files in which a site lists its pages. Nothing here uses the network, and no word of them is shown to anyone."""
