"""The parts of `relations.py` and `relations_model.py`."""
