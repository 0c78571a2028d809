"""An OpenAI-compatible server and a web page. It reads, prompts, runs and checks; a model generates."""
