"""Serves the page and the API to anyone. A Space sets SPACE_HOST, and expects a server on Gradio's port."""

import os

from ordersum_hf.serve.app import serve

serve(
    os.environ.get("ORDERSUM_MODEL", "tiny"),
    host=os.environ.get("GRADIO_SERVER_NAME", "0.0.0.0"),
    port=int(os.environ.get("GRADIO_SERVER_PORT", 7860)),
    allowed_hosts=os.environ.get("SPACE_HOST", "localhost").replace(",", " ").split(),
    no_token=not os.environ.get("ORDERSUM_TOKEN"),
)
