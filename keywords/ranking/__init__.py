"""The methods that turn terms into ranked keywords."""
