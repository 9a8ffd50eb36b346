"""The one stage that knows a model: sources and a query in, plain arrays out."""
