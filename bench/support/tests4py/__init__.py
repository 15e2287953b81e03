"""The eight bugs of Tests4Py that BASHIRI was evaluated on."""
