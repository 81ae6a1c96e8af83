"""The studio: a page for the browser, built on the public HTTP API alone."""
