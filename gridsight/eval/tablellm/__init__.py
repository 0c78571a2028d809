"""TableLLM's benchmark: three sets answered in prose, and three by programs."""
