"""Programs for a question, found without a language model.

The question's words are linked to columns and cells. Helper calls are built from those links, tried on the
table, and ranked by a small learned model.
"""
