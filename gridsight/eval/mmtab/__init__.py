"""MMTab: questions, statements, structure and recognition, on images of tables."""
