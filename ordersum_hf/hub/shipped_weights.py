"""The small models that serve every checkpoint. A checkpoint's copy of the code finds none here, and fetches them."""

from safetensors.numpy import load_file

from .shipped import SHIPPED

WEIGHTS = {path.stem: load_file(path) for path in sorted(SHIPPED.glob("*.safetensors"))}
