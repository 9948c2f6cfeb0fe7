"""One file or folder for each provider, with its engine, its page reader and its `via`. `registry.py` names them."""
