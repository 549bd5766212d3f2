"""Webhooks, by the Standard Webhooks specification. Each is a stored cursor on the feed."""
