"""Chat with a model, embedded or remote."""

from gridsight.models.chat import Message, Model, Reply

__all__ = ["Message", "Model", "Reply"]
