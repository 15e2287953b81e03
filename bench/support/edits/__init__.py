"""Edit a library mechanically, in ways that leave its behaviour as it is."""
