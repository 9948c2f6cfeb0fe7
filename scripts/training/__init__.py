"""The parts of `train_block_model.py`."""
