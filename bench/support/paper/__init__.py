"""Subjects like those of Tsimpourlas et al., each as a labelled store."""
