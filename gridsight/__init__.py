"""Ask a table a question; get the answer, the program and the cells behind it."""
