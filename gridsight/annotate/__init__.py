"""Tables, with or without questions, become training data that was checked by running it.

`gridsight.annotate.run.annotate` is the entry. Nothing is imported here, since sandbox jobs load the probe.
"""
