"""Counts for Prometheus. No label holds anything that a client wrote."""

from prometheus_client import Counter, Gauge, Histogram

REQUESTS = Counter("gridsight_requests", "API requests that have ended.", ["route", "status"])
SECONDS = Histogram(
    "gridsight_request_seconds",
    "Time from a request's arrival to the end of its reply.",
    ["route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180),
)
IN_FLIGHT = Gauge("gridsight_requests_in_flight", "Requests that are running or waiting their turn.")
CANCELLED = Counter("gridsight_cancelled", "Requests whose client left before the end.")
FILES_READ = Counter("gridsight_files_read", "Files that were read, and not found in memory.")
ANSWERS = Counter("gridsight_answers", "Answers about tables.", ["method", "outcome"])
TOKENS = Counter("gridsight_tokens", "Tokens, as the models count them.", ["kind"])
