"""Chat models behind one interface: Claude, or any OpenAI-compatible server."""
